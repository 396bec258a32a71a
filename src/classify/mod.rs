//! Classic classifiers.
