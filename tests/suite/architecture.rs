//! The tree keeps to what `docs/architecture.md` says of it.

use std::path::Path;

use itertools::Itertools;
use regex::Regex;
use walkdir::WalkDir;

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

fn files(folder: &str, ending: &str) -> Vec<(String, String)> {
    let paths =
        WalkDir::new(root().join(folder)).into_iter().map(|entry| entry.unwrap().into_path());
    let read = |path: std::path::PathBuf| {
        (
            path.strip_prefix(root()).unwrap().display().to_string(),
            std::fs::read_to_string(&path).unwrap(),
        )
    };
    paths.filter(|path| path.extension().is_some_and(|found| found == ending)).map(read).collect()
}

#[test]
fn modules_import_only_from_below_or_from_their_left() {
    let page = std::fs::read_to_string(root().join("docs/architecture.md")).unwrap();
    let rows = page
        .lines()
        .skip_while(|line| !line.starts_with("| `tui`"))
        .take_while(|line| line.starts_with('|'));
    let rows =
        rows.map(|row| row.split('|').nth(1).unwrap().split('`').skip(1).step_by(2).collect_vec());
    let order = rows.collect_vec().into_iter().rev().flatten().collect_vec();
    let rank = |module: &str| order.iter().position(|&listed| listed == module).expect(module);

    let import = Regex::new(r"crate::(?:(\w+)|\{([^}]*)\})").unwrap();
    let mut upward = Vec::new();
    for (path, code) in files("src", "rs") {
        let module = path.split(['/', '.']).nth(1).unwrap();
        if ["lib", "main"].contains(&module) || path.contains("tests") {
            continue;
        }
        for found in import.captures_iter(code.split("#[cfg(test)]\nmod tests {").next().unwrap()) {
            let names = found.get(1).or(found.get(2)).unwrap().as_str().split(',').map(str::trim);
            let above = names.filter(|name| !name.is_empty() && rank(name) > rank(module));
            upward.extend(above.map(|name| format!("{path} imports {name}")));
        }
    }
    assert_eq!(upward, Vec::<String>::new());
}

#[test]
fn links_in_the_manual_lead_somewhere() {
    let link = Regex::new(r"\]\(([\w./-]+\.(?:md|toml|sql))(?:#([\w-]+))?\)").unwrap();
    let anchor =
        |heading: &str| heading.trim_start_matches(['#', ' ']).to_lowercase().replace(' ', "-");
    for (path, text) in [files("docs", "md"), files("README.md", "md")].concat() {
        for found in link.captures_iter(&text) {
            let target = std::fs::read_to_string(root().join(&path).with_file_name(&found[1]));
            let target = target.unwrap_or_else(|_| panic!("{path} links to {}", &found[1]));
            let mut headings = target.lines().filter(|line| line.starts_with('#')).map(anchor);
            assert!(
                found.get(2).is_none_or(|name| headings.contains(name.as_str())),
                "{path}: {}",
                &found[0]
            );
        }
    }
}
