//! Sorts each transaction of an address by how it links the address to listed ones.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::spread::{Party, Spread};
use super::{Exposure, Finding, Hop, Kind, Path, Side};
use crate::chain::{AddressIndex, Gap, Sats, TxIndex};
use crate::trace::coin::Coin;
use crate::trace::{Direction, Fetched, Heuristic, Scope, Tracer, Variant, share};

/// How many of a finding's transactions have their path spelled out.
const PATHS_PER_FINDING: usize = 3;

/// Prepared once for a ledger. An address then costs no more than its own history and paths.
pub struct Screening<'a> {
    tracer: &'a Tracer<'a>,
    scope: Scope,
    views: [View<'a>; 2],
}

struct View<'a> {
    side: Side,
    strict: Spread<'a>,
    through: Option<Spread<'a>>,
}

/// One transaction, seen from one address.
struct Dealing {
    tx: TxIndex,
    address: AddressIndex,
    /// What the address received or sent, net of change.
    net: Sats,
    /// Its payers, or its payees.
    others: Vec<Coin>,
}

struct Link<'a> {
    tx: TxIndex,
    sats: Sats,
    /// The other party, where the transaction is not itself part of the flow.
    counterparty: Option<Coin>,
    trail: Option<(&'a Spread<'a>, usize)>,
    /// The listed address, where no trail leads to one.
    listed: Option<AddressIndex>,
}

impl<'a> Screening<'a> {
    pub fn new(tracer: &'a Tracer<'a>, scope: &Scope) -> Self {
        let view = |side, direction| {
            let strict = Spread::new(tracer, scope, direction, false);
            let through = strict.met_barrier().then(|| Spread::new(tracer, scope, direction, true));
            View { side, strict, through }
        };
        let views = rayon::join(
            || view(Side::Inbound, Direction::Forward),
            || view(Side::Outbound, Direction::Backward),
        );
        Self { tracer, scope: scope.clone(), views: views.into() }
    }

    /// Its class is never "same community only", which takes the communities.
    pub fn exposure(&self, address: &str) -> Exposure {
        let (ledger, labels) = (self.tracer.ledger, self.tracer.labels);
        let (index, history) = (ledger.find_address(address), Fetched::of(ledger, address));
        let [inbound, outbound] = self
            .views
            .each_ref()
            .map(|view| index.map(|at| self.findings(view, at)).unwrap_or_default());
        let mut findings: Vec<Finding> = inbound.1.into_iter().chain(outbound.1).collect();
        findings.sort_by_key(|finding| (finding.kind, finding.side));
        let mut gaps = self.tracer.standing_gaps();
        gaps.extend(history.gap(address));
        gaps.extend(index.and_then(|at| self.unreadable(at)));
        gaps.sort_by_key(|gap| gap.kind);
        let mut exposure = Exposure {
            address: address.into(),
            class: None,
            scope: self.scope.clone(),
            labels: labels.of(address).into(),
            wallet: index.and_then(|at| self.tracer.shared_wallet(at, &self.scope)),
            community: None,
            received_sats: inbound.0,
            sent_sats: outbound.0,
            findings,
            history,
            searched: ledger.transaction_count(),
            lists: labels.lists.clone(),
            simulated: ledger.coverage().simulated,
            gaps,
        };
        exposure.class = exposure.strongest_class();
        exposure
    }

    /// The exposure under a second rule, and without each heuristic.
    pub fn compare(&self, address: &str) -> Vec<Variant<super::Verdict>> {
        let vary = |(name, scope)| Variant {
            name,
            answer: Screening::new(self.tracer, &scope).exposure(address).verdict(),
        };
        self.scope.variants().into_iter().map(vary).collect()
    }

    fn unreadable(&self, address: AddressIndex) -> Option<Gap> {
        let ledger = self.tracer.ledger;
        let transactions = ledger.activity(address).iter().map(|&tx| ledger.transaction(tx));
        let count = transactions.filter(|tx| tx.lacks_prevouts() || tx.omits_coins()).count();
        let summary = format!("the source omits payers or payees in {count} of its transactions");
        (count > 0).then(|| Gap::missing(summary).about(ledger.address(address)))
    }

    fn findings(&self, view: &View, address: AddressIndex) -> (Sats, Vec<Finding>) {
        let mut total = Sats::ZERO;
        let mut links: BTreeMap<Kind, Vec<Link>> = BTreeMap::new();
        let activity = self.tracer.ledger.activity(address).iter();
        for dealing in activity.filter_map(|&tx| self.dealing(view.side, tx, address)) {
            total += dealing.net;
            if let Some((kind, link)) = self.link(view, &dealing) {
                links.entry(kind).or_default().push(link);
            }
        }
        let finding = |(kind, mut links): (Kind, Vec<Link>)| {
            links.sort_by_key(|link| Reverse(link.sats));
            let sats = links.iter().map(|link| link.sats).sum();
            let paths = links.iter().take(PATHS_PER_FINDING);
            let paths = paths.filter_map(|link| self.path(view.side, link, address)).collect();
            let (side, transactions) = (view.side, links.len());
            Finding { kind, side, sats, share: share(sats, total), transactions, paths }
        };
        (total, links.into_iter().map(finding).collect())
    }

    fn dealing(&self, side: Side, tx: TxIndex, address: AddressIndex) -> Option<Dealing> {
        let ledger = self.tracer.ledger;
        let transaction = ledger.transaction(tx);
        let paid = transaction.outputs.iter().filter(|output| output.owner == Some(address));
        let spent = transaction.inputs.iter().filter(|input| input.owner == Some(address));
        let paid: Sats = paid.map(|output| output.value).sum();
        let spent: Sats = spent.filter_map(|input| input.value).sum();
        let net =
            if side == Side::Inbound { paid.checked_sub(spent) } else { spent.checked_sub(paid) };
        let net = net.filter(|&net| net > Sats::ZERO && self.scope.covers(transaction.height))?;
        let mut others: Vec<Coin> = match side {
            Side::Inbound => Coin::inputs(ledger, tx).collect(),
            Side::Outbound => Coin::outputs(ledger, tx).collect(),
        };
        others.retain(|coin| coin.owner.is_some_and(|owner| owner != address));
        others.sort_by_key(|coin| Reverse(coin.value));
        Some(Dealing { tx, address, net, others })
    }

    /// The strongest link that one transaction makes.
    fn link<'v>(&self, view: &'v View, dealing: &Dealing) -> Option<(Kind, Link<'v>)> {
        let (tracer, scope, &Dealing { tx, address, net, .. }) =
            (self.tracer, &self.scope, dealing);
        let whole = Link { tx, sats: net, counterparty: None, trail: None, listed: None };
        let mixes = scope.uses(Heuristic::Coinjoins) && tracer.mixes(tx);
        let dusted = view.side == Side::Inbound && scope.is_dust(net);
        let moved = view.strict.moved(tx, address);

        let mut listed =
            dealing.others.iter().filter(|coin| tracer.is_listed(coin.owner)).peekable();
        if let Some(&&coin) = listed.peek() {
            let link = Link { counterparty: Some(coin), listed: coin.owner, ..whole };
            let sats = moved.map_or_else(|| listed.map(|coin| coin.value).sum(), |moved| moved.0);
            return Some(match () {
                () if mixes => (Kind::ThroughCoinjoin, link),
                () if dusted => (Kind::Dust, link),
                () => (Kind::Direct, Link { sats: sats.min(net), ..link }),
            });
        }
        let flowed = moved.filter(|moved| moved.0 > Sats::ZERO).and_then(|(sats, leg)| {
            Some(Link { sats: sats.min(net), trail: Some((&view.strict, leg?)), ..whole })
        });
        if flowed.as_ref().is_some_and(|link| !scope.is_dust(link.sats)) {
            return flowed.map(|link| (Kind::Indirect, link));
        }
        let in_listed_wallet = || {
            dealing.others.iter().filter(|_| !mixes && !dusted).find_map(|&coin| {
                let listed = tracer.listed_wallet_mate(coin.owner?, scope)?;
                let own = tracer.listed_wallet_mate(address, scope) == Some(listed);
                let sats = if view.side == Side::Inbound { net } else { net.min(coin.value) };
                let link = Link { sats, counterparty: Some(coin), listed: Some(listed), ..whole };
                (!own && listed != address).then_some((Kind::ListedWallet, link))
            })
        };
        let past_barrier = || {
            let through = view.through.as_ref()?;
            let leg = through.moved(tx, address).filter(|moved| moved.0 > Sats::ZERO)?.1?;
            Some((through.barrier(leg)?, Link { trail: Some((through, leg)), ..whole }))
        };
        let by_other_coins = || {
            let links = dealing.others.iter().filter(|_| !mixes).filter_map(|&coin| {
                let party = Party::of(tracer, coin.owner?, scope);
                let (leg, met) = view.strict.first_met(party).filter(|&(_, met)| met != tx)?;
                let (cause, effect) =
                    if view.side == Side::Inbound { (met, tx) } else { (tx, met) };
                let kind = match party {
                    _ if tracer.is_later(cause, effect) => Kind::AgainstTime,
                    Party::Service(_) => Kind::ThroughService,
                    Party::Address(_) => Kind::OtherCoins,
                };
                Some((
                    kind,
                    Link { counterparty: Some(coin), trail: Some((&view.strict, leg)), ..whole },
                ))
            });
            links.min_by_key(|(kind, _)| *kind)
        };
        let dust = flowed.map(|link| (Kind::Dust, link));
        in_listed_wallet().or_else(past_barrier).or(dust).or_else(by_other_coins)
    }

    fn path(&self, side: Side, link: &Link, address: AddressIndex) -> Option<Path> {
        let (tracer, scope) = (self.tracer, &self.scope);
        let (reached, trail) =
            link.trail.map(|(spread, leg)| spread.trail(leg, scope)).unwrap_or_default();
        let own = link.counterparty.and_then(|other| match side {
            Side::Outbound => Some(Hop::new(tracer, scope, link.tx, Some(address), &other)),
            Side::Inbound => {
                let paid = Coin::outputs(tracer.ledger, link.tx)
                    .filter(|coin| coin.owner == Some(address));
                Some(Hop::new(
                    tracer,
                    scope,
                    link.tx,
                    other.owner,
                    &paid.max_by_key(|coin| coin.value)?,
                ))
            }
        });
        let broken = own.is_some() && !trail.is_empty();
        let mut hops: Vec<Hop> = own.into_iter().chain(trail).collect();
        if broken {
            hops[usize::from(side == Side::Outbound)].follows_by_spend = false;
        }
        let transfer = hops.last()?.at;
        if side == Side::Inbound {
            hops.reverse();
        }
        let listed = link.listed.or(reached)?;
        Some(Path {
            listed: tracer.ledger.address(listed).into(),
            label: tracer.label(listed)?.clone(),
            transfer,
            sats: link.sats,
            hops,
        })
    }
}
