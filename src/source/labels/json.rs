//! JSON and JSON lines: bare addresses, Ransomwhere, BIP-329, and objects with an address.

use std::borrow::Cow;
use std::collections::BTreeMap;

use anyhow::{Context, Result};
use serde_json::value::RawValue;

use super::collector::{Collector, Entry};
use super::{fields, tagpack};
use crate::source::table::{Lines, is_address_heading};
use crate::text::keyword;

/// Keys under which an object can hold the list.
const WRAPPERS: [&str; 4] = ["result", "addresses", "labels", "data"];

pub(super) fn recognises(text: &str) -> bool {
    let inside = text.trim_start().strip_prefix(['[', '{']);
    inside.is_some_and(|inside| inside.trim_start().starts_with(['{', '"', ']', '}']))
}

pub(super) fn read(text: &str, collector: &mut Collector) -> Result<()> {
    collector.describe("JSON", None);
    let mut lines = Lines::new(text);
    for value in serde_json::Deserializer::from_str(text).into_iter::<&RawValue>() {
        let value = value.context("it is not valid JSON")?;
        let object = Object::of(value);
        if object.array("tags").is_some() && object.address().is_empty() {
            return tagpack::read(text, collector);
        }
        let wrapped = WRAPPERS.iter().find_map(|key| object.array(key));
        let items = elements(value).or(wrapped.filter(|_| object.address().is_empty()));
        for item in items.unwrap_or_else(|| vec![value]) {
            read_item(item, lines.of(item.get()), collector)?;
        }
    }
    Ok(())
}

fn read_item(item: &RawValue, line: u64, collector: &mut Collector) -> Result<()> {
    if let Some(address) = string(item) {
        return collector.add(Entry { line, address: &address, ..Entry::default() });
    }
    let object = Object::of(item);
    let (mut address, mut category) = (object.address(), object.text(fields::CATEGORY));
    if object.0.contains_key("ref") && object.0.contains_key("type") {
        collector.describe("BIP-329", None);
        if object.text(&["type"]) != "addr" {
            collector.skip();
            return Ok(());
        }
        (address, category) = (object.text(&["ref"]), "".into());
    } else if object.0.contains_key("family") && object.0.contains_key("blockchain") {
        collector.describe("Ransomwhere", Some("Ransomwhere"));
        category = "ransomware".into();
    }
    if fields::is_other_chain(&object.text(fields::CURRENCY), &address) {
        collector.skip();
        return Ok(());
    }
    let date = collector.date(line, &object.text(fields::DATE), || None);
    let designated = collector.date(line, &object.text(fields::DESIGNATED), || None);
    collector.add(Entry {
        line,
        address: &address,
        name: &object.text(fields::NAME),
        category: &category,
        abuse: false,
        reference: &object.text(fields::REFERENCE),
        date,
        designated,
    })
}

/// An object's values by keyword, left unparsed since most are not wanted.
struct Object<'a>(BTreeMap<String, &'a RawValue>);

impl<'a> Object<'a> {
    /// Empty for anything but an object.
    fn of(value: &'a RawValue) -> Self {
        let fields: BTreeMap<Cow<str>, &RawValue> =
            serde_json::from_str(value.get()).unwrap_or_default();
        Self(fields.into_iter().map(|(key, value)| (keyword(&key), value)).collect())
    }

    fn text(&self, keys: &[&str]) -> String {
        keys.iter().find_map(|&key| string(self.0.get(key)?)).unwrap_or_default()
    }

    fn address(&self) -> String {
        let mut candidates = self.0.iter().filter(|(key, _)| is_address_heading(key));
        candidates.find_map(|(_, value)| string(value)).unwrap_or_default()
    }

    fn array(&self, key: &str) -> Option<Vec<&'a RawValue>> {
        elements(self.0.get(key)?)
    }
}

fn string(value: &RawValue) -> Option<String> {
    serde_json::from_str(value.get()).ok()
}

fn elements(value: &RawValue) -> Option<Vec<&RawValue>> {
    serde_json::from_str(value.get()).ok()
}
