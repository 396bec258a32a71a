//! Wallets inferred from co-spending, and the CoinJoins that defeat it.
