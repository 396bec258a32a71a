//! OFAC's `SDN.XML` and `SDN_ADVANCED.XML`.

use anyhow::{Context, Result, bail};
use foldhash::HashMap;
use itertools::Itertools;
use jiff::civil::Date;
use quick_xml::events::Event;
use serde::Deserialize;

use super::collector::Collector;
use super::sdn::{Party, TITLE};
use crate::source::table::Lines;

const ADDRESS_TYPE: &str = "Digital Currency Address - ";
const DAMAGED: &str = "the XML is damaged or cut short";

pub(super) fn read(text: &str, collector: &mut Collector) -> Result<()> {
    let mut reader = quick_xml::Reader::from_str(text);
    let root = loop {
        match reader.read_event().context(DAMAGED)? {
            Event::Start(root) | Event::Empty(root) => break root,
            Event::Eof => bail!(DAMAGED),
            _ => {}
        }
    };
    match root.local_name().as_ref() {
        "sdnList" => read_standard(text, collector),
        "Sanctions" => read_advanced(text, collector),
        _ => bail!("it is a web page or XML, but neither OFAC's SDN.XML nor SDN_ADVANCED.XML"),
    }
}

/// An element that only wraps a run of others.
#[derive(Deserialize)]
struct Many<T> {
    #[serde(rename = "$value", default = "Vec::new")]
    items: Vec<T>,
}

impl<T> Default for Many<T> {
    fn default() -> Self {
        Self { items: Vec::new() }
    }
}

#[derive(Deserialize)]
struct Standard {
    // OFAC's spelling.
    #[serde(rename = "publshInformation")]
    publication: Option<Publication>,
    #[serde(rename = "sdnEntry", default)]
    entries: Vec<StandardEntry>,
}

#[derive(Deserialize)]
struct Publication {
    #[serde(rename = "Publish_Date")]
    date: String,
}

#[derive(Deserialize, Default)]
#[serde(rename_all = "camelCase", default)]
struct StandardEntry {
    first_name: Option<String>,
    last_name: Option<String>,
    program_list: Many<String>,
    id_list: Many<Id>,
}

#[derive(Deserialize, Default)]
#[serde(rename_all = "camelCase", default)]
struct Id {
    id_type: String,
    id_number: String,
}

fn read_standard(text: &str, collector: &mut Collector) -> Result<()> {
    let list: Standard = quick_xml::de::from_str(text).context(DAMAGED)?;
    collector.describe("OFAC SDN.XML", Some(TITLE));
    collector.provenance.date =
        list.publication.and_then(|issue| Date::strptime("%m/%d/%Y", issue.date.trim()).ok());
    let mut lines = Lines::new(text);
    for entry in &list.entries {
        let party = Party {
            name: &entry.last_name.iter().chain(&entry.first_name).join(", "),
            programmes: entry.program_list.items.iter().map(|name| name.trim()).collect(),
            designated: None,
        };
        for Id { id_type, id_number } in &entry.id_list.items {
            if let Some(currency) = id_type.trim().strip_prefix(ADDRESS_TYPE) {
                party.add(currency, id_number, lines.find(id_number), collector)?;
            }
        }
    }
    Ok(())
}

#[derive(Deserialize, Default)]
#[serde(rename_all = "PascalCase", default)]
struct Advanced {
    date_of_issue: Option<Day>,
    reference_value_sets: ValueSets,
    distinct_parties: Many<DistinctParty>,
    sanctions_entries: Many<SanctionsEntry>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Day {
    year: i16,
    month: i8,
    day: i8,
}

impl Day {
    fn date(&self) -> Option<Date> {
        Date::new(self.year, self.month, self.day).ok()
    }
}

#[derive(Deserialize, Default)]
#[serde(rename_all = "PascalCase", default)]
struct ValueSets {
    feature_type_values: Many<Value>,
}

#[derive(Deserialize, Default)]
#[serde(default)]
struct Value {
    #[serde(rename = "@ID")]
    id: String,
    #[serde(rename = "$text")]
    text: String,
}

#[derive(Deserialize, Default)]
#[serde(rename_all = "PascalCase", default)]
struct DistinctParty {
    profile: Vec<Profile>,
}

#[derive(Deserialize, Default)]
#[serde(rename_all = "PascalCase", default)]
struct Profile {
    #[serde(rename = "@ID")]
    id: String,
    identity: Vec<Identity>,
    feature: Vec<Feature>,
}

#[derive(Deserialize, Default)]
#[serde(rename_all = "PascalCase", default)]
struct Identity {
    alias: Vec<Alias>,
}

#[derive(Deserialize, Default)]
#[serde(rename_all = "PascalCase", default)]
struct Alias {
    #[serde(rename = "@Primary")]
    primary: bool,
    documented_name: Vec<DocumentedName>,
}

#[derive(Deserialize, Default)]
#[serde(rename_all = "PascalCase", default)]
struct DocumentedName {
    documented_name_part: Vec<Many<Value>>,
}

#[derive(Deserialize, Default)]
#[serde(rename_all = "PascalCase", default)]
struct Feature {
    #[serde(rename = "@FeatureTypeID")]
    kind: String,
    feature_version: Vec<FeatureVersion>,
}

#[derive(Deserialize, Default)]
#[serde(rename_all = "PascalCase", default)]
struct FeatureVersion {
    version_detail: Vec<Value>,
}

#[derive(Deserialize, Default)]
#[serde(rename_all = "PascalCase", default)]
struct SanctionsEntry {
    #[serde(rename = "@ProfileID")]
    profile: String,
    entry_event: Vec<EntryEvent>,
    sanctions_measure: Vec<Measure>,
}

#[derive(Deserialize, Default)]
#[serde(rename_all = "PascalCase", default)]
struct EntryEvent {
    date: Option<Day>,
}

/// Those that name a programme have it as their comment.
#[derive(Deserialize, Default)]
#[serde(rename_all = "PascalCase", default)]
struct Measure {
    comment: String,
}

impl Profile {
    fn name(&self) -> String {
        let aliases = self.identity.iter().flat_map(|identity| &identity.alias);
        let primary = aliases.min_by_key(|alias| !alias.primary);
        let names = primary.and_then(|alias| alias.documented_name.first()).into_iter();
        let parts = names.flat_map(|name| &name.documented_name_part).flat_map(|part| &part.items);
        parts.map(|part| &part.text).join(", ")
    }
}

fn read_advanced(text: &str, collector: &mut Collector) -> Result<()> {
    let list: Advanced = quick_xml::de::from_str(text).context(DAMAGED)?;
    collector.describe("OFAC SDN_ADVANCED.XML", Some(TITLE));
    collector.provenance.date = list.date_of_issue.as_ref().and_then(Day::date);
    let currencies: HashMap<&str, &str> =
        (list.reference_value_sets.feature_type_values.items.iter())
            .filter_map(|kind| {
                Some((kind.id.as_str(), kind.text.trim().strip_prefix(ADDRESS_TYPE)?))
            })
            .collect();
    let sanctions = list.sanctions_entries.items.iter().into_group_map_by(|entry| &entry.profile);
    let mut lines = Lines::new(text);
    for profile in list.distinct_parties.items.iter().flat_map(|party| &party.profile) {
        let entries = || sanctions.get(&profile.id).into_iter().flatten();
        let comments = entries().flat_map(|e| &e.sanctions_measure).map(|m| m.comment.trim());
        let events = entries().flat_map(|entry| &entry.entry_event);
        let party = Party {
            name: &profile.name(),
            programmes: comments.filter(|comment| !comment.is_empty()).unique().collect(),
            designated: events.filter_map(|event| event.date.as_ref()?.date()).min(),
        };
        for feature in &profile.feature {
            let Some(currency) = currencies.get(feature.kind.as_str()) else { continue };
            for detail in feature.feature_version.iter().flat_map(|version| &version.version_detail)
            {
                party.add(currency, &detail.text, lines.find(&detail.text), collector)?;
            }
        }
    }
    Ok(())
}
