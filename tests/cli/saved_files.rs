//! Exports, workbooks and Parquet: the right rows, or a stop that names the flag.

use serde_json::{Value, json};

use crate::draw::{ASK, drawn, lines, population, refused, sample};
use crate::support::{Sandbox, assert_says};

const ALL: &str = "--design census";

fn files() -> Sandbox {
    Sandbox::with_fixtures("files")
}

#[test]
fn a_table_with_no_header_keeps_its_first_row() {
    let sandbox = files();
    let line = format!("draw no-header.csv {ALL} --ask v=a,b --id 1 --show 3 --out s");
    sandbox.fails(&line, &["--no-header"]);
    assert_says(&sandbox.ok(&format!("{line} --no-header")).stderr, &["3 cards"]);
    sandbox.fails("import matrix-no-header.csv --coders 1,2 --questions q --out t", &["--no-header"]);
}

#[test]
fn further_header_rows_are_no_cards() {
    let sandbox = files();
    let line = format!("draw three-headers.csv {ALL} --ask v=a,b --show Q2 --out s");
    sandbox.fails(&line, &["three-headers.csv:2", "--header-rows 3"]);
    assert_says(&sandbox.ok(&format!("{line} --header-rows 3")).stderr, &["2 cards"]);
    sandbox.write("units.csv", "id,mass,speed,text\n,kg,m/s,\n1,2,3,a\n2,2,3,b\n3,2,3,c\n4,2,3,d\n5,2,3,e\n");
    refused(&sandbox, &format!("units.csv {ALL}"), &["units.csv:2", "--header-rows 2"]);
    sandbox.write("joined.csv", "\u{feff}id,text\r\n1,a\r\n\u{feff}id,text\r\n2,b\r\n");
    assert_eq!(drawn(&sandbox, &format!("joined.csv {ALL}")), ["1", "2"]);
}

#[test]
fn rows_are_never_merged_or_dropped_unseen() {
    let sandbox = files();
    refused(&sandbox, &format!("last-row-ragged.csv {ALL}"), &["last-row-ragged.csv:4", "more cells"]);
    refused(&sandbox, &format!("tsv-quote.tsv {ALL}"), &["tsv-quote.tsv:2", "--quoting none"]);
    assert_eq!(drawn(&sandbox, &format!("tsv-quote.tsv {ALL} --quoting none")), ["1", "2", "3", "4"]);
    sandbox.write("excel.tsv", "id\ttext\n1\t\"two\nlines\"\n2\tone\n");
    assert_eq!(drawn(&sandbox, &format!("excel.tsv {ALL}")), ["1", "2"]);
    for workbook in ["merged.xlsx", "merged.xls", "merged.ods"] {
        assert_eq!(drawn(&sandbox, &format!("{workbook} {ALL} --where team=red")), ["1", "2", "3"]);
    }
}

#[test]
fn a_merged_title_or_heading_is_no_row() {
    let mut workbook = rust_xlsxwriter::Workbook::new();
    let sheet = workbook.add_worksheet();
    let plain = rust_xlsxwriter::Format::new();
    sheet.merge_range(0, 0, 0, 1, "Title", &plain).unwrap().write_row(1, 0, ["id", "text"]).unwrap();
    sheet.write_row(2, 0, ["1", "a"]).unwrap().merge_range(3, 0, 3, 1, "Second week", &plain).unwrap();
    sheet
        .write_row(4, 0, ["2", "b"])
        .unwrap()
        .write(5, 4, "a note")
        .unwrap()
        .write_row(6, 0, ["3", "c"])
        .unwrap();
    let sandbox = Sandbox::new();
    sandbox.write("t.xlsx", workbook.save_to_buffer().unwrap());
    assert_eq!(drawn(&sandbox, &format!("t.xlsx {ALL}")), ["1", "2", "3"]);
}

#[test]
fn a_misspelt_name_below_a_list_is_no_field() {
    let sandbox = files();
    let line = format!("draw typo-under-list.jsonl {ALL} --ask v=a,b --out s");
    sandbox.fails(&format!("{line} --show id,comments.bdy"), &["`comments.bdy`", "`comments.body`"]);
    sandbox.fails(&format!("{line} --show id --where comments.bdy!=Q"), &["`comments.bdy`"]);
    sandbox.ok(&format!("{line} --show id,comments.body"));
}

#[test]
fn a_list_in_a_cell_is_never_half_matched() {
    let sandbox = files();
    let line = format!("draw linear.csv {ALL} --ask v=a,b --show title --out s --where");
    sandbox.fails(&format!("{line} labels=Bug"), &["linear.csv:3", "labels~Bug"]);
    assert_says(&sandbox.ok(&format!("{line} 'labels~bug'")).stderr, &["5 cards"]);
}

#[test]
fn a_join_on_two_fields_matches_both() {
    let sandbox = Sandbox::new();
    sandbox.write("p.csv", "id,a,b,text\n1,x:y,z,t\n2,x,y:z,t\n");
    sandbox.write("j.csv", "a,b,side\nx,y:z,left\n");
    assert_eq!(drawn(&sandbox, &format!("p.csv {ALL} --join a,b=j.csv --where side=left")), ["2"]);
}

#[test]
fn small_files_of_each_format_are_read() {
    for file in ["table.parquet", "table.ods", "long31.jsonl.zst"] {
        assert_eq!(drawn(&files(), &format!("{file} {ALL}")), ["1", "2"], "{file}");
    }
}

/// pyarrow wrote the Parquet fixtures from the rows of `nested.jsonl`, in several codecs, row groups
/// and pages, with both versions of data page.
#[test]
fn parquet_gives_the_cards_that_json_lines_gives() {
    let sandbox = files();
    for (number, design) in
        [ALL, "-n 9 --weight units --strata meta.team,ok", "-n 4 --where tools.name=t1 --order-by at"]
            .iter()
            .enumerate()
    {
        let cards = |file: &str| {
            let study = format!("{number}-{file}");
            sandbox.ok(&format!("draw {file} {design} --ask v=a,b --show text,meta,tools,counts,day,at,cost --seed 3 --out {study}"));
            sandbox.ok(&format!("verify {study}"));
            (sample(&sandbox, &study), sandbox.cards(&study, "ann"))
        };
        let expected = cards("nested.jsonl");
        assert_eq!(cards("nested.parquet"), expected);
        assert_eq!(cards("shards"), expected);
    }
    assert_eq!(
        drawn(&sandbox, &format!("shards {ALL} --where half=2 --jq 'select(.meta.size < 20 and .meta)'")),
        ["r18", "r19"]
    );
    refused(&sandbox, "shards -n 1 --weight meta.size --where half=2", &["half=2/part-0.parquet:4"]);
}

#[test]
fn a_damaged_parquet_file_is_refused_or_read() {
    let sandbox = files();
    let sound = std::fs::read(sandbox.path("nested.parquet")).unwrap();
    for at in (0..sound.len()).step_by(sound.len() / 25) {
        let mut damaged = sound.clone();
        damaged[at] ^= 0x5a;
        sandbox.write("d.parquet", damaged);
        let run = sandbox.run(&format!("draw d.parquet {ALL} {ASK} --out s{at}"));
        assert!(matches!(run.code, Some(0 | 1)), "{at}: {}", run.stderr);
    }
}

#[test]
fn a_row_of_countless_small_values_is_refused() {
    let sandbox = Sandbox::new();
    sandbox.write("p.jsonl", format!("{{\"text\":\"t\",\"x\":[{}0]}}\n", "{},".repeat(1_000_001)));
    refused(&sandbox, "p.jsonl -n 1", &["p.jsonl:1", "2,000,000 names and values"]);
}

#[test]
fn strata_of_two_fields_are_their_combinations_and_each_is_a_group() {
    let sandbox = population(60);
    sandbox.ok(&format!("draw p.jsonl --strata layer,rule --quota c,yes=all -n 12 --coders 1 {ASK} --out s"));
    let strata: std::collections::BTreeSet<String> =
        sample(&sandbox, "s").iter().map(|card| card["stratum"].as_str().unwrap().to_owned()).collect();
    assert_eq!(Vec::from_iter(strata), ["a,no", "a,yes", "b,no", "b,yes", "c,no", "c,yes"]);
    let design: Value = serde_json::from_str(&sandbox.read("s/design.json")).unwrap();
    assert_eq!(design["groups"]["layer"]["c"]["c,yes"]["rows"], 4);
    sandbox.code("s", "ann", |_| json!({"v": "yes"}));
    sandbox.ok("report s --by rule");
    sandbox.ok("verify s");

    sandbox.write(
        "q.jsonl",
        lines(&[json!({"a": "x,y", "b": "z", "text": "t"}), json!({"a": "x", "b": "y,z", "text": "t"})]),
    );
    sandbox.ok(&format!("draw q.jsonl --strata a,b {ALL} {ASK} --out t"));
    assert_ne!(sample(&sandbox, "t")[0]["stratum"], sample(&sandbox, "t")[1]["stratum"]);
}

#[test]
fn a_recode_can_drop_the_strata_and_the_weight() {
    let sandbox = population(60);
    sandbox.ok(&format!(
        "draw p.jsonl --strata layer --quota c=3 -n 9 --weight units --design pps {ASK} --out s"
    ));
    assert_says(
        &sandbox.ok("recode s --strata '' --weight '' --out r").stderr,
        &["12 cards", "Equal chances"],
    );
    assert!(sample(&sandbox, "r").iter().all(|card| card["stratum"].as_str().unwrap_or_default().is_empty()));
}

/// Version 0.1.0 drew this study from a file with a second header row, a short row, a repeated header
/// and a list in a cell, and took them all as they stood.
#[test]
fn a_study_from_before_these_checks_replays_as_it_was_drawn() {
    let sandbox = Sandbox::with_fixtures("first-edition");
    refused(&sandbox, "rows.csv -n 1", &["--header-rows"]);
    sandbox.ok("verify study");
    assert_says(&sandbox.ok("recode study --out again").stderr, &["8 rows read, 3 filtered out, 2 excluded"]);
    sandbox.ok("extend study --times 2");
    sandbox.ok("verify study");
}
