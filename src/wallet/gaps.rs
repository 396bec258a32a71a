//! A merge or a payment that the ledger does not hold can't be found.

use itertools::Itertools;

use super::{WalletIndex, Wallets};
use crate::chain::{AddressIndex, Gap, Ledger};
use crate::text::{counted, grouped};

/// For a ledger that was gathered address by address: those that were never looked up.
pub fn seen_in_passing(ledger: &Ledger) -> Option<Gap> {
    let coverage = ledger.coverage();
    let looked_up = coverage.histories.keys().chain(coverage.chain_counts.keys()).unique();
    if !coverage.blocks.is_empty() || looked_up.clone().next().is_none() {
        return None;
    }
    let all = ledger.address_count();
    let passing = all - looked_up.filter_map(|name| ledger.find_address(name)).count();
    (passing > 0).then(|| {
        let (passing, all) = (grouped(passing), grouped(all));
        Gap::missing(format!(
            "{passing} of {all} addresses are seen only in passing, without their other ties"
        ))
    })
}

/// The members of these addresses' wallets that may spend with others outside the ledger.
pub fn open_ended(ledger: &Ledger, wallets: &Wallets, around: &[AddressIndex]) -> Option<Gap> {
    let asked = around.iter().map(|&address| wallets.of(address).0).unique();
    let members = asked.flat_map(|wallet| wallets.members(WalletIndex(wallet)));
    let names = members.map(|&member| ledger.address(member));
    let partial = names.filter(|name| !ledger.history(name).is_whole()).collect_vec();
    (!partial.is_empty()).then(|| {
        let count = counted(partial.len(), "address");
        Gap::missing(format!("a wallet may be larger: no whole history is loaded for {count}"))
            .about_some(partial)
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::chain::sketch::transaction;
    use crate::chain::{Records, ReportedHistory};
    use crate::wallet::Rules;

    /// `a` and `b` pay `c`. The first addresses come from an explorer, the others from a warehouse.
    fn ledger(reported: &[&str], counted: &[&str]) -> Ledger {
        let mut records = Records::from(vec![transaction(1, &[("a", 5), ("b", 5)], &[("c", 9)])]);
        for &name in reported {
            let history = ReportedHistory { total: 1, as_of: None };
            records.coverage.histories.insert(name.into(), history);
        }
        records.coverage.chain_counts.extend(counted.iter().map(|&name| (name.into(), None)));
        Ledger::new(records)
    }

    #[test]
    fn addresses_that_no_source_looked_up_are_counted() {
        let passing = |reported, counted| {
            seen_in_passing(&ledger(reported, counted)).map(|gap| gap.summary[..6].to_owned())
        };
        assert_eq!(passing(&[], &["a"]).unwrap(), "2 of 3");
        assert_eq!(passing(&["a", "absent", "unused"], &["a"]).unwrap(), "2 of 3");
        assert_eq!(passing(&["a"], &["b", "c"]), None);
    }

    #[test]
    fn a_wallet_is_open_ended_until_each_member_has_its_history() {
        let partial = |reported| {
            let ledger = ledger(reported, &[]);
            let wallets = Wallets::new(&ledger, &Rules::default());
            open_ended(&ledger, &wallets, &[ledger.find_address("a").unwrap()])?.subject
        };
        assert_eq!(partial(&["a"]).unwrap(), "b");
        assert_eq!(partial(&["a", "b"]), None);
    }
}
