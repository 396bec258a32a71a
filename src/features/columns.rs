//! Each of BABD's columns, with its formula.

use super::COUNT;
use super::series::Activity;
use super::series::Series::{self, *};
use super::series::Side::{self, *};
use super::structure::Structure;
use super::summary::Statistic::{self, *};
use Formula::*;

#[derive(Clone, Copy)]
pub(super) enum Formula {
    /// A statistic of a series in the address's history.
    Of(Statistic, Series),
    /// Any other figure of its history, with its meaning.
    Own(&'static str, fn(&Activity) -> f64),
    /// A figure of the tree around it, with its meaning.
    Tree(&'static str, fn(&Structure) -> f64),
}

impl Formula {
    pub fn meaning(self) -> String {
        match self {
            Of(statistic, series) => format!("{} of {}", statistic.words(), series.words()),
            Own(meaning, _) | Tree(meaning, _) => meaning.into(),
        }
    }
}

// The authors' code fails to merge parallel coins for these, so each `-R` column repeats one.
const RECEIVED: Formula = Own("number of coins received", |a| coins(a, In));
const SPENT: Formula = Own("number of coins spent", |a| coins(a, Out));
const MOVED: Formula = Own("number of coins received or spent", |a| coins(a, Both));
const RECEIVED_SHARE: Formula =
    Own("coins received / coins received or spent", |a| coins(a, In) / coins(a, Both));
const SPENT_SHARE: Formula =
    Own("coins spent / coins received or spent", |a| coins(a, Out) / coins(a, Both));
const DEGREE_RATIO: Formula = Own("coins received / coins spent", |a| coins(a, In) / coins(a, Out));
const DEGREE_DIFFERENCE: Formula = Own("coins received minus coins spent", coins_kept);

pub(super) const FORMULAS: [(&str, Formula); COUNT] = [
    ("PAIa11-1", Of(Sum, Coins(In))),
    ("PAIa11-2", Of(Sum, Coins(Out))),
    ("PAIa12", Own("BTC spent minus BTC received", net_spent)),
    ("PAIa13", Own("BTC spent / BTC received", |a| total(a, Out) / total(a, In))),
    ("PAIa14-1", Of(Min, Coins(In))),
    ("PAIa14-2", Of(Max, Coins(In))),
    ("PAIa14-3", Of(Min, Coins(Out))),
    ("PAIa14-4", Of(Max, Coins(Out))),
    ("PAIa14-R1", Of(Min, Payments(In))),
    ("PAIa14-R2", Of(Max, Payments(In))),
    ("PAIa14-R3", Of(Min, Payments(Out))),
    ("PAIa14-R4", Of(Max, Payments(Out))),
    ("PAIa15-1", Of(Range, Coins(In))),
    ("PAIa15-2", Of(Range, Coins(Out))),
    ("PAIa15-R1", Of(Range, Payments(In))),
    ("PAIa15-R2", Of(Range, Payments(Out))),
    ("PAIa16-1", Of(RelativeRange, Coins(In))),
    ("PAIa16-2", Of(RelativeRange, Coins(Out))),
    ("PAIa16-R1", Of(RelativeRange, Payments(In))),
    ("PAIa16-R2", Of(RelativeRange, Payments(Out))),
    ("PAIa17-1", Of(Deviation, Coins(In))),
    ("PAIa17-2", Of(Deviation, Coins(Out))),
    ("PAIa17-3", Of(Deviation, Coins(Both))),
    ("PAIa17-R1", Of(Deviation, Payments(In))),
    ("PAIa17-R2", Of(Deviation, Payments(Out))),
    ("PAIa17-R3", Of(Deviation, Payments(Both))),
    ("PAIa21-1", Of(Min, CoinShares(In))),
    ("PAIa21-2", Of(Max, CoinShares(In))),
    ("PAIa21-3", Of(Min, CoinShares(Out))),
    ("PAIa21-4", Of(Max, CoinShares(Out))),
    ("PAIa21-R1", Of(Min, PaymentShares(In))),
    ("PAIa21-R2", Of(Max, PaymentShares(In))),
    ("PAIa21-R3", Of(Min, PaymentShares(Out))),
    ("PAIa21-R4", Of(Max, PaymentShares(Out))),
    ("PAIa22-1", Of(Deviation, CoinShares(In))),
    ("PAIa22-2", Of(Deviation, CoinShares(Out))),
    ("PAIa22-R1", Of(Deviation, PaymentShares(In))),
    ("PAIa22-R2", Of(Deviation, PaymentShares(Out))),
    ("PDIa1-1", RECEIVED),
    ("PDIa1-2", SPENT),
    ("PDIa1-3", MOVED),
    ("PDIa1-R1", RECEIVED),
    ("PDIa1-R2", SPENT),
    ("PDIa1-R3", MOVED),
    ("PDIa11-1", RECEIVED_SHARE),
    ("PDIa11-2", SPENT_SHARE),
    ("PDIa11-R1", RECEIVED_SHARE),
    ("PDIa11-R2", SPENT_SHARE),
    ("PDIa12", DEGREE_RATIO),
    ("PDIa12-R", DEGREE_RATIO),
    ("PDIa13", DEGREE_DIFFERENCE),
    ("PDIa13-R", DEGREE_DIFFERENCE),
    ("PTIa1", Own("lifetime: days from the first activity to the last", Activity::lifetime)),
    ("PTIa2", Own("number of active days", active_days)),
    ("PTIa21", Own("lifetime / active days", |a| a.lifetime() / active_days(a))),
    ("PTIa31-1", Of(Max, DailyCounts(Both))),
    ("PTIa31-2", Of(Min, DailyCounts(Both))),
    ("PTIa31-3", Of(Mean, DailyCounts(Both))),
    ("PTIa32", Of(Range, DailyCounts(Both))),
    ("PTIa33", Of(Deviation, DailyCounts(Both))),
    ("PTIa41-1", Of(Max, Gaps)),
    ("PTIa41-2", Of(Min, Gaps)),
    ("PTIa41-3", Of(Mean, Gaps)),
    ("PTIa42", Of(Range, Gaps)),
    ("PTIa43", Of(Deviation, Gaps)),
    ("CI1a1-1", Of(Mean, Coins(In))),
    ("CI1a1-2", Of(Mean, Coins(Out))),
    (
        "CI1a2",
        Own("(BTC spent - received) / (coins received - spent)", |a| net_spent(a) / coins_kept(a)),
    ),
    ("CI2a11-1", Of(Mean, DailyAmounts(In))),
    ("CI2a11-2", Of(Mean, DailyAmounts(Out))),
    ("CI2a12-1", Of(Max, DailyAmounts(In))),
    ("CI2a12-2", Of(Max, DailyAmounts(Out))),
    ("CI2a12-3", Of(Min, DailyAmounts(In))),
    ("CI2a12-4", Of(Min, DailyAmounts(Out))),
    ("CI2a21-1", Of(Mean, DailyAmountsByLife(In))),
    ("CI2a21-2", Of(Mean, DailyAmountsByLife(Out))),
    ("CI2a22-1", Of(Min, DailyAmountsByLife(In))),
    ("CI2a22-2", Of(Max, DailyAmountsByLife(In))),
    ("CI2a22-3", Of(Min, DailyAmountsByLife(Out))),
    ("CI2a22-4", Of(Max, DailyAmountsByLife(Out))),
    ("CI2a23-1", Of(Deviation, DailyAmountsByLife(In))),
    ("CI2a23-2", Of(Deviation, DailyAmountsByLife(Out))),
    ("CI2a31-1", Of(Mean, Rates(In))),
    ("CI2a31-2", Of(Mean, Rates(Out))),
    ("CI2a32-1", Of(Min, Rates(In))),
    ("CI2a32-2", Of(Max, Rates(In))),
    ("CI2a32-3", Of(Min, Rates(Out))),
    ("CI2a32-4", Of(Max, Rates(Out))),
    ("CI2a33-1", Of(Deviation, Rates(In))),
    ("CI2a33-2", Of(Deviation, Rates(Out))),
    ("CI3a11-1", Of(Mean, DailyCounts(In))),
    ("CI3a11-2", Of(Mean, DailyCounts(Out))),
    ("CI3a12-1", Of(Max, DailyCounts(In))),
    ("CI3a12-2", Of(Max, DailyCounts(Out))),
    ("CI3a12-3", Of(Min, DailyCounts(In))),
    ("CI3a12-4", Of(Min, DailyCounts(Out))),
    ("CI3a21-1", Of(Mean, DailyCountsByLife(In))),
    ("CI3a21-2", Of(Mean, DailyCountsByLife(Out))),
    ("CI3a21-3", Of(Mean, DailyCountsByLife(Both))),
    ("CI3a22-1", Of(Min, DailyCountsByLife(In))),
    ("CI3a22-2", Of(Max, DailyCountsByLife(In))),
    ("CI3a22-3", Of(Min, DailyCountsByLife(Out))),
    ("CI3a22-4", Of(Max, DailyCountsByLife(Out))),
    ("CI3a22-5", Of(Min, DailyCountsByLife(Both))),
    ("CI3a22-6", Of(Max, DailyCountsByLife(Both))),
    ("CI3a23-1", Of(Deviation, DailyCountsByLife(In))),
    ("CI3a23-2", Of(Deviation, DailyCountsByLife(Out))),
    ("CI3a23-3", Of(Deviation, DailyCountsByLife(Both))),
    ("CI3a31-1", Of(Mean, Paces(In))),
    ("CI3a31-2", Of(Mean, Paces(Out))),
    ("CI3a32-1", Of(Min, Paces(In))),
    ("CI3a32-2", Of(Max, Paces(In))),
    ("CI3a32-3", Of(Min, Paces(Out))),
    ("CI3a32-4", Of(Max, Paces(Out))),
    ("CI3a33-1", Of(Deviation, Paces(In))),
    ("CI3a33-2", Of(Deviation, Paces(Out))),
    ("CI4a11", Of(Mean, DailyMeansByLife(In))),
    ("CI4a12-1", Of(Min, DailyMeansByLife(In))),
    ("CI4a12-2", Of(Max, DailyMeansByLife(In))),
    ("CI4a13", Of(Deviation, DailyMeansByLife(In))),
    ("CI4a21", Of(Mean, DailyMeansByLife(Out))),
    ("CI4a22-1", Of(Min, DailyMeansByLife(Out))),
    ("CI4a22-2", Of(Max, DailyMeansByLife(Out))),
    ("CI4a23", Of(Deviation, DailyMeansByLife(Out))),
    ("CI4a31", Of(Mean, Drifts(In))),
    ("CI4a32-1", Of(Min, Drifts(In))),
    ("CI4a32-2", Of(Max, Drifts(In))),
    ("CI4a33", Of(Deviation, Drifts(In))),
    ("CI4a41", Of(Mean, Drifts(Out))),
    ("CI4a42-1", Of(Min, Drifts(Out))),
    ("CI4a42-2", Of(Max, Drifts(Out))),
    ("CI4a43", Of(Deviation, Drifts(Out))),
    ("S1-1", Tree("mean total degree in the tree", |s| s.degrees.total.mean)),
    (
        "S1-2",
        Tree("standard error of total degree in the tree", |s| s.degrees.total.standard_error()),
    ),
    ("S1-3", Tree("mean in-degree in the tree", |s| s.degrees.inward.mean)),
    (
        "S1-4",
        Tree("standard error of in-degree in the tree", |s| s.degrees.inward.standard_error()),
    ),
    ("S1-5", Tree("mean out-degree in the tree", |s| s.degrees.outward.mean)),
    (
        "S1-6",
        Tree("standard error of out-degree in the tree", |s| s.degrees.outward.standard_error()),
    ),
    ("S2-1", Tree("largest in-degree of an address in the tree", |s| s.address_degrees.inward.max)),
    (
        "S2-2",
        Tree("largest out-degree of an address in the tree", |s| s.address_degrees.outward.max),
    ),
    (
        "S2-3",
        Tree("largest total degree of an address in the tree", |s| s.address_degrees.total.max),
    ),
    ("S3", Tree("degree correlation of linked nodes; a star gives -1/3", |s| s.correlation)),
    ("S4", Tree("the address's directed betweenness in the tree", |s| s.betweenness)),
    ("S5", Tree("mean length of the directed paths in the tree", |s| s.mean_distance)),
    ("S6", Tree("length of the longest directed path in the tree", |s| s.longest_distance)),
    (
        "S7",
        Tree("closeness: 1 / mean distance to the nodes that the address can reach", |s| {
            s.closeness
        }),
    ),
    ("S8", Tree("the address's PageRank in the tree", |s| s.page_rank)),
    ("S9", Tree("density: edges / ordered pairs of nodes in the tree", |s| s.density)),
];

fn total(activity: &Activity, side: Side) -> f64 {
    activity.summary(Coins(side)).sum
}

fn coins(activity: &Activity, side: Side) -> f64 {
    activity.summary(Coins(side)).count
}

fn net_spent(activity: &Activity) -> f64 {
    super::summary::rounded(total(activity, Out) - total(activity, In), 8)
}

fn coins_kept(activity: &Activity) -> f64 {
    coins(activity, In) - coins(activity, Out)
}

fn active_days(activity: &Activity) -> f64 {
    activity.summary(DailyCounts(Both)).count
}
