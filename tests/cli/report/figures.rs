//! The figures, on cases small enough to work by hand.

use serde_json::json;

use super::{assert_figure, caveats, imported, table};
use crate::support::{Sandbox, assert_says};

const TICKETS: &str = r#"
[[question]]
id = "kind"
type = "choice"
option = [{ id = "lost", family = "wake" }, { id = "late", family = "wake" }, { id = "loop" }, { id = "spam", out_of_scope = true }]
[[question]]
id = "mj"
type = "choice"
when = { kind = ["lost", "late"] }
option = [{ id = "M" }, { id = "J" }]
"#;

fn with_codebook(codebook: &str, codes: &str, flags: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("book.toml", codebook);
    sandbox.write("codes.csv", codes);
    sandbox.ok(&format!("import codes.csv --out s --codebook book.toml {flags}"));
    sandbox
}

#[test]
fn under_pps_the_weighted_share_is_the_mean_of_the_hits() {
    let codes = table("w,secs,a_v,b_v", &[(6, "100,1,yes,yes"), (2, "10,1,yes,no"), (2, "10,3,no,no")]);
    let sandbox = imported(&codes, "--questions v --design pps --weight w");
    let v = &sandbox.json("report s --format json")["questions"]["v"];
    assert_figure(v, "shares.yes.weighted", "0.700000");
    // Each hit stands for 1/w rows: (0.06 + 0.1) / 0.46.
    assert_figure(v, "shares.yes.count", "0.347826");
    assert_eq!(
        v["shares"]["yes"]["total"],
        json!({"value": null, "why": "population totals were not recorded"})
    );
    assert_says(
        &sandbox.ok("--report s").stdout,
        &["yes: 70.0% of total w (", "; 10 cards, 2 coders; agreement 80.0%, kappa 0.55"],
    );

    let v = &sandbox.json("report s --format json --weight secs")["questions"]["v"];
    assert_figure(v, "shares.yes.weighted", "0.186047");
    assert_figure(v, "shares.yes.draw_weighted", "0.700000");
}

#[test]
fn scope_and_conditions_set_each_denominator() {
    let rows = [
        (4, "lost,M,lost,M"),
        (1, "late,J,loop,"),
        (2, "loop,,loop,"),
        (2, "spam,,spam,"),
        (1, "spam,,lost,J"),
    ];
    let flags = "--coders a,b --design equal --population-size 100";
    let sandbox = with_codebook(TICKETS, &table("a_kind,a_mj,b_kind,b_mj", &rows), flags);
    let report = &sandbox.json("report s --format json --by kind --without kind=loop")["questions"];
    // 7.5 cards are in scope, and 5 of them are of the family.
    assert_figure(report, "kind.families.wake.count", "0.666667");
    assert_figure(report, "kind.families.wake.total", "50.000000");
    assert_figure(report, "kind.out_of_scope.spam.count", "0.250000");
    assert_figure(report, "mj.shares.M.count", "0.800000");
    assert_figure(report, "mj.applies.count", "0.500000");
    assert_figure(report, "mj.by.kind.lost.shares.M.count", "0.888889");
    assert_figure(report, "mj.agreement.cards", "4");
    assert_eq!(report["kind"]["sensitivity"][0]["name"], "without kind=loop");
    assert_figure(report, "kind.sensitivity.0.shares.lost.count", "0.900000");
}

#[test]
fn sensitivity_moves_splits_coders_and_strata() {
    let codes = table("site,a_v,b_v", &[(3, "x,yes,yes"), (1, "x,yes,no"), (1, "y,yes,yes"), (3, "y,no,no")]);
    let flags = "--questions v --design equal --strata site --population-size x=300 --population-size y=100";
    let v = &imported(&codes, flags).json("report s --format json")["questions"]["v"];
    assert_figure(v, "shares.yes.count", "0.718750");
    let variants = v["sensitivity"].as_array().unwrap();
    for (name, share) in [
        ("splits counted against", "0.6250"),
        ("splits counted for", "0.8125"),
        ("a alone", "0.8125"),
        ("b alone", "0.6250"),
        ("unanimous cards only", "0.8125"),
        ("without site=x", "0.2500"),
        ("without site=y", "0.8750"),
    ] {
        assert_figure(
            variants.iter().find(|variant| variant["name"] == name).unwrap(),
            "shares.yes.count",
            share,
        );
    }
}

#[test]
fn a_rule_is_scored_where_coders_agree_and_weighted_by_the_design() {
    let rows =
        [(2, "x,yes,yes,yes"), (1, "x,yes,no,no"), (1, "x,no,yes,no"), (3, "y,no,yes,yes"), (1, "y,,no,no")];
    let flags = "--questions v --rule v=guess --design equal --strata site --population-size x=400 --population-size y=40";
    let sandbox = imported(&table("site,guess,a_v,b_v", &rows), flags);
    let rule = &sandbox.json("report s --format json")["questions"]["v"]["rule"];
    assert_eq!((&rule["cards"], &rule["abstained"]), (&json!(6), &json!(1)));
    assert_figure(rule, "raw", "0.333333");
    assert_figure(rule, "precision.yes", "0.666667");
    // 200 of the 200 + 50 + 30 rows that coders call yes.
    assert_figure(rule, "recall.yes", "0.714286");
    assert_says(&sandbox.ok("report s").stdout, &["Where it says no, coders say yes on 3 of 3 cards."]);
}

#[test]
fn scales_labels_and_numbers_get_their_own_coefficients() {
    let codebook = r#"question = [
        { id = "grade", type = "scale", option = [{ id = 1 }, { id = 2 }, { id = 3 }, { id = 4 }, { id = 5 }] },
        { id = "tags", type = "labels", option = [{ id = "p", family = "any" }, { id = "q", family = "any" }] },
        { id = "mins", type = "number" },
    ]"#;
    let rows = [
        "1,2,p;q,p,1,2",
        "2,2,p,p,2,2",
        "5,5,q,q,3,5",
        "5,2,(none),(none),4,4",
        "1,1,p,p,5,6",
        "2,1,p,q,6,8",
    ];
    let codes = table("a_grade,b_grade,a_tags,b_tags,a_mins,b_mins", &rows.map(|row| (1, row)));
    let sandbox = with_codebook(codebook, &codes, "--coders a,b --design equal");
    let report = &sandbox.json("report s --format json")["questions"];
    assert_figure(report, "grade.agreement.kappa_quadratic", "0.629213");
    assert_figure(report, "tags.shares.p.count", "0.583333");
    assert_figure(report, "tags.families.any.count", "0.833333");
    assert_figure(report, "tags.agreement.labels.q.raw", "0.666667");
    assert_figure(report, "mins.mean.count", "4.000000");
    assert_figure(report, "mins.agreement.mean_difference", "-1.000000");
    // 1 - 11 * 20 / (2 * 12 * 48), from the squared differences within cards and about the mean.
    assert_figure(report, "mins.agreement.alpha", "0.809028");
    assert_says(
        &sandbox.ok("report s --detail").stdout,
        &["mean: 4.00 over rows", "mean difference, a less b,"],
    );
}

#[test]
fn three_coders_get_alpha_and_a_kappa_for_each_pair() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "codes.csv",
        table("a_v,b_v,c_v", &["y,y,", "n,n,n", "y,,y", "n,n,", ",y,y"].map(|row| (1, row))),
    );
    sandbox.ok("import codes.csv --out s --coders a,b,c --questions v");
    let report = sandbox.json("report s --format json");
    let agreement = &report["questions"]["v"]["agreement"];
    assert_figure(agreement, "alpha", "1.000000");
    assert_eq!((agreement.get("cohen_kappa"), agreement["pairs"].as_array().unwrap().len()), (None, 3));
    assert_eq!(report["questions"]["v"]["shares"]["y"], json!({"cards": 3.0, "sample": {"value": 0.6}}));
    assert!(caveats(&report).contains(&"no_design"));
}

#[test]
fn a_low_kappa_beside_high_agreement_is_explained() {
    let sandbox = imported(&table("a_v,b_v", &[(9, "ok,ok"), (1, "ok,bad")]), "--questions v --design equal");
    let phrases = ["Agreement is 90.0% but kappa is 0.00", "AC1 (0.89)", "Fewer than 5 cards each: bad (v)."];
    assert_says(&sandbox.ok("report s").stdout, &phrases);
}

#[test]
fn coders_on_different_cards_are_said_to_be_confounded() {
    let sandbox = imported(&table("a_v,b_v", &[(3, "ok,"), (3, ",bad")]), "--questions v");
    assert_says(
        &sandbox.ok("report s").stdout,
        &["no card has two answers", "Coder and cards are confounded"],
    );
}

#[test]
fn uncoded_cards_and_strata_give_bounds() {
    let codes = table("site,a_v,b_v", &[(3, "x,yes,yes"), (1, "x,no,no"), (1, "x,,")]);
    let flags = "--questions v --design equal --strata site --population-size x=60";
    let v = &imported(&codes, flags).json("report s --format json")["questions"]["v"];
    assert_figure(v, "shares.yes.count", "0.7500");
    assert_figure(v, "shares.yes.bounds.low", "0.6000");
    assert_figure(v, "shares.yes.bounds.high", "0.8000");

    let sandbox = imported(&codes, &format!("{flags} --population-size y=40"));
    assert_says(
        &sandbox.ok("report s").stdout,
        &["no estimate", "stratum y", "puts yes at 36.0% or 88.0% of rows"],
    );
}

#[test]
fn groups_that_are_thin_empty_or_far_apart_are_pointed_out() {
    let sandbox = Sandbox::new();
    let rows = [(200, "p,big,yes"), (200, "q,big,no"), (1, "rare,big,no"), (50, "p,small,yes")];
    sandbox.write("rows.csv", table("team,size,text", &rows));
    let ids: String = (0..20).chain(200..220).chain([401, 402]).map(|row| format!("r{row}\n")).collect();
    sandbox.write("ids", ids);
    sandbox.ok(
        "draw rows.csv --ask v=yes,no --show text --strata size --group team --ids ids --coders a --out s",
    );
    sandbox.code("s", "a", |text| json!({"v": text}));
    let report = sandbox.json("report s --format json --by team");
    assert_eq!(report["questions"]["v"]["by"]["team"]["rare"]["shares"]["yes"]["count"]["why"], "no cards");
    assert_eq!(caveats(&report), ["thin_stratum", "one_coder", "empty_group", "groups_differ"]);
    // Through the teams. The rare one has no card, and joins q: 250 / 451.
    let v = &sandbox.json("report s --format json --calibrate team")["questions"]["v"];
    assert_figure(v, "shares.yes.count", "0.554324");
    assert_figure(v, "shares.yes.direct", "0.555432");
}

#[test]
fn a_margin_half_as_wide_takes_about_four_times_the_cards() {
    let sandbox = imported(&table("a_v,b_v", &[(200, "y,y"), (184, "n,n")]), "--questions v --design equal");
    let cards =
        sandbox.json("report s --format json --margin 2.5")["questions"]["v"]["margin"]["cards"].as_u64();
    assert!((1500..1560).contains(&cards.unwrap()), "{cards:?}");
}

#[test]
fn a_pilot_of_ten_cards_asks_for_the_textbook_number() {
    let sandbox = imported(&table("a_v,b_v", &[(5, "y,y"), (5, "n,n")]), "--questions v --design equal");
    // Wilson's margin at a half is z / (2 sqrt(n + z^2)), so 10 points take 92.2 effective cards.
    assert_eq!(sandbox.json("report s --format json --margin 10")["questions"]["v"]["margin"]["cards"], 93);
}

#[test]
fn wrong_names_are_refused_with_the_right_ones() {
    let sandbox = imported(&table("layer,a_v,b_v", &[(2, "leg,y,n")]), "--questions v --design equal");
    sandbox.fails("report s --by layr", &["no field or question `layr`", "did you mean `layer`?"]);
    sandbox.fails("report s --weight layer", &["`layer` is not a weight on 2 cards", "row r0"]);
    sandbox.fails("report s --calibrate layer", &["were not recorded", "--group"]);
    sandbox.fails("report s --without v=maybe", &["maybe"]);
    sandbox.fails("report s --margin 0", &["percentage points"]);
}

#[test]
fn unanswered_cards_stay_among_the_rows_to_which_a_question_applies() {
    let codes = table("a_kind,a_mj", &[(2, "lost,M"), (2, "lost,"), (4, "loop,")]);
    let sandbox = with_codebook(TICKETS, &codes, "--coders a --design equal --population-size 80");
    let mj = &sandbox.json("report s --format json")["questions"]["mj"];
    assert_figure(mj, "applies.count", "0.500000");
    assert_figure(mj, "shares.M.total", "40.000000");
    assert_says(&sandbox.ok("report s").stdout, &["or 100.0% of applicable rows"]);
}

#[test]
fn splits_over_scope_count_each_way_and_a_left_out_option_has_no_share() {
    let rows = [(2, "lost,,lost,"), (1, "loop,,loop,"), (1, "lost,,spam,"), (1, "loop,,spam,")];
    let sandbox =
        with_codebook(TICKETS, &table("a_kind,a_mj,b_kind,b_mj", &rows), "--coders a,b --design equal");
    let report = sandbox.json("report s --format json --without kind=wake");
    let variants = report["questions"]["kind"]["sensitivity"].as_array().unwrap();
    let variant = |kind: &str| variants.iter().find(|variant| variant["kind"] == kind).unwrap();
    assert_figure(variant("splits_against"), "shares.lost.count", "0.4000");
    assert_figure(variant("splits_for"), "shares.lost.count", "0.7500");
    let without = variant("without_option");
    assert!(without["shares"].get("lost").is_none() && without.get("families").is_none());
}

#[test]
fn cards_with_one_answer_are_counted_apart() {
    let codes = table("guess,a_v,b_v", &[(3, "y,y,y"), (1, "n,n,n"), (2, "y,y,")]);
    let text = imported(&codes, "--questions v --rule v=guess --design equal").ok("report s --detail").stdout;
    assert_says(&text, &["kappa 1.00 on 4 cards", "Just one coder answered 2 of those", "2 with one answer"]);
}

#[test]
fn a_value_that_reads_like_no_value_is_a_group_of_its_own() {
    let sandbox = imported(&table("team,a_v,b_v", &[(1, ",y,y"), (2, "(none),n,n")]), "--questions v");
    let groups = &sandbox.json("report s --format json --by team")["questions"]["v"]["by"]["team"];
    assert_eq!([&groups["(none)"]["cards"], &groups["\"(none)\""]["cards"]], [1.0, 2.0]);
}

#[test]
fn a_recorded_group_has_no_more_rows_than_the_draw_counted() {
    let sandbox = Sandbox::new();
    sandbox.write("rows.csv", table("team,text", &[(20, "p,yes"), (980, "q,no")]));
    sandbox.write("ids", (17..67).map(|row| format!("r{row}\n")).collect::<String>());
    sandbox.ok("draw rows.csv --ask v=yes,no --show text --group team --ids ids --coders a --out s");
    sandbox.code("s", "a", |text| json!({"v": text}));
    let total = &sandbox.json("report s --format json --by team")["questions"]["v"]["by"]["team"]["p"]["shares"]
        ["yes"]["total"];
    // Wilson's lower limit for 3 of 3, on 3 / (1 - 3 / 20) effective cards, is 0.479 or 9.6 rows.
    assert_eq!([&total["value"], &total["low"], &total["high"]], [20.0, 9.0, 20.0]);
}

#[test]
fn a_second_weight_with_a_doubtful_decimal_mark_is_refused() {
    let sandbox = imported("id;secs;a_v;b_v\n1;1.200;y;y\n2;800;n;n\n", "--questions v --design equal");
    sandbox.fails("report s --weight secs", &["row 1", "--decimal"]);
}
