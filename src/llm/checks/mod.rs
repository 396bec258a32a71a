//! Checks the node ids and figures that a reply cites against the graph.
//!
//! A figure is called wrong only where the sentence leaves no doubt whose figure it is, and which.

mod figure;
mod sentence;
mod wording;

use std::ops::Range;
use std::sync::LazyLock;

use regex::{Regex, RegexBuilder};
use serde::{Deserialize, Serialize};

use crate::subgraph::{NodeId, Subgraph};
use sentence::Sentence;

/// How far before a figure its name is looked for, in bytes.
const LOOK_BACK: usize = 120;
/// The work on a sentence grows with its square, so a longer one is read in parts.
const LONGEST_SENTENCE: usize = 1000;

static SENTENCE_END: LazyLock<Regex> = LazyLock::new(|| pattern(r"[.;!?]\s|\n"));

/// A node id or a figure in a reply.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Citation {
    /// In bytes of the text that was checked.
    pub span: Range<usize>,
    pub verdict: Verdict,
    /// The node that it names, or whose figure it is.
    pub node: Option<NodeId>,
    /// What the graph says.
    pub truth: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Verdict {
    Confirmed,
    Wrong,
    Unverifiable,
}

impl Verdict {
    pub const ALL: [Self; 3] = [Self::Confirmed, Self::Wrong, Self::Unverifiable];

    pub fn symbol(self) -> char {
        match self {
            Self::Confirmed => '✓',
            Self::Wrong => '✗',
            Self::Unverifiable => '?',
        }
    }
}

impl Citation {
    /// What follows it in the text: `✓`, `?`, or `✗[the right value]`.
    pub fn mark(&self) -> String {
        match self.truth.as_ref().filter(|_| self.verdict == Verdict::Wrong) {
            Some(truth) => format!("{}[{truth}]", self.verdict.symbol()),
            None => self.verdict.symbol().into(),
        }
    }
}

/// The id or figure at which a text breaks off may be only the start of one.
pub fn drop_unfinished(citations: &mut Vec<Citation>, text: &str) {
    citations.pop_if(|last| text[last.span.end..].chars().all(|c| matches!(c, '.' | ',')));
}

/// Every id and figure of `text`, in order. `features` are the query's, by name.
pub fn check(text: &str, subgraph: &Subgraph, features: &[(String, f64)]) -> Vec<Citation> {
    let (mut citations, mut start, mut topic) = (Vec::new(), 0, None);
    while start < text.len() {
        let end = start + sentence_length(&text[start..]);
        let sentence = Sentence::new(&text[start..end], subgraph, features);
        let placed = |citation: Citation| Citation {
            span: citation.span.start + start..citation.span.end + start,
            ..citation
        };
        citations.extend(sentence.check(&mut topic).into_iter().map(placed));
        start = end;
    }
    citations
}

fn sentence_length(text: &str) -> usize {
    let start = &text[..text.floor_char_boundary(LONGEST_SENTENCE)];
    let last_space = || start.rfind(' ').filter(|_| start.len() < text.len()).map(|at| at + 1);
    SENTENCE_END.find(start).map(|end| end.end()).or_else(last_space).unwrap_or(start.len())
}

fn pattern(source: &str) -> Regex {
    RegexBuilder::new(source).case_insensitive(true).build().expect("a fixed pattern")
}

fn last_words(text: &str) -> &str {
    &text[text.ceil_char_boundary(text.len().saturating_sub(LOOK_BACK))..]
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use crate::llm::{Reading, fixture};

    fn marked(text: &str) -> String {
        let citations = super::check(
            text,
            &fixture::graph(),
            &[("S2-2".into(), 71.0), ("S3".into(), -0.18789)],
        );
        Reading { text: text.into(), citations, ..Reading::default() }.marked()
    }

    /// Each line is checked without its marks, and must get them back.
    fn assert_marks(lines: &[&str]) {
        let marks = regex::Regex::new(r"✓|\?|✗\[.*?\]").unwrap();
        for line in lines {
            assert_eq!(&marked(&marks.replace_all(line, "")), line);
        }
    }

    #[test]
    fn right_figures_are_confirmed_in_any_usual_spelling() {
        assert_marks(&[
            "n0✓ has in_degree 113✓ and an out-degree of 2✓.",
            "n0✓: {in_value: 17.86713037✓, out_value: 17.77✓, time_range: 864000✓}",
            "The **in-degree** of n1✓ is 4✓, with 1,200✓ outputs and a fee of 10000 sat✓.",
            "n0✓ received about 18 BTC✓ over 10 days✓.",
            "An out-degree over 1k✓ at n1✓ stands out.",
            "n3✓ in layer 2✓ has out_value 5.46e-06✓, or 546 satoshis✓.",
            "n1✓ and n2✓ have in-degrees of 4✓ and 3✓.",
            "n1✓ and n2✓ have out-degree 1200✓.",
            "n0✓ has in-degree and out-degree of 113✓ and 2✓.",
            "Node 2✓ is large. Its in_value is 900000000✓.",
            "The largest in-degree is 113✓, and layer 1 has 2✓ transactions.",
            "S2-2 is 71✓ and S3 (-0.188✓) is low.",
        ]);
    }

    #[test]
    fn wrong_ones_come_with_the_right_value() {
        assert_marks(&[
            "n0✓ has in_degree 112✗[n0 in_degree is 113].",
            "n0✓ has in_degree above 113✗[n0 in_degree is 113].",
            "n1✓ has in-degree 4✓ and n2✓ has in-degree 4✗[n2 in_degree is 3].",
            "n0✓ has an in-value of 17.9✓ and an out_value of 1.78 BTC✗[n0 out_value is 17.77113037 BTC].",
            "n2✓ has an in_value over 10✗[n2 in_value is 9.00000000 BTC] and 5✗[n2 in_degree is 3] inputs.",
            "n3✓ is in layer 4✗[n3 layer is 2].",
            "Many payments arrive: n0✓ has in_degree 9999✗[n0 in_degree is 113].",
            "The seed has an out-degree of 7✗[n0 out_degree is 2].",
            "S2-2 = 17✗[S2-2 is 71]",
        ]);
        let whole = crate::subgraph::sketch::around("a0", crate::subgraph::sketch::payments(9, 1));
        assert_eq!(super::check("n777", &whole, &[])[0].mark(), "✗[no such node]");
    }

    #[test]
    fn what_might_mean_something_else_is_unverifiable() {
        assert_marks(&[
            "n9? has in_degree 5?.",
            "n0✓ pays many addresses, most with in-degree 1?.",
            "n0✓ received 0.3 BTC? from one payer, 40%? of the total.",
            "In reference 2, n0✓ has in-degree 7?.",
            "The average in-degree is 2.5? in this LLM4TG text.",
            "n1✓ feeds n0✓, which has in-degree 4?.",
            "n1✓ pays the seed, which has in_degree 113?.",
            "n3✓ pays a hub with in_degree 100?.",
            "The difference between in_value and out_value of n1✓ is 0.0001?.",
            "1. exchange",
        ]);
    }

    #[test]
    fn a_figure_that_breaks_off_is_not_judged() {
        let graph = crate::subgraph::sketch::around("a0", crate::subgraph::sketch::payments(9, 1));
        for (text, judged) in [("n0 has in_degree 11", 1), ("n0 has in_degree 11 and", 2)] {
            let mut citations = super::check(text, &graph, &[]);
            super::drop_unfinished(&mut citations, text);
            assert_eq!(citations.len(), judged);
        }
    }

    #[test]
    fn a_bound_or_a_count_is_not_confirmed_by_an_unrelated_figure() {
        assert_marks(&[
            "n0✓ pays more than 3? addresses.",
            "n0✓ pays 5? addresses.",
            "Over 3? nodes are idle.",
            "Layer 1 has 2? addresses.",
            "n0✓ pays many addresses, most with in-degree over 1?.",
            "The average in_value of n0✓ is over 5 BTC?.",
            "n0✓ gets payments of over 1 BTC?.",
            "n0✓ received over 1 BTC? from one payer.",
            "n0✓ received over 10 BTC✓, and the graph has 5✓ nodes.",
        ]);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn any_text_gets_marks_in_order(
            text in r#"(n[0-9]{1,12}|[0-9]{1,4}|in-degree|out_value| and | of | BTC|layer |[-. ,:e\n{}\[\]"\\]|\{"result":|[é٣K ſ…]){0,40}"#
        ) {
            let text = crate::llm::answer::readable(&text);
            let citations = super::check(&text, &fixture::graph(), &[]);
            prop_assert!(citations.is_sorted_by(|a, b| a.span.end <= b.span.start));
            prop_assert!(citations.iter().all(|citation| text.get(citation.span.clone()).is_some()));
        }
    }
}
