use anyhow::{Result, anyhow};
use serde::de::DeserializeOwned;
use toml::de::{DeTable, DeValue, Deserializer};

/// Merges before typing, with spans kept, so that an error names a line of the user's text.
pub(super) fn parse<T: DeserializeOwned>(defaults: &str, user: &str) -> Result<T> {
    let located = |error: toml::de::Error| {
        let before = error.span().and_then(|span| user.get(..span.start));
        match before {
            Some(before) => anyhow!("line {}: {}", before.split('\n').count(), error.message()),
            None => anyhow!("{}", error.message()),
        }
    };
    let mut merged = DeTable::parse(defaults)?;
    merge(merged.get_mut(), DeTable::parse(user).map_err(located)?.into_inner());
    T::deserialize(Deserializer::from(merged)).map_err(located)
}

/// Tables merge key by key. Anything else, lists too, is replaced.
fn merge<'a>(base: &mut DeTable<'a>, overlay: DeTable<'a>) {
    for (key, mut value) in overlay {
        match (base.get_mut(&key).map(|old| old.get_mut()), value.get_mut()) {
            (Some(DeValue::Table(old)), DeValue::Table(new)) => merge(old, std::mem::take(new)),
            _ => drop(base.insert(key, value)),
        }
    }
}
