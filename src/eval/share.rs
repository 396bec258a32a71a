use serde::Serialize;

/// For 95%, of the normal distribution.
const Z: f64 = 1.959_963_984_540_054;

/// How many of some answers were right.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub(super) struct Share {
    pub correct: usize,
    pub total: usize,
    /// `None` of no answers.
    pub share: Option<f64>,
    /// Wilson's, at 95%.
    pub interval: [f64; 2],
}

impl FromIterator<bool> for Share {
    fn from_iter<I: IntoIterator<Item = bool>>(answers: I) -> Self {
        let count = |(correct, total), is_right| (correct + usize::from(is_right), total + 1);
        let (correct, total) = answers.into_iter().fold((0, 0), count);
        let (share, n) = (ratio(correct, total), total as f64);
        let centre = correct as f64 + Z * Z / 2.0;
        let reach = Z * (n * share * (1.0 - share) + Z * Z / 4.0).sqrt();
        let interval =
            [centre - reach, centre + reach].map(|end| (end / (n + Z * Z)).clamp(0.0, 1.0));
        Self { correct, total, share: (total > 0).then_some(share), interval }
    }
}

/// As in the paper, 0 where there is no whole.
pub(super) fn ratio(part: usize, whole: usize) -> f64 {
    part as f64 / whole.max(1) as f64
}
