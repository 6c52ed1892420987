//! A study that a released version stored opens whole in every later one.

use std::path::Path;

use serde_json::Value;

use crate::support::Sandbox;

/// A copy of the fixture: the study `s`, its population, and what was exported and reported from it.
fn format_1() -> Sandbox {
    let (sandbox, fixture) =
        (Sandbox::new(), Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/format-1"));
    for file in
        walkdir::WalkDir::new(&fixture).into_iter().map(Result::unwrap).filter(|entry| entry.path().is_file())
    {
        let name = file.path().strip_prefix(&fixture).unwrap().to_str().unwrap();
        sandbox.write(name, std::fs::read(file.path()).unwrap());
    }
    sandbox
}

/// A later version may report more, and the last digits of a sum may differ between machines.
fn assert_holds(now: &Value, then: &Value, path: &str) {
    match then {
        Value::Object(members) => {
            members.iter().for_each(|(name, then)| assert_holds(&now[name], then, &format!("{path}.{name}")))
        }
        Value::Number(then) => assert!(
            (now.as_f64().expect(path) - then.as_f64().unwrap()).abs() < 1e-9,
            "{path}: {now}, was {then}"
        ),
        _ => assert_eq!(now, then, "{path}"),
    }
}

#[test]
fn format_1_gives_the_same_answers_and_figures() {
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
