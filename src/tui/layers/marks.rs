//! The mark beside a node: what ties it to a listed address, if anything.

use ratatui::style::Style;
use ratatui::text::{Line, Span, Text};

use crate::community::{EvidenceClass, Membership};
use crate::subgraph::NodeId;
use crate::tui::modal::Pager;
use crate::tui::session::Session;
use crate::tui::theme;
use crate::workflow::explore::Exploration;

const SERVICE: &str = "$";

pub(super) struct Marks<'a> {
    pub exploration: &'a Exploration,
    pub session: &'a Session,
}

impl Marks<'_> {
    fn address(&self, id: NodeId) -> Option<&str> {
        self.exploration.subgraph.node(id)?.address()
    }

    pub fn membership(&self, address: &str) -> Option<Membership<'_>> {
        self.session.analysis.as_ref()?.membership(address)
    }

    /// Listed addresses show at once; the other classes wait for the communities.
    fn class(&self, address: &str) -> Option<EvidenceClass> {
        let listed = self.exploration.labels.is_listed(address).then_some(EvidenceClass::Listed);
        listed.or_else(|| self.membership(address)?.class)
    }

    pub fn mark(&self, id: NodeId) -> Span<'static> {
        let Some(address) = self.address(id) else { return " ".into() };
        match self.class(address) {
            Some(class) if class.implicates() => theme::evidence_mark(class),
            _ if self.exploration.labels.is_service(address) => {
                Span::styled(SERVICE, theme::SERVICE)
            }
            class => class.map_or(" ".into(), theme::evidence_mark),
        }
    }

    pub fn id_style(&self, id: NodeId) -> Style {
        match self.address(id).and_then(|address| self.class(address)) {
            Some(class) if class.implicates() => theme::LISTED,
            _ => theme::ACCENT,
        }
    }
}

pub(super) fn legend() -> Pager {
    let row =
        |mark: Span<'static>, meaning: String| Line::from(vec![mark, "  ".into(), meaning.into()]);
    let classes =
        EvidenceClass::ALL.iter().map(|&class| row(theme::evidence_mark(class), class.to_string()));
    let mut text = Text::from_iter(classes);
    text.extend([
        row(Span::styled(SERVICE, theme::SERVICE), "labelled as a service".into()),
        row(Span::styled("*", theme::KEY), "pinned".into()),
        row(Span::styled(theme::GAP_MARK, theme::GAP), "a gap, such as a layer cut by the cap on nodes".into()),
        Line::default(),
        "Only red speaks of who owns an address. No mark means only that the loaded transactions and lists show no tie.".into(),
    ]);
    Pager::new("Marks", text)
}
