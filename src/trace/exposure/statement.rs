//! An exposure in words, with full identifiers.

use std::cmp::Ordering;

use super::{Exposure, Finding, Kind, Path, SharedCommunity, SharedWallet, Side, Verdict};
use crate::community::listed_among;
use crate::text::{self, counted};
use crate::trace::{Variant, percent};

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
        lines.extend(self.terms().split("; ").map(|term| format!("  {term}")));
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
    pub fn title(&self) -> &'static str {
        let (inbound, outbound) = match self.kind {
            Kind::Direct => ("paid by a listed address", "paid a listed address"),
            Kind::Indirect => ("indirect flow in", "indirect flow out"),
            Kind::ListedWallet => {
                ("paid by a listed address's wallet", "paid a listed address's wallet")
            }
            Kind::ThroughService => ("inbound through a service", "outbound through a service"),
            Kind::ThroughCoinjoin => ("inbound through a CoinJoin", "outbound through a CoinJoin"),
            Kind::Dust => ("inbound dust", "outbound dust"),
            Kind::OtherCoins => {
                ("in from a counterparty's other coins", "out to a counterparty's other coins")
            }
            Kind::AgainstTime => ("inbound against time", "outbound against time"),
        };
        if self.side == Side::Inbound { inbound } else { outbound }
    }

    /// `0.50000000 BTC, 25.0% of what it received, in 2 transactions`.
    pub fn amount(&self) -> String {
        let whole = if self.side == Side::Inbound { "received" } else { "sent" };
        let (share, count) = (percent(self.share), counted(self.transactions, "transaction"));
        format!("{}, {share} of what it {whole}, in {count}", self.sats)
    }

    /// Why it is not exposure, or what it rests on.
    pub fn caveat(&self) -> Option<&'static str> {
        Some(match self.kind {
            Kind::Direct | Kind::Indirect => return None,
            Kind::ListedWallet => "Inferred from co-spending: the address itself is not listed.",
            Kind::ThroughService => "Not exposure: a service pools its customers' coins.",
            Kind::ThroughCoinjoin => "Not exposure: a CoinJoin hides who paid whom.",
            Kind::Dust => {
                "Not exposure: so small an amount can arrive unasked, and shows no shared owner."
            }
            Kind::OtherCoins => "Not exposure: no spend links the listed coins to this payment.",
            Kind::AgainstTime => "Not exposure: the second payment was made before the first.",
        })
    }

    fn statement(&self) -> Vec<String> {
        let mut lines = vec![self.title().into(), format!("  {}", self.amount())];
        lines.extend(self.caveat().map(|caveat| format!("  {caveat}")));
        for path in &self.paths {
            let hops = counted(path.hops.len(), "hop");
            lines.extend([String::new(), format!("  a path of {hops}, for {}", path.sats)]);
            lines.push(format!("  listed: {}", path.listed));
            lines.extend([format!("  {}", path.label), format!("  {}", path.timing())]);
            let hidden = HOPS_AT_EACH_END..path.hops.len().saturating_sub(HOPS_AT_EACH_END);
            for (at, hop) in path.hops.iter().enumerate() {
                if hidden.len() > HOPS_AT_EACH_END && hidden.contains(&at) {
                    let note =
                        || format!("  … {} more, which --json and the report list", hidden.len());
                    lines.extend((at == hidden.start).then(note));
                    continue;
                }
                let to = hop.to.as_deref().unwrap_or("no address");
                lines.push(format!("  {}. {}", at + 1, hop.output()));
                lines.extend([
                    format!("     to {to}"),
                    format!("     {}, {}", hop.value_sats, hop.at.when()),
                ]);
                lines.extend(hop.remarks().iter().map(|remark| format!("     {remark}")));
            }
        }
        let more = self.transactions - self.paths.len().min(self.transactions);
        lines.extend((more > 0).then(|| format!("  and {}", counted(more, "smaller transaction"))));
        lines
    }
}

impl std::fmt::Display for Verdict {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.class {
            Some(class) => {
                write!(f, "{class}; {} in, {} out", self.inbound_sats, self.outbound_sats)
            }
            None => f.write_str("no flow or shared wallet found"),
        }
    }
}

impl SharedWallet {
    pub fn summary(&self) -> String {
        let size = counted(self.addresses, "address");
        let among = format!("{} listed among {size}", text::grouped(self.listed_addresses));
        match &self.service {
            Some(service) => {
                format!("{among}, but the wallet is {service}'s, which serves many people")
            }
            None => format!("{among}, inferred from co-spending"),
        }
    }
}

impl SharedCommunity {
    pub fn summary(&self) -> String {
        format!(
            "{}; that alone shows no dealing",
            listed_among(self.listed_addresses, self.wallets)
        )
    }
}

impl Path {
    /// Sets the date of the transfer against that of the designation, which a list's date is not.
    pub fn timing(&self) -> String {
        let designated = self.label.designated;
        match (self.transfer.time.map(text::date), designated.map(|date| date.to_string())) {
            (Some(transfer), Some(designated)) => {
                let order = match transfer.cmp(&designated) {
                    Ordering::Less => "before",
                    Ordering::Equal => "on the day of",
                    Ordering::Greater => "after",
                };
                format!("the transfer of {transfer} came {order} the designation of {designated}")
            }
            (Some(transfer), None) => {
                format!("transfer on {transfer}; no designation date is known")
            }
            (None, _) => "the transfer has no date".into(),
        }
    }
}
