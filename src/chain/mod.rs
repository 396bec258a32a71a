//! Chain facts: addresses, amounts, transactions, and the indexed ledger of those we hold.

mod address;
mod audit;
mod blocks;
mod gap;
mod ledger;
mod lineage;
mod links;
mod merge;
mod names;
mod records;
mod sats;
pub mod sketch;
#[cfg(test)]
mod tests;
mod totals;
mod transaction;
mod txid;

pub use address::{Address, AddressError};
pub use audit::partial_histories;
pub use blocks::{BlockAudit, BlockTally};
pub use gap::{Gap, GapKind};
pub use ledger::{AddressIndex, History, Ledger, Spend, TxIndex};
pub use records::{Coverage, Records, ReportedHistory};
pub use sats::{AmountError, Sats};
pub use totals::Totals;
pub use transaction::{Input, Name, Outpoint, Output, Parent, Script, Transaction, is_stand_in};
pub use txid::{Txid, TxidError};
