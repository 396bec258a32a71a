//! Files and services that supply transactions.
