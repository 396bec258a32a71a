//! Following coins to the transactions that spend them.

use std::cell::RefCell;

use foldhash::HashSet;

use super::asker::{Asker, Fault};
use super::{blockchain_com, esplora};
use crate::chain::{Outpoint, Parent, Txid};
use crate::config::Api;
use crate::source::backend::{Coin, Fetched, Shortfall, Subject};

/// What a server says of one output.
pub(super) struct Spending {
    pub vout: u32,
    pub spent: bool,
    pub by: Option<Parent>,
}

/// The coins that a batch's transactions spend. One sweep settles many without a request each.
#[derive(Default)]
pub(super) struct Swept(RefCell<HashSet<Outpoint>>);

impl Swept {
    fn holds(&self, parent: Parent, vout: u32) -> bool {
        self.0.borrow().contains(&Outpoint { parent, vout })
    }
}

pub(super) async fn fetch(asker: &Asker<'_>, txid: Txid, vouts: &[u32], swept: &Swept) -> Fetched {
    let (mut fetched, mut name) = (Fetched::default(), Parent::Txid(txid));
    if vouts.iter().all(|&vout| swept.holds(name, vout)) {
        return fetched;
    }
    let spendings = match asker.link.service.api {
        Api::Esplora => esplora::spendings(asker, txid).await,
        Api::BlockchainCom => {
            blockchain_com::spendings(asker, txid).await.map(|(tx, spendings)| {
                name = tx.explorer_id.map_or(name, Parent::ExplorerId);
                fetched.records.transactions.push(tx);
                spendings
            })
        }
        Api::Core => Err(Shortfall::Unknown.into()),
    };
    for &vout in vouts {
        let coin = Coin { txid, vout };
        let follow = async {
            let spendings = spendings.as_ref().map_err(Fault::clone)?;
            let at = spendings.binary_search_by_key(&vout, |spending| spending.vout);
            let spending = &spendings[at.map_err(|_| Shortfall::Unknown)?];
            fetched.spent.push((coin, spending.spent));
            if !spending.spent || swept.holds(name, vout) {
                return Ok(());
            }
            let spender = super::transaction(asker, spending.by.ok_or(Shortfall::Unknown)?).await?;
            swept.0.borrow_mut().extend(spender.inputs.iter().filter_map(|input| input.spends));
            fetched.records.transactions.push(spender);
            match swept.holds(name, vout) {
                true => Ok(()),
                false => Err(asker.wrong("names a spender that does not spend the coin")),
            }
        };
        if let Err(fault) = follow.await {
            fetched.shortfalls.push((Subject::Spend(coin), fault.shortfall()));
        }
    }
    fetched
}
