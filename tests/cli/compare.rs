//! `compare`.

use serde_json::{Value, json};

use crate::report::{assert_figure, table};
use crate::support::{Sandbox, assert_says};

fn as_written(text: &str) -> Value {
    json!({"v": text})
}

/// One row holds 60% of the weight and says no. Of the 100 light rows, 75 say yes.
fn first_study() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("rows.csv", table("w,text", &[(1, "150,no"), (75, "1,yes"), (25, "1,no")]));
    sandbox.ok(
        "draw rows.csv --ask v=yes,no --show text --weight w -n 50 --file-order --seed 1 --coders a --out s",
    );
    sandbox.code("s", "a", as_written);
    sandbox
}

#[test]
fn a_recode_is_compared_on_the_whole_population() {
    let sandbox = first_study();
    sandbox.ok("recode s --out t -n 20 --seed 2");
    sandbox.fails("compare s t", &["until every seat is sealed"]);
    sandbox.code("t", "b", as_written);
    assert_says(
        &sandbox.ok("report t").stdout,
        &["cover the remaining rows only: 21 rows (20.8% of rows and 68.0% of total w)"],
    );

    // Both walks are in step with the rows, so each estimate is the truth: 75 of 250, and 75 of 101.
    let v = &sandbox.json("compare s t --format json")["questions"]["v"];
    assert_figure(v, "added_back.t.remaining.shares.yes.weighted", "0.750000");
    assert_figure(v, "estimates.t.shares.yes.weighted", "0.300000");
    assert_figure(v, "estimates.t.shares.yes.count", "0.742574");
    assert_figure(v, "estimates.t.shares.yes.total", "75.000000");
    // Wilson's lower limit for 15 of 20, out of 80 rows, is 0.5619. It maps to (15 + 80 * 0.5619) / 250.
    assert_figure(v, "estimates.t.shares.yes.weighted.low", "0.240");
    let difference = &v["differences"]["t"]["shares"]["yes"]["weighted"];
    assert!(difference["value"].as_f64().unwrap().abs() < 1e-9 && difference["low"].as_f64() < Some(-0.1));
    assert_says(
        &sandbox.ok("compare s t").stdout,
        &["21 rows that it excluded are added back", "codebook are the same"],
    );
    assert_says(&sandbox.ok("compare s t --format csv").stdout, &["v,shares,difference,t,yes,weighted,"]);
    assert_says(&sandbox.ok("compare s t --format md").stdout, &["| of remaining w | s | t | t less s |"]);
}

#[test]
fn excluded_rows_that_no_study_here_coded_widen_the_interval() {
    let sandbox = first_study();
    sandbox.ok("recode s --out t -n 20 --seed 2");
    sandbox.code("t", "b", as_written);
    sandbox.ok("recode t --out u -n 20 --seed 3");
    sandbox.code("u", "c", as_written);
    let width = |line: &str| {
        let share = &sandbox.json(line)["questions"]["v"]["estimates"]["u"]["shares"]["yes"]["weighted"];
        share["high"].as_f64().unwrap() - share["low"].as_f64().unwrap()
    };
    // The 20 rows of `t` hold 8% of the weight.
    assert!((width("compare s u --format json") - width("compare s t u --format json") - 0.08).abs() < 1e-9);
    assert_says(&sandbox.ok("compare s u").stdout, &["No study here coded 20 other excluded rows"]);
}

#[test]
fn a_recode_that_contradicts_every_card_differs_in_full() {
    let sandbox = Sandbox::new();
    sandbox.write("rows.csv", table("w,text", &[(10, "100,heavy"), (1000, "1,light")]));
    sandbox.ok("draw rows.csv --ask v=yes,no --show text --weight w -n 40 --seed 1 --coders a --out s");
    sandbox.code("s", "a", |_| json!({"v": "yes"}));
    sandbox.ok("recode s --out t --seed 2");
    sandbox.code("t", "b", |_| json!({"v": "no"}));
    let v = &sandbox.json("compare s t --format json")["questions"]["v"];
    assert_figure(v, "differences.t.shares.yes.weighted", "-1.000000");
    assert_eq!(
        [&v["common"]["t"]["samples"], &v["common"]["t"]["excluded_rows"]],
        [&json!("independent"), &json!(30)]
    );
}

#[test]
fn a_difference_leaves_out_the_heavy_row_that_only_the_first_study_could_draw() {
    let sandbox = first_study();
    sandbox.ok("recode s --out t -n 20 --seed 2");
    sandbox.code("t", "b", as_written);
    // Over all rows the first study has 30%. Its 20 light cards have 75%.
    assert_figure(
        &sandbox.json("compare s t --format json"),
        "questions.v.common.t.first.shares.yes.weighted",
        "0.750000",
    );
}

#[test]
fn the_same_cards_are_paired_and_so_are_some_of_them() {
    let sandbox = Sandbox::new();
    sandbox.write("rows.csv", table("text", &[(5000, "yes"), (5000, "no")]));
    sandbox.ok("draw rows.csv --ask v=yes,no --show text -n 100 --seed 1 --coders a --out s");
    sandbox.code("s", "a", as_written);
    // With no card changed, Tango's limit is z^2 / (n + z^2), on n / (1 - n / 10,000) cards.
    for (study, size, limit) in [("all", "", "0.0366"), ("some", "-n 40", "0.0873")] {
        sandbox.ok(&format!("recode s --out {study} --same-cards {size}"));
        sandbox.code(study, "b", as_written);
        let v = &sandbox.json(&format!("compare s {study} --format json"))["questions"]["v"];
        assert_eq!(v["common"][study]["samples"], "paired");
        assert_figure(&v["differences"][study], "shares.yes.count.high", limit);
    }
}

#[test]
fn the_same_cards_give_agreement_across_studies() {
    let sandbox = first_study();
    sandbox.ok("recode s --out t --same-cards");
    sandbox.code("t", "b", |_| json!({"v": "yes"}));
    let v = &sandbox.json("compare s t --format json")["questions"]["v"];
    assert_figure(v, "across.t.cards", "21");
    assert_figure(v, "across.t.raw", "0.714286");
    assert_figure(v, "differences.t.shares.yes.weighted", "0.700000");
    assert_says(&sandbox.ok("compare s t").stdout, &["s and t agree on 15 of 21 cards"]);
}

#[test]
fn differences_in_codebook_filter_design_and_population_are_listed() {
    let sandbox = first_study();
    sandbox.write("later.csv", table("w,text", &[(30, "1,yes"), (30, "2,no")]));
    sandbox.ok("draw later.csv --ask v=no,unsure,yes --show text --where w=1 -n 10 --coders a --out t");
    sandbox.code("t", "a", as_written);
    let phrases = [
        "The population's bytes differ",
        "The filter differs: none in s, and `w=1` in t",
        "The design differs",
        "Shares of weight are not compared",
        "only one has unsure",
    ];
    assert_says(&sandbox.ok("compare s t").stdout, &phrases);
    let yes =
        &sandbox.json("compare s t --format json")["questions"]["v"]["differences"]["t"]["shares"]["yes"];
    assert!(yes.get("weighted").is_none() && yes["count"]["value"].as_f64() > Some(0.2));
}

#[test]
fn row_numbers_of_different_populations_are_not_matched() {
    let sandbox = Sandbox::new();
    for (name, rows) in [("s", "text\nyes\nno\n"), ("t", "text\nno\nyes\n")] {
        sandbox.write("rows.csv", rows);
        sandbox
            .ok(&format!("draw rows.csv --ask v=yes,no --show text --design census --coders a --out {name}"));
        sandbox.code(name, "a", as_written);
    }
    assert_eq!(sandbox.json("compare s t --format json")["questions"]["v"].get("across"), None);
    sandbox.fails("compare s s/", &["named twice"]);
}

#[test]
fn rows_coded_without_an_option_are_unknown_for_it_and_shared_exclusions_stay_out() {
    let sandbox = first_study();
    sandbox.write(
        "book.toml",
        r#"question = [{ id = "v", type = "choice", option = [{ id = "aye" }, { id = "no" }] }]"#,
    );
    sandbox.ok("recode s --out t -n 20 --seed 2 --codebook book.toml");
    sandbox.code("t", "b", |text| json!({"v": text.replace("yes", "aye")}));
    assert_figure(
        &sandbox.json("compare s t --format json"),
        "questions.v.estimates.t.shares.aye.weighted.high",
        "0.96",
    );
    sandbox.ok("recode t --out u -n 20 --seed 3");
    sandbox.code("u", "c", |_| json!({"v": "no"}));
    assert_says(
        &sandbox.ok("compare t u").stdout,
        &["For all but the 21 rows that every study here excluded, u gives"],
    );
}

#[test]
fn adding_back_allows_for_not_knowing_how_many_rows_are_in_scope() {
    let sandbox = Sandbox::new();
    let options = r#"[{ id = "yes" }, { id = "no" }, { id = "out", out_of_scope = true }]"#;
    sandbox
        .write("book.toml", format!(r#"question = [{{ id = "v", type = "choice", option = {options} }}]"#));
    sandbox.write("rows.csv", table("w,text", &[(1, "300,yes"), (300, "1,no"), (300, "1,out")]));
    sandbox.write("ids", "r0\nr0\n");
    sandbox.ok("draw rows.csv --codebook book.toml --show text --weight w --ids ids --coders a --out s");
    sandbox.code("s", "a", as_written);
    sandbox.ok("recode s --out t -n 40 --file-order --seed 2");
    sandbox.code("t", "b", as_written);
    // 20 of 40 in scope could be 64%, which puts the heavy row at 300 / (300 + 386).
    let yes = &sandbox.json("compare s t --format json")["questions"]["v"]["estimates"]["t"]["shares"]["yes"];
    assert_figure(yes, "weighted", "0.500");
    assert_figure(yes, "weighted.low", "0.44");
}
