//! An exposure in words, with full identifiers.

use super::{Exposure, Finding, Verdict};
use crate::text::counted;
use crate::trace::Variant;

/// A long path shows this many hops at each end.
const HOPS_AT_EACH_END: usize = 20;

impl Exposure {
    /// What was searched, and under which settings.
    pub fn terms(&self) -> String {
        let searched = counted(self.searched, "transaction");
        format!("{}; {}; {searched} searched", self.scope.terms().join(", "), self.history)
    }

    /// Headings start at the margin, and what belongs to them is indented.
    pub fn statement(&self, variants: &[Variant<Verdict>]) -> Vec<String> {
        let simulated = if self.simulated { " (simulated)" } else { "" };
        let mut lines = vec![format!("{}{simulated}: {}", self.address, self.headline())];
        lines.push(format!("  {}", self.terms()));
        lines.extend(self.labels.iter().map(|label| format!("  label: {label}")));
        if let Some(wallet) = &self.wallet {
            lines.extend([String::new(), format!("wallet: {}", wallet.summary())]);
            lines.push(format!("  {}: {}", wallet.listed, wallet.label));
            lines.extend(wallet.joined_by.iter().map(|(txid, how)| format!("  {txid} {how}")));
        }
        for finding in &self.findings {
            lines.push(String::new());
            lines.extend(finding.statement());
        }
        if let Some(community) = self.community {
            lines.extend([String::new(), format!("community: {}", community.summary())]);
        }
        if !variants.is_empty() {
            lines.extend([String::new(), "computed again".into()]);
        }
        lines.extend(variants.iter().map(|Variant { name, answer }| format!("  {name}: {answer}")));
        lines
    }
}

impl Finding {
    fn statement(&self) -> Vec<String> {
        let mut lines = vec![format!("{}: {}", self.title(), self.amount())];
        lines.extend(self.caveat().map(|caveat| format!("  {caveat}")));
        for path in &self.paths {
            let hops = counted(path.hops.len(), "hop");
            lines.push(format!("  {}, {hops}, listed address {}", path.sats, path.listed));
            lines.push(format!("    {}; {}", path.label, path.timing()));
            let hidden = HOPS_AT_EACH_END..path.hops.len().saturating_sub(HOPS_AT_EACH_END);
            for (at, hop) in path.hops.iter().enumerate() {
                if hidden.len() > HOPS_AT_EACH_END && hidden.contains(&at) {
                    let note =
                        || format!("    … {} more, which --json and the report list", hidden.len());
                    lines.extend((at == hidden.start).then(note));
                    continue;
                }
                let to = hop.to.as_deref().unwrap_or("no address");
                lines.push(format!("    {}. {}", at + 1, hop.output()));
                lines.push(format!("       {} to {to}, {}", hop.value_sats, hop.at.when()));
                lines.extend(hop.remarks().iter().map(|remark| format!("       {remark}")));
            }
        }
        let more = self.transactions - self.paths.len().min(self.transactions);
        lines.extend((more > 0).then(|| format!("  and {}", counted(more, "smaller transaction"))));
        lines
    }
}
