use serde::{Deserialize, Serialize};
use strum::{Display, IntoStaticStr, VariantArray};

/// What ties an address to a listed one, the strongest first.
#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    Display,
    IntoStaticStr,
    VariantArray,
)]
#[serde(rename_all = "snake_case")]
pub enum EvidenceClass {
    #[strum(to_string = "listed")]
    Listed,
    #[strum(to_string = "same wallet")]
    SameWallet,
    #[strum(to_string = "same wallet by a guess")]
    GuessedWallet,
    #[strum(to_string = "paid by a listed address")]
    PaidByListed,
    #[strum(to_string = "paid a listed address (possible victim)")]
    PaidListed,
    #[strum(to_string = "indirect flow")]
    IndirectFlow,
    #[strum(to_string = "sent dust by a listed address")]
    Dust,
    #[strum(to_string = "same community only")]
    CommunityOnly,
}

impl EvidenceClass {
    pub const ALL: &[Self] = Self::VARIANTS;

    /// Only these may be shown in red: the others say nothing about who owns the address.
    pub fn implicates(self) -> bool {
        self <= Self::SameWallet
    }

    /// For narrow columns.
    pub fn short_name(self) -> &'static str {
        match self {
            Self::GuessedWallet => "wallet guess",
            Self::PaidByListed => "paid by listed",
            Self::PaidListed => "paid listed",
            Self::Dust => "sent dust",
            Self::CommunityOnly => "community only",
            Self::Listed | Self::SameWallet | Self::IndirectFlow => self.into(),
        }
    }

    /// Tells the classes apart without colour. `<` took from a listed address, `>` gave to one.
    pub fn symbol(self) -> char {
        match self {
            Self::Listed => '!',
            Self::SameWallet => '=',
            Self::GuessedWallet => '?',
            Self::PaidByListed => '<',
            Self::PaidListed => '>',
            Self::IndirectFlow => '~',
            Self::Dust => ',',
            Self::CommunityOnly => '·',
        }
    }
}
