//! The entries that several screens share. Others are declared beside the code that makes them.

use serde::{Deserialize, Serialize};

use super::Entry;
use crate::chain::Txid;

/// A target that was opened, under itself as key. Its evidence is under [`Seed::evidence_key`].
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Seed {
    pub target: String,
}

impl Seed {
    pub fn evidence_key(target: &str) -> String {
        format!("seed {target}")
    }
}

impl Entry for Seed {
    const KIND: &'static str = "seed";
}

/// An address or txid that every sample keeps, under itself as key.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Pin {
    pub subject: String,
}

impl Entry for Pin {
    const KIND: &'static str = "pin";
}

/// The analyst's own words on an address or txid, under that as key.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Note {
    pub subject: String,
    pub text: String,
}

impl Entry for Note {
    const KIND: &'static str = "note";
}

/// A transaction whose inputs the analyst keeps from being one wallet, under its txid as key.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ExcludedMerge {
    pub txid: Txid,
}

impl Entry for ExcludedMerge {
    const KIND: &'static str = "excluded merge";
}
