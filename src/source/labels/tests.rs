use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::chain::sketch;
use crate::config::Config;
use crate::source::table::sample_workbook;

const SEGWIT: &str = "bc1qw508d6qejxtdg4y5r3zarvary0c5xw7kv8f3t4";

const TAGPACK: &str = "\
title: Pack
currency: BTC
lastmod: 2021-11-14
category: exchange
label: 796
tags:
- address: <a>
- address: <b>
  label: Shop
  category: market
  lastmod: 2022-01-02 10:00:00
- address: <b>
  abuse: something_new
- address: <a>
  currency: BCH
  abuse: scam
- address: 1Short
";

const SDN_CSV: &str = "\
1,\"AIR, INC.\",-0- ,CUBA,-0- ,-0- ,-0- ,-0- ,-0- ,-0- ,-0- ,-0- \r
2,\"DOE, Jan\",individual,\"CYBER2] [IFSR\",-0- ,-0- ,-0- ,-0- ,-0- ,-0- ,-0- ,\"DOB 1977; \
Digital Currency Address - XBT <a>; Digital Currency Address - ETH 0x12; \
alt. Digital Currency Address - USDT <b>.\"\r
\x1a";

const SDN_TEXT: &str = "\
Specially Designated Nationals and Blocked Persons

DOE, Jan (a.k.a. \"JD\"); Digital Currency
Address - XBT
<a>; alt. Digital Currency Address -
XBT <b> (individual) [CYBER2] [IFSR].

";

const SDN_XML: &str = r#"<?xml version="1.0"?>
<sdnList xmlns="urn:x"><publshInformation><Publish_Date>03/04/2024</Publish_Date></publshInformation>
<sdnEntry><uid>1</uid><lastName>AIR</lastName><idList/></sdnEntry>
<sdnEntry><firstName>Jan</firstName><lastName>DOE &amp; CO</lastName>
<programList><program>CYBER2</program><program>IFSR</program></programList>
<idList><id><idType>Passport</idType><idNumber>7</idNumber></id>
<id><uid>5</uid><idType>Digital Currency Address - XBT</idType><idNumber><a></idNumber></id>
<id><idType>Digital Currency Address - XBT</idType><idNumber>TronLike</idNumber></id></idList>
<akaList><aka><lastName>Alias</lastName></aka></akaList></sdnEntry></sdnList>"#;

const SDN_ADVANCED: &str = r#"<Sanctions xmlns="urn:x">
<DateOfIssue CalendarTypeID="1"><Year>2024</Year><Month>3</Month><Day>4</Day></DateOfIssue>
<ReferenceValueSets><Other/><FeatureTypeValues><FeatureType ID="8">Website</FeatureType>
<FeatureType ID="344" FeatureTypeGroupID="1">Digital Currency Address - XBT</FeatureType>
</FeatureTypeValues></ReferenceValueSets>
<DistinctParties><DistinctParty FixedRef="2"><Comment/><Profile ID="2"><Identity>
<Alias Primary="false"><DocumentedName><DocumentedNamePart><NamePartValue>JD</NamePartValue>
</DocumentedNamePart></DocumentedName></Alias>
<Alias Primary="true"><DocumentedName><DocumentedNamePart><NamePartValue>DOE</NamePartValue>
</DocumentedNamePart><DocumentedNamePart><NamePartValue ScriptID="1">Jan</NamePartValue>
</DocumentedNamePart></DocumentedName></Alias></Identity>
<Feature FeatureTypeID="8"><FeatureVersion><VersionDetail DetailReferenceID="3"/></FeatureVersion></Feature>
<Feature FeatureTypeID="344"><FeatureVersion><Comment/><VersionDetail><a></VersionDetail>
</FeatureVersion></Feature></Profile></DistinctParty></DistinctParties>
<SanctionsEntries><SanctionsEntry ProfileID="2"><EntryEvent><Comment/>
<Date><Year>2019</Year><Month>8</Month><Day>21</Day></Date></EntryEvent>
<SanctionsMeasure/><SanctionsMeasure><Comment>CYBER2</Comment></SanctionsMeasure>
</SanctionsEntry></SanctionsEntries></Sanctions>"#;

const RANSOMWHERE: &str = r#"{"result": [{"address": "<a>", "blockchain": "bitcoin", "balance": 5,
"family": "Locker", "updatedAt": "2021-09-22T20:53:57.424Z", "transactions": [{"hash": "ab"}]}]}"#;

const BIP329: &str = r#"{"type": "tx", "ref": "ab", "label": "Rent"}
{"type": "addr", "ref": "<a>", "label": "scam"}
{"type": "addr", "ref": "oops"}"#;

const TABLE: &str = "Name,Address,Category,Source,Date\n\"Doe, J\",<a>,Scam,Court,2024-02-01\n";

fn filled(text: &str) -> String {
    text.replace("<a>", sketch::address("a").as_str()).replace("<b>", sketch::address("b").as_str())
}

fn read_as(name: &str, bytes: Vec<u8>, options: &Options) -> Result<Reading> {
    static RULES: std::sync::LazyLock<Rules> =
        std::sync::LazyLock::new(|| Config::default().labels.rules);
    parse(name, bytes, options, &RULES, &Progress::default())
}

fn read(text: &str) -> Reading {
    read_as("list", filled(text).into(), &Options::default()).unwrap()
}

/// Each label as `address standing label`, sorted.
fn labels(reading: &Reading) -> Vec<String> {
    let rules = Config::default().labels.rules;
    let spell = |(address, claim): (&str, usize)| {
        let label = rules.label(&reading.list.claims()[claim], &reading.provenance.title);
        let name = ["a", "b"].into_iter().find(|name| sketch::address(name).as_str() == address);
        format!("{} {:?} {label}", name.unwrap_or(address), label.standing)
    };
    let mut labels: Vec<String> = reading.list.entries().map(spell).collect();
    labels.sort();
    labels
}

fn rejections(reading: &Reading) -> Vec<String> {
    reading.rejections.iter().map(ToString::to_string).collect()
}

#[test]
fn tags_inherit_from_their_pack_and_conflicts_all_stay() {
    let pack = read(TAGPACK);
    assert_eq!(
        labels(&pack),
        [
            "a Service 796 · exchange (Pack, 2021-11-14)",
            "b Listed 796 · something_new (Pack, 2021-11-14)",
            "b Listed Shop · darknet_market (Pack, 2022-01-02)",
        ]
    );
    assert_eq!(rejections(&pack), ["line 17: 1Short is not a Bitcoin address"]);
    assert_eq!(
        pack.provenance.tally(),
        "2 addresses, 1 listed, 1 of services, 1 rejected, 1 skipped as not about a Bitcoin address"
    );
}

#[test]
fn ofac_labels_keep_entity_programme_and_list_date() {
    let undated = "Listed DOE, Jan [CYBER2] [IFSR] · sanctions (OFAC SDN list, undated)";
    for text in [SDN_CSV, SDN_TEXT] {
        assert_eq!(labels(&read(text)), [format!("a {undated}"), format!("b {undated}")]);
    }
    let standard = read(SDN_XML);
    assert_eq!(
        labels(&standard),
        ["a Listed DOE & CO, Jan [CYBER2] [IFSR] · sanctions (OFAC SDN list, 2024-03-04)"]
    );
    assert_eq!(rejections(&standard), ["line 8: TronLike is not a Bitcoin address"]);
    assert_eq!(
        labels(&read(SDN_ADVANCED)),
        [
            "a Listed DOE, Jan [CYBER2] · sanctions, designated 2019-08-21 (OFAC SDN list, 2024-03-04)"
        ]
    );
}

#[test]
fn bare_addresses_are_listed_only_with_a_category() {
    for text in ["<a>\n", "[\"<a>\"]"] {
        let bare = read(text);
        assert_eq!(labels(&bare), ["a Other Unnamed · no category (list, undated)"]);
        assert!(bare.provenance.notes[0].contains("never listed"));

        let options = Options { category: Some("sanctions".into()), ..Options::default() };
        assert_eq!(read_as("list", filled(text).into(), &options).unwrap().provenance.listed, 1);
        let known =
            read_as("sanctioned_addresses_XBT (1).txt", filled(text).into(), &Options::default());
        assert_eq!(known.unwrap().provenance.listed, 1);
    }
}

#[test]
fn ransomwhere_and_wallet_exports_are_recognised() {
    let locker = ["a Listed Locker · ransomware (Ransomwhere, 2021-09-22)"];
    assert_eq!(labels(&read(RANSOMWHERE)), locker);
    assert_eq!(labels(&read(&RANSOMWHERE[11..RANSOMWHERE.len() - 1])), locker);

    let wallet = read(BIP329);
    assert_eq!(labels(&wallet), ["a Other scam · no category (list, undated)"]);
    assert_eq!((wallet.provenance.skipped, wallet.rejections[0].line), (1, 3));
}

#[test]
fn wallet_explorer_names_give_markets_and_services() {
    assert_eq!(
        labels(&read("service,adresse,page\nAgoraMarket,<a>\nYABTCL.com,<b>,1\nShop.com,<b>,last")),
        [
            "a Listed AgoraMarket · darknet_market (list, undated)",
            "b Service Shop.com · service (list, undated)",
            "b Service YABTCL.com · gambling (list, undated)",
        ]
    );
    let export = "\"#Wallet AgoraMarket (00ab), page 1\"\naddress,balance,incoming txs\n<a>,0.1,2";
    assert_eq!(
        labels(&read(export)),
        ["a Listed AgoraMarket · darknet_market (WalletExplorer, undated)"]
    );
}

#[test]
fn a_table_gives_the_same_label_however_it_is_saved() {
    let expected = ["a Listed Doe, J · Scam (list, 2024-02-01)"];
    for text in [
        TABLE,
        "\u{feff}Our list\r\n\r\nNAME ; ADDRESS ; KATEGORIE ; DATE\r\n;;;\r\nDoe, J; <a> ;Scam;01.02.2024\r\n",
        "<a>\tbtc\tScam\tDoe, J\t\thttps://example.org\t1 Feb 2024",
        "name,type,address,abuse,date\n\"Doe, J\",p2sh,<a>,Scam,2024/02/01",
        r#"[{"Name": "Doe, J", "BTC address": "<a>", "category": "Scam", "date": "2024-02-01"}]"#,
    ] {
        assert_eq!(labels(&read(text)), expected, "{text:?}");
    }
    let cells = [
        ("A2", "Doe, J"),
        ("B2", &*filled("<a>")),
        ("C2", "Scam"),
        ("D2", "2024-02-01"),
        ("B3", "x"),
    ];
    let workbook = read_as("list", sample_workbook(&[&cells]), &Options::default()).unwrap();
    assert_eq!(labels(&workbook), expected);
    assert_eq!(rejections(&workbook), ["Sheet1, row 3: x is not a Bitcoin address"]);
}

#[test]
fn capitals_are_forgiven_in_bech32_and_never_in_base58() {
    let base58 = filled("<a>").to_uppercase();
    let reading =
        read(&format!("address,category\n{} ,scam\n{base58},scam\n,scam", SEGWIT.to_uppercase()));
    assert_eq!(labels(&reading), [format!("{SEGWIT} Listed Unnamed · scam (list, undated)")]);
    assert_eq!(
        rejections(&reading),
        [
            format!("line 3: {base58} fails its checksum: a character is wrong or missing"),
            "line 4: the address is missing".into()
        ]
    );
}

#[test]
fn a_columns_dates_settle_their_order_or_are_left_out() {
    let dates = |text| {
        read(text).list.claims().iter().map(|claim| format!("{:?}", claim.date)).collect::<Vec<_>>()
    };
    assert_eq!(
        dates("address,date\n<a>,01/02/2024\n<b>,25/02/2024"),
        ["Some(2024-02-01)", "Some(2024-02-25)"]
    );
    assert_eq!(
        dates("address,date\n<a>,01/02/2024\n<b>,02/25/2024"),
        ["Some(2024-01-02)", "Some(2024-02-25)"]
    );
    assert_eq!(
        labels(&read(
            "address,category,Designation date,date\n<a>,sanctions,05/04/2022,25/02/2024"
        )),
        ["a Listed Unnamed · sanctions, designated 2022-04-05 (list, 2024-02-25)"]
    );
    let unsettled = read("address,date\n<a>,01/02/2024");
    assert_eq!(unsettled.provenance.date, None);
    assert!(unsettled.provenance.notes[1].contains("line 2 could be day or month first"));
}

#[test]
fn only_another_chain_keeps_a_valid_address_out() {
    let reading =
        read("address,currency\n<a>,USD\n<b>,BCH\n0xbe0eb53f46cd790cd13851d5eff43d12404d33e8,ETH");
    let counts = &reading.provenance;
    assert_eq!((counts.addresses, counts.skipped, counts.rejected), (1, 2, 0));
}

#[test]
fn what_is_no_list_gets_one_line() {
    let deep = format!("tags: {}", "[".repeat(100_000));
    for (text, cause) in [
        ("<!DOCTYPE html><html><body>Busy", "web page"),
        (&SDN_XML[..300], "cut short"),
        (&RANSOMWHERE[..60], "not valid JSON"),
        ("[]", "no Bitcoin address"),
        ("address\noops", "line 2: oops"),
        ("tags:\n- address: [", "not a valid TagPack"),
        ("header: !include header.yaml\ntags:\n- address: <a>", "TagPack"),
        (&deep, "not a valid TagPack"),
    ] {
        let error = read_as("list", filled(text).into(), &Options::default()).unwrap_err();
        let error = format!("{error:#}");
        assert!(error.contains(cause) && error.lines().count() == 1, "{error}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 600, ..Default::default() })]

    #[test]
    fn a_damaged_list_is_refused_or_holds_only_addresses_that_it_spelled(
        text in prop::sample::select(vec![TAGPACK, SDN_CSV, SDN_TEXT, SDN_XML, SDN_ADVANCED, RANSOMWHERE, BIP329, TABLE]),
        edits in prop::collection::vec((any::<prop::sample::Index>(), 0..9usize, "[\"\n,;:<>\\[{&é0 -]{0,3}"), 1..4),
    ) {
        let mut bytes = filled(text).into_bytes();
        for (at, cut, insert) in edits {
            let at = at.index(bytes.len());
            bytes.splice(at..bytes.len().min(at + cut), insert.bytes());
        }
        if let Ok(reading) = read_as("list", bytes, &Options::default()) {
            prop_assert!(reading.list.entries().all(|(address, _)| filled("<a> <b>").contains(address)));
            prop_assert_eq!(reading.provenance.rejected, reading.rejections.len() as u64);
        }
    }
}
