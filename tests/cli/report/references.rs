//! Figures that were computed elsewhere, as the whole program prints them.

use serde_json::{Value, json};

use super::assert_figure;
use crate::support::{Sandbox, assert_says, data};

/// Draws a reference case's sample from its frame, and codes it with the case's scores.
fn study_of(input: &Value) -> Sandbox {
    let (sandbox, frame, drawn) = (Sandbox::new(), &input["frame"], input["sample"].as_array().unwrap());
    let row = |at: usize| {
        let [stratum, weight, domain, rule] =
            ["stratum", "weight", "domain", "rule"].map(|column| &frame[column][at]);
        json!({"id": at, "text": at, "stratum": stratum, "weight": weight, "domain": domain, "rule": rule})
            .to_string()
            + "\n"
    };
    sandbox.write("rows.jsonl", (0..frame["weight"].as_array().unwrap().len()).map(row).collect::<String>());
    let ids = drawn
        .iter()
        .map(|card| format!("{}\n", card["index"]).repeat(card["hits"].as_u64().unwrap() as usize));
    sandbox.write("ids", ids.collect::<String>());
    sandbox.write("book.toml", r#"question = [{ id = "v", type = "choice", required = false, option = [{ id = "y" }, { id = "n" }] }]"#);
    let design = if input["design"] == "pps" { "pps" } else { "equal" };
    sandbox.ok(&format!(
        "draw rows.jsonl --codebook book.toml --show text --ids ids --design {design} --weight weight --strata stratum \
         --group domain --group rule --coders a,b --out s"
    ));
    for (coder, least) in [("a", 0.5), ("b", 1.0)] {
        sandbox.code("s", coder, |text| {
            let score =
                drawn.iter().find(|card| card["index"].as_u64() == text.parse().ok()).unwrap()["score"]
                    .as_f64();
            json!({"v": score.map(|score| if score >= least { "y" } else { "n" })})
        });
    }
    sandbox
}

fn in_domain(input: &Value) -> f64 {
    input["frame"]["domain"].as_array().unwrap().iter().filter(|domain| **domain == input["domain"]).count()
        as f64
}

#[test]
fn the_report_prints_the_reference_shares_and_totals() {
    let cases: Vec<Value> = serde_json::from_str(include_str!("../../stats/estimates.json")).unwrap();
    // One of these needs our own walk, and the other has no real frame to draw from.
    for case in
        cases.iter().filter(|case| case["id"] != "pps-ordered-by-rule" && case["id"] != "published-pps-160")
    {
        let input = &case["input"];
        let calibrate = if input["poststratify"] == true { "--calibrate rule" } else { "" };
        let report = study_of(input).json(&format!("report s --format json --by domain {calibrate}"));
        let v = &report["questions"]["v"];
        let share = &input["domain"].as_str().map_or(v, |domain| &v["by"]["domain"][domain])["shares"]["y"];
        for (name, expected) in case["expected"].as_object().unwrap() {
            let (name, stratum) = name.split_once(':').unwrap_or((name, ""));
            let (figure, part) = match name.rsplit_once('_').unwrap_or((name, "estimate")) {
                ("reported", part) => {
                    (&share[if input["by"] == "token" { "weighted" } else { "count" }], part)
                }
                ("total", part) => (&share["total"], part),
                ("stratum_total", part) => (&v["by"]["stratum"][stratum]["shares"]["y"]["total"], part),
                _ => continue,
            };
            let key = [("estimate", "value"), ("lo", "low"), ("hi", "high"), ("se", "se")]
                .into_iter()
                .find(|key| key.0 == part);
            // A share of rows has the limits of its total, which are whole rows.
            let rows = input["frame"]["weight"].as_array().unwrap().len() as f64;
            let is_rounded =
                name.starts_with("reported") && input["by"] != "token" && ["lo", "hi"].contains(&part);
            let rounding = if is_rounded {
                1.0 / if input["domain"].is_null() { rows } else { in_domain(input) }
            } else {
                0.0
            };
            let tolerance = expected["abs_tol"].as_f64().unwrap_or(1e-9) + rounding;
            let (found, expected) = (figure[key.unwrap().1].as_f64(), expected["value"].as_f64());
            let is_right = found
                .zip(expected)
                .map_or(figure.is_object() && found == expected, |(a, b)| (a - b).abs() <= tolerance);
            assert!(is_right, "{} {name} {stratum}: {found:?}, not {expected:?}", case["id"]);
        }
    }
}

#[test]
#[ignore = "needs BLINDCODE_DATA"]
fn the_published_recode_is_reproduced() {
    let sandbox = Sandbox::new();
    sandbox.ok(&format!(
        "import {} --out s --codebook steps --coders coder1,coder2 --questions class=cls,mj,fail --design pps \
         --weight units --rule class=rule",
        data("recode160.csv")
    ));
    let report = &sandbox.json("--report s --by layer --by class --format json")["questions"];
    for (path, expected) in [
        ("class.agreement.raw", "0.981250"),
        ("class.agreement.cohen_kappa", "0.977959"),
        ("mj.agreement.raw", "0.925000"),
        ("mj.agreement.cohen_kappa", "0.684211"),
        ("class.rule.cards", "157"),
        ("class.rule.raw", "0.668790"),
        ("class.rule.cohen_kappa", "0.611811"),
        ("mj.shares.M.weighted", "0.862500"),
        // The published bootstrap gives 81 to 91.
        ("mj.shares.M.weighted.low", "0.81"),
        ("mj.shares.M.weighted.high", "0.90"),
        ("mj.by.layer.Runner.shares.M.weighted", "1.000000"),
        ("mj.by.layer.leg.shares.M.weighted", "0.857143"),
        ("mj.by.layer.stepper.shares.M.weighted", "0.800000"),
        ("mj.by.layer.autopilot.shares.M.weighted", "0.883721"),
        ("mj.by.class.judge.shares.M.weighted", "0.675676"),
        ("mj.by.class.dispatch.shares.M.weighted", "0.454545"),
    ] {
        assert_figure(report, path, expected);
    }
    let phrases = [
        "M: 86.2% of total units (80.6 to 90.4); 160 cards, 2 coders; agreement 92.5%, kappa 0.68",
        "agreement 98.1%, kappa 0.98",
        "105 of 157 cards, 66.9%",
        "Where it says restate, coders say poll on 18 of 32 cards",
        "leg 30/35 85.7%",
        "dispatch 5/11 45.5%",
    ];
    assert_says(&sandbox.ok("--report s --by layer --by class").stdout, &phrases);
}

#[test]
#[ignore = "needs BLINDCODE_DATA"]
fn the_published_alarms_hold_52_faults_whether_or_not_false_ones_are_in_scope() {
    let sandbox = Sandbox::new();
    let codebook = sandbox.ok("codebook show alarms").stdout;
    sandbox.write("scoped.toml", codebook.replace("id = \"false\"", "id = \"false\"\nout_of_scope = true"));
    for (study, codebook, share) in [("a", "alarms", "0.557"), ("b", "scoped.toml", "0.719")] {
        sandbox.ok(&format!(
            "import {} --out {study} --codebook {codebook} --coders reader --questions verdict=code \
             --where 'sample!=claim-check' --design equal --strata det --population-size D1=20 \
             --population-size D2=43 --population-size D5=3 --population-size D5x=22 --population-size D7=5",
            data("alarms.csv")
        ));
        assert_says(&sandbox.ok(&format!("report {study}")).stdout, &["51.84 (38 to 62)"]);
        assert_figure(
            &sandbox.json(&format!("report {study} --format json")),
            "questions.verdict.families.fault.count",
            share,
        );
    }
}
