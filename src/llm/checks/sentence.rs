//! Ties each figure of a sentence to a node and a measure.

use std::ops::Range;
use std::sync::LazyLock;

use itertools::{Itertools, iproduct};
use regex::Regex;

use super::figure::Figure;
use super::wording::{self, Firmness, Naming};
use super::{Citation, Verdict, last_words, pattern};
use crate::features::spelled;
use crate::llm::Measure;
use crate::subgraph::{Kind, Node, NodeId, Subgraph};

/// Words are matched too, so that the digits in `S2-2` or `LLM4TG` are no figures.
static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"\b(?:n|node )(?<id>[0-9]+)\b|\b(?<seed>seed|root)\b|[a-z]\w*(?:-r?[0-9]+\b)?|(?<number>(?:\B-)?(?:[0-9]{1,3}(?:,[0-9]{3})+\b|[0-9]+)(?:\.[0-9]+)?(?:e[-+]?[0-9]{1,3})?)",
    )
});
static LIST_NUMBER: LazyLock<Regex> = LazyLock::new(|| pattern(r"^[\s*#]*[0-9]{1,2}[.)](?:\s|$)"));
static ELSEWHERE: LazyLock<Regex> = LazyLock::new(|| pattern(r"\b(?:reference|example)s?\b"));
static PRONOUN: LazyLock<Regex> = LazyLock::new(|| pattern(r"^\W*its?\b"));
static OWNER_FOLLOWS: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"^(?: (?:in|out)puts?)?,?\s*(?:\(|(?:at|for|in|of) )(?:node )?n([0-9]+)\b")
});
static IN_A_LIST: LazyLock<Regex> = LazyLock::new(|| pattern(r"^\s*(?:,|/|,? ?and)\s*$"));
static SIZE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"^ (?:nodes|(?<address>address(?:es)?)|(?<transaction>transactions?))\b")
});
static LAYER: LazyLock<Regex> = LazyLock::new(|| pattern(r"\blayer ([0-9]+)"));

pub(super) struct Sentence<'a> {
    text: &'a str,
    subgraph: &'a Subgraph,
    features: &'a [(String, f64)],
    /// It mentions the references, whose nodes have the same ids as the query's.
    is_doubtful: bool,
}

enum Token {
    Id(Range<usize>, Option<NodeId>),
    /// The word "seed", which stands for its id.
    Seed(Range<usize>),
    /// Figures that are listed together: "4 and 3".
    Figures(Vec<Figure>),
}

impl<'a> Sentence<'a> {
    pub fn new(text: &'a str, subgraph: &'a Subgraph, features: &'a [(String, f64)]) -> Self {
        Self { text, subgraph, features, is_doubtful: ELSEWHERE.is_match(text) }
    }

    /// `topic` is the one node that the sentence before was about, for a leading "it".
    pub fn check(&self, topic: &mut Option<NodeId>) -> Vec<Citation> {
        let mut subjects = Vec::from_iter(topic.filter(|_| PRONOUN.is_match(self.text)));
        let (mut citations, mut named) = (Vec::new(), subjects.clone());
        // Ids gather until a figure comes, and the next id starts afresh.
        let (mut is_gathering, mut clause, mut last_id) = (false, 0, 0);
        for token in self.tokens() {
            let (id, end, citation) = match token {
                Token::Id(span, id) => (id, span.end, Some(self.check_id(span, id))),
                Token::Seed(span) => (Some(self.subgraph.seed().id), span.end, None),
                Token::Figures(figures) => {
                    is_gathering = false;
                    citations.extend(self.check_figures(&figures, &subjects, [clause, last_id]));
                    continue;
                }
            };
            if !std::mem::replace(&mut is_gathering, true) {
                subjects.clear();
                clause = citations.last().map_or(0, |last: &Citation| last.span.end);
            }
            last_id = end;
            subjects.extend(id);
            named.extend(id);
            citations.extend(citation);
        }
        *topic = named.into_iter().all_equal_value().ok().filter(|_| !self.is_doubtful);
        citations
    }

    fn tokens(&self) -> Vec<Token> {
        let mut tokens = Vec::new();
        let mut at = LIST_NUMBER.find(self.text).map_or(0, |number| number.end());
        while let Some(found) = TOKEN.captures_at(self.text, at) {
            let span = found.get_match().range();
            at = span.end;
            if let Some(id) = found.name("id") {
                tokens.push(Token::Id(span, id.as_str().parse().ok().map(NodeId)));
            } else if found.name("seed").is_some() {
                tokens.push(Token::Seed(span));
            } else if found.name("number").is_some()
                && !wording::is_ordinal(last_words(&self.text[..span.start]))
                && let Some(figure) = Figure::read(self.text, span)
            {
                at = figure.span.end;
                let follows = |last: &Figure| {
                    IN_A_LIST.is_match(&self.text[last.span.end..figure.span.start])
                };
                match tokens.last_mut() {
                    Some(Token::Figures(list)) if list.last().is_some_and(follows) => {
                        list.push(figure)
                    }
                    _ => tokens.push(Token::Figures(vec![figure])),
                }
            }
        }
        tokens
    }

    fn check_id(&self, span: Range<usize>, id: Option<NodeId>) -> Citation {
        let graph = self.subgraph;
        let node = id.filter(|&id| graph.node(id).is_some());
        let is_unheld = |id: NodeId| {
            graph.node_count() < graph.stated_size() && (id.0 as usize) < graph.stated_size()
                || graph
                    .nodes()
                    .any(|node| node.in_nodes().contains(&id) || node.out_nodes().contains(&id))
        };
        let (verdict, truth) = match node {
            Some(_) => (Verdict::Confirmed, None),
            None if self.is_doubtful || id.is_some_and(is_unheld) => (Verdict::Unverifiable, None),
            None => (Verdict::Wrong, Some("no such node".into())),
        };
        Citation { span, verdict, node, truth }
    }

    fn check_figures(
        &self,
        figures: &[Figure],
        subjects: &[NodeId],
        starts: [usize; 2],
    ) -> Vec<Citation> {
        let (naming, claims) = self.claims(&figures[0], subjects);
        let is_paired = figures.len() > 1 && figures.len() == claims.len();
        let check = |(at, figure): (usize, &Figure)| {
            let [clause, since_id] = starts.map(|start| &self.text[start..figure.span.start]);
            let bounds_a_part = figure.is_bound() && wording::is_of_a_part(self.around(figure).1);
            let is_plain =
                !(self.is_doubtful || bounds_a_part || wording::is_vague(clause, since_id));
            let unbounded = &figure.without_bound();
            let figure = if is_plain { figure } else { unbounded };
            let firmness =
                |naming: &Naming| if is_plain { naming.firmness } else { Firmness::Loose };
            let (own_naming, own_claims) = self.claims(figure, subjects);
            let found = match is_paired {
                true => judge(figure, &claims[at..=at], firmness(&naming)),
                false => judge(figure, &own_claims, firmness(&own_naming)),
            };
            let found = found.or_else(|| self.as_feature(figure, is_plain));
            let found = found.or_else(|| self.by_unit(unbounded, subjects, &own_naming));
            let found = found.or_else(|| self.as_size(unbounded));
            found.unwrap_or_else(|| cited(figure, Verdict::Unverifiable, None, None))
        };
        figures.iter().enumerate().map(check).collect()
    }

    /// Each node and measure that the figure may be given for. Empty if a node is not held.
    fn claims(&self, figure: &Figure, subjects: &[NodeId]) -> (Naming, Vec<(&'a Node, Measure)>) {
        let (before, after) = self.around(figure);
        let mut naming = wording::naming(before, after);
        let owner = OWNER_FOLLOWS.captures(after).and_then(|found| found[1].parse().ok());
        let ids = match (owner, &naming.measures[..]) {
            (Some(owner), _) => {
                // "n0 has an in_value of 5 in n1" may mean either node.
                if !subjects.is_empty() {
                    naming.firmness = Firmness::Loose;
                }
                vec![NodeId(owner)]
            }
            (None, [measure]) if subjects.is_empty() && wording::is_superlative(before) => {
                naming.firmness = Firmness::Loose;
                measure.leaders(self.subgraph.nodes()).1.into_iter().take(1).collect()
            }
            _ => subjects.iter().copied().unique().collect(),
        };
        let nodes: Option<Vec<&Node>> = ids.iter().map(|&id| self.subgraph.node(id)).collect();
        let claims = iproduct!(nodes.unwrap_or_default(), naming.measures.clone()).collect();
        (naming, claims)
    }

    /// An amount or a time with no name is confirmed if the one node in question has it.
    fn by_unit(&self, figure: &Figure, subjects: &[NodeId], naming: &Naming) -> Option<Citation> {
        let id = subjects.iter().all_equal_value().ok().filter(|_| naming.measures.is_empty())?;
        let node = self.subgraph.node(*id)?;
        figure
            .implied()
            .iter()
            .find_map(|&measure| judge(figure, &[(node, measure)], Firmness::Loose))
    }

    fn as_feature(&self, figure: &Figure, is_plain: bool) -> Option<Citation> {
        let name = wording::feature(self.around(figure).0)?;
        let (_, value) = self.features.iter().find(|(known, _)| *known == name)?;
        let truth = Some(format!("{name} is {}", spelled(*value)));
        match figure.is(*value) {
            true => Some(cited(figure, Verdict::Confirmed, None, truth)),
            false => is_plain.then(|| cited(figure, Verdict::Wrong, None, truth)),
        }
    }

    /// The size of a layer that the sentence names, or of the graph.
    fn as_size(&self, figure: &Figure) -> Option<Citation> {
        let noun = SIZE.captures(self.around(figure).1)?;
        let kind = noun.name("address").map(|_| Kind::Address);
        let kind = kind.or(noun.name("transaction").map(|_| Kind::Transaction));
        let layer = |found: regex::Captures| {
            let layer: u32 = found[1].parse().ok()?;
            let size = self.subgraph.layers().get(layer as usize)?.size;
            let is_its_kind = kind.is_none_or(|kind| kind == Kind::of_layer(layer));
            is_its_kind.then(|| (format!("layer {layer}"), size))
        };
        let sizes = LAYER.captures_iter(self.text).take(8).filter_map(layer);
        let whole = kind.is_none().then(|| ("the graph".into(), self.subgraph.stated_size()));
        let mut sizes = sizes.chain(whole);
        let (what, size) = sizes.find(|(_, size)| figure.is(*size as f64))?;
        Some(cited(figure, Verdict::Confirmed, None, Some(format!("the size of {what} is {size}"))))
    }

    fn around(&self, figure: &Figure) -> (&'a str, &'a str) {
        (last_words(&self.text[..figure.span.start]), &self.text[figure.span.end..])
    }
}

/// Confirmed if it holds for every claim; wrong if it holds for none, and they are firm.
fn judge(figure: &Figure, claims: &[(&Node, Measure)], firmness: Firmness) -> Option<Citation> {
    let test = |&(node, measure): &(&Node, Measure)| {
        let value = measure.of(node)?;
        let truth = format!("{} {measure} is {}", node.id, measure.spell(value));
        Some((figure.states(measure, value)?, truth))
    };
    let tests: Vec<(bool, String)> = claims.iter().map(test).collect::<Option<_>>()?;
    let is_firm = match firmness {
        Firmness::FirmForTransactions => {
            claims.iter().all(|(node, _)| node.kind() == Kind::Transaction)
        }
        other => other == Firmness::Firm,
    };
    let verdict = match tests.iter().map(|(holds, _)| *holds).all_equal_value().ok()? {
        true => Verdict::Confirmed,
        false if is_firm => Verdict::Wrong,
        false => return None,
    };
    let truth = tests.iter().take(4).map(|(_, truth)| truth).join(", ");
    Some(cited(figure, verdict, Some(claims[0].0.id), Some(truth)))
}

fn cited(
    figure: &Figure,
    verdict: Verdict,
    node: Option<NodeId>,
    truth: Option<String>,
) -> Citation {
    Citation { span: figure.span.clone(), verdict, node, truth }
}
