use std::fmt;
use std::num::NonZeroU32;
use std::str::FromStr;

use reqwest::Url;
use serde::Deserialize;

use super::host_of;

#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Warehousing {
    pub password_env: String,
    pub unencrypted_hosts: Vec<String>,
    pub coins_per_layer: u64,
    pub max_transactions: u64,
    pub patience_seconds: NonZeroU32,
}

/// A database on a ClickHouse server.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Location {
    /// The server's HTTP interface.
    pub server: Url,
    pub user: Option<String>,
    pub database: String,
}

/// It never repeats the text, which may hold a password.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum LocationError {
    #[error("a warehouse is written clickhouse://HOST:PORT/DATABASE, or clickhouses://… for TLS")]
    Malformed,
    #[error("ClickHouse's password goes in the environment (CLICKHOUSE_PASSWORD), not in the URL")]
    Password,
}

impl Location {
    pub fn is_meant_by(text: &str) -> bool {
        text.trim()
            .split_once("://")
            .is_some_and(|(scheme, _)| scheme.to_ascii_lowercase().starts_with("clickhouse"))
    }
}

impl FromStr for Location {
    type Err = LocationError;

    fn from_str(text: &str) -> Result<Self, LocationError> {
        let url = Url::parse(text.trim()).map_err(|_| LocationError::Malformed)?;
        let (scheme, usual_port) = match (url.scheme(), url.query()) {
            _ if url.password().is_some() => return Err(LocationError::Password),
            ("clickhouse", None) => ("http", 8123),
            ("clickhouses", None) | ("clickhouse", Some("secure" | "secure=true")) => {
                ("https", 8443)
            }
            _ => return Err(LocationError::Malformed),
        };
        let (host, port) = (url.host_str().unwrap_or_default(), url.port().unwrap_or(usual_port));
        let server = format!("{scheme}://{host}:{port}").parse();
        let user = Some(url.username().replace("%40", "@")).filter(|user| !user.is_empty());
        match (server, url.path().trim_matches('/')) {
            (Err(_), _) | (_, "") => Err(LocationError::Malformed),
            (Ok(server), database) => Ok(Self { server, user, database: database.into() }),
        }
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", host_of(&self.server), self.database)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_location_names_server_user_and_database() {
        let location: Location = " ClickHouses://ana@db.test/chain/ ".parse().unwrap();
        assert_eq!(location.server.as_str(), "https://db.test:8443/");
        assert_eq!((location.user.as_deref(), &*location.database), (Some("ana"), "chain"));
        assert_eq!("clickhouse://[::1]/a".parse::<Location>().unwrap().to_string(), "[::1]:8123/a");
    }

    #[test]
    fn a_password_or_an_unknown_option_is_refused() {
        assert_eq!("clickhouse://a:b@db.test/c".parse::<Location>(), Err(LocationError::Password));
        for text in ["clickhouse://db.test", "clickhouse://db.test/c?ssl=1", "clickhouse:///c"] {
            assert_eq!(text.parse::<Location>(), Err(LocationError::Malformed), "{text}");
        }
    }
}
