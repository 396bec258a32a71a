//! How an address is linked to listed ones, and which links only look like exposure.

mod screening;
mod spread;
mod statement;

use serde::{Deserialize, Serialize};

use super::coin::Coin;
use super::{Fetched, Moment, Scope, Tracer};
use crate::chain::{AddressIndex, Gap, Sats, TxIndex, Txid};
use crate::community::EvidenceClass;
use crate::label::{Label, Standing};

pub use screening::Screening;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Exposure {
    pub address: String,
    /// `None` is "none found within the limits", never "clean".
    pub class: Option<EvidenceClass>,
    pub scope: Scope,
    pub labels: Vec<Label>,
    pub wallet: Option<SharedWallet>,
    pub community: Option<SharedCommunity>,
    /// Net of change. Shares are of these.
    pub received_sats: Sats,
    pub sent_sats: Sats,
    /// Exposure first, then what only looks like it.
    pub findings: Vec<Finding>,
    pub history: Fetched,
    /// How many transactions were searched, and which lists.
    pub searched: usize,
    pub lists: Vec<String>,
    pub simulated: bool,
    pub gaps: Vec<Gap>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct SharedWallet {
    pub listed: String,
    pub label: Label,
    pub addresses: usize,
    pub listed_addresses: usize,
    /// The transactions that join the two, each with its ground.
    pub joined_by: Vec<(Txid, String)>,
    /// The service whose wallet it is. Its addresses belong to many people.
    pub service: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct SharedCommunity {
    pub wallets: usize,
    pub listed_addresses: usize,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Finding {
    pub kind: Kind,
    #[serde(rename = "direction")]
    pub side: Side,
    /// For a flow or dust, the traced amount; otherwise all that these transactions moved.
    pub sats: Sats,
    /// Of all that the address received, or sent: 0 to 1.
    pub share: f64,
    pub transactions: usize,
    /// For the largest of the transactions.
    pub paths: Vec<Path>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Direct,
    Indirect,
    /// A payment from or to an unlisted address in a listed one's wallet.
    ListedWallet,
    ThroughService,
    ThroughCoinjoin,
    Dust,
    /// A counterparty dealt with listed coins, but no spend links them to this payment.
    OtherCoins,
    AgainstTime,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Side {
    Inbound,
    Outbound,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Path {
    pub listed: String,
    pub label: Label,
    /// The hop next to the listed address.
    pub transfer: Moment,
    pub sats: Sats,
    /// In spend order.
    pub hops: Vec<Hop>,
}

/// One transaction, and the output by which the path leaves it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Hop {
    #[serde(flatten)]
    pub at: Moment,
    pub vout: Option<u32>,
    pub from: Option<String>,
    pub to: Option<String>,
    pub value_sats: Sats,
    /// The service that it pays.
    pub service: Option<String>,
    pub coinjoin: Option<String>,
    /// Otherwise only an address or a service links it to the hop before.
    pub follows_by_spend: bool,
}

/// An exposure in brief.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Verdict {
    pub class: Option<EvidenceClass>,
    pub inbound_sats: Sats,
    pub outbound_sats: Sats,
}

impl Exposure {
    fn strongest_class(&self) -> Option<EvidenceClass> {
        let paid = |side| {
            let payments = self.findings.iter().filter(|f| f.side == side && f.kind.is_payment());
            payments.map(|finding| finding.sats).reduce(|a, b| a + b)
        };
        let (received, sent) = (paid(Side::Inbound), paid(Side::Outbound));
        let classes = [
            (
                self.labels.iter().any(|label| label.standing == Standing::Listed),
                EvidenceClass::Listed,
            ),
            (
                self.wallet.as_ref().is_some_and(|wallet| wallet.service.is_none()),
                EvidenceClass::SameWallet,
            ),
            // A refund must not turn a victim into a recipient.
            (received > sent, EvidenceClass::PaidByListed),
            (sent.is_some(), EvidenceClass::PaidListed),
            (
                self.findings.iter().any(|finding| finding.kind == Kind::Indirect),
                EvidenceClass::IndirectFlow,
            ),
        ];
        classes.into_iter().find_map(|(holds, class)| holds.then_some(class))
    }

    /// For an address whose community holds listed ones.
    pub fn add_community(&mut self, community: SharedCommunity) {
        self.community = Some(community);
        self.class = self.class.or(Some(EvidenceClass::CommunityOnly));
    }

    pub fn verdict(&self) -> Verdict {
        let sum = |side| {
            let findings = self.findings.iter().filter(|f| f.side == side && f.kind.is_exposure());
            findings.map(|finding| finding.sats).sum()
        };
        Verdict {
            class: self.class,
            inbound_sats: sum(Side::Inbound),
            outbound_sats: sum(Side::Outbound),
        }
    }

    pub fn headline(&self) -> String {
        match self.class {
            Some(class @ EvidenceClass::CommunityOnly) if !self.history.is_whole() => {
                format!("incomplete: {class}, in a partial history")
            }
            Some(class) => class.to_string(),
            None if self.lists.is_empty() => "not screened: no labels are loaded".into(),
            None if !self.history.is_whole() => {
                "incomplete: none found in a partial history".into()
            }
            None => "none found within the limits".into(),
        }
    }
}

impl Kind {
    pub fn is_exposure(self) -> bool {
        self <= Self::ListedWallet
    }

    fn is_payment(self) -> bool {
        matches!(self, Self::Direct | Self::ListedWallet)
    }
}

impl Hop {
    fn new(
        tracer: &Tracer,
        scope: &Scope,
        tx: TxIndex,
        from: Option<AddressIndex>,
        output: &Coin,
    ) -> Self {
        let name = |owner: Option<AddressIndex>| Some(tracer.ledger.address(owner?).to_owned());
        let service = tracer.service(output.owner, scope).and_then(|service| tracer.label(service));
        Self {
            at: Moment::of(tracer.ledger, tx),
            vout: output.made.map(|(_, vout)| vout),
            from: name(from),
            to: name(output.owner),
            value_sats: output.value,
            service: service.map(|label| label.name.clone()),
            coinjoin: tracer.coinjoin_name(tx),
            follows_by_spend: true,
        }
    }

    /// `txid:vout`.
    pub fn output(&self) -> String {
        self.vout.map_or(self.at.txid.to_string(), |vout| format!("{}:{vout}", self.at.txid))
    }

    pub fn remarks(&self) -> Vec<String> {
        let unlinked =
            (!self.follows_by_spend).then(|| "no spend links it to the hop before".into());
        let service = self.service.as_ref().map(|name| format!("pays the service {name}"));
        [unlinked, self.coinjoin.clone(), service].into_iter().flatten().collect()
    }
}
