//! Which addresses have one owner: co-spending, the CoinJoins that imitate it, and guesses.

mod change;
mod coinjoin;
mod gaps;
mod peel;
mod wallets;
mod why;

pub use change::{Change, ChangeReason, guess_change};
pub use coinjoin::{CoinJoin, Protocol, coinjoin};
pub use gaps::{open_ended, seen_in_passing};
pub use peel::peel_remainder;
pub use wallets::{Rules, WalletIndex, Wallets};
pub use why::{Basis, Link};
