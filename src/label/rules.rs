use std::collections::BTreeMap;

use foldhash::HashMap;
use jiff::civil::Date;
use serde::{Deserialize, Deserializer, Serialize};

use super::{Label, Standing};
use crate::text::keyword;

/// What a list says of an address, in its own words. [`Rules`] turn it into a [`Label`] on each
/// use, so a change to the config reaches installed lists too. Empty text means "not given".
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, Serialize)]
pub struct Claim {
    pub name: Box<str>,
    pub category: Box<str>,
    /// The category came from a TagPack's `abuse` field.
    pub abuse: bool,
    /// The source that the list itself cites.
    pub reference: Box<str>,
    pub date: Option<Date>,
    pub designated: Option<Date>,
}

/// The category of a service whose kind is not given.
pub const ANY_SERVICE: &str = "service";

/// Which claims list an address, and which mark a service.
#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Rules {
    listing_sources: Vec<String>,
    #[serde(deserialize_with = "by_keyword")]
    categories: HashMap<String, Standing>,
    #[serde(deserialize_with = "by_keyword")]
    tagpack_categories: HashMap<String, String>,
    #[serde(deserialize_with = "by_keyword")]
    names: HashMap<String, String>,
    #[serde(deserialize_with = "by_keyword")]
    files: HashMap<String, String>,
}

fn by_keyword<'de, D: Deserializer<'de>, T: Deserialize<'de>>(
    table: D,
) -> Result<HashMap<String, T>, D::Error> {
    let mut keyed = HashMap::default();
    for (key, value) in BTreeMap::<String, T>::deserialize(table)? {
        if keyed.insert(keyword(&key), value).is_some() {
            return Err(serde::de::Error::custom(format!("`{key}` is spelled in two ways")));
        }
    }
    Ok(keyed)
}

impl Rules {
    pub fn label(&self, claim: &Claim, source: &str) -> Label {
        let name = if claim.name.is_empty() { "Unnamed" } else { &claim.name };
        Label {
            standing: self.standing(claim),
            name: name.into(),
            category: self.category(claim).map(Into::into),
            source: source.into(),
            date: claim.date,
            designated: claim.designated,
        }
    }

    pub fn standing(&self, claim: &Claim) -> Standing {
        if claim.abuse || self.is_listing_source(&claim.reference) {
            return Standing::Listed;
        }
        self.category(claim).and_then(|category| self.meaning(category)).unwrap_or(Standing::Other)
    }

    /// A well-known name supplies a category that is missing or vague.
    pub fn category<'a>(&'a self, claim: &'a Claim) -> Option<&'a str> {
        let own = Some(&*claim.category).filter(|category| !category.is_empty());
        if own.is_some_and(|category| !category.eq_ignore_ascii_case(ANY_SERVICE)) {
            return own;
        }
        // WalletExplorer calls a service's earlier wallets `Name-old`, `Name-old2` and so on.
        let name = claim.name.split_once("-old").map_or(&*claim.name, |(name, _)| name);
        self.names.get(&keyword(name)).map(String::as_str).or(own)
    }

    /// `None` for a category that the config does not name.
    pub fn meaning(&self, category: &str) -> Option<Standing> {
        let category = keyword(category);
        let singular = || self.categories.get(category.strip_suffix('s')?);
        self.categories.get(&category).or_else(singular).copied()
    }

    /// Of several categories for one label, the one that means most; the first of equals.
    pub fn gravest<'a>(&self, categories: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
        let given = categories.into_iter().filter(|category| !category.is_empty());
        given.min_by_key(|category| self.meaning(category).unwrap_or(Standing::Other))
    }

    /// The TagPack taxonomy gives some everyday words a narrower sense.
    pub fn tagpack_category<'a>(&'a self, category: &'a str) -> &'a str {
        self.tagpack_categories.get(&keyword(category)).map_or(category, String::as_str)
    }

    /// The category of a well-known file that holds bare addresses.
    pub fn file_category(&self, file_name: &str) -> Option<&str> {
        // Browsers and file managers add ` (1)` to a second copy.
        let stem = file_name.split(['.', '(']).next()?;
        self.files.get(&keyword(stem)).map(String::as_str)
    }

    fn is_listing_source(&self, reference: &str) -> bool {
        if reference.is_empty() {
            return false;
        }
        let after_scheme = reference.split_once("://").map_or(reference, |(_, rest)| rest);
        let host = after_scheme.split(['/', ':', '?', '#']).next().unwrap_or_default();
        let (host, whole) = (host.to_ascii_lowercase(), keyword(reference));
        self.listing_sources.iter().any(|source| match source.contains('.') {
            true => {
                host.strip_suffix(source).is_some_and(|sub| sub.is_empty() || sub.ends_with('.'))
            }
            false => whole == keyword(source),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::Standing::*;
    use super::*;
    use crate::config::Config;

    fn claim(name: &str, category: &str, reference: &str) -> Claim {
        let (name, category, reference) = (name.into(), category.into(), reference.into());
        Claim { name, category, reference, ..Claim::default() }
    }

    #[test]
    fn the_default_rules_list_crime_and_sanctions_and_nothing_else() {
        let rules = Config::default().labels.rules;
        for (name, category, reference, standing) in [
            ("", "Darknet Markets", "", Listed),
            ("", "RANSOMWARE", "", Listed),
            ("", "user", "https://www.treasury.gov/ofac/downloads/sdnlist.txt", Listed),
            ("", "mixing_service", "https://home.treasury.gov/x", Listed),
            ("", "", "OFAC SDN", Listed),
            ("", "user", "https://treasury.gov.au/", Other),
            ("", "user", "https://nottreasury.gov/?treasury.gov", Other),
            ("", "mixing_service", "", Service),
            ("", "market", "", Other),
            ("", "ransomware victim", "", Other),
            ("AlphaBayMarket-old", "", "", Listed),
            ("PandoraOpenMarket", "service", "", Listed),
            ("YABTCL.com", "", "", Service),
            ("A scam", "", "", Other),
        ] {
            let claim = claim(name, category, reference);
            assert_eq!(rules.standing(&claim), standing, "{claim:?}");
        }
    }

    #[test]
    fn a_users_category_joins_the_defaults() {
        let rules =
            Config::parse("[labels.rules.categories]\nmixer = 'listed'").unwrap().labels.rules;
        assert_eq!([rules.meaning("Mixers"), rules.meaning("scam")], [Some(Listed); 2]);
        let error = Config::parse("[labels.rules.categories]\nMixer = 'listed'").unwrap_err();
        assert!(error.to_string().contains("two ways"), "{error}");
    }
}
