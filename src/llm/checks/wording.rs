//! What the words around a figure say that it is.

use std::sync::LazyLock;

use regex::Regex;

use super::figure::HEDGE;
use super::pattern;
use crate::llm::Measure;

const FIELD: &str =
    r"(?:in|out)(?:put|coming|going)?[-_ ]?(?:degree|value)s?|time[-_ ]?ranges?|fees?";

/// What may stand between a name and its figure.
static BETWEEN: LazyLock<String> = LazyLock::new(|| {
    let words =
        "of|for|is|are|was|were|at|a|total|only|just|exactly|equals?|to|value|node|the|seed";
    format!(r#"(?:[\s:=(\[*`"']|\b(?:{words}|n\d+)\b|{HEDGE})*$"#)
});
static NAMED: LazyLock<Regex> = LazyLock::new(|| {
    pattern(&format!(r"\b(?:(?<first>{FIELD})\s*(?:and|/|,)\s*)?(?<last>{FIELD}){}", *BETWEEN))
});
static FEATURE: LazyLock<Regex> =
    LazyLock::new(|| pattern(&format!(r"\b((?-i:[A-Z])[a-z]*\d[\w-]*)\)?{}", *BETWEEN)));
static PAID: LazyLock<Regex> = LazyLock::new(|| {
    let verbs = "(?<in>receiv(?:e[sd]?|ing))|sp?en(?:t|ds?|ding)|pa(?:ys?|id|ying)";
    pattern(&format!(r"\b(?:{verbs}){}", *BETWEEN))
});
static COUNTED: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"^\s(?:(?<field>(?:in|out)[-_ ]?degree)|(?<coins>(?:in|out)puts?)|(?:in|out)(?:coming|going))\b",
    )
});
static IN_LAYER: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"\bn\d+,? \(?(?:is )?(?:in|at) layer $"));
static ORDINAL: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"\b(?:layer|reference|example|hop)s?[ #]+(?:\d+(?:, | and |-))*$"));
/// Words that make a figure something computed from the graph's, or one that it is compared with.
static DERIVED: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"\b(?:average|mean|median|typical\w*|usual\w*|ratio|differ\w*|gap|combined|sum|per|not|unlike|versus|vs|compared|if|would)\b",
    )
});
/// Words that, after an id, bring in other nodes whose figure it may be.
static OTHERS: LazyLock<Regex> = LazyLock::new(|| {
    let several = r"each|most|many|all|some|several|others?|another|their|neighbou?r\w*";
    let linked = r"pa(?:ys?|id|ying|yers?|yees?)|feeds?|funds?|from|to|into|by|via|through|link\w*|connect\w*|next|parent|child\w*|than|while|whereas";
    let described = r"(?:address|transaction|node|input|output|recipient|sender)(?:e?s)?\W+(?:with|have|has|having|that|which|whose|show\w*)";
    pattern(&format!(r"\b(?:{several}|{linked}|{described})\b"))
});
/// Words that, after a figure, make it that of a part.
static PART: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^(?:\s\w+){0,2}\s(?:each|per|apiece|from|to|on average)\b"));
static SUPERLATIVE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"\b(?:largest|highest|biggest|greatest|max|maximum)\b"));

/// The measures that a figure is given as.
#[derive(Debug, Default)]
pub(super) struct Naming {
    pub measures: Vec<Measure>,
    pub firmness: Firmness,
}

/// Whether a figure that differs is wrong, or may mean something else.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Firmness {
    Firm,
    /// "3 inputs" is a transaction's in-degree, but need not be an address's.
    FirmForTransactions,
    #[default]
    Loose,
}

pub(super) fn naming(before: &str, after: &str) -> Naming {
    let named = |measures, firmness| Naming { measures, firmness };
    if IN_LAYER.is_match(before) {
        named(vec![Measure::Layer], Firmness::Firm)
    } else if let Some(found) = NAMED.captures(before) {
        let names = ["first", "last"].into_iter().filter_map(|group| found.name(group));
        named(names.map(|name| measure(name.as_str())).collect(), Firmness::Firm)
    } else if let Some(found) = COUNTED.captures(after) {
        let firmness = match (found.name("field"), found.name("coins")) {
            (Some(_), _) => Firmness::Firm,
            (_, Some(_)) => Firmness::FirmForTransactions,
            _ => Firmness::Loose,
        };
        named(vec![measure(found[0].trim_start())], firmness)
    } else if let Some(found) = PAID.captures(before) {
        let value = if found.name("in").is_some() { Measure::InValue } else { Measure::OutValue };
        named(vec![value], Firmness::Loose)
    } else {
        Naming::default()
    }
}

fn measure(name: &str) -> Measure {
    let name = name.to_lowercase();
    match (name.starts_with("in"), name.contains("value")) {
        _ if name.starts_with("time") => Measure::TimeRange,
        _ if name.starts_with("fee") => Measure::Fee,
        (true, true) => Measure::InValue,
        (false, true) => Measure::OutValue,
        (true, false) => Measure::InDegree,
        (false, false) => Measure::OutDegree,
    }
}

/// The name of a feature, such as `S2-2`, if one leads up to the figure.
pub(super) fn feature(before: &str) -> Option<&str> {
    Some(FEATURE.captures(before)?.get(1)?.as_str())
}

/// Whether the number only says which layer or reference is meant.
pub(super) fn is_ordinal(before: &str) -> bool {
    ORDINAL.is_match(before) && !IN_LAYER.is_match(before)
}

/// `clause` leads up to the figure, and `since_id` is its part after the last id.
pub(super) fn is_vague(clause: &str, since_id: &str) -> bool {
    DERIVED.is_match(clause) || OTHERS.is_match(since_id)
}

pub(super) fn is_of_a_part(after: &str) -> bool {
    PART.is_match(after)
}

pub(super) fn is_superlative(words: &str) -> bool {
    SUPERLATIVE.is_match(words)
}
