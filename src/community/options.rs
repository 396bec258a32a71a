//! Which method runs, and with what settings.

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, IntoStaticStr, VariantArray};

#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    Hash,
    Serialize,
    Deserialize,
    Display,
    EnumString,
    IntoStaticStr,
    VariantArray,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Method {
    Louvain,
    Leiden,
    LabelPropagation,
    Spectral,
    Node2vec,
    Cpm,
    Demon,
    Bigclam,
    Ppr,
    HeatKernel,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Kind {
    /// Every node is in exactly one community.
    Disjoint,
    /// A node is in any number of communities, or in none.
    Overlapping,
    /// One community, around a seed.
    Local,
}

impl Method {
    pub const ALL: &[Self] = Self::VARIANTS;

    pub fn kind(self) -> Kind {
        match self {
            Self::Louvain | Self::Leiden | Self::LabelPropagation => Kind::Disjoint,
            Self::Spectral | Self::Node2vec => Kind::Disjoint,
            Self::Cpm | Self::Demon | Self::Bigclam => Kind::Overlapping,
            Self::Ppr | Self::HeatKernel => Kind::Local,
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Options {
    pub method: Method,
    pub rng_seed: u64,
    /// The node around which a local method looks. The others ignore it.
    pub seed: Option<u32>,
    pub parameters: Parameters,
}

/// `config.toml` explains each.
#[derive(Debug, Clone, Copy, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Parameters {
    pub notice_seconds: u32,
    pub notice_megabytes: u32,
    pub max_megabytes: u32,
    pub spectral_max_communities: Count<2, 500>,
    pub node2vec_dimensions: Count<2, 512>,
    pub node2vec_walks: Count<1, 1000>,
    pub node2vec_walk_length: Count<2, 1000>,
    pub node2vec_window: Count<1, 100>,
    pub node2vec_p: Positive<100>,
    pub node2vec_q: Positive<100>,
    pub dbscan_max_radius: Positive<2>,
    pub dbscan_radii: Count<1, 100>,
    pub dbscan_min_points: Count<1, 1000>,
    pub cpm_clique_size: Count<2, 16>,
    pub demon_merge_share: Positive<1>,
    pub demon_min_size: Count<2, 1000>,
    pub bigclam_max_rounds: Count<1, 10_000>,
    pub ppr_alpha: Positive<1>,
    pub heat_kernel_time: Positive<100>,
    pub local_epsilon: Positive<1>,
}

/// A whole number from `MIN` to `MAX`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(try_from = "usize")]
pub struct Count<const MIN: usize, const MAX: usize>(usize);

impl<const MIN: usize, const MAX: usize> Count<MIN, MAX> {
    pub fn get(self) -> usize {
        self.0
    }
}

impl<const MIN: usize, const MAX: usize> TryFrom<usize> for Count<MIN, MAX> {
    type Error = String;

    fn try_from(value: usize) -> Result<Self, String> {
        match (MIN..=MAX).contains(&value) {
            true => Ok(Self(value)),
            false => Err(format!("{value} is not from {MIN} to {MAX}")),
        }
    }
}

/// A number above 0, and at most `MAX`.
#[derive(Debug, Clone, Copy, PartialEq, Deserialize)]
#[serde(try_from = "f64")]
pub struct Positive<const MAX: u32>(f64);

impl<const MAX: u32> Positive<MAX> {
    pub fn get(self) -> f64 {
        self.0
    }
}

impl<const MAX: u32> TryFrom<f64> for Positive<MAX> {
    type Error = String;

    fn try_from(value: f64) -> Result<Self, String> {
        match value > 0.0 && value <= f64::from(MAX) {
            true => Ok(Self(value)),
            false => Err(format!("{value} is not above 0 and at most {MAX}")),
        }
    }
}
