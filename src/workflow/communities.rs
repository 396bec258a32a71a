//! From a ledger to labelled communities.

use std::sync::Arc;

use anyhow::{Context as _, Result, bail};

use super::Context;
use crate::chain::Ledger;
use crate::community::{Analysis, Kind, Method, Options, UserGraph};
use crate::label::Labels;
use crate::progress::Progress;
use crate::wallet::Rules;

/// The three steps below, with the configured method.
pub fn analyse(
    context: &Context,
    ledger: Arc<Ledger>,
    labels: Arc<Labels>,
    rules: &Rules,
    seed: Option<&str>,
    progress: &Progress,
) -> Result<Arc<Analysis>> {
    let users = user_graph(ledger, rules, progress)?;
    let options = options(context, &users, context.config.communities.method, seed)?;
    detect(context, users, labels, options, progress)
}

pub fn user_graph(
    ledger: Arc<Ledger>,
    rules: &Rules,
    progress: &Progress,
) -> Result<Arc<UserGraph>> {
    progress.stage("Grouping addresses into wallets", 0);
    let users = UserGraph::new(ledger, rules);
    progress.check()?;
    Ok(Arc::new(users))
}

/// The configured settings for a method. Only a local one looks at `seed`, an address.
pub fn options(
    context: &Context,
    users: &UserGraph,
    method: Method,
    seed: Option<&str>,
) -> Result<Options> {
    let seed = match (method.kind(), seed) {
        (Kind::Local, None) => bail!("{method} looks around one address, and none was given"),
        (Kind::Local, Some(seed)) => {
            Some(users.node_of(seed).with_context(|| format!("{seed} is not in the source"))?)
        }
        _ => None,
    };
    Ok(Options { method, seed, ..context.config.detection() })
}

pub fn detect(
    context: &Context,
    users: Arc<UserGraph>,
    labels: Arc<Labels>,
    options: Options,
    progress: &Progress,
) -> Result<Arc<Analysis>> {
    let dust = context.config.trace.exposure_scope().dust_sats;
    Ok(Arc::new(Analysis::new(users, labels, options, dust, progress)?))
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;

    use super::*;
    use crate::community::EvidenceClass;
    use crate::config::{Config, Paths};
    use crate::demo;

    #[test]
    fn the_demos_ransom_community_is_illegal_and_its_victims_are_not_red() {
        let economy = demo::economy();
        let context = Context::new(Config::default(), Paths::under("unused".as_ref()));
        let (ledger, labels) = (Ledger::new(economy.records.clone()), economy.labels.clone());
        let (rules, progress) = (&Rules::default(), &Progress::default());
        let analysis =
            analyse(&context, ledger.into(), labels.into(), rules, None, progress).unwrap();

        let seed = analysis.membership(economy.seed.as_str()).unwrap();
        assert_eq!(seed.class, Some(EvidenceClass::Listed));
        assert_eq!(seed.illegal.unwrap().lists[0].to_string(), "Simulated list, 2023-05-01");
        assert_eq!(analysis.ranked().len(), analysis.communities.len());
        assert!(analysis.illegal(analysis.ranked()[0]).is_some());

        let ledger = &analysis.users.ledger;
        let classes = ledger.addresses().filter_map(|(_, name)| analysis.membership(name)?.class);
        assert_eq!(classes.unique().count(), EvidenceClass::ALL.len() - 1, "all but the guess");
        let seed = ledger.find_address(economy.seed.as_str()).unwrap();
        let ransoms = ledger.activity(seed).iter().map(|&tx| ledger.transaction(tx)).filter(|tx| {
            tx.outputs.iter().any(|output| output.owner == Some(seed) && output.value.0 > 546)
        });
        for &victim in ransoms.flat_map(|tx| tx.payers()) {
            assert!(!analysis.evidence.class(victim).unwrap().implicates());
        }
    }
}
