use anyhow::Result;

use super::*;
use crate::chain::sketch;

/// Each row of data as `line: address cell`. In the text, `<a>` and `<b>` stand for addresses.
fn rows_of(bytes: Vec<u8>, column: Option<&str>) -> Result<Vec<String>> {
    let document = Document::decode(bytes)?;
    let mut found = Vec::new();
    for table in document.tables(column)? {
        for row in table.rows() {
            let row = row?;
            let cell = bare_address(row.cell(table.column));
            let name = ["a", "b"].into_iter().find(|name| sketch::address(name).as_str() == cell);
            found.push(format!("{}: {}", row.line, name.unwrap_or(cell)));
        }
    }
    Ok(found)
}

fn filled(text: &str) -> String {
    text.replace("<a>", sketch::address("a").as_str()).replace("<b>", sketch::address("b").as_str())
}

fn rows(text: &str) -> Vec<String> {
    rows_of(filled(text).into(), None).unwrap()
}

fn error(text: &str) -> String {
    rows_of(filled(text).into(), None).unwrap_err().to_string()
}

#[test]
fn every_way_of_saving_a_list_gives_its_rows_with_their_lines() {
    for (text, expected) in [
        ("<a>\n<b>", ["1: a", "2: b"]),
        ("Address\r\n\r\n<a> \r\n\u{a0}<b>\u{200b}\r\n", ["3: a", "4: b"]),
        ("address\r<a>\r<b>\r", ["2: a", "3: b"]),
        ("\u{feff}name;address\nx, y;<a>\n;;\nz;<b>", ["2: a", "4: b"]),
        ("Alerts, May 2024\n\nid\tWallet\n1\t<a>\n2\t<b>", ["4: a", "5: b"]),
        ("Wallet addresses\nExported today\naddress,label\n<a>,x\n<b>,y", ["4: a", "5: b"]),
        ("sep=;\nx;<a>\ny;<b>", ["2: a", "3: b"]),
        ("# of 2024\n<a> # first one\n# <a>\n<b>   Second one", ["2: a", "4: b"]),
        ("<a>, <b>", ["1: a", "1: b"]),
        ("address\n'<a>\naddress\nbitcoin:<b>?amount=1", ["2: a", "4: b"]),
        ("id,address,note\n#1,<a>,\"two\nlines\"\n#2,<b>,", ["2: a", "4: b"]),
    ] {
        assert_eq!(rows(text), expected, "{text:?}");
    }
}

#[test]
fn bad_rows_at_the_top_are_rows_and_not_titles() {
    assert_eq!(rows("address\nnot an address\n<a>"), ["2: not an address", "3: a"]);
    assert_eq!(rows("oops,scam\n<a>,scam"), ["1: oops", "2: a"]);
    assert_eq!(rows("1,oops\n2,<a>"), ["1: oops", "2: a"]);
    assert_eq!(rows("1BadRow\n<a>"), ["1: 1BadRow", "2: a"]);
    assert_eq!(rows("id;address\n7;\n8;oops"), ["2: ", "3: oops"]);
}

#[test]
fn utf16_is_text_too() {
    let text = filled("\u{feff}address\tnote\r\n<a>\té");
    let bytes = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(rows_of(bytes, None).unwrap(), ["2: a"]);
}

#[test]
fn two_columns_of_addresses_need_a_choice() {
    let text = "from,to\n<a>,<b>";
    assert!(error(text).contains("(from, to): choose one with --column"));
    for column in ["To", "2"] {
        assert_eq!(rows_of(filled(text).into(), Some(column)).unwrap(), ["2: b"]);
    }
    assert_eq!(rows("payer,address\n<a>,<b>"), ["2: b"]);
}

#[test]
fn a_stray_quote_cannot_hide_rows() {
    for text in ["<a>,ok\n<a>,\"Bob\n<b>,x", "<a>,ok\n<a>,\"Bob\n<b>,x\n<b>,\"Al\n"] {
        assert!(error(text).starts_with("line 2: a quotation mark"), "{text:?}");
    }
}

#[test]
fn what_is_no_table_of_addresses_says_so() {
    assert!(error("").contains("empty"));
    assert!(error("name,age\nBob,3").contains("no column"));
    assert!(error("\0\0").contains("neither text"));
    assert!(error("PK\x03\x04").contains("xlsx"));
    assert!(error(&format!("<a>,x\n{}", ",".repeat(20_000))).contains("16384 columns"));
}

#[test]
fn every_sheet_with_addresses_is_read_whatever_lies_in_its_corners() {
    let (a, b) = (filled("<a>"), filled("<b>"));
    let workbook = sample_workbook(&[
        &[("A1", "Read me")],
        &[("A1", "Alerts"), ("B3", "id"), ("C3", "address"), ("B4", "1"), ("C4", &a)],
        &[("A1", &b), ("XFD1048576", "stray")],
    ]);
    assert_eq!(rows_of(workbook, None).unwrap(), ["4: a", "1: b", "1048576: "]);
}
