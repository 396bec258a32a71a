//! The BABD features of an address.
