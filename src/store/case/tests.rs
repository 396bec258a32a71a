use tempfile::TempDir;

use super::*;
use crate::chain::{Ledger, sketch};
use crate::label::Labels;

fn note(text: &str) -> Note {
    Note { subject: "a".into(), text: text.into() }
}

fn fresh() -> (TempDir, PathBuf, Case) {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("cases/one.hoplens");
    let case = Case::open_or_create(&path).unwrap();
    (folder, path, case)
}

fn sql(case: &Case, statement: &str) {
    case.read(|connection| Ok(connection.execute_batch(statement)?)).unwrap();
}

fn ledger() -> Arc<Ledger> {
    let payments = (0..2500).map(|n| sketch::transaction(n, &[("a", 9)], &[("b", 8)]));
    Arc::new(Ledger::new(payments.collect::<Vec<_>>()))
}

#[test]
fn entries_come_back_in_first_order_with_their_last_value() {
    let (_folder, path, case) = fresh();
    case.put_all([("z", &note("1")), ("y", &note("2")), ("x", &note("3"))]).unwrap();
    case.put("z", &note("4")).unwrap();
    case.remove::<Note>("y").unwrap();
    let notes = Case::open(&path).unwrap().all::<Note>().unwrap();
    assert_eq!(
        notes.into_iter().map(|saved| saved.value).collect::<Vec<_>>(),
        [note("4"), note("3")]
    );
}

#[test]
fn evidence_comes_back_whole_and_tampering_shows() {
    let (_folder, path, case) = fresh();
    let ledger = ledger();
    case.keep_evidence("seed a", "files", &ledger, &Labels::default()).unwrap();
    assert_eq!(
        Case::open(&path).unwrap().evidence("seed a").unwrap().unwrap().records,
        ledger.records()
    );
    sql(&case, "UPDATE blob SET gzip = (SELECT gzip FROM blob WHERE rowid = 2) WHERE rowid = 1");
    assert!(format!("{:#}", case.evidence("seed a").unwrap_err()).contains("altered"));
}

#[test]
fn a_full_disk_is_named_and_loses_nothing_earlier() {
    let (_folder, path, case) = fresh();
    case.put("a", &note("kept")).unwrap();
    sql(&case, "PRAGMA max_page_count = 1");
    let error = case.keep_evidence("seed a", "files", &ledger(), &Labels::default()).unwrap_err();
    assert!(format!("{error:#}").contains("disk is full"), "{error:#}");
    let reopened = Case::open(&path).unwrap();
    assert_eq!(reopened.get("a").unwrap(), Some(note("kept")));
    assert!(reopened.evidence("seed a").unwrap().is_none());
}

#[test]
fn two_writers_lose_nothing() {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("shared.hoplens");
    let write = || {
        let case = Case::open_or_create(&path).unwrap();
        (0..20).for_each(|_| drop(case.append(&note("x")).unwrap()));
    };
    std::thread::scope(|scope| drop([scope.spawn(write), scope.spawn(write)]));
    assert_eq!(Case::open(&path).unwrap().all::<Note>().unwrap().len(), 40);
}

#[test]
fn a_newer_format_and_other_files_are_refused_untouched() {
    let (folder, path, case) = fresh();
    sql(&case, "PRAGMA user_version = 2");
    assert!(format!("{:#}", Case::open(&path).unwrap_err()).contains("install a newer hoplens"));
    let other = folder.path().join("letter.txt");
    std::fs::write(&other, "dear").unwrap();
    assert!(
        format!("{:#}", Case::open_or_create(&other).unwrap_err()).contains("not a hoplens case")
    );
    assert_eq!(std::fs::read_to_string(other).unwrap(), "dear");
}

#[cfg(unix)]
#[test]
fn only_its_owner_can_read_it() {
    use std::os::unix::fs::PermissionsExt;
    let (_folder, path, _) = fresh();
    assert_eq!(path.metadata().unwrap().permissions().mode() & 0o777, 0o600);
}
