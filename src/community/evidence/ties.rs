//! All that links one address to listed wallets, and the class that follows from it.

use super::EvidenceClass;
use super::flow::Coin;
use crate::chain::{AddressIndex, Sats, TxIndex};
use crate::text::grouped;

#[derive(Debug, Clone, Copy, Default)]
pub struct Ties {
    /// Itself if it is listed, or else a listed address of its wallet.
    pub wallet: Option<AddressIndex>,
    pub guessed_wallet: Option<AddressIndex>,
    pub received: Option<Dealings>,
    pub dust: Option<Dealings>,
    pub sent: Option<Dealings>,
    pub flow: Option<Coin>,
}

/// The payments in one direction between an address and listed wallets.
#[derive(Debug, Clone, Copy)]
pub struct Dealings {
    pub total: Sats,
    pub transactions: u32,
    pub last: TxIndex,
    /// The largest payment, and the address at its other end.
    pub largest: (Sats, TxIndex, AddressIndex),
}

impl Dealings {
    pub fn add(all: &mut Option<Self>, sats: Sats, tx: TxIndex, other: AddressIndex) {
        let largest = (sats, tx, other);
        let all = all.get_or_insert(Self { total: Sats::ZERO, transactions: 1, last: tx, largest });
        all.total += sats;
        all.transactions += u32::from(all.last != tx);
        all.last = tx;
        all.largest = all.largest.max(largest);
    }

    pub fn describe(self) -> String {
        format!("{} in {} tx", self.total, grouped(self.transactions))
    }
}

impl Ties {
    pub fn class(&self, address: AddressIndex) -> Option<EvidenceClass> {
        let total = |dealings: Option<Dealings>| dealings.map(|all| all.total);
        Some(match self {
            Self { wallet: Some(listed), .. } if *listed == address => EvidenceClass::Listed,
            Self { wallet: Some(_), .. } => EvidenceClass::SameWallet,
            // Neither a refund nor a wrong guess may turn a victim into a recipient.
            Self { sent: Some(_), .. } if total(self.sent) >= total(self.received) => {
                EvidenceClass::PaidListed
            }
            Self { guessed_wallet: Some(_), .. } => EvidenceClass::GuessedWallet,
            Self { received: Some(_), .. } => EvidenceClass::PaidByListed,
            Self { flow: Some(_), .. } => EvidenceClass::IndirectFlow,
            Self { dust: Some(_), .. } => EvidenceClass::Dust,
            _ => return None,
        })
    }
}
