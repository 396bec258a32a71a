//! Following coins along actual spends.
