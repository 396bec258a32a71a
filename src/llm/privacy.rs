use std::borrow::Cow;
use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::chain::{Address, Txid};
use crate::subgraph::{NodeId, Subgraph};

pub const WHAT_IS_SENT: &str =
    "no address or txid is sent, but exact amounts can identify a transaction";

/// By shape, since a mistyped address gives away as much as a valid one.
static IDENTIFIER: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new("[0-9a-fA-F]{60,}|(?:[bB][cC]1|[13]|nonstandard)[0-9a-zA-Z]{24,}")
        .expect("a fixed pattern")
});

/// `text` with each address and txid as its node's id, or withheld if the graph lacks it.
pub fn anonymous(text: &str, subgraph: &Subgraph) -> String {
    without_identifiers(text, |identifier| node_named(subgraph, identifier)).into_owned()
}

/// The node of an address or a txid.
pub fn node_named(subgraph: &Subgraph, identifier: &str) -> Option<NodeId> {
    let transaction = || subgraph.find_transaction(identifier.parse().ok()?);
    Some(subgraph.find_address(identifier).or_else(transaction)?.id)
}

pub(super) fn without_identifiers(
    text: &str,
    node_of: impl Fn(&str) -> Option<NodeId>,
) -> Cow<'_, str> {
    IDENTIFIER.replace_all(text, |found: &Captures| {
        let typed = &found[0];
        let address = typed.parse::<Address>().map(|address| address.as_str().to_owned()).ok();
        let txid = typed.parse::<Txid>().map(|txid| txid.to_string()).ok();
        match node_of(address.or(txid).as_deref().unwrap_or(typed)) {
            Some(node) => node.to_string(),
            None if typed.len() < 60 && typed.bytes().all(|byte| byte.is_ascii_digit()) => {
                typed.into()
            }
            None => "[withheld]".into(),
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn identifiers_become_node_ids_or_are_withheld() {
        let known = "bc1qw508d6qejxtdg4y5r3zarvary0c5xw7kv8f3t4";
        let text = format!(
            "Did {}, 1A1zP1eP5QGefi2DMPTfTL5SLmv7DivfNb or {}:0 get 1.2345678 BTC?",
            known.to_uppercase(),
            "c1".repeat(32)
        );
        let cleared = without_identifiers(&text, |name| (name == known).then_some(NodeId(4)));
        assert_eq!(cleared, "Did n4, [withheld] or [withheld]:0 get 1.2345678 BTC?");
    }
}
