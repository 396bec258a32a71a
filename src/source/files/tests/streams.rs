use std::io::Write;

use flate2::Compression;
use flate2::write::GzEncoder;
use proptest::prelude::*;

use super::*;
use crate::chain::Ledger;

/// One history, in each of the ways that people save it.
fn layouts() -> Vec<String> {
    let txs = (1..=30).map(esplora).collect_vec();
    let head = json!({"address": "B", "n_tx": 40, "fee": 12.5e3});
    let history = json!({"address": "B", "txs": txs, "fee": 12.5e3, "n_tx": 40});
    let all = [&txs[..], &[head]].concat();
    let pretty = |json: &Value| serde_json::to_string_pretty(json).unwrap();
    vec![
        all.iter().join("\n"),
        all.iter().join("\r\n\r\n"),
        all.iter().join(""),
        all.iter().map(pretty).join("\n"),
        format!("[\n{}\n]", all.iter().join(",\n")),
        pretty(&json!(all)),
        json!([[], all[..20], all[20..]]).to_string(),
        history.to_string(),
        pretty(&history),
    ]
}

/// Also gives the length of the longest piece.
fn in_pieces(mut bytes: &[u8], size: usize) -> Result<(Records, usize)> {
    let (mut records, mut longest) = (Records::default(), 0);
    split::split(&mut bytes, size, &mut |piece| {
        if let Piece::Json { text, .. } = &piece {
            longest = text.len().max(longest);
        }
        records.merge(piece.parse()?);
        Ok(())
    })?;
    Ok((records, longest))
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn every_layout_streams_to_the_same_records() {
    let expected = parse(layouts()[0].as_bytes()).unwrap();
    assert_eq!(expected.transactions.len(), 30);
    for layout in layouts() {
        for size in [1, 7, 100, 333, 1000, 1 << 20] {
            let (records, longest) = in_pieces(layout.as_bytes(), size).unwrap();
            assert_eq!(records, expected, "{size} bytes a piece of {layout}");
            assert!(size != 1000 || longest <= 4000, "a piece of {longest} bytes");
        }
    }
}

#[test]
fn encodings_and_gzip_change_nothing() {
    let text = &layouts()[0];
    let utf16 = "\u{feff}".encode_utf16().chain(text.encode_utf16()).flat_map(u16::to_le_bytes);
    let (first, second) = text.as_bytes().split_at(999);
    for bytes in
        [format!("\u{feff}{text}").into(), utf16.collect(), [gzip(first), gzip(second)].concat()]
    {
        assert_eq!(read_bytes(&bytes).unwrap(), parse(text.as_bytes()).unwrap());
    }
}

#[test]
fn a_mistake_names_its_line_in_the_whole_file() {
    for layout in layouts() {
        let at = layout.find(&txid(25).to_string()).unwrap();
        let line = format!("line {}: ", layout[..at].split('\n').count());
        let damaged = format!("{}x{}", &layout[..at], &layout[at..]);
        for size in [1000, 1 << 20] {
            let error = in_pieces(damaged.as_bytes(), size).unwrap_err().to_string();
            assert!(error.starts_with(&line) && error.contains("not a txid"), "{error}");
            let error = in_pieces(&layout.as_bytes()[..at], size).unwrap_err().to_string();
            assert_eq!(error, format!("{line}{}", super::super::json::CUT_OFF));
        }
    }
}

#[test]
fn a_cut_off_gzip_file_is_an_error() {
    let packed = gzip(layouts()[0].as_bytes());
    assert!(read_bytes(&packed[..packed.len() - 4]).is_err());
}

#[test]
fn zeros_crowds_and_bottomless_nesting_are_refused() {
    assert!(refusal(read_bytes(&gzip(&vec![0; 1 << 20]))).contains("neither Parquet nor JSON"));
    assert!(refusal(read_bytes(&[b"{\"txs\":", &[b'['; 2 << 20][..]].concat())).contains("line 1"));
    let crowded = format!("{{\"tx\":[{}{{}}]}}", "{},".repeat(1_000_000));
    assert!(refusal(read_bytes(crowded.as_bytes())).contains("more members than any block"));
    let deep = format!("{}{}", "{\"txs\":[".repeat(500), "]}".repeat(500));
    assert!(refusal(read_bytes(deep.as_bytes())).contains("recursion limit"));
}

#[test]
fn a_folder_names_its_strays_and_refuses_its_damaged_files() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, text: &str| fs::write(folder.path().join(name), text).unwrap();
    let read = |name: &str| read(&[folder.path().join(name)], &Progress::default());
    write(".DS_Store", "\0");
    assert!(refusal(read("")).contains("holds no files"));
    write("labels.json", r#"{"address": "A", "label": "shop"}"#);
    assert!(refusal(read("")).contains("holds no Esplora"));
    fs::create_dir(folder.path().join("pages")).unwrap();
    write("pages/1.txt", &esplora(1).to_string());
    write("pages/2.json", "<html>Too Many Requests</html>");
    write("pages/3.json", "");
    write("pages/4.json", "[]");
    let ledger = Ledger::new(read("").unwrap());
    let gap = ledger.gaps().iter().join("\n");
    assert!(ledger.transaction_count() == 1 && gap.starts_with("skipped 3 files"), "{gap}");
    assert!(["labels.json", "2.json", "3.json"].iter().all(|name| gap.contains(name)));
    assert!(refusal(read("pages/3.json")).ends_with("3.json: the file is empty"));
    write("pages/5.json", &esplora(2).to_string()[..100]);
    assert!(refusal(read("")).contains("5.json: line 1: the JSON breaks off"));
}

#[test]
fn a_cancelled_read_gives_no_records() {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, &layouts()[0]).unwrap();
    let progress = Progress::default();
    progress.cancel();
    assert!(read(&[file.path().into()], &progress).unwrap_err().is::<Cancelled>());
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn damaged_text_reads_the_same_in_pieces_as_whole(layout in 0..9usize, at: prop::sample::Index, byte in prop::sample::select(&b"{}[]\",:\\\n 0e.-x"[..]), size in 700..3000usize) {
        let mut bytes = layouts().swap_remove(layout).into_bytes();
        *at.get_mut(&mut bytes) = byte;
        prop_assert_eq!(in_pieces(&bytes, size).ok().map(|(records, _)| records), parse(&bytes).ok());
    }
}
