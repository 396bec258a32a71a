//! The program in a real pseudo-terminal.

use std::io::{Read, Write};
use std::process::Command;
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

use portable_pty::{Child, CommandBuilder, ExitStatus, MasterPty, PtySize, native_pty_system};

use crate::support::Home;

/// Only a hang ever reaches it.
const DEADLINE: Duration = Duration::from_secs(90);

pub const ENTER: &str = "\r";
pub const ESC: &str = "\x1b";

pub struct Pty {
    child: Box<dyn Child + Send + Sync>,
    master: Box<dyn MasterPty + Send>,
    keyboard: Box<dyn Write + Send>,
    output: Receiver<Vec<u8>>,
    parser: vt100::Parser,
    /// Every byte that the program wrote.
    pub written: Vec<u8>,
}

impl Pty {
    /// At 80×24.
    pub fn start(home: &Home, args: &[&str]) -> Self {
        Self::run(&home.process(args))
    }

    pub fn run(process: &Command) -> Self {
        let mut command = CommandBuilder::new(process.get_program());
        command.args(process.get_args());
        command.env_clear();
        process.get_envs().for_each(|(name, value)| command.env(name, value.unwrap()));
        command.cwd(process.get_current_dir().unwrap());
        let pair = native_pty_system().openpty(PtySize::default()).unwrap();
        let child = pair.slave.spawn_command(command).unwrap();
        let mut reader = pair.master.try_clone_reader().unwrap();
        let (sender, output) = channel();
        std::thread::spawn(move || {
            let mut chunk = [0; 8192];
            while let Ok(length @ 1..) = reader.read(&mut chunk) {
                let _ = sender.send(chunk[..length].to_vec());
            }
        });
        let keyboard = pair.master.take_writer().unwrap();
        let parser = vt100::Parser::new(cells(24), cells(80), 0);
        Self { child, master: pair.master, keyboard, output, parser, written: Vec::new() }
    }

    pub fn send(&mut self, keys: &str) -> &mut Self {
        self.keyboard.write_all(keys.as_bytes()).unwrap();
        self
    }

    pub fn resize(&mut self, cols: u16, rows: u16) -> &mut Self {
        self.parser.screen_mut().set_size(cells(rows), cells(cols));
        self.master.resize(PtySize { rows, cols, ..PtySize::default() }).unwrap();
        self
    }

    pub fn screen(&self) -> &vt100::Screen {
        self.parser.screen()
    }

    pub fn text(&self) -> String {
        self.screen().rows(0, self.screen().size().1.get()).map(|row| row + "\n").collect()
    }

    pub fn wait_for(&mut self, text: &str) -> &mut Self {
        self.wait_until(text, |pty| pty.text().contains(text))
    }

    pub fn wait_until(&mut self, what: &str, reached: impl Fn(&Self) -> bool) -> &mut Self {
        let end = Instant::now() + DEADLINE;
        while !reached(self) {
            assert!(self.read(end), "never saw {what:?}; the screen is\n{}", self.text());
        }
        self
    }

    fn read(&mut self, end: Instant) -> bool {
        let chunk =
            end.checked_duration_since(Instant::now()).map(|left| self.output.recv_timeout(left));
        let Some(Ok(chunk)) = chunk else { return false };
        self.parser.process(&chunk);
        self.written.extend(chunk);
        true
    }

    pub fn process_id(&self) -> u32 {
        self.child.process_id().unwrap()
    }

    pub fn signal(&mut self, name: &str) -> &mut Self {
        let kill = format!("kill -{name} {}", self.process_id());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
        self
    }

    pub fn exit(&mut self) -> ExitStatus {
        let end = Instant::now() + DEADLINE;
        while self.read(end) {}
        assert!(Instant::now() < end, "it did not end; the screen is\n{}", self.text());
        self.child.wait().unwrap()
    }

    pub fn is_restored(&self) -> bool {
        let screen = self.screen();
        let echoes =
            format!("{:?}", self.master.get_termios().unwrap().local_flags).contains("ICANON");
        echoes
            && !(screen.alternate_screen() || screen.hide_cursor() || screen.bracketed_paste())
            && screen.mouse_protocol_mode() == vt100::MouseProtocolMode::None
    }
}

impl Drop for Pty {
    fn drop(&mut self) {
        if let Ok(None) = self.child.try_wait() {
            let _ = self.child.kill();
        }
    }
}

fn cells(count: u16) -> std::num::NonZeroU16 {
    count.try_into().unwrap()
}
