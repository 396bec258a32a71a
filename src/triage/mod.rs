//! Screening a list of addresses.
