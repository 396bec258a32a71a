use std::cmp::Reverse;
use std::fmt;

use itertools::Itertools;
use serde::Serialize;

use super::Guess;

/// Where the models agree and differ. It is a lead, and never becomes a label.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Consensus {
    /// Each first choice with those who made it, the commonest first.
    pub votes: Vec<Vote>,
    /// The classes in every voter's top three.
    pub shared: Vec<Guess>,
    /// Models with no complete reply that names a class.
    pub no_vote: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Vote {
    pub class: Guess,
    pub models: Vec<String>,
}

impl Consensus {
    /// From each model's name and ranking.
    pub fn of<'a>(rankings: impl IntoIterator<Item = (&'a str, &'a [Guess])>) -> Self {
        let (silent, voters): (Vec<_>, Vec<_>) =
            rankings.into_iter().partition(|(_, ranking)| ranking.is_empty());
        let vote = |class: Guess| {
            let models = voters.iter().filter(|(_, ranking)| ranking[0] == class);
            Vote { class, models: models.map(|(model, _)| model.to_string()).collect() }
        };
        let votes = Guess::all().map(vote).filter(|vote| !vote.models.is_empty());
        let is_shared = |guess: &Guess| voters.iter().all(|(_, ranking)| ranking.contains(guess));
        let candidates = voters.first().map_or(&[][..], |(_, ranking)| ranking);
        Self {
            votes: votes.sorted_by_key(|vote| Reverse(vote.models.len())).collect(),
            shared: candidates.iter().copied().filter(is_shared).collect(),
            no_vote: silent.iter().map(|(model, _)| model.to_string()).collect(),
        }
    }
}

impl fmt::Display for Consensus {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.votes[..] {
            [] => return f.write_str("no model cast a vote"),
            [Vote { class, models }] if models.len() == 1 => write!(f, "one vote: {class}")?,
            [Vote { class, models }] => write!(f, "{} models agree: {class}", models.len())?,
            votes => {
                let side = |vote: &Vote| format!("{} ({})", vote.class, vote.models.join(", "));
                write!(f, "models differ: {}", votes.iter().map(side).join(" or "))?;
                if !self.shared.is_empty() {
                    write!(f, " · in every top three: {}", self.shared.iter().join(", "))?;
                }
            }
        }
        if !self.no_vote.is_empty() {
            write!(f, " · no vote: {}", self.no_vote.join(", "))?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::label::Class;

    #[test]
    fn agreement_disagreement_and_silence_are_all_named() {
        let [ponzi, pool, tumbler] = [Class::Ponzi, Class::Pool, Class::Tumbler].map(Guess::Class);
        let rankings: [(&str, &[Guess]); 4] =
            [("a", &[pool, tumbler]), ("b", &[pool, ponzi]), ("c", &[ponzi, pool]), ("d", &[])];
        assert_eq!(
            Consensus::of(rankings).to_string(),
            "models differ: pool (a, b) or ponzi (c) · in every top three: pool · no vote: d"
        );
        assert_eq!(Consensus::of(rankings[..2].to_vec()).to_string(), "2 models agree: pool");
        assert_eq!(Consensus::of([rankings[3]]).to_string(), "no model cast a vote");
    }
}
