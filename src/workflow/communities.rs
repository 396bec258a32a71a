//! From a ledger to labelled communities.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context as _, Result, bail};

use super::Context;
use crate::chain::{Gap, Ledger};
use crate::community::{Analysis, Kind, Method, Options, Stability, UserGraph};
use crate::format::communities::{Export, Format};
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

/// Runs the analysis's method several times more.
pub fn stability(context: &Context, analysis: &Analysis, progress: &Progress) -> Result<Stability> {
    let settings = &context.config.stability;
    Ok(Stability::test(analysis, settings.other_seeds.get(), settings.hub_share.get(), progress)?)
}

/// What the transactions, the method and the labels lack.
pub fn gaps(context: &Context, analysis: &Analysis) -> Vec<Gap> {
    let labels = &analysis.labels;
    let mut gaps = [analysis.gaps(), labels.gaps().to_vec()].concat();
    if labels.none_loaded() || !labels.provenance.is_empty() {
        gaps.extend(super::labels::doubts(context, &labels.provenance));
    }
    gaps
}

/// Saves in the format that the file's name ends in.
pub fn export(export: Export, path: &Path) -> Result<()> {
    super::save::write(path, &export.render(Format::of(path)?)?)
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;

    use super::*;
    use crate::community::{EvidenceClass, Picture, Roster, Stays};
    use crate::config::{Config, Paths};
    use crate::demo;

    fn demo_analysis() -> (Context, Arc<Analysis>) {
        let economy = demo::economy();
        let context = Context::new(Config::default(), Paths::under("unused".as_ref()));
        let (ledger, labels) = (Ledger::new(economy.records.clone()), economy.labels.clone());
        let (rules, progress) = (&Rules::default(), &Progress::default());
        let analysis =
            analyse(&context, ledger.into(), labels.into(), rules, None, progress).unwrap();
        (context, analysis)
    }

    #[test]
    fn a_picture_keeps_the_listed_members_and_accounts_for_the_rest() {
        let (_, analysis) = demo_analysis();
        for (illegal, limit) in analysis.all_illegal().into_iter().cartesian_product([12, 40]) {
            let roster = Roster::new(&analysis, illegal.number);
            let picture = Picture::new(&roster, limit, 1);
            let listed = picture.spots.iter().filter(|s| s.class == Some(EvidenceClass::Listed));
            assert_eq!(listed.count(), roster.tally[&EvidenceClass::Listed]);
            assert!(picture.spots.len() <= limit);
            assert_eq!(picture.spots.len() + picture.hidden, illegal.size);
            assert_eq!(picture.spots.iter().map(|spot| spot.folded).sum::<usize>(), picture.hidden);
            for member in roster.graph.nodes() {
                let is_listed = roster.classes[member as usize] == Some(EvidenceClass::Listed);
                assert_eq!(roster.route(&analysis, member).unwrap().steps.is_empty(), is_listed);
            }
        }
    }

    #[test]
    fn a_member_that_hangs_on_a_service_leaves_without_it() {
        let (context, analysis) = demo_analysis();
        let stability = stability(&context, &analysis, &Progress::default()).unwrap();
        let Analysis { users, evidence, communities, .. } = &*analysis;
        let stays =
            |node| stability.of(&stability.successors(&analysis, communities.of(node)[0]), node);

        let seed = users.node_of(demo::economy().seed.as_str()).unwrap();
        assert_eq!(stays(seed), Stays { under_seeds: 4, seeds: 4, without_hubs: Some(true) });
        let hangs_on = |node| match users.graph.neighbours(node) {
            &[only] => evidence.service(only).map(|_| (node, only)),
            _ => None,
        };
        let (leaf, service) = users.graph.nodes().find_map(hangs_on).unwrap();
        assert_eq!((stays(leaf).without_hubs, stays(service).without_hubs), (Some(false), None));
    }

    #[test]
    fn the_demos_ransom_community_is_illegal_and_its_victims_are_not_red() {
        let (economy, (_, analysis)) = (demo::economy(), demo_analysis());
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
