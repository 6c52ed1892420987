//! Codes made elsewhere, in every layout.

use serde_json::{Value, json};

use crate::fixture::{files, finished};
use crate::support::{Sandbox, assert_says, data, sample};

/// A card's facts, each coder's `class`, `mj` and `fail`, and a ruling on `mj` where they differ.
struct Coded {
    facts: Value,
    coders: [Value; 2],
    ruling: Option<&'static str>,
}

fn merged(parts: &[&Value]) -> Value {
    parts.iter().flat_map(|part| part.as_object().unwrap().clone()).collect()
}

fn csv(rows: &[Value]) -> String {
    let columns: indexmap::IndexSet<&String> =
        rows.iter().flat_map(|row| row.as_object().unwrap().keys()).collect();
    let line = |row: &Value| {
        columns.iter().map(|column| row[*column].as_str().unwrap_or_default()).collect::<Vec<_>>().join(",")
    };
    let header = columns.iter().map(|column| column.as_str()).collect::<Vec<_>>().join(",");
    [header].into_iter().chain(rows.iter().map(line)).map(|line| line + "\n").collect()
}

/// Writes the codes in each layout, and checks that all give one report. Returns it.
fn same_report_in_every_layout(cards: &[Coded]) -> Value {
    let sandbox = Sandbox::new();
    let id = |card: &Coded| json!({ "id": card.facts["id"] });
    let prefixed = |name: &str, values: &Value| -> Value {
        values
            .as_object()
            .unwrap()
            .iter()
            .map(|(key, value)| (format!("{name}_{key}"), value.clone()))
            .collect()
    };
    let each = |row: &dyn Fn(&Coded) -> Value| cards.iter().map(row).collect::<Vec<_>>();
    let own = |coder: usize| each(&|card| merged(&[&card.facts, &card.coders[coder]]));
    let mut backwards = each(&|card| merged(&[&id(card), &card.coders[1]]));
    backwards.reverse();
    let rulings: Vec<Value> =
        cards.iter().filter_map(|card| Some(merged(&[&id(card), &json!({ "mj": card.ruling? })]))).collect();
    let named = |name: &str, rows: &[Value]| {
        rows.iter().map(|row| merged(&[row, &json!({ "who": name })])).collect::<Vec<_>>()
    };
    let wide = |card: &Coded| {
        merged(&[
            &card.facts,
            &prefixed("a", &card.coders[0]),
            &prefixed("b", &card.coders[1]),
            &json!({ "final": card.ruling }),
        ])
    };
    let nested = |card: &Coded| {
        merged(&[
            &card.facts,
            &json!({ "a": card.coders[0], "b": card.coders[1], "final": { "mj": card.ruling } }),
        ])
    };
    sandbox.write("wide.csv", csv(&each(&wide)));
    sandbox.write("nested.json", json!({ "about": "codes", "codes": each(&nested) }).to_string());
    sandbox.write("listed.json", json!({ "codes": each(&|card| json!({ "id": card.facts["id"], "a": card.coders[0], "b": card.coders[1] })), "final": rulings }).to_string());
    sandbox.write("facts.csv", csv(&each(&|card| card.facts.clone())));
    sandbox.write(
        "long.csv",
        csv(&[named("b", &backwards), named("final", &rulings), named("a", &own(0))].concat()),
    );
    sandbox.write(
        "readers.json",
        json!({ "readers": { "a": own(0), "b": backwards }, "final": rulings }).to_string(),
    );
    sandbox.write("a.jsonl", own(0).iter().map(|row| format!("{row}\n")).collect::<String>());
    sandbox.write("b.csv", csv(&backwards));
    sandbox.write("rulings.json", json!(rulings).to_string());
    let layouts = [
        "wide.csv --coders a,b",
        "nested.json --coders a,b",
        "nested.json --coders a,b --rows codes --columns '{coder}.{question}'",
        "listed.json facts.csv --coders a,b",
        "long.csv --coder-field who --coders a,b",
        "readers.json",
        "readers.json --rows readers",
        "a=a.jsonl b=b.csv final=rulings.json",
        "a.jsonl b.csv final=rulings.json --coders a,b",
    ];
    let report = |(layout, out): (&str, usize)| {
        let design =
            "--codebook steps --questions class=cls,mj,fail --design pps --weight units --rule class=rule";
        sandbox.ok(&format!("import {layout} --out s{out} {design} --alias 'fail:*=yes'"));
        sandbox.ok(&format!("report s{out} --format json --by layer")).stdout
    };
    let reports: Vec<String> = layouts.into_iter().zip(0..).map(report).collect();
    reports
        .iter()
        .zip(layouts)
        .for_each(|(report, layout)| assert!(*report == reports[0], "{layout} differs"));
    serde_json::from_str(&reports[0]).unwrap()
}

fn coded(row: &std::collections::HashMap<String, String>, facts: Value, columns: [[&str; 3]; 2]) -> Coded {
    let coders = columns.map(|[class, mj, fail]| {
        let fail = Some("it retried the wrong job").filter(|_| !row[fail].is_empty());
        json!({ "cls": row[class], "mj": row[mj], "fail": fail })
    });
    Coded { facts, ruling: (coders[0]["mj"] != coders[1]["mj"]).then_some("J"), coders }
}

fn rows(argument: &str) -> Vec<std::collections::HashMap<String, String>> {
    csv::Reader::from_path(&shlex::split(argument).unwrap()[0])
        .unwrap()
        .deserialize()
        .map(Result::unwrap)
        .collect()
}

#[test]
fn every_layout_gives_one_report() {
    let columns = [["a_class", "a_mj", "a_fail"], ["b_class", "b_mj", "b_fail"]];
    let card = |(row, n): (&std::collections::HashMap<String, String>, usize)| {
        let facts = json!({ "id": row["id"], "layer": format!("l{}", n % 2), "units": (n * n + 1).to_string(), "rule": "read" });
        coded(row, facts, columns)
    };
    let cards: Vec<Coded> = rows(&sample("steps-codings.csv")).iter().zip(0..40).map(card).collect();
    let both_mechanical =
        cards.iter().filter(|card| card.coders.iter().all(|coder| coder["mj"] == "M")).count();
    assert!(cards.iter().any(|card| card.ruling.is_some()));
    let share =
        same_report_in_every_layout(&cards)["questions"]["mj"]["shares"]["M"]["weighted"]["value"].as_f64();
    assert!((share.unwrap() - both_mechanical as f64 / 40.0).abs() < 1e-12);
}

#[test]
#[ignore = "needs BLINDCODE_DATA"]
fn the_published_recode_gives_one_report_in_every_layout() {
    let columns = [["coder1_cls", "coder1_mj", "coder1_fail"], ["coder2_cls", "coder2_mj", "coder2_fail"]];
    let card = |row: &std::collections::HashMap<String, String>| {
        coded(
            row,
            ["id", "layer", "units", "rule"].into_iter().map(|field| (field, row[field].clone())).collect(),
            columns,
        )
    };
    let report =
        same_report_in_every_layout(&rows(&data("recode160.csv")).iter().map(card).collect::<Vec<_>>());
    assert_eq!(report["questions"]["mj"]["agreement"]["raw"]["value"].as_f64(), Some(148.0 / 160.0));
}

#[test]
fn every_unknown_and_duplicate_value_is_listed_and_nothing_is_written() {
    let sandbox = files();
    sandbox.write("c.csv", "id,w,a_kind,b_kind,a_size,b_size\n1,1,bug,bgu,1,\n2,x,idea,wish,,\n1,1,idea,idea,,\n4,1,idea,idea,2,\n");
    let listed = [
        "5 problems",
        "c.csv:2: `b_kind`: `bgu`",
        "c.csv:3: `b_kind`: `wish`",
        "c.csv:3: `w`: `x` is not a number",
        "c.csv:4: the id `1` has already been answered at c.csv:2",
        "c.csv:5: `a_size`: `size` is answered, but applies only when",
    ];
    sandbox.fails("import c.csv --out s --codebook book.toml --coders a,b --weight w", &listed);
    sandbox.fails(
        "import c.csv --out s --codebook book.toml --coders a,b --questions kind=knd",
        &["no field `a_knd`", "did you mean `a_kind`"],
    );
    sandbox.fails(
        "import c.csv --out s --codebook book.toml --coders a,b --show a_kind",
        &["would show coders' answers"],
    );
    assert!(!sandbox.path("s").exists());
}

#[test]
fn unmatched_ids_are_listed_and_kept() {
    let sandbox = Sandbox::new();
    sandbox.write("a.csv", "id,v\n007,yes\n07,no\n7,Yes\n");
    sandbox.write("b.json", r#"[{"id": 7, "v": "yes"}, {"id": "8", "v": "no"}]"#);
    let said = sandbox.ok("import a=a.csv b=b.json --out s --questions v").stderr;
    assert_says(&said, &["4 cards", "`a` has no answer for 1 id, kept as missing: 8", "007 and 07"]);
    let question = &sandbox.json("report s --format json")["questions"]["v"];
    assert_eq!(
        (question["agreement"]["cards"].as_u64(), question["shares"].as_object().unwrap().len()),
        (Some(1), 2)
    );
    sandbox.write("b.json", r#"[{"v": "yes"}]"#);
    sandbox.fails("import a=a.csv b=b.json --out t --questions v", &["b.json", "no row has the field `id`"]);
}

#[test]
fn does_not_apply_is_neither_an_option_nor_a_missing_answer() {
    let sandbox = Sandbox::new();
    sandbox.write("c.csv", "id,v\n1,mech\n2,J\n3,-\n4,-\n5,\n6,?\n");
    sandbox.ok("import c.csv --out s --coders a --questions v --alias mech=M --alias=-=n/a --alias ?=");
    let sources = ["1", "3", "5", "6"].map(|id| sandbox.exported("final", id, None)["v_source"].clone());
    assert_eq!(sources, ["one coder", "does not apply", "unanswered", "unanswered"]);
    assert_eq!(
        sandbox.json("report s --format json")["questions"]["v"]["shares"]["M"]["sample"]["value"].as_f64(),
        Some(0.5)
    );
}

#[test]
fn stated_sizes_must_fit_the_cards() {
    let sandbox = Sandbox::new();
    sandbox.write("c.csv", "id,det,v\n1,x,real\n2,x,real\n3,y,false\n");
    let line = "import c.csv --out s --coders a --questions v --design equal --strata det --population-size";
    sandbox.fails(&format!("{line} x=9"), &["missing for `y`"]);
    sandbox
        .fails(&format!("{line} x=1 --population-size y=4"), &["`x` has 2 cards, more than its stated size"]);
    sandbox.fails(&format!("{line} 9"), &["VALUE=N"]);
    sandbox.ok(&format!("{line} x=9 --population-size y=3"));
    assert_eq!(
        sandbox.json("report s --format json")["questions"]["v"]["shares"]["real"]["count"]["value"].as_f64(),
        Some(0.75)
    );
}

#[test]
fn exported_answers_import_back_unchanged() {
    let sandbox = crate::fixture::study("--coders 1");
    let notes = ["=1+1", "'=1", "a|b, \"c\"\nd", "-", "<script>", "NA"];
    sandbox.code("s", "ann", |text| {
        let n = crate::fixture::number(text);
        json!({ "kind": "idea", "areas": (["ui", "db"][..n % 3]), "hours": n as f64 / 8.0, "note": notes[n % 6] })
    });
    let values = |study: &str| {
        let rows = sandbox.json(&format!("export {study} --what answers --format json"));
        let fields = |row: &Value| {
            ["id", "kind", "size", "areas", "hours", "rude", "note"].map(|field| row[field].to_string())
        };
        rows.as_array().unwrap().iter().map(fields).collect::<std::collections::BTreeSet<_>>()
    };
    for format in ["csv", "json", "jsonl"] {
        let exported = sandbox.ok(&format!("export s --what answers --format {format}")).stdout;
        assert_eq!(exported.contains(",'=1+1,"), format == "csv");
        sandbox.write(&format!("out.{format}"), exported);
        sandbox.ok(&format!("import out.{format} --codebook book.toml --out {format}"));
        assert_eq!(values(format), values("s"), "{format}");
    }
}

#[test]
fn a_study_is_never_overwritten() {
    let sandbox = finished("");
    let before = sandbox.everything_in("s");
    sandbox.write("c.csv", "id,v\n1,yes\n");
    sandbox.fails("import c.csv --out s --questions v", &["already exists"]);
    assert_eq!(sandbox.everything_in("s"), before);
}

#[test]
fn no_coder_column_or_ruling_is_passed_over_in_silence() {
    let sandbox = files();
    sandbox.write("w.csv", "id,a_kind,a_rude,b_kind,b_rued,c_kind\n1,bug,1,idea,1,bug\n");
    sandbox.write("f.csv", "id,ruling\n1,bug\n");
    sandbox.write("cy.csv", "id,Kinds\n1,bug\n");
    let line = "import w.csv --out s --codebook book.toml --coders a,b --questions kind";
    sandbox.fails(&format!("{line},rude"), &["no field `b_rude`", "`b_rued`"]);
    sandbox.fails(&format!("{line} final=f.csv"), &["f.csv", "the rulings have no field `kind`"]);
    let said = sandbox.ok(&format!("{line} cy.csv")).stderr;
    assert_says(&said, &["`a_rude`, `b_rued` and `c_kind`", "cy.csv has no field for any question"]);
    sandbox.write(
        "r.json",
        r#"{"readers": {"a": [{"id": 1, "kind": "bug"}], "b": [null, {"id": 1, "kind": "idea"}]}}"#,
    );
    assert_says(&sandbox.ok("import r.json --out t --questions kind").stderr, &["coded by a and b"]);
}

#[test]
fn a_file_goes_to_the_coder_that_it_is_named_after() {
    let sandbox = Sandbox::new();
    sandbox.write("ann.csv", "id,v\n1,yes\n");
    sandbox.write("bob.csv", "id,v\n1,no\n");
    sandbox.ok("import bob.csv ann.csv --coders ann,bob --questions v --out s");
    assert_eq!(sandbox.exported("answers", "1", Some("ann"))["v"], "yes");
}

#[test]
fn an_alias_changes_a_valid_value_only_where_it_can_mean_nothing_else() {
    let sandbox = files();
    sandbox.write("c.csv", "id,guess,kind,areas,hours\n1,idea,idea,,0\n2,bug,0,ui,99\n");
    let aliases = "--alias idea=bug --alias 0= --alias hours:99= --alias 'areas:=(none)'";
    sandbox.ok(&format!("import a=c.csv --out s --codebook book.toml --rule kind=guess {aliases}"));
    let values = |id| {
        json!(
            ["kind", "areas", "hours"].map(|field| sandbox.exported("answers", id, Some("a"))[field].clone())
        )
    };
    assert_eq!([values("1"), values("2")], [json!(["idea", [], 0]), json!([null, ["ui"], null])]);
}

#[test]
fn repeated_hits_are_never_taken_for_single_ones() {
    let sandbox = Sandbox::new();
    let line = "--coders a --questions v --design pps --weight w";
    sandbox.write("theirs.csv", "id,hits,w,v\n1,3,90,yes\n2,1,5,no\n");
    sandbox.fails(&format!("import theirs.csv --out t {line}"), &["--hits hits"]);
    sandbox.write("ours.csv", "card,id,hits,w,v\nk7f-001,1,3,90,yes\nk7f-002,2,1,5,no\n");
    sandbox.ok(&format!("import ours.csv --out s {line}"));
    assert_eq!(
        sandbox.json("report s --format json")["questions"]["v"]["shares"]["yes"]["weighted"]["value"],
        0.75
    );
}

#[test]
fn a_point_among_semicolons_is_read_as_the_rest_of_the_file_has_it_or_refused() {
    let sandbox = files();
    sandbox.write("c.csv", "id;w;kind;hours\n1;1.200;idea;1.200\n2;800;other;800\n");
    let line = "import a=c.csv --out s --codebook book.toml --design census";
    sandbox.fails(&format!("{line} --weight w --questions kind"), &["c.csv:2", "--decimal"]);
    sandbox.fails(line, &["c.csv:2", "--decimal"]);
    sandbox.edit("c.csv", "other;800", "other;2,5");
    sandbox.ok(&format!("{line} --weight w"));
    let first = sandbox.exported("answers", "1", Some("a"));
    assert_eq!([first["weight"].as_f64(), first["hours"].as_f64()], [Some(1200.0); 2]);
}

#[test]
fn long_values_of_a_field_stay_groups_of_their_own() {
    let sandbox = Sandbox::new();
    let long = "x".repeat(200);
    sandbox.write("c.csv", format!("id,team,v\n1,{long}a,yes\n2,{long}b,no\n3,,no\n4,{long}a,no\n"));
    sandbox.ok("import a=c.csv --out s --questions v");
    let report = sandbox.json("report s --by team --format json");
    assert_eq!(report["questions"]["v"]["by"]["team"].as_object().unwrap().len(), 3);
}
