//! GraphSense TagPacks.

use anyhow::{Result, anyhow};
use serde::Deserialize;
use serde_saphyr::Spanned;

use super::collector::{Collector, Entry};
use super::fields::is_on_bitcoin;
use crate::source::table::MAX_BYTES;

/// A pack or one of its tags: a tag inherits each field that it leaves out.
#[derive(Deserialize)]
struct Fields {
    title: Option<String>,
    address: Option<Spanned<String>>,
    label: Option<String>,
    category: Option<String>,
    concepts: Option<Vec<String>>,
    abuse: Option<String>,
    currency: Option<String>,
    network: Option<String>,
    source: Option<String>,
    lastmod: Option<String>,
    /// Names another file, which holds the fields that the tags inherit.
    header: Option<serde::de::IgnoredAny>,
    #[serde(default)]
    tags: Vec<Spanned<Fields>>,
}

pub(super) fn recognises(text: &str) -> bool {
    text.starts_with("tags:") || text.contains("\ntags:")
}

pub(super) fn read(text: &str, collector: &mut Collector) -> Result<()> {
    let most = MAX_BYTES as usize;
    let options = serde_saphyr::options! {
        with_snippet: false,
        budget: serde_saphyr::budget! {
            max_events: most,
            max_nodes: most,
            max_total_scalar_bytes: most,
        },
    };
    let packs: Vec<Fields> = serde_saphyr::from_str_multiple_with_options(text, options)
        .map_err(|error| anyhow!("it is not a valid TagPack: {error}"))?;
    packs.iter().try_for_each(|pack| read_pack(pack, collector))
}

fn read_pack(pack: &Fields, collector: &mut Collector) -> Result<()> {
    anyhow::ensure!(
        pack.header.is_none(),
        "this TagPack takes its header from another file: put that file's fields in its place"
    );
    collector.describe("TagPack", pack.title.as_deref());
    let rules = collector.rules;
    for Spanned { value: tag, referenced, .. } in &pack.tags {
        let field = |pick: fn(&Fields) -> &Option<String>| {
            pick(tag).as_deref().or(pick(pack).as_deref()).map_or("", str::trim)
        };
        let chains = [field(|f| &f.network), field(|f| &f.currency)];
        let address = tag.address.as_ref().or(pack.address.as_ref());
        let address = address.map_or("", |address| &address.value);
        if chains
            .iter()
            .find(|chain| !chain.is_empty())
            .is_some_and(|chain| !is_on_bitcoin(chain, address))
        {
            collector.skip();
            continue;
        }
        let concepts = tag.concepts.iter().chain(&pack.concepts).take(1).flatten();
        let categories = [field(|f| &f.category)].into_iter().chain(concepts.map(String::as_str));
        let category = rules.gravest(categories.map(|category| rules.tagpack_category(category)));
        let abuse = field(|f| &f.abuse);
        let line = tag.address.as_ref().map_or(referenced, |address| &address.referenced).line();
        let date = collector.date(line, field(|f| &f.lastmod), || None);
        collector.add(Entry {
            line,
            address,
            name: field(|f| &f.label),
            category: if abuse.is_empty() { category.unwrap_or_default() } else { abuse },
            abuse: !abuse.is_empty(),
            reference: field(|f| &f.source),
            date,
            designated: None,
        })?;
    }
    Ok(())
}
