//! Label lists in the forms in which they are published, recognised by content.

mod collector;
mod dates;
mod fields;
mod json;
mod sdn;
mod sdn_xml;
mod tabular;
mod tagpack;

use anyhow::Result;
use bitcoin::hashes::{Hash, sha256};

use super::table::Document;
use crate::label::Rules;
use crate::progress::Progress;
use collector::Collector;
pub use collector::{Reading, Rejection};
pub use dates::DateOrder;

/// What the user adds to what a file says.
#[derive(Debug, Clone, Default)]
pub struct Options {
    /// For every label, in place of its own.
    pub category: Option<String>,
    /// The heading or number of a table's column of addresses.
    pub column: Option<String>,
    pub date_order: Option<DateOrder>,
}

/// Reads the list in a file called `name`. One without any valid address is an error.
pub fn parse(
    name: &str,
    bytes: Vec<u8>,
    options: &Options,
    rules: &Rules,
    progress: &Progress,
) -> Result<Reading> {
    let mut collector = Collector::new(name, options, rules, progress);
    collector.provenance.sha256 = sha256::Hash::hash(&bytes).to_string();
    let document = Document::decode(bytes)?;
    match &document {
        Document::Text(text) if text.trim_start().starts_with('<') => {
            sdn_xml::read(text, &mut collector)
        }
        Document::Text(text) if json::recognises(text) => json::read(text, &mut collector),
        Document::Text(text) if tagpack::recognises(text) => tagpack::read(text, &mut collector),
        Document::Text(text) if sdn::is_prose(text) => sdn::read_prose(text, &mut collector),
        Document::Text(text) if sdn::is_table(text) => sdn::read_table(&document, &mut collector),
        _ => tabular::read(&document, &mut collector),
    }?;
    drop(document);
    collector.finish()
}

#[cfg(test)]
mod tests;
