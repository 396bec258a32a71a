use serde::{Deserialize, Serialize};

/// The eight kinds of actor in the BASD data set, which classifiers choose among.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "&str")]
pub enum Class {
    Blackmail,
    DarknetMarket,
    Exchange,
    Gambling,
    MoneyLaundering,
    Ponzi,
    Pool,
    Tumbler,
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("`{0}` is none of the classes: {names}", names = Class::ALL.map(Class::name).join(", "))]
pub struct ClassError(String);

impl Class {
    pub const ALL: [Self; 8] = [
        Self::Blackmail,
        Self::DarknetMarket,
        Self::Exchange,
        Self::Gambling,
        Self::MoneyLaundering,
        Self::Ponzi,
        Self::Pool,
        Self::Tumbler,
    ];

    /// As BASD names its folders.
    pub fn name(self) -> &'static str {
        self.names()[0]
    }

    /// Ours first, then what the data sets' papers call it.
    fn names(self) -> &'static [&'static str] {
        match self {
            Self::Blackmail => &["blackmail"],
            Self::DarknetMarket => &["darknet market"],
            Self::Exchange => &["exchange", "centralized exchange"],
            Self::Gambling => &["gambling"],
            Self::MoneyLaundering => &["money laundering"],
            Self::Ponzi => &["ponzi", "ponzi scheme"],
            Self::Pool => &["pool", "mining pool"],
            Self::Tumbler => &["tumbler", "mixer"],
        }
    }
}

impl std::str::FromStr for Class {
    type Err = ClassError;

    /// Letter case and separators don't matter.
    fn from_str(text: &str) -> Result<Self, ClassError> {
        let letters = |name: &str| name.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
        let wanted = letters(text);
        let is_named = |class: &Self| class.names().iter().any(|name| letters(name) == wanted);
        Self::ALL.into_iter().find(is_named).ok_or_else(|| ClassError(text.into()))
    }
}

impl TryFrom<String> for Class {
    type Error = ClassError;

    fn try_from(text: String) -> Result<Self, ClassError> {
        text.parse()
    }
}

impl From<Class> for &str {
    fn from(class: Class) -> Self {
        class.name()
    }
}

impl std::fmt::Display for Class {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad(self.name())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_are_forgiven() {
        assert_eq!("Darknet_Market".parse(), Ok(Class::DarknetMarket));
        assert_eq!(" mining pool".parse(), Ok(Class::Pool));
        assert!("unknown".parse::<Class>().is_err());
    }
}
