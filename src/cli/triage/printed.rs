use itertools::Itertools;

use crate::text::{counted, plain_line};
use crate::triage::{Listing, Row};

/// The gravest rows first, each with its evidence below it, then the groups and the lists.
pub fn text(listing: &Listing) -> String {
    let against = match (listing.source, listing.simulated) {
        (_, true) => "simulated data",
        (source, _) => source.unwrap_or("the label lists alone"),
    };
    let rows = counted(listing.rows.len(), "row");
    let mut lines =
        vec![format!("{}: {rows} against {against}: {}", listing.file, listing.outcomes)];
    lines.extend([String::new(), format!("{:>6}  {:<10}  address", "row", "outcome")]);
    for row in listing.rows.iter().sorted_by_key(|row| row.rank) {
        let own =
            row.columns.values().find_map(|cell| cell.as_str().filter(|cell| !cell.is_empty()));
        let own = own.map(|cell| format!("  {cell:.40}")).unwrap_or_default();
        lines.push(format!("{:>6}  {:<10}  {:.100}{own}", row.row, row.outcome, row.address));
        lines.extend(details(row).into_iter().map(|detail| format!("{:20}{detail}", "")));
    }
    lines.extend((!listing.groups.is_empty()).then(String::new));
    lines.extend(listing.groups.iter().map(|group| {
        format!(
            "{}: {}: {}",
            group.id,
            counted(group.addresses.len(), "address"),
            group.description
        )
    }));
    lines.extend((!listing.lists.is_empty()).then(String::new));
    lines.extend(listing.lists.iter().map(|list| format!("screened against {list}")));
    lines.iter().map(|line| plain_line(line)).join("\n")
}

fn details(row: &Row) -> Vec<String> {
    let gaps = row.exposure.iter().flat_map(|exposure| &exposure.gaps);
    let unsaid =
        gaps.filter_map(|gap| gap.subject.as_ref()).filter(|lack| !row.reason.starts_with(*lack));
    let status = [
        row.duplicate_of.map(|first| format!("same address as row {first}")),
        (!row.groups.is_empty()).then(|| format!("in {}", row.groups.join(" "))),
        row.decision.map(|verdict| verdict.to_string()),
        row.reopened.then(|| "reopened: more was found since its dismissal".into()),
    ];
    let status =
        status.into_iter().flatten().chain(unsaid.map(|lack| format!("gap: {lack}"))).join("; ");
    let details = [
        Some(row.reason.into()),
        Some(status).filter(|status| !status.is_empty()),
        row.note.map(|note| format!("note: {note}")),
        row.model_opinion.as_ref().map(|opinion| format!("models' lead: {opinion}")),
    ];
    details.into_iter().flatten().collect()
}
