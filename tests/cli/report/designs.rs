//! Designs under which plain arithmetic on the cards would be wrong.

use serde_json::{Value, json};

use super::{assert_figure, caveats, table};
use crate::support::{Sandbox, assert_says, data};

/// A study `s` of `rows`, whose cards show their `text`.
fn drawn(columns: &str, rows: &[(usize, &str)], flags: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("rows.csv", table(columns, rows));
    let options = r#"[{ id = "y" }, { id = "n" }, { id = "spam", out_of_scope = true }]"#;
    sandbox
        .write("book.toml", format!(r#"question = [{{ id = "q", type = "choice", option = {options} }}]"#));
    // The text is the answer, so a good rule is one that it gives away.
    sandbox.ok(&format!(
        "draw rows.csv --codebook book.toml --show text --allow-giveaway --seed 1 --out s {flags}"
    ));
    sandbox
}

fn as_written(text: &str) -> Value {
    json!({ "q": text })
}

fn question(sandbox: &Sandbox, flags: &str) -> Value {
    sandbox.json(&format!("report s --format json {flags}"))["questions"]["q"].clone()
}

fn limits(figure: &Value) -> [f64; 2] {
    ["low", "high"].map(|end| figure[end].as_f64().unwrap_or_else(|| panic!("{figure} has no interval")))
}

fn width(figure: &Value) -> f64 {
    limits(figure)[1] - limits(figure)[0]
}

const BY_JUDGE: &str = "--strata judge --quota yes=100 --quota no=100";

#[test]
fn agreement_under_unequal_strata_leads_with_the_populations() {
    // In file order, the walk takes every 98th row of the large stratum: 2 of each kind of split.
    let rows = [(200, "yes,yy"), (196, "no,yn"), (196, "no,ny"), (9408, "no,nn")];
    let sandbox = drawn("judge,text", &rows, &format!("{BY_JUDGE} --file-order --coders a,b"));
    sandbox.code("s", "a", |text| as_written(&text[..1]));
    sandbox.code("s", "b", |text| as_written(&text[1..]));
    let q = question(&sandbox, "");
    // Each coder says y on 3.96% of the rows, and they differ on 3.92%: 1 - 0.0392 / (2 * 0.0396 * 0.9604).
    assert_figure(&q, "agreement.population.cohen_kappa", "0.484642");
    assert_figure(&q, "agreement.population.raw", "0.960800");
    assert_figure(&q, "agreement.cohen_kappa", "0.959984");
    let phrases = ["kappa 0.48, weighted by the design", "On these cards: 196 of 200 cards"];
    assert_says(&sandbox.ok("report s").stdout, &phrases);
}

#[test]
fn recall_allows_for_what_a_thinly_sampled_stratum_may_hide() {
    // The walk steps over the last 20 rows, so the cards show a recall of 100%. It is 425 of 445.
    let rows = [(425, "yes,y,y"), (75, "yes,y,n"), (9480, "no,n,n"), (20, "no,n,y")];
    let sandbox = drawn(
        "judge,guess,text",
        &rows,
        &format!("{BY_JUDGE} --rule q=guess --file-order --start 0 --coders a"),
    );
    sandbox.code("s", "a", as_written);
    let q = question(&sandbox, "");
    assert_figure(&q, "rule.recall.y", "1.000");
    assert!(limits(&q["rule"]["recall"]["y"])[0] < 425.0 / 445.0);
    // The whole population has at least as many rows as one of its strata.
    let in_stratum = &q["by"]["judge"]["yes"]["shares"]["y"]["total"];
    assert_eq!(limits(&q["shares"]["y"]["total"])[0], limits(in_stratum)[0]);
}

#[test]
fn a_rule_is_scored_against_each_coder() {
    let rows = [(6, "y,yy"), (2, "y,yn"), (2, "n,nn")];
    let sandbox = drawn("guess,text", &rows, "--rule q=guess --design census --coders a,b");
    sandbox.code("s", "a", |text| as_written(&text[..1]));
    sandbox.code("s", "b", |text| as_written(&text[1..]));
    let rule = &question(&sandbox, "")["rule"];
    assert_figure(rule, "raw", "1.0");
    assert_figure(rule, "coders.a.cohen_kappa", "1.000000");
    // (0.8 - 0.56) / (1 - 0.56).
    assert_figure(rule, "coders.b.cohen_kappa", "0.545455");
    assert_says(&sandbox.ok("report s").stdout, &["rule and b 10 80.0%", "the coders 10 80.0%"]);
}

#[test]
fn a_rules_classes_narrow_the_interval_under_each_design_and_whatever_is_uncoded_or_out_of_scope() {
    let rows = [(1500, "1,y,y"), (1480, "1,n,n"), (20, "1,n,spam")];
    for design in ["--weight w", "--design equal"] {
        let main = if design == "--weight w" { "weighted" } else { "count" };
        let share = |flags: &str, coded_one_in: usize| {
            let sandbox = drawn("w,guess,text", &rows, &format!("{design} -n 160 --coders a {flags}"));
            let answers: Vec<Value> = serde_json::from_str(&sandbox.answers("s", "a", as_written)).unwrap();
            sandbox
                .write("a.json", json!(answers.iter().step_by(coded_one_in).collect::<Vec<_>>()).to_string());
            sandbox.ok("submit s --coder a a.json");
            sandbox.ok("seal s --coder a --incomplete");
            question(&sandbox, "")["shares"]["y"][main].clone()
        };
        for coded_one_in in [1, 2] {
            let with_rule = share("--rule q=guess", coded_one_in);
            let [low, high] = limits(&with_rule);
            assert!(low <= 1500.0 / 2980.0 && 1500.0 / 2980.0 <= high, "{with_rule}");
            assert!(width(&with_rule) < width(&share("", coded_one_in)) / 2.0);
        }
    }
}

#[test]
fn certain_rows_bound_the_estimate_and_are_named_in_the_method() {
    let sandbox = drawn(
        "w,text",
        &[(5, "1000,y"), (5, "1000,n"), (100, "1,n")],
        "--weight w -n 15 --start 1/3 --coders a",
    );
    sandbox.code("s", "a", as_written);
    let [low, high] = limits(&question(&sandbox, "")["shares"]["y"]["weighted"]);
    assert!(5000.0 / 10100.0 - 1e-12 <= low && high <= 5100.0 / 10100.0 + 1e-12);
    let digest = blake3::hash(sandbox.read("book.toml").as_bytes()).to_hex();
    let phrases = [
        "10 rows were certain to be drawn",
        "(seed 1; start 1/3)",
        &digest[..16],
        "version 2 of its methods",
    ];
    assert_says(&sandbox.ok("report s --detail").stdout, &phrases);
}

#[test]
fn a_share_and_its_total_allow_the_same_whole_rows() {
    let sandbox = drawn("text", &[(157, "n")], "-n 128 --coders a");
    sandbox.code("s", "a", as_written);
    let y = &question(&sandbox, "")["shares"]["y"];
    // Two rows would both be missed 3.3% of the time, and three 0.6%.
    assert_eq!(limits(&y["total"]), [0.0, 2.0]);
    assert_figure(y, "count.high", "0.012739");
}

#[test]
fn a_second_weight_can_be_calibrated() {
    let rows = [(300, "1,10,p,y"), (700, "1,30,q,n")];
    let sandbox = drawn("w,secs,team,text", &rows, "--weight w --group team -n 300 --coders a");
    sandbox.code("s", "a", as_written);
    let y = &question(&sandbox, "--weight secs --calibrate team")["shares"]["y"];
    // 3,000 of 24,000 seconds.
    assert_figure(y, "weighted", "0.125000");
    assert!(width(&y["weighted"]) < width(&y["direct"]), "{y}");
}

#[test]
fn a_recodes_headline_says_what_it_covers() {
    let sandbox = drawn("w,text", &[(10, "400,y"), (1000, "1,n")], "--weight w -n 50 --coders a");
    sandbox.code("s", "a", as_written);
    sandbox.ok("recode s --out r --coders b");
    sandbox.code("r", "b", as_written);
    // The first study took the heavy rows and 10 others, which leaves 990 of 5,000.
    assert_says(&sandbox.ok("report r").stdout, &["n: 100.0% of remaining w", "this covers 19.8% of all w"]);
}

#[test]
fn unanswered_cards_pass_their_weight_to_answered_ones_of_their_own_stratum() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "codes.csv",
        table("site,a_kind,a_size", &[(4, "x,bug,big"), (2, "y,bug,big"), (4, "y,bug,"), (2, "y,idea,")]),
    );
    sandbox.write(
        "book.toml",
        r#"question = [
            { id = "kind", type = "choice", option = [{ id = "bug" }, { id = "idea" }] },
            { id = "size", type = "choice", required = false, when = { kind = "bug" }, option = [{ id = "big" }, { id = "small" }] },
        ]"#,
    );
    sandbox.ok("import codes.csv --out s --codebook book.toml --coders a --design equal --strata site \
                --population-size x=40 --population-size y=80");
    let size = &sandbox.json("report s --format json")["questions"]["size"];
    assert_figure(size, "shares.big.total", "100.000000");
    assert_figure(size, "by.site.x.shares.big.total", "40.000000");
    assert_figure(size, "by.site.y.shares.big.total", "60.000000");
    // Two of the 120 rows are known to be ideas.
    assert!(limits(&size["shares"]["big"]["total"])[1] <= 118.0);
}

#[test]
fn a_figure_whose_interval_cannot_be_trusted_has_none_and_says_what_would_give_one() {
    let sandbox = Sandbox::new();
    let rows = [(700, "50,5"), (797, "50,9"), (3, "24950,991")];
    sandbox.write("rows.csv", table("w,text", &rows));
    sandbox.write("book.toml", r#"question = [{ id = "q", type = "number" }]"#);
    sandbox.ok("draw rows.csv --codebook book.toml --show text --weight w --design equal -n 100 --file-order --start 0 --coders a --out s");
    sandbox.code("s", "a", as_written);
    let report = sandbox.json("report s --format json");
    let mean = &report["questions"]["q"]["mean"]["weighted"];
    assert!(mean["value"].is_number() && mean.get("low").is_none());
    assert_says(mean["why"].as_str().unwrap(), &["no interval", "--design pps"]);
    assert!(caveats(&report).contains(&"no_interval"));
}

#[test]
fn rulings_made_only_where_the_rule_differs_are_stated_with_their_effect() {
    let sandbox = drawn(
        "guess,text",
        &[(6, "y,y"), (2, "y,n"), (2, "n,n")],
        "--rule q=guess --design census --coders a",
    );
    sandbox.code("s", "a", as_written);
    let mut items = sandbox.json("review s --rule-mismatch --format json");
    items.as_array_mut().unwrap().iter_mut().for_each(|item| item["ruling"] = "y".into());
    sandbox.write("rulings.json", items.to_string());
    sandbox.ok("review s --rulings rulings.json");
    let phrases = [
        "y: 80.0% of rows",
        "overturned 2 agreed answers",
        "Without those rulings, y is 60.0%",
        "are 75.0% and 100.0%",
    ];
    assert_says(&sandbox.ok("report s").stdout, &phrases);
}

#[test]
fn an_extension_made_with_the_results_open_is_stated_with_the_earlier_figure() {
    let sandbox = drawn("text", &[(100, "y")], "-n 10 --coders a");
    sandbox.code("s", "a", as_written);
    sandbox.ok("extend s --times 2");
    sandbox.code("s", "a", |_| as_written("n"));
    assert_says(
        &sandbox.ok("report s").stdout,
        &["y: 50.0% of rows", "On the cards from before that, y is 100.0%"],
    );
}

#[test]
#[ignore = "needs BLINDCODE_DATA"]
fn real_issues_drawn_by_strata_and_partly_coded_give_their_true_share_of_bugs() {
    let sandbox = Sandbox::new();
    sandbox.ok(&format!(
        "draw {} --ask q=bug,feature,question --show label --strata repo -n 160 --coders a --seed 1 --out s",
        data("issues.csv")
    ));
    let answers: Vec<Value> = serde_json::from_str(&sandbox.answers("s", "a", as_written)).unwrap();
    sandbox.write("a.json", json!(answers[..120]).to_string());
    sandbox.ok("submit s --coder a a.json");
    sandbox.ok("seal s --coder a --incomplete");
    // The set has 500 issues of each label.
    let [low, high] = limits(&question(&sandbox, "")["shares"]["bug"]["total"]);
    assert!(low <= 500.0 && 500.0 <= high && high - low < 280.0);
}
