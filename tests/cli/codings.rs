//! Coders' values as people and their tools really write them.

use serde_json::{Value, json};

use crate::support::{Sandbox, assert_says};

const PAIR: &str = "--coders a,b --questions q";

fn agreement(sandbox: &Sandbox, study: &str, question: &str) -> Value {
    sandbox.json(&format!("report {study} --format json"))["questions"][question]["agreement"].take()
}

pub fn kappa(sandbox: &Sandbox, study: &str, question: &str) -> f64 {
    agreement(sandbox, study, question)["cohen_kappa"]["value"].as_f64().unwrap()
}

fn imported(arguments: &str) -> Sandbox {
    let sandbox = Sandbox::with_fixtures("files");
    sandbox.ok(&format!("import {arguments} --out s"));
    sandbox
}

/// Checks that the import stops with these `phrases` and names the `remedy`, and imports with that.
#[track_caller]
fn settled(arguments: &str, phrases: &[&str], remedy: &str) -> Sandbox {
    let sandbox = Sandbox::with_fixtures("files");
    assert_says(&sandbox.fails(&format!("import {arguments} --out s"), phrases), &[remedy]);
    imported(&format!("{arguments} {remedy}"))
}

#[test]
fn a_flag_takes_only_words_for_yes_and_no() {
    let line = format!("flag-words.csv {PAIR} --codebook flag.toml");
    let said = Sandbox::with_fixtures("files")
        .fails(&format!("import {line} --out s"), &["3 problems", "`NA`", "`-`", "`Nein`", "--alias"]);
    assert!(!said.contains("`F`"), "{said}");
    let sandbox = imported(&format!("{line} --alias NA= --alias=-= --alias Nein=no"));
    assert_eq!((kappa(&sandbox, "s", "q"), &agreement(&sandbox, "s", "q")["cards"]), (1.0, &json!(4)));
    let sandbox = imported(&format!("{line} --alias 'q:*=yes'"));
    assert_eq!(["4", "6"].map(|id| sandbox.exported("answers", id, Some("b"))["q"].clone()), [false, true]);
}

#[test]
fn a_blank_flag_is_no_answer_where_its_column_spells_out_false() {
    let sandbox = imported("flag-not-assigned.csv --coders a,b,c --codebook flag.toml");
    assert_eq!(agreement(&sandbox, "s", "q")["alpha"]["value"], 1.0);
    sandbox.write("mixed.csv", "id,a_q,b_q\n1,1,1\n2,0,\n3,,1\n");
    sandbox
        .fails(&format!("import mixed.csv {PAIR} --codebook flag.toml --out t"), &["mixed.csv:3", "q:=no"]);
    let sandbox = Sandbox::new();
    sandbox.write("two.csv", "id,a_q,a_v\n1,0,x\n2,,y\n");
    sandbox.ok("import two.csv --coders a --questions q,v --type q=flag --out s");
    assert_eq!(
        ["1", "2"].map(|id| sandbox.exported("answers", id, Some("a"))["q"].clone()),
        [json!(false), Value::Null]
    );
}

#[test]
fn ticks_and_blanks_are_a_flag() {
    let sandbox = settled(&format!("x-or-blank.csv {PAIR}"), &["x-or-blank.csv:3"], "--type 'q=flag'");
    // Four of six agree, and chance gives a half.
    assert!((kappa(&sandbox, "s", "q") - 1.0 / 3.0).abs() < 1e-12);
}

#[test]
fn a_placeholder_is_an_option_only_where_it_is_declared() {
    let sandbox = settled(&format!("r-na.csv {PAIR}"), &["r-na.csv:4", "`NA`"], "--alias 'NA='");
    assert_eq!((kappa(&sandbox, "s", "q"), &agreement(&sandbox, "s", "q")["cards"]), (1.0, &json!(4)));
    sandbox.write(
        "na.toml",
        "question = [{ id = 'q', type = 'choice', option = [{ id = 1 }, { id = 2 }, { id = 'NA' }] }]",
    );
    for (declared, study) in [("--codebook na.toml", "t"), ("--type q=choice", "u")] {
        sandbox.ok(&format!("import r-na.csv {PAIR} {declared} --out {study}"));
        assert_eq!(agreement(&sandbox, study, "q")["cards"], 6);
    }
}

#[test]
fn two_spellings_of_one_value_stop_the_import() {
    let sandbox = settled(&format!("true-and-1.csv {PAIR}"), &["two spellings"], "--type 'q=flag'");
    assert_eq!(kappa(&sandbox, "s", "q"), 1.0);
    for (rows, phrase) in [
        ("1,1,None\n2,2,2", "no answer"),
        ("1,not sure,not_sure\n2,ok,ok", "two spellings"),
        ("1,good,pos\n2,bad,neg", "nobody else"),
    ] {
        sandbox.write("c.csv", format!("id,a_q,b_q\n{rows}\n"));
        sandbox.fails(&format!("import c.csv {PAIR} --out t"), &[phrase, "--alias"]);
    }
    sandbox.write("c.csv", "id,a_q,b_q\n1,A,A-\n2,+,-\n3,\"Yes, fully\",\"Yes, partly\"\n4,A,A\n5,-1,1\n");
    sandbox.ok(&format!("import c.csv {PAIR} --out t"));
}

#[test]
fn lists_in_a_cell_are_labels() {
    let sandbox = settled(&format!("multi-label.csv {PAIR}"), &["multi-label.csv:2"], "--type 'q=labels'");
    assert_eq!(agreement(&sandbox, "s", "q")["raw"]["value"], 1.0);
    for codebook in ["--codebook labels.toml", ""] {
        let sandbox = imported(&format!("json-list-in-cell.csv {PAIR} {codebook}"));
        assert_eq!(sandbox.exported("answers", "2", Some("a"))["q"], json!(["cost", "speed"]));
    }
}

#[test]
fn a_list_of_one_is_that_option() {
    let sandbox = imported("a=one-item-list-a.jsonl b=one-item-list-b.jsonl --questions label");
    assert_eq!(sandbox.exported("answers", "4", Some("b"))["label"], "neg");
    assert_eq!(agreement(&sandbox, "s", "label")["cards"], 2);
}

#[test]
fn totals_are_no_card() {
    let sandbox = settled(&format!("total-row.csv {PAIR}"), &["total-row.csv:6"], "--where 'id!=Total'");
    assert_eq!(kappa(&sandbox, "s", "q"), 0.5);
}

#[test]
fn a_list_of_scores_and_a_note_in_the_margin_are_read() {
    let sandbox = imported("list-of-scores.jsonl --coders 0,1 --columns 's.{coder}' --questions q");
    assert_eq!(agreement(&sandbox, "s", "q")["cards"], 3);
    assert_eq!(agreement(&imported(&format!("margin-note.xlsx {PAIR}")), "s", "q")["cards"], 4);
}

#[test]
fn a_file_may_give_any_names_and_many() {
    let sandbox = imported("coder-names.csv --questions q");
    assert_eq!(kappa(&sandbox, "s", "q"), 1.0);
    assert_eq!(sandbox.exported("answers", "2", Some("Ann O'Neil"))["q"], "n");
    let said = sandbox.ok("import 101-coders.csv --questions q --out t").stderr;
    assert!(said.len() < 600, "{said}");
    // Krippendorff's alpha as the `krippendorff` package gives it.
    assert!(
        (agreement(&sandbox, "t", "q")["alpha"]["value"].as_f64().unwrap() + 0.352459016393).abs() < 1e-9
    );
}

#[test]
fn long_lists_in_messages_are_cut() {
    let sandbox = Sandbox::with_fixtures("files");
    let rows: String = (0..2000).map(|id| format!("{id},{},\n", ["yes", "no"][id % 2])).collect();
    sandbox.write("c.csv", format!("id,a_q,b_q\n{rows}x,yes,odd\n"));
    assert_says(
        &sandbox.ok(&format!("import c.csv {PAIR} --out s")).stderr,
        &["2,000 ids", "and 1,990 more"],
    );
    let said = sandbox
        .fails(&format!("import c.csv {PAIR} --codebook labels.toml --out t"), &["2,002 problems", "`odd`"]);
    assert!(said.lines().count() < 12, "{said}");
}

#[test]
fn an_alias_for_one_question_reaches_its_rule() {
    let sandbox = Sandbox::new();
    sandbox.write("c.csv", "id,guess,text,a_q\n1,good,t,yes\n2,no,t,no\n");
    sandbox.ok("import c.csv --coders a --questions q --rule q=guess --alias q:good=yes --out s");
    assert_eq!(sandbox.json("report s --format json")["questions"]["q"]["rule"]["raw"]["value"], 1.0);
    sandbox.ok("draw c.csv --ask q=yes,no --show text --rule q=guess --alias q:good=yes -n 2 --out t");
}

#[test]
fn two_rows_never_share_an_id_through_a_colon() {
    let sandbox = Sandbox::new();
    sandbox.write("c.csv", "x,y,coder,q\nk:l,m,a,yes\nk,l:m,b,no\n");
    sandbox.fails("import c.csv --id x,y --questions q --out s", &["c.csv:3", "the same id"]);
}

#[test]
fn submit_reads_values_as_import_does_and_drops_nothing() {
    let sandbox = crate::fixture::study("--coders 1");
    let card = sandbox.label("r0");
    sandbox.write("a.csv", format!("card,kind,rude,comment\n{card},idea,Nein,not sure\nof this\n"));
    sandbox.fails("submit s --coder ann a.csv", &["`Nein`", "--alias", "a.csv:3: unknown card"]);
    sandbox.ok("submit s --coder ann a.csv --alias Nein=no --where 'card~-'");
    sandbox.ok("seal s --coder ann --incomplete");
    assert_eq!(sandbox.exported("answers", "r0", Some("ann"))["note"], "comment: not sure");
    sandbox.write("r.csv", format!("card,question,ruling,checked by\n{card},kind,other,cy\n"));
    sandbox.ok("review s --rulings r.csv --reviewer cy");
    assert_says(&sandbox.everything_in("s/reviewers"), &["checked by: cy"]);
}
