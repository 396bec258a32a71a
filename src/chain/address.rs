use std::fmt;
use std::str::FromStr;

use bitcoin::Network;
use serde::{Deserialize, Serialize};

/// A mainnet address with a valid checksum, in its usual spelling.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct Address(String);

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum AddressError {
    #[error("{0} is an address of a test network, not of Bitcoin's main network")]
    OtherNetwork(String),
    #[error("{0} fails its checksum: a character is wrong or missing")]
    Checksum(String),
    #[error("{0} is not a Bitcoin address")]
    Malformed(String),
}

impl Address {
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The address that a locking script pays, if it has one.
    pub fn from_script(script: &[u8]) -> Option<Self> {
        let script = bitcoin::Script::from_bytes(script);
        let address = bitcoin::Address::from_script(script, Network::Bitcoin).ok()?;
        Some(Self(address.to_string()))
    }
}

impl FromStr for Address {
    type Err = AddressError;

    /// Forgives surrounding spaces and upper-case bech32. Base58 case is never changed.
    fn from_str(text: &str) -> Result<Self, AddressError> {
        let text = text.trim();
        let shown = || text.chars().take(100).collect();
        let segwit = text.get(..3).is_some_and(|p| p.eq_ignore_ascii_case("bc1"));
        match text.parse::<bitcoin::Address<_>>() {
            Ok(parsed) if !parsed.is_valid_for_network(Network::Bitcoin) => {
                Err(AddressError::OtherNetwork(shown()))
            }
            Ok(_) if segwit => Ok(Self(text.to_ascii_lowercase())),
            Ok(_) => Ok(Self(text.into())),
            Err(_) if (segwit || text.starts_with(['1', '3'])) && has_address_shape(text) => {
                Err(AddressError::Checksum(shown()))
            }
            Err(_) => Err(AddressError::Malformed(shown())),
        }
    }
}

fn has_address_shape(text: &str) -> bool {
    (25..=63).contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_alphanumeric())
}

impl TryFrom<String> for Address {
    type Error = AddressError;

    fn try_from(text: String) -> Result<Self, AddressError> {
        text.parse()
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SEGWIT: &str = "bc1qw508d6qejxtdg4y5r3zarvary0c5xw7kv8f3t4";

    #[test]
    fn capitals_and_spaces_give_the_same_segwit_address() {
        let address: Address = format!(" {} ", SEGWIT.to_uppercase()).parse().unwrap();
        assert_eq!(address.as_str(), SEGWIT);
    }

    #[test]
    fn a_bad_address_names_its_cause() {
        let cause = |text: &str| text.parse::<Address>().unwrap_err().to_string();
        assert!(cause("1A1zP1eP5QGefi2DMPTfTL5SLmv7DivfNb").contains("checksum"));
        assert!(cause("tb1qw508d6qejxtdg4y5r3zarvary0c5xw7kxpjzsx").contains("test network"));
        assert!(cause("0xbe0eb53f46cd790cd13851d5eff43d12404d33e8").contains("not a Bitcoin"));
    }
}
