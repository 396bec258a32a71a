//! Graph texts and their token counts.

mod attributes;
mod btc;
pub mod communities;
mod compact;
mod graphml;
mod json;
mod layered;
mod llm4tg;
pub mod network;
mod notes;
pub mod plot;
mod rendered;
#[cfg(test)]
mod tests;
mod tokens;

use anyhow::{Result, bail};
use serde::{Deserialize, Serialize};

use crate::chain::Gap;
use crate::subgraph::{Sample, Subgraph};
use crate::text::{counted, grouped};
use attributes::Identifiers;
pub use rendered::{Rendered, Subject};
pub use tokens::Encoding;

#[derive(
    Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize, clap::ValueEnum, strum::Display,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Format {
    /// The paper's text, layer by layer
    Llm4tg,
    /// The same content in about a third of the tokens
    Compact,
    /// With BASD's attributes; hoplens reads it back
    Graphml,
    /// For Gephi
    Gexf,
    /// For Gephi and NetworkX
    Gml,
    /// For scripts, in satoshis
    Json,
}

impl Format {
    pub const ALL: [Self; 6] =
        [Self::Llm4tg, Self::Compact, Self::Graphml, Self::Gexf, Self::Gml, Self::Json];

    /// Its name in prose. In lower case, which `Display` gives, it is also the file extension.
    pub fn title(self) -> &'static str {
        match self {
            Self::Llm4tg => "LLM4TG",
            Self::Compact => "compact",
            Self::Graphml => "GraphML",
            Self::Gexf => "GEXF",
            Self::Gml => "GML",
            Self::Json => "JSON",
        }
    }

    /// The format that a file's extension names.
    pub fn of_path(path: &std::path::Path) -> Option<Self> {
        clap::ValueEnum::from_str(path.extension()?.to_str()?, true).ok()
    }

    /// Whether it has a line for each node, and no place for addresses.
    pub fn is_layered(self) -> bool {
        matches!(self, Self::Llm4tg | Self::Compact)
    }
}

/// The graph as a model reads it: no address, txid or gap, in any format.
pub fn render(sample: &Sample, format: Format) -> Rendered {
    write(sample, format, Identifiers::Withheld, &[])
}

/// The graph as a file, with its gaps, and with addresses and txids where the format has a place.
pub fn export(sample: &Sample, format: Format, gaps: &[Gap]) -> String {
    write(sample, format, Identifiers::Shown, gaps).into_text()
}

fn write(sample: &Sample, format: Format, identifiers: Identifiers, gaps: &[Gap]) -> Rendered {
    let network = || attributes::network(sample, identifiers, gaps);
    let mut out = Rendered::default();
    match format {
        Format::Llm4tg => llm4tg::write(&mut out, sample),
        Format::Compact => compact::write(&mut out, sample),
        Format::Graphml => out.put_lines(&network().graphml()),
        Format::Gexf => out.put_lines(&network().gexf()),
        Format::Gml => out.put_lines(&network().gml()),
        Format::Json => out.put_lines(&json::write(sample, identifiers, gaps)),
    }
    if format.is_layered() {
        out.put_lines(&notes::write(gaps));
    }
    out
}

/// A graph in LLM4TG, compact or GraphML, recognised by its content.
pub fn read(text: &str) -> Result<Subgraph> {
    // Text that was copied from a page or a chat can have no-break spaces.
    let text = &text.trim_start_matches('\u{feff}').replace('\u{a0}', " ");
    let mut lines = text.lines().map(str::trim);
    let subgraph = match lines.find(|line| !line.is_empty() && !line.starts_with('#')) {
        None => bail!("the file holds no graph"),
        Some(line) if line.starts_with('<') => graphml::read(text)?,
        Some(line) if Some(line) == compact::LEGEND.lines().next() => compact::read(text)?,
        Some(line) if line.get(..5).is_some_and(|word| word.eq_ignore_ascii_case("layer")) => {
            llm4tg::read(text)?
        }
        Some(_) => bail!("not a graph in LLM4TG, compact or GraphML"),
    };
    let (held, stated) = (subgraph.node_count(), subgraph.stated_size());
    let summary = format!("the file holds {} of {}", grouped(held), counted(stated, "node"));
    let gap = Some(Gap::missing(summary));
    let gap = gap.filter(|gap| held < stated && !subgraph.gaps().contains(gap));
    Ok(subgraph.with_gaps(gap))
}
