//! From a key press to its drawn frame, on every screen.

use std::time::Duration;

use hoplens::tui::headless::Headless;

use crate::timing::{once, report};

const FRAME: Duration = Duration::from_micros(16_667);

/// The key that shows the screen, then the keys that are timed on it.
const SCREENS: [(&str, &str, &str); 7] = [
    (
        "Layers, up to the whole 3,000 nodes",
        "1",
        "+ + + + + + + + + + + + + + + + + + + + + + + + + + + + + + + + f f - - p p G g j l enter esc",
    ),
    ("Layers, search", "1", "/ 3 a 1 backspace backspace enter n n n N esc"),
    ("Ask", "2", "+ + - f f j j pagedown tab tab"),
    ("Communities", "3", "j j j k G g tab j j tab j tab"),
    ("Trace", "4", "j j j l h G g pagedown tab tab"),
    ("Queue, 10,000 rows", "5", "j G g space E d u s s s v V d u / 1 7 enter n esc"),
    ("Help and palette", "1", "? j j esc : p i n esc ! esc"),
];

pub fn run() {
    let home = tempfile::tempdir().unwrap();
    let mut screen = Headless::demo(home.path()).unwrap();
    let actors = hoplens::demo::economy().actors.iter().cycle();
    let alerts = (0..10_000).zip(actors).map(|(id, actor)| format!("{id},{}\n", actor.address));
    screen.resize(200, 50).press("5").paste(&alerts.collect::<String>());
    for (name, tab, keys) in SCREENS {
        report_slowest(screen.press(tab), name, keys);
    }
}

pub fn report_slowest(screen: &mut Headless, name: &str, keys: &str) {
    let time = |key| {
        let taken = once(|| screen.tap(key).has_dialog());
        screen.wait();
        taken
    };
    let slowest = keys.split(' ').map(time).max().unwrap();
    report(&format!("{name}, slowest key"), slowest, "a 60 Hz frame", FRAME, 1.0);
}
