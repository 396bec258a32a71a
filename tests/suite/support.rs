use std::path::{Path, PathBuf};

use assert_cmd::Command;
use serde_json::Value;
use tempfile::TempDir;

/// An empty home and working folder, with no keys, proxies or settings from the environment.
pub struct Home(TempDir);

impl Default for Home {
    fn default() -> Self {
        Self::new()
    }
}

impl Home {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    /// Writes a file; `config.toml` is the user's config.
    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> String {
        let path = self.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, content).unwrap();
        path.to_str().unwrap().into()
    }

    /// For tests that kill the program or watch it run.
    pub fn process(&self, args: &[&str]) -> std::process::Command {
        let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_hoplens"));
        command.env_clear().env("HOPLENS_HOME", self.path()).current_dir(self.path()).args(args);
        command
    }

    pub fn run(&self, args: &[&str]) -> Command {
        Command::from_std(self.process(args))
    }

    /// The standard output of a run that must succeed.
    pub fn text(&self, args: &[&str]) -> String {
        String::from_utf8(self.run(args).assert().success().get_output().stdout.clone()).unwrap()
    }

    pub fn json(&self, args: &[&str]) -> Value {
        serde_json::from_str(&self.text(&[args, &["--json"]].concat())).unwrap()
    }

    /// The one line of a run that must fail with `status`.
    pub fn error(&self, args: &[&str], status: i32) -> String {
        let output = self.run(args).assert().code(status).get_output().clone();
        let error = String::from_utf8(output.stderr).unwrap();
        assert_eq!(error.lines().count(), 1, "{error}");
        error
    }
}

/// A path in the folder of real data. Only ignored tests may ask.
pub fn data(relative: &str) -> String {
    let root =
        std::env::var_os("HOPLENS_TEST_DATA").expect("HOPLENS_TEST_DATA names the real data");
    let path = std::path::absolute(PathBuf::from(root).join(relative)).unwrap();
    assert!(path.exists(), "{} is missing", path.display());
    path.to_str().unwrap().into()
}
