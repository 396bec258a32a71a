mod command;
mod screen;

use hoplens::chain::{Transaction, sketch};

use crate::replay::{Dialect, Replay};
use crate::support::Home;

fn address(name: &str) -> String {
    sketch::address(name).to_string()
}

/// `c0` is listed, `c1` was paid by it, `c2` paid it, and `c3` has its coins through a go-between.
/// `c4` and `c5` are one wallet, `c6` has 1,000 transactions, and the rest have one.
fn chain(customers: u32) -> Vec<Transaction> {
    let ransom = sketch::transaction(1, &[("c2", 90_000)], &[("c0", 90_000)]);
    let split = sketch::spending(2, &[(&ransom, 0)], &[("c1", 50_000), ("between", 39_000)]);
    let onward = sketch::spending(3, &[(&split, 1)], &[("further", 38_000)]);
    let last = sketch::spending(4, &[(&onward, 0)], &[("c3", 37_000)]);
    let twins = sketch::transaction(5, &[("c4", 7_000), ("c5", 7_000)], &[("shop", 13_000)]);
    let reward = |number, to: &str| sketch::transaction(number, &[], &[(to, 5_000)]);
    let others = (7..customers).map(|n| reward(n, &format!("c{n}")));
    let hub = (1000..2000).map(|n| reward(n, "c6"));
    let all = [ransom, split, onward, last, twins].into_iter().chain(others).chain(hub);
    all.map(|tx| tx.map_owners(|name| address(name).into())).collect()
}

/// A server called `replay`, an installed list, and `alerts.csv` as a spreadsheet saves it: the
/// customers, then five of them again, then three invalid rows.
fn desk(customers: u32) -> (Home, Replay) {
    let (home, server) = (Home::new(), Replay::new(Dialect::Blockstream, chain(customers)));
    home.write("config.toml", server.config());
    home.write("list.csv", format!("{},Locker,ransomware", address("c0")));
    home.text(&["labels", "add", "list.csv"]);
    let valid = (0..customers).chain(0..5).map(|n| format!(" {} ", address(&format!("c{n}"))));
    let mistyped = address("c0")[..33].to_owned();
    let invalid = [mistyped, "0xbe0eb53f46cd790cd13851d5eff43d12404d33e8".into(), String::new()];
    let rows = (1..).zip(valid.chain(invalid)).map(|(id, cell)| format!("A-{id};{cell};1,5\r\n"));
    let rows: String = rows.collect();
    home.write(
        "alerts.csv",
        format!("\u{feff}Alerts of May\r\n\r\nAlert ID;Address;Amount\r\n{rows}"),
    );
    (home, server)
}
