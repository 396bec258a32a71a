//! The usual names of a list's columns or keys, as keywords, the most telling first.

use crate::chain::Address;
use crate::text::keyword;

pub(super) const NAME: &[&str] = &[
    "label",
    "name",
    "entity",
    "entityname",
    "tag",
    "owner",
    "actor",
    "family",
    "service",
    "market",
    "wallet",
    "walletname",
];
pub(super) const CATEGORY: &[&str] = &[
    "category",
    "categories",
    "abuse",
    "abusetype",
    "riskcategory",
    "entitytype",
    "type",
    "class",
];
pub(super) const REFERENCE: &[&str] = &["source", "sourceurl", "reference", "url", "link"];
pub(super) const DATE: &[&str] = &[
    "date",
    "listdate",
    "lastmod",
    "updatedat",
    "updated",
    "dateadded",
    "added",
    "createdat",
    "created",
    "datum",
];
pub(super) const DESIGNATED: &[&str] =
    &["designated", "designationdate", "datedesignated", "listedon"];
pub(super) const CURRENCY: &[&str] =
    &["blockchain", "chain", "network", "currency", "asset", "coin"];

pub(super) fn is_bitcoin(currency: &str) -> bool {
    ["btc", "xbt", "bitcoin"].iter().any(|name| currency.trim().eq_ignore_ascii_case(name))
}

/// Tether also lives on Bitcoin's own addresses.
pub(super) fn is_on_bitcoin(currency: &str, address: &str) -> bool {
    is_bitcoin(currency)
        || (currency.trim().eq_ignore_ascii_case("usdt") && address.parse::<Address>().is_ok())
}

/// A column called "currency" can as well be that of an amount, so a valid Bitcoin address counts
/// unless it is said to be of a chain whose addresses look the same.
pub(super) fn is_other_chain(currency: &str, address: &str) -> bool {
    const LOOKALIKES: [&str; 8] =
        ["bch", "bitcoincash", "bsv", "bitcoinsv", "btg", "bitcoingold", "ltc", "litecoin"];
    !currency.is_empty()
        && !is_bitcoin(currency)
        && (LOOKALIKES.contains(&&*keyword(currency)) || address.parse::<Address>().is_err())
}
