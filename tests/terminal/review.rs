//! Ruling on disagreements at the keyboard.

use serde_json::{Value, json};

use crate::support::{Sandbox, data};
use crate::{CTRL_C, ESC};

/// A finished study of three cards, on all of which the coders differ.
fn disputed() -> Sandbox {
    let sandbox = Sandbox::with_yes_or_no(3);
    sandbox.code("s", "ann", |_| json!({ "ok": "yes", "note": "plainly so" }));
    sandbox.code("s", "bob", |_| json!({ "ok": "no" }));
    sandbox
}

fn figure(report: &Value, path: &str) -> f64 {
    report.pointer(&format!("/questions/{path}/value")).and_then(Value::as_f64).unwrap()
}

#[test]
fn rulings_move_the_shares_and_leave_agreement_alone() {
    let sandbox = disputed();
    let mut screen = sandbox.open("review s");
    screen
        .wait_for("Who is reviewing?")
        .send("cat\r")
        .wait_for("cat reviews")
        .send("\r")
        .wait_for("“plainly so”");
    screen
        .send(";the log says so\ryn\x7f")
        .press_each("yy")
        .wait_for("3 ruled")
        .send("r")
        .wait_for(" Report ");
    assert_eq!(screen.send("q").finish(), 0);
    let report = sandbox.json("report s --format json");
    assert_eq!([figure(&report, "ok/shares/yes/sample"), figure(&report, "ok/agreement/raw")], [1.0, 0.0]);
    assert!(sandbox.read("s/reviewers/cat.jsonl").contains("the log says so"));
}

#[test]
fn hidden_names_and_answers_stay_off_the_screen() {
    let sandbox = disputed();
    let mut screen = sandbox.open("review s --reviewer cat --hide-names --hide-answers");
    screen.wait_for("3 disagreements").send("\r").wait_for("hidden until you give your own");
    assert!(!screen.history.contains("plainly so"));
    screen.send("n").wait_for("“plainly so”").send(CTRL_C).finish();
    assert!(!screen.history.contains("bob"));
}

#[test]
fn coders_files_alone_are_read_and_not_ruled_on() {
    let sandbox = disputed();
    let mut screen = sandbox.open("review s/coders/ann.jsonl s/coders/bob.jsonl");
    screen.wait_for("3 disagreements").send("\ry").wait_for("Review their study to rule");
    assert_eq!(screen.send(ESC).send("q").finish(), 0);
    assert!(!sandbox.path("s/reviewers").exists());
}

#[test]
fn review_refuses_before_the_seals_without_touching_the_terminal() {
    let sandbox = Sandbox::with_yes_or_no(3);
    let mut screen = sandbox.open("review s --reviewer cat");
    assert_eq!(screen.wait_for("hidden until every seat is sealed").finish(), 1);
    assert!(!screen.bytes().contains(&0x1b));
}

#[test]
#[ignore = "needs BLINDCODE_DATA"]
fn the_twelve_published_splits_are_ruled_on_in_sixteen_keys() {
    let sandbox = Sandbox::new();
    let flags =
        "--codebook steps --coders coder1,coder2 --questions class=cls,mj,fail --design pps --weight units";
    sandbox.ok(&format!("import {} --out s {flags}", data("recode160.csv")));
    let mut screen = sandbox.open("review s --reviewer cat");
    screen.wait_for("disagreements").send("\t\t").wait_for("12 disagreements");
    assert_eq!(screen.send("\r").press_each(&"m".repeat(12)).wait_for("12 ruled").send("q").finish(), 0);
    // The published 138 of 160 counts each split as half an M.
    let report = sandbox.json("report s --format json");
    assert!((figure(&report, "mj/shares/M/weighted") - 144.0 / 160.0).abs() < 1e-9);
}
