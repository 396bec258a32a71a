//! From a key press to its drawn frame, on every screen.

use std::time::Duration;

use hoplens::tui::headless::Headless;

use crate::timing::{once, report};

const FRAME: Duration = Duration::from_micros(16_667);

/// The key that shows the screen, then the keys that are timed on it.
const SCREENS: [(&str, &str, &str); 6] = [
    (
        "Layers, up to the whole 3,000 nodes",
        "1",
        "+ + + + + + + + + + + + + + + + + + + + + + + + + + + + + + + + f f - - p p G g j l enter esc",
    ),
    ("Layers, search", "1", "/ 3 a 1 backspace backspace enter n n n N esc"),
    ("Ask", "2", "+ + - f f j j pagedown tab tab"),
    ("Communities", "3", "j j j k G g tab j j tab j tab"),
    ("Trace", "4", "j j j l h G g pagedown tab tab"),
    ("Help and palette", "1", "? j j esc : p i n esc ! esc"),
];

pub fn run() {
    let home = tempfile::tempdir().unwrap();
    let mut screen = Headless::demo(home.path()).unwrap();
    screen.resize(200, 50);
    for (name, tab, keys) in SCREENS {
        screen.press(tab);
        let time = |key| {
            let taken = once(|| screen.tap(key).has_dialog());
            screen.wait();
            taken
        };
        let slowest = keys.split(' ').map(time).max().unwrap();
        report(&format!("{name}, slowest key"), slowest, "a 60 Hz frame", FRAME, 1.0);
    }
}
