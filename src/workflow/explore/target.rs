use std::fmt;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use anyhow::{Result, bail};
use bitcoin::hashes::{Hash, sha256};

use crate::chain::{Address, AddressError, Name, Txid};
use crate::subgraph::Node;

/// What the user asked to see.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Target {
    /// A checked address, or a source's stand-in for one.
    Address(Name),
    /// Opens on the address that paid most into it, with the transaction as `n1`.
    Transaction(Txid),
    /// A graph in LLM4TG, compact or GraphML, which needs no source.
    File(PathBuf),
}

impl Target {
    /// What a case calls it. A file's folders would tell the case's reader about this machine, so a
    /// short hash stands for them.
    pub fn key(&self) -> String {
        let Self::File(path) = self else { return self.to_string() };
        let whole = std::path::absolute(path).unwrap_or_else(|_| path.clone());
        let folders = sha256::Hash::hash(whole.as_os_str().as_encoded_bytes());
        format!("{:.8}/{}", folders.to_string(), path.file_name().unwrap_or_default().display())
    }

    /// What opening a node leads to, if its graph says what it stands for.
    pub fn of(node: &Node) -> Option<Self> {
        let address = node.address().map(|name| Self::Address(name.into()));
        address.or(node.txid().map(Self::Transaction))
    }
}

impl FromStr for Target {
    type Err = anyhow::Error;

    /// An address or txid is never taken for a file of that name.
    fn from_str(typed: &str) -> Result<Self> {
        let text = typed.trim().trim_matches(['"', '\'']);
        let word = match text.split_once(':') {
            Some((scheme, rest)) if scheme.eq_ignore_ascii_case("bitcoin") => {
                rest.split_once('?').map_or(rest, |(address, _)| address)
            }
            _ => text,
        };
        let file = [typed, text].into_iter().map(Path::new).find(|path| path.exists());
        let is_hex = word.bytes().all(|byte| byte.is_ascii_hexdigit());
        Ok(match (word.parse::<Address>(), word.parse::<Txid>(), file) {
            (Ok(address), ..) => Self::Address(address.as_str().into()),
            (_, Ok(txid), _) => Self::Transaction(txid),
            (.., Some(folder)) if folder.is_dir() => {
                bail!("{text} is a folder: give an address, and name the folder with --from")
            }
            (.., Some(file)) => Self::File(file.into()),
            _ if word.is_empty() => bail!("give an address, a txid or a graph file"),
            _ if word.starts_with("nonstandard") => Self::Address(word.into()),
            _ if word.contains(['/', '\\', '.']) => bail!("{text:.200}: no such file"),
            (_, Err(error), _) if is_hex && word.len() > 50 => bail!(error),
            (Err(AddressError::Malformed(shown)), ..) => {
                bail!("{shown} is not a Bitcoin address, a txid or a file")
            }
            (Err(error), ..) => bail!(error),
        })
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Address(name) => name.fmt(f),
            Self::Transaction(txid) => txid.fmt(f),
            Self::File(path) => path.display().fmt(f),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const GENESIS: &str = "1A1zP1eP5QGefi2DMPTfTL5SLmv7DivfNa";

    #[test]
    fn an_address_is_found_as_people_paste_it() {
        for typed in [" {} ", "\"{}\"", "bitcoin:{}?amount=0.1", "BITCOIN:{}\n"] {
            let target: Target = typed.replace("{}", GENESIS).parse().unwrap();
            assert_eq!(target, Target::Address(GENESIS.into()));
        }
    }

    #[test]
    fn a_mistake_is_given_its_cause() {
        for (typed, cause) in [
            (GENESIS.replace("Na", "Nb"), "checksum"),
            ("tb1qw508d6qejxtdg4y5r3zarvary0c5xw7kxpjzsx".into(), "test network"),
            ("1a".repeat(31), "64 hexadecimal digits"),
            ("gone.llm4tg".into(), "no such file"),
            (".".into(), "--from"),
            ("wannacry".into(), "not a Bitcoin address, a txid or a file"),
        ] {
            let error = typed.parse::<Target>().unwrap_err().to_string();
            assert!(error.contains(cause), "{error}");
        }
    }
}
