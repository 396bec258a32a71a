//! Coins as a ledger knows them: from the output that made them, the input that spent them, or both.

use foldhash::HashMap;

use super::{CoinId, Direction};
use crate::chain::{AddressIndex, Ledger, Outpoint, Parent, Sats, Spend, TxIndex};

/// A place among a transaction's outputs or inputs.
pub(super) type Slot = (TxIndex, u32);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Coin {
    pub made: Option<Slot>,
    pub spent: Option<Slot>,
    pub owner: Option<AddressIndex>,
    pub value: Sats,
}

impl Coin {
    pub fn of_output(ledger: &Ledger, tx: TxIndex, vout: u32) -> Option<Self> {
        let output = ledger.transaction(tx).output(vout)?;
        let spent = ledger.spend_of(tx, vout).map(|Spend { tx, input }| (tx, input));
        Some(Self { made: Some((tx, vout)), spent, owner: output.owner, value: output.value })
    }

    /// `None` where the source gives neither its value nor the transaction that made it.
    pub fn of_input(ledger: &Ledger, tx: TxIndex, place: u32) -> Option<Self> {
        let input = &ledger.transaction(tx).inputs[place as usize];
        let made = input.spends.and_then(|Outpoint { vout, .. }| {
            let parent = ledger.funders(tx)[place as usize]?;
            Some(((parent, vout), ledger.transaction(parent).output(vout)?))
        });
        let spent = Some((tx, place));
        Some(match made {
            Some((made, coin)) => {
                Self { made: Some(made), spent, owner: coin.owner, value: coin.value }
            }
            None => Self { made: None, spent, owner: input.owner, value: input.value? },
        })
    }

    pub fn outputs(ledger: &Ledger, tx: TxIndex) -> impl Iterator<Item = Self> {
        let outputs = ledger.transaction(tx).outputs.iter();
        outputs.filter_map(move |output| Self::of_output(ledger, tx, output.vout))
    }

    pub fn inputs(ledger: &Ledger, tx: TxIndex) -> impl Iterator<Item = Self> {
        let places = 0..ledger.transaction(tx).inputs.len() as u32;
        places.filter_map(move |place| Self::of_input(ledger, tx, place))
    }

    /// Every coin that an address held, once, even if we only see it being spent.
    pub fn held_by(ledger: &Ledger, address: AddressIndex) -> Vec<Self> {
        let (mut coins, mut only_spent) = (Vec::new(), Vec::new());
        // An input that does not name its parent by txid may be one of the outputs seen here.
        let mut unlinked: HashMap<Sats, usize> = HashMap::default();
        for &tx in ledger.activity(address) {
            let transaction = ledger.transaction(tx);
            let paid = transaction.outputs.iter().filter(|output| output.owner == Some(address));
            coins.extend(paid.filter_map(|output| Self::of_output(ledger, tx, output.vout)));
            for (place, input) in (0..).zip(&transaction.inputs) {
                if input.owner == Some(address)
                    && let Some(coin) = Self::of_input(ledger, tx, place)
                    && coin.made.is_none()
                {
                    if coin.id(ledger).is_none() {
                        *unlinked.entry(coin.value).or_default() += 1;
                    }
                    only_spent.push(coin);
                }
            }
        }
        let by_explorer_id = only_spent.iter().all(|coin| coin.outpoint(ledger).is_some());
        coins.retain(|coin| {
            let numbered = coin.made.and_then(|(tx, _)| ledger.transaction(tx).explorer_id);
            let distinct = coin.spent.is_some() || (by_explorer_id && numbered.is_some());
            let twins = unlinked.get_mut(&coin.value).filter(|twins| !distinct && **twins > 0);
            twins.map(|twins| *twins -= 1).is_none()
        });
        coins.extend(only_spent);
        coins
    }

    /// Where the coin enters the next transaction in this direction.
    pub fn ahead(&self, direction: Direction) -> Option<Slot> {
        match direction {
            Direction::Forward => self.spent,
            Direction::Backward => self.made,
        }
    }

    pub fn behind(&self, direction: Direction) -> Option<Slot> {
        self.ahead(direction.reversed())
    }

    pub fn id(&self, ledger: &Ledger) -> Option<CoinId> {
        match (self.made, self.outpoint(ledger)) {
            (Some((tx, vout)), _) => Some(CoinId { txid: ledger.transaction(tx).txid, vout }),
            (None, Some(Outpoint { parent: Parent::Txid(txid), vout })) => {
                Some(CoinId { txid, vout })
            }
            (None, _) => None,
        }
    }

    pub fn outpoint(&self, ledger: &Ledger) -> Option<Outpoint> {
        let (tx, place) = self.spent?;
        ledger.transaction(tx).inputs[place as usize].spends
    }
}

/// The coins on both sides of a transaction that we know in full.
pub(super) struct Sides {
    pub inputs: Vec<Coin>,
    pub outputs: Vec<Coin>,
    pub fee: Sats,
}

impl Sides {
    /// `None` if a coin is missing, or if the amounts are impossible.
    pub fn of(ledger: &Ledger, tx: TxIndex) -> Option<Self> {
        let transaction = ledger.transaction(tx);
        let inputs: Vec<Coin> = Coin::inputs(ledger, tx).collect();
        let outputs: Vec<Coin> = Coin::outputs(ledger, tx).collect();
        let total = |coins: &[Coin]| coins.iter().map(|coin| coin.value).sum::<Sats>();
        let whole = inputs.len() == transaction.input_count()
            && outputs.len() == transaction.output_count()
            && (0..).zip(&transaction.outputs).all(|(vout, output)| output.vout == vout)
            && total(&inputs) <= Sats::ALL_MONEY;
        let fee = total(&inputs).checked_sub(total(&outputs)).filter(|_| whole)?;
        Some(Self { inputs, outputs, fee })
    }
}
