//! A study that a released version stored opens whole in every later one.

use std::path::Path;

use serde_json::{Value, json};

use crate::support::{Sandbox, assert_says};

/// A copy of the fixture: the study `s`, its population, and what was exported and reported from it.
fn format_1() -> Sandbox {
    fixture("format-1")
}

fn fixture(name: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    let fixture = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures").join(name);
    for file in
        walkdir::WalkDir::new(&fixture).into_iter().map(Result::unwrap).filter(|entry| entry.path().is_file())
    {
        let name = file.path().strip_prefix(&fixture).unwrap().to_str().unwrap();
        sandbox.write(name, std::fs::read(file.path()).unwrap());
    }
    sandbox
}

/// What describes the cards stays as it was. An estimate may be corrected, but only within the interval
/// that it had, and its limits may move. A later version may also report more.
fn assert_holds(now: &Value, then: &Value, path: &str) {
    let is_estimate = ["weighted", "count", "total", "precision", "recall", "fleiss_kappa", "ac1"]
        .iter()
        .any(|name| path.split('.').any(|part| part == *name));
    match then {
        Value::Object(figure) if figure.contains_key("value") && is_estimate => {
            assert_eq!(now["value"].is_null(), then["value"].is_null(), "{path}");
            if let (Some(low), Some(high)) = (then["low"].as_f64(), then["high"].as_f64()) {
                assert!(
                    (low - 1e-9..=high + 1e-9).contains(&now["value"].as_f64().unwrap()),
                    "{path}: {now}, was {then}"
                );
            }
        }
        Value::Object(figure) if figure.contains_key("value") => {
            assert_holds(&now["value"], &then["value"], path)
        }
        Value::Object(members) => {
            members.iter().for_each(|(name, then)| assert_holds(&now[name], then, &format!("{path}.{name}")))
        }
        // The last digits of a sum may differ between machines.
        Value::Number(then) => {
            assert!(
                (now.as_f64().expect(path) - then.as_f64().unwrap()).abs() < 1e-9,
                "{path}: {now}, was {then}"
            )
        }
        _ => assert_eq!(now, then, "{path}"),
    }
}

#[test]
fn format_1_gives_the_same_answers_and_corrected_figures() {
    let sandbox = format_1();
    let then: Value = serde_json::from_str(&sandbox.read("figures.json")).unwrap();
    assert_holds(&sandbox.json("report s --format json --by team")["questions"], &then, "questions");
    for what in ["answers", "final"] {
        assert_eq!(
            sandbox.ok(&format!("export s --what {what}")).stdout,
            sandbox.read(&format!("{what}.csv"))
        );
    }
    sandbox.ok("verify s");
}

#[test]
fn a_newer_format_is_refused_whatever_else_it_holds() {
    let sandbox = format_1();
    sandbox.edit("s/coders/ann.jsonl", "\"format\":1", "\"format\":3");
    sandbox.fails("status s", &["ann.jsonl", "format 3", "newer blindcode"]);
    sandbox.write("s/study.json", r#"{"format": 3, "revisions": "elsewhere"}"#);
    for line in ["status s", "report s", "verify s", "pack s --coder ann"] {
        sandbox.fails(line, &["study.json", "format 3", "newer blindcode"]);
    }
}

#[test]
fn format_1_can_be_extended_and_amended_and_keeps_its_sealed_answers() {
    let sandbox = format_1();
    let answers = sandbox.ok("export s --what answers").stdout;
    sandbox.ok("amend s --codebook s/codebook.toml --reason back");
    assert_says(&sandbox.read("s/study.json"), &["\"format\": 2"]);
    sandbox.ok("amend s --codebook s/codebook.3.spare --reason forth");
    assert_eq!(sandbox.ok("export s --what answers").stdout, answers);
    assert_eq!(sandbox.ok("export s --what final").stdout, sandbox.read("final.csv"));
    let answered = sandbox.answered("ann");
    sandbox.ok("extend s --times 2");
    assert_eq!([sandbox.answered("ann"), sandbox.seat("cy")["assigned"].as_u64().unwrap()], [answered, 9]);
    sandbox.ok("verify s");
    std::fs::remove_file(sandbox.path("s/coders/ann.jsonl")).unwrap();
    sandbox.fails("verify s", &["the journal of ann has been deleted"]);
}

/// Ann answered `yes` and `no`, and bot was sent a pack. Then `yes` was amended, and Ann got a kit, in
/// which she has answered a third card.
fn format_1_in_progress() -> Sandbox {
    fixture("format-1-in-progress")
}

#[test]
fn a_kit_of_format_1_is_taken_back_as_it_is_or_after_more_coding() {
    let sandbox = format_1_in_progress();
    assert_says(&sandbox.ok("submit s --coder ann kit").stderr, &["1 new answer, 1 unchanged", "2 of 4"]);
    sandbox.code("kit", "ann", |_| json!({ "v": "no" }));
    sandbox.ok("verify kit");
    assert_says(
        &sandbox.ok("submit s --coder ann kit").stderr,
        &["2 new answers, 2 unchanged", "has sealed"],
    );
    let exported = sandbox.json("export s --what answers --format json --peek");
    let values: Vec<&Value> = exported.as_array().unwrap().iter().map(|row| &row["v"]).collect();
    assert_eq!(values, ["no", "no", "yes", "no"]);
}

#[test]
fn a_reply_to_a_pack_of_format_1_counts_under_that_packs_codebook() {
    let sandbox = format_1_in_progress();
    assert_says(&sandbox.ok("submit s --coder bot reply.csv").stderr, &["sends back 2 answers", "2 of 4"]);
    sandbox.code("s", "bot", |_| json!({ "v": "yes" }));
}

#[test]
fn the_numbered_codebook_of_format_1_can_be_edited_in_place() {
    let sandbox = format_1_in_progress();
    sandbox.fails("amend s --reason none", &["the same"]);
    sandbox.edit("s/codebook.2.toml", "Crashes.", "Hangs.");
    sandbox.ok("amend s --reason hangs");
    assert_says(&sandbox.read("s/codebook.toml"), &["Hangs."]);
    sandbox.ok("verify s");
}

/// The first extension of the fixture added cards 13 to 23, and Ann's last seal counts 18 cards.
#[test]
fn a_journal_of_format_1_that_was_sealed_under_another_extension_keeps_only_the_first_cards() {
    let sandbox = format_1();
    let journal = sandbox.read("s/coders/ann.jsonl");
    assert_eq!(sandbox.answered("ann"), 18);
    sandbox.write("s/coders/ann.jsonl", journal.replace("\"assigned\":18", "\"assigned\":27"));
    assert_eq!(sandbox.seat("ann"), json!({ "assigned": 18, "answered": 9, "sealed": false }));
    sandbox.fails("verify s", &["keeps, uncounted, 9 answers"]);
}
