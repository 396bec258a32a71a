use unicode_width::UnicodeWidthStr;

/// Lines up rows of a name, on the left, and its figures, on the right.
pub fn figures(rows: &[Vec<String>]) -> String {
    let width = |column: usize| {
        rows.iter().filter_map(|row| row.get(column)).map(|cell| cell.width()).max().unwrap_or(0)
    };
    let columns = rows.iter().map(Vec::len).max().unwrap_or(0);
    let widths: Vec<usize> = (0..columns).map(width).collect();
    let mut text = String::new();
    for row in rows {
        let mut line = String::new();
        for (column, (cell, width)) in row.iter().zip(&widths).enumerate() {
            let padding = " ".repeat(width - cell.width());
            line.extend(if column == 0 { [cell, "", &padding] } else { ["  ", &padding, cell] });
        }
        text.extend([line.trim_end(), "\n"]);
    }
    text
}
