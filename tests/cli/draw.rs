//! `draw`: which rows it takes, what it shows of them, and what it refuses.

use serde_json::{Value, json};

use crate::support::{Sandbox, assert_says, data};

/// Rows `r0`, `r1`, ... in three layers of 50%, 30% and 20%, with weights from 1 to 10.
pub fn rows(count: usize) -> Vec<Value> {
    let layer = |n: usize| ["a", "a", "a", "a", "a", "b", "b", "b", "c", "c"][n % 10];
    let row = |n: usize| {
        let rule = ["yes", "no", "no"][n % 3];
        json!({"id": format!("r{n}"), "n": n, "layer": layer(n), "units": n % 10 + 1, "rule": rule, "text": format!("text {n}")})
    };
    (0..count).map(row).collect()
}

pub fn lines(rows: &[Value]) -> String {
    rows.iter().map(|row| format!("{row}\n")).collect()
}

pub const ASK: &str = "--ask v=yes,no --show text";

/// A sandbox with `count` of those rows in `p.jsonl`.
pub fn population(count: usize) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("p.jsonl", lines(&rows(count)));
    sandbox
}

pub fn sample(sandbox: &Sandbox, study: &str) -> Vec<Value> {
    sandbox.json(&format!("export {study} --what sample --format json")).as_array().unwrap().clone()
}

/// The ids in a study, once for each hit, in order of length and then of text.
pub fn hits(sandbox: &Sandbox, study: &str) -> Vec<String> {
    let repeated =
        |card: Value| vec![card["id"].as_str().unwrap().to_owned(); card["hits"].as_u64().unwrap() as usize];
    let mut ids: Vec<String> = sample(sandbox, study).into_iter().flat_map(repeated).collect();
    ids.sort_by_key(|id| (id.len(), id.clone()));
    ids
}

/// The hits of a draw with these arguments, whose study is then removed.
#[track_caller]
pub fn drawn(sandbox: &Sandbox, arguments: &str) -> Vec<String> {
    sandbox.ok(&format!("draw {arguments} {ASK} --out scratch"));
    let ids = hits(sandbox, "scratch");
    std::fs::remove_dir_all(sandbox.path("scratch")).unwrap();
    ids
}

#[track_caller]
pub fn refused(sandbox: &Sandbox, arguments: &str, phrases: &[&str]) {
    sandbox.fails(&format!("draw {arguments} {ASK} --out refused"), phrases);
    assert!(!sandbox.path("refused").exists());
}

fn by_layer(ids: &[String]) -> [usize; 3] {
    let count = |digits: &str| ids.iter().filter(|id| id.ends_with(|last| digits.contains(last))).count();
    ["01234", "567", "89"].map(count)
}

/// Computed apart from this crate, from the definitions in `docs/sampling.md`.
#[test]
fn a_seed_gives_these_rows_in_every_version() {
    let ids = drawn(&population(200), "p.jsonl --weight units --strata layer --rule v=rule -n 9 --seed 7");
    assert_eq!(ids, ["r53", "r59", "r73", "r117", "r155", "r159", "r175", "r179", "r183"]);
}

#[test]
fn format_row_order_shards_and_threads_do_not_change_the_draw() {
    let (sandbox, mut rows) = (population(9000), rows(9000));
    let flags = "--weight units --strata layer --rule v=rule -n 40 --seed 3";
    let expected = drawn(&sandbox, &format!("p.jsonl {flags}"));
    rows.reverse();
    let csv = |row: &Value| {
        format!("{},{},{}.0,{},{}\n", row["rule"], row["id"], row["units"], row["layer"], row["text"])
    };
    sandbox.write(
        "a.csv",
        format!("Rule,ID,Units,Layer,Text\n{}", rows[..5000].iter().map(csv).collect::<String>()),
    );
    sandbox.write("b.json", format!("{:#}", json!(rows[5000..])));
    assert_eq!(drawn(&sandbox, &format!("a.csv b.json {flags}")), expected);
    for threads in ["1", "5"] {
        let mut command = sandbox.command(&format!("draw p.jsonl {flags} {ASK} --out s{threads}"));
        assert!(command.env("RAYON_NUM_THREADS", threads).output().unwrap().status.success());
        assert_eq!(hits(&sandbox, &format!("s{threads}")), expected);
    }
    assert_eq!(sandbox.read("s1/design.json"), sandbox.read("s5/design.json"));
}

#[test]
fn decimal_weights_are_exact_where_floats_pick_the_wrong_row() {
    let sandbox = Sandbox::new();
    sandbox.write("p.csv", "id,w,text\na,1.48,x\nb,0.05,x\nc,0.03,x\nd,1.44,x\ne,0,x\n");
    let arguments = "p.csv --weight w -n 7 --start 0.57 --file-order";
    assert_eq!(drawn(&sandbox, arguments), ["a", "a", "a", "c", "d", "d", "d"]);
    let summary = sandbox.ok(&format!("draw {arguments} {ASK} --out s")).stderr;
    assert_says(&summary, &["3 cards (7 hits)", "1 row of weight 0"]);
}

#[test]
fn the_size_is_shared_by_rows_or_by_weight_and_quotas_override_it() {
    let sandbox = population(100);
    let layers = |flags: &str| by_layer(&drawn(&sandbox, &format!("p.jsonl --strata layer {flags}")));
    assert_eq!(layers("-n 20"), [10, 6, 4]);
    // The layers weigh 15, 21 and 19 in 55.
    assert_eq!(layers("-n 22 --weight units"), [6, 8, 8]);
    assert_eq!(layers("-n 8 --quota C=all"), [5, 3, 20]);
    assert_eq!(layers("--quota a=1 --quota b=99 --quota c=3"), [1, 30, 3]);
    assert_eq!(layers("--design census"), [50, 30, 20]);
    refused(&sandbox, "p.jsonl --strata layer -n 5", &["3 strata", "-n 6"]);
    refused(&sandbox, "p.jsonl --strata layer --quota a=4", &["no quota for `b` and `c`"]);
    refused(&sandbox, "p.jsonl --strata layer --quota d=4", &["no stratum `d`"]);
}

#[test]
fn a_margin_sets_the_size() {
    // 1.96^2 * 0.25 / 0.1^2 is 96.04, which a population of 1,000 reduces to 87.6.
    let sandbox = population(1000);
    assert_eq!(drawn(&sandbox, "p.jsonl --margin 10 --weight units").len(), 97);
    assert_eq!(drawn(&sandbox, "p.jsonl --margin 10").len(), 88);
}

#[test]
fn every_kth_row_follows_the_file_or_a_stated_order() {
    let sandbox = population(30);
    assert_eq!(drawn(&sandbox, "p.jsonl --every 9 --start 1/3"), ["r3", "r12", "r21"]);
    assert_eq!(drawn(&sandbox, "p.jsonl --every 9 --start 0 --order-by units,n"), ["r0", "r3", "r6", "r9"]);
    sandbox.write("d.csv", "id,day,text\na,02/03/2024,x\nb,31/01/2024,x\nc,01/04/2023,x\nd,01/02/2024,x\n");
    assert_eq!(drawn(&sandbox, "d.csv --every 2 --start 0 --order-by day"), ["c", "d"]);
}

#[test]
fn filters_and_exclusions_shrink_the_population_and_are_counted() {
    let sandbox = population(40);
    sandbox.write("done.txt", "r10\r\nr11\r\n\r\nelsewhere\r\n");
    let arguments =
        "p.jsonl --design census --where layer=a --where 'n>=9' --where 'n<21' --exclude done.txt";
    assert_eq!(drawn(&sandbox, arguments), ["r12", "r13", "r14", "r20"]);
    let summary = sandbox.ok(&format!("draw {arguments} {ASK} --out s --seed 5")).stderr;
    assert_says(
        &summary,
        &["40 rows read, 34 filtered out, 2 excluded", "seed 5", "`elsewhere`", "blindcode code s"],
    );
    assert_eq!(drawn(&sandbox, "p.jsonl --design census --exclude s").len(), 36);
    refused(&sandbox, "p.jsonl -n 2 --where layer=z", &["leaves none", "`a`, `b`"]);
    refused(&sandbox, "p.jsonl -n 2 --where 'layr!=z'", &["did you mean `layer`"]);
    refused(&sandbox, "p.jsonl -n 2 --where 'text>3'", &["p.jsonl:1", "not a number"]);
}

#[test]
fn row_numbers_match_only_within_one_file() {
    let sandbox = Sandbox::new();
    sandbox.write("p.csv", "text,k\none,1\ntwo,2\n\nthree,3\n");
    assert_says(&sandbox.ok(&format!("draw p.csv --where k=3 -n 1 {ASK} --out s")).stderr, &["row numbers"]);
    assert_eq!(drawn(&sandbox, "p.csv --design census --exclude s"), ["1", "2"]);
    sandbox.edit("p.csv", "one", "uno");
    refused(&sandbox, "p.csv --design census --exclude s", &["digest"]);
}

#[test]
fn a_sample_from_elsewhere_is_adopted_with_its_repeats() {
    let sandbox = population(20);
    sandbox.write("ids", "r7\nr2\nr7\n");
    assert_eq!(drawn(&sandbox, "p.jsonl --ids ids --weight units"), ["r2", "r7", "r7"]);
    refused(&sandbox, "p.jsonl --ids ids", &["`r7` is listed 2 times"]);
    refused(&sandbox, "p.jsonl --ids ids --weight units --where n!=2", &["lacks 1 id", "r2"]);
}

#[test]
fn a_rules_values_must_be_options_or_aliased() {
    let sandbox = Sandbox::new();
    sandbox.write("p.csv", "id,rule,text\na,YES,x\nb,nope,x\nc,,x\nd,?,x\ne,nope,x\nf,no,x\n");
    let arguments = "p.csv --design census --rule v=rule";
    refused(&sandbox, arguments, &["nope (2 rows)", "? (1 row)", "--alias"]);
    sandbox.ok(&format!("draw {arguments} --alias nope=no --alias '?=' {ASK} --out s --coders 1"));
    sandbox.code("s", "ann", |_| json!({"v": "no"}));
    let rule = &sandbox.json("report s --format json")["questions"]["v"]["rule"];
    assert_eq!((&rule["cards"], rule["raw"]["value"].as_f64()), (&json!(4), Some(0.75)));
}

#[test]
fn a_rules_field_is_never_shown() {
    let sandbox = Sandbox::new();
    sandbox.write("p.jsonl", r#"{"id": 1, "text": "x", "meta": {"rule": "yes", "note": "y"}}"#);
    let book = |section: &str| format!("[[section]]\n{section}\n[[question]]\nid = 'v'\ntype = 'flag'");
    sandbox.write("before.toml", book("field = 'meta.rule'\nbefore = 1"));
    sandbox.write("within.toml", book("field = 'text'\nbefore = 1\nwithin = 'meta.rule'"));
    let draw = |flags: &str| format!("draw p.jsonl -n 1 --rule v=meta.rule --out s {flags}");
    for flags in ["--ask v=yes,no --show Meta", "--codebook before.toml", "--codebook within.toml"] {
        sandbox.fails(&draw(flags), &["would show the rule"]);
    }
    sandbox.fails(&draw("--ask v=yes,no"), &["no sections", "`text`", "`meta.note`"]);
    sandbox.ok(&draw("--ask v=yes,no --show meta.note"));
}

#[test]
fn a_field_that_gives_the_rule_away_stops_the_draw_unless_the_user_insists() {
    let (sandbox, mut rows) = (Sandbox::new(), rows(60));
    for row in &mut rows {
        row["title"] = format!("[{}] {}", row["rule"], row["text"]).into();
        row["icon"] = if row["rule"] == "yes" { "+" } else { "-" }.into();
    }
    sandbox.write("p.jsonl", lines(&rows));
    let line =
        "draw p.jsonl -n 5 --ask v=yes,no --rule v=rule --show title,icon,text,layer --coders a --out s";
    sandbox.fails(line, &["`title` all but gives", "`icon` all but gives", "--allow-giveaway"]);
    let said = sandbox.ok(&format!("{line} --allow-giveaway")).stderr;
    assert_says(&said, &["`title` all but gives the rule `rule` away", "`icon` all but gives"]);
    assert_eq!(said.matches("warning").count(), 2, "{said}");
    sandbox.code("s", "a", |_| serde_json::json!({ "v": "yes" }));
    assert_says(
        &sandbox.ok("report s").stdout,
        &["could tell the class of the rule `rule` from the section `icon`"],
    );

    sandbox.ok("draw p.jsonl -n 30 --ask v=yes,no --rule v=rule --attach-later --out t");
    sandbox.fails("attach t p.jsonl --show icon", &["`icon` all but gives", "--allow-giveaway"]);
    sandbox.ok("attach t p.jsonl --show icon --allow-giveaway");
    assert_says(&sandbox.read("t/log.jsonl"), &["rule_shown"]);
    let summary = sandbox
        .ok("draw p.jsonl -n 30 --ask v=yes,no --rule v=rule --show text --strata icon --out u")
        .stderr;
    assert!(!summary.contains("of hits"), "{summary}");
}

#[test]
fn the_summary_has_the_strata_unless_they_are_the_rules_classes() {
    let sandbox = population(100);
    let summary = |field: &str| {
        sandbox.ok(&format!("draw p.jsonl -n 10 --rule v=rule --strata {field} {ASK} --out {field}")).stderr
    };
    assert_says(&summary("layer"), &["b 30 30.0% 3 30.0%"]);
    assert!(!summary("rule").contains("yes"));
}

#[test]
fn neighbours_come_from_the_file_before_any_filter_and_stop_at_their_run() {
    let sandbox = population(10);
    let book =
        "[[section]]\nfield = 'text'\nbefore = 2\nwithin = 'layer'\n[[question]]\nid = 'v'\ntype = 'flag'";
    sandbox.write("book.toml", book);
    let card = |n: usize| {
        sandbox.ok(&format!("draw p.jsonl --codebook book.toml -n 1 --where n={n} --out s{n}"));
        sandbox.cards(&format!("s{n}"), "ann").remove(0).1
    };
    assert_eq!(card(3), "(2 before)\ntext 1\n\n(1 before)\ntext 2");
    assert_eq!(card(6), "(1 before)\ntext 5");
}

#[test]
fn contradictory_flags_are_a_wrong_call_and_a_study_is_never_overwritten() {
    let sandbox = population(10);
    for flags in [
        "",
        "-n 0",
        "-n 2 --every 2",
        "--design pps -n 2",
        "--design census -n 2",
        "--quota a=2",
        "-n 2 --start 1",
    ] {
        assert_eq!(sandbox.run(&format!("draw p.jsonl {ASK} --out s {flags}")).code, Some(2), "{flags}");
    }
    refused(&sandbox, "p.jsonl --weight units -n 999999999999", &["above the limit"]);
    sandbox.ok(&format!("draw p.jsonl {ASK} --out s -n 2"));
    let before = hits(&sandbox, "s");
    assert_eq!(sandbox.run(&format!("draw p.jsonl {ASK} --out s -n 3")).code, Some(1));
    assert_eq!(hits(&sandbox, "s"), before);
}

#[test]
#[ignore = "needs BLINDCODE_DATA"]
fn real_issues_are_drawn_whole() {
    let sandbox = Sandbox::new();
    let flags = "--ask kind=bug,feature,question --rule kind=label --strata repo --show title,body";
    let summary = sandbox.ok(&format!("draw {} {flags} --design census --out s", data("issues.csv"))).stderr;
    assert_says(&summary, &["1,500 rows read", "facebook/react 300"]);
    let longest = sandbox.cards("s", "ann").iter().map(|(_, text)| text.chars().count()).max();
    assert!(longest > Some(200_000));
}
