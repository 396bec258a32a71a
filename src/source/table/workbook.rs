use std::io::{self, Cursor, Read};

use anyhow::{Context, Result, ensure};
use calamine::{DataRef, DataType, Reader, SheetType, Xlsx};

use super::document::{MAX_BYTES, check_size};
use super::grid::{MAX_COLUMNS, Row};

const NOT_XLSX: &str =
    "it is an archive, but no readable xlsx workbook: unpack it or save it as CSV";

#[derive(Debug)]
pub struct Sheet {
    pub(super) name: String,
    pub(super) rows: Vec<Row>,
}

/// Read cell by cell, since one stray cell in a far corner would make a whole range enormous.
pub(super) fn sheets(bytes: &[u8]) -> Result<Vec<Sheet>> {
    check_size(unpacked_size(bytes).context(NOT_XLSX)?)?;
    let mut workbook = Xlsx::new(Cursor::new(bytes)).context(NOT_XLSX)?;
    let (mut sheets, mut size) = (Vec::new(), 0);
    for sheet in workbook.sheets_metadata().to_vec() {
        if sheet.typ != SheetType::WorkSheet {
            continue;
        }
        let mut cells = workbook.worksheet_cells_reader(&sheet.name)?;
        let mut rows: Vec<Row> = Vec::new();
        while let Some(cell) = cells.next_cell()? {
            let (row, column) = cell.get_position();
            let (line, column, text) =
                (u64::from(row) + 1, column as usize, spell(cell.get_value()));
            if text.trim().is_empty() {
                continue;
            }
            ensure!(column < MAX_COLUMNS, "row {line} has more than {MAX_COLUMNS} columns");
            let mut row =
                rows.pop_if(|last| last.line == line).unwrap_or_else(|| Row::new(line, []));
            let padding = column.saturating_sub(row.width());
            row.extend(std::iter::repeat_n("", padding).chain([text.as_str()]));
            rows.push(row);
            size += (text.len() + size_of::<usize>() * (padding + 1)) as u64;
            check_size(size)?;
        }
        sheets.push(Sheet { name: sheet.name, rows });
    }
    Ok(sheets)
}

/// Measured by unpacking, because an archive can misstate its sizes.
fn unpacked_size(bytes: &[u8]) -> Result<u64> {
    let mut archive = zip::ZipArchive::new(Cursor::new(bytes))?;
    let mut size = 0;
    for index in 0..archive.len() {
        size +=
            io::copy(&mut archive.by_index(index)?.take(MAX_BYTES + 1 - size), &mut io::sink())?;
    }
    Ok(size)
}

fn spell(value: &DataRef) -> String {
    match value {
        DataRef::DateTime(time) if time.is_datetime() => {
            let (year, month, day, hour, minute, second, _) = time.to_ymd_hms_milli();
            let date = format!("{year:04}-{month:02}-{day:02}");
            match (hour, minute, second) {
                (0, 0, 0) => date,
                _ => format!("{date} {hour:02}:{minute:02}:{second:02}"),
            }
        }
        DataRef::DateTime(duration) => duration.to_string(),
        DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => text.clone(),
        DataRef::Bool(value) => value.to_string(),
        DataRef::Error(error) => error.to_string(),
        _ => value.as_string().unwrap_or_default(),
    }
}

/// A workbook of text cells, each given by its name, such as `B2`.
#[cfg(test)]
pub fn sample_workbook(sheets: &[&[(&str, &str)]]) -> Vec<u8> {
    use std::io::Write;

    const OFFICE: &str = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
    let link = |id: usize, kind: &str, target: &str| {
        format!(r#"<Relationship Id="r{id}" Type="{OFFICE}/{kind}" Target="{target}"/>"#)
    };
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let mut write = |name: &str, content: String| {
        archive.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(content.as_bytes()).unwrap();
    };
    let (mut names, mut links) = (String::new(), String::new());
    for (n, cells) in (1..).zip(sheets) {
        names += &format!(r#"<sheet name="Sheet{n}" sheetId="{n}" r:id="r{n}"/>"#);
        links += &link(n, "worksheet", &format!("worksheets/{n}.xml"));
        let cell = |(at, text): &(&str, &str)| {
            format!(r#"<row><c r="{at}" t="inlineStr"><is><t>{text}</t></is></c></row>"#)
        };
        let cells: String = cells.iter().map(cell).collect();
        let sheet = format!("<worksheet><sheetData>{cells}</sheetData></worksheet>");
        write(&format!("xl/worksheets/{n}.xml"), sheet);
    }
    let root = link(0, "officeDocument", "xl/workbook.xml");
    write("_rels/.rels", format!("<Relationships>{root}</Relationships>"));
    write("xl/_rels/workbook.xml.rels", format!("<Relationships>{links}</Relationships>"));
    let workbook = format!(r#"<workbook xmlns:r="{OFFICE}"><sheets>{names}</sheets></workbook>"#);
    write("xl/workbook.xml", workbook);
    archive.finish().unwrap().into_inner()
}
