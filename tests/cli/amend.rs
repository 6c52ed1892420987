//! Changing a frozen codebook.

use blindcode::codebook::{Reply, Value};
use blindcode::study::{Access, Study, Verdict};
use serde_json::json;

use crate::fixture::{CODEBOOK, finished, number, reading, second_reading, study};
use crate::support::{Sandbox, assert_says};

fn amend(sandbox: &Sandbox, from: &str, to: &str) -> String {
    sandbox.edit("book.toml", from, to);
    sandbox.ok("amend s --codebook book.toml --reason 'it was unclear'").stderr
}

fn sent_back(sandbox: &Sandbox, coder: &str) -> Vec<usize> {
    let mut rows: Vec<usize> =
        sandbox.cards("s --peek", coder).iter().map(|(_, text)| number(text)).collect();
    rows.sort_unstable();
    rows
}

#[test]
fn a_new_meaning_sends_back_the_answers_that_chose_it_and_voids_their_rulings() {
    let sandbox = finished("");
    let rulings =
        [("r2", "idea"), ("r1", "bug")].map(|(id, kind)| json!({ "card": sandbox.label(id), "kind": kind }));
    sandbox.write("rulings.json", json!(rulings).to_string());
    sandbox.ok("review s --rulings rulings.json");
    let said = amend(&sandbox, "{ id = \"other\" }", "{ id = \"other\", means = \"Neither.\" }");
    assert_says(&said, &["version 2", "bob has 1 card to answer again, and is unsealed", "void: 1 ruling"]);
    assert_eq!((sandbox.seat("ann")["sealed"].clone(), sent_back(&sandbox, "bob")), (json!(true), vec![2]));
    sandbox.fails("report s", &["bob has not sealed"]);
    sandbox.code("s", "bob", |_| json!({ "kind": "other" }));
    let version = |id| sandbox.exported("answers", id, Some("bob"))["codebook_version"].clone();
    assert_eq!([version("r1"), version("r2")], [1, 2]);
    assert_eq!(
        ["r1", "r2"].map(|id| sandbox.exported("final", id, None)["kind_source"].clone()),
        ["ruling", "split"]
    );
    assert_says(&sandbox.ok("report s").stdout, &["it was unclear", "version 2"]);
    assert_eq!(sandbox.read("s/codebook.spare"), CODEBOOK);
    assert_eq!(sandbox.read("s/codebook.toml"), sandbox.read("book.toml"));
    sandbox.ok("verify s");
}

#[test]
fn each_kind_of_change_sends_back_what_it_affects() {
    let (bugs, all): (&[usize], &[usize]) = (&[0, 3, 6, 9], &Vec::from_iter(0..12));
    let changes = [
        ("Read the text.", "Read  the text.", &[][..]),
        ("It is broken.\"", "It is  broken.\", family = \"bad\", key = \"z\"", &[]),
        ("{ id = 2 }", "{ id = \"2a\" }, { id = \"2b\" }", bugs),
        ("{ id = 3 }", "{ id = 3 }, { id = 4 }", bugs),
        ("when = { kind = \"bug\" }", "when = { kind = [\"bug\", \"idea\"] }", &[1, 2, 4, 5, 7, 8, 10, 11]),
        ("when = { kind = \"bug\" }", "when = { kind = \"other\" }", &[]),
        ("id = \"kind\"", "id = \"kind\"\nprompt = \"What does its author want?\"", all),
        ("[[question]]\nid = \"rude\"\ntype = \"flag\"", "", &[]),
        ("id = \"rude\"", "id = \"angry\"", all),
        ("{ id = \"db\" }", "{ id = \"net\" }", all),
    ];
    for (from, to, expected) in changes {
        let sandbox = study("");
        sandbox.code("s", "ann", reading);
        amend(&sandbox, from, to);
        assert_eq!(sent_back(&sandbox, "ann"), expected, "{to}");
        assert_eq!(sandbox.seat("ann")["sealed"], expected.is_empty(), "{to}");
    }
}

#[test]
fn an_answer_that_is_sent_back_keeps_its_other_values() {
    let sandbox = finished("");
    amend(&sandbox, "{ id = 1 }", "{ id = 1, means = \"An hour's work.\" }");
    sandbox.code("s", "bob", |_| json!({ "size": 2 }));
    let answer = sandbox.exported("answers", "r1", Some("bob"));
    assert_eq!([&answer["kind"], &answer["size"], &answer["note"]], ["bug", "2", "it crashes"]);
}

#[test]
fn an_old_file_or_kit_does_not_answer_the_new_codebook() {
    let sandbox = study("");
    sandbox.write("old.json", sandbox.answers("s", "ann", reading));
    sandbox.ok("submit s --coder ann old.json");
    sandbox.ok("pack s --coder bob --kit kit");
    sandbox.code("kit", "bob", reading);
    amend(&sandbox, "It is broken.", "It once worked.");
    sandbox.fails("submit s --coder ann old.json", &["4 problems", "an amendment sent back"]);
    sandbox.ok("submit s --coder bob kit");
    assert_eq!(sandbox.seat("bob"), json!({ "assigned": 12, "answered": 8, "sealed": false }));
    sandbox.code("s", "ann", reading);
}

#[test]
fn an_edit_in_place_is_caught_and_can_become_the_amendment() {
    let sandbox = finished("");
    sandbox.edit("s/codebook.toml", "It is broken.", "It once worked.");
    for line in ["status s", "report s", "pack s --coder ann"] {
        sandbox.fails(line, &["codebook.toml has changed", "blindcode amend s"]);
    }
    sandbox.ok("amend s --reason narrower");
    assert_eq!((sandbox.read("s/codebook.spare").as_str(), sent_back(&sandbox, "ann").len()), (CODEBOOK, 4));
    assert_says(&sandbox.ok("codebook show s").stdout, &["It once worked."]);
}

#[test]
fn a_dry_run_changes_nothing_and_affects_widens_an_amendment() {
    let sandbox = finished("");
    sandbox.fails("amend s --codebook book.toml --reason none", &["the same"]);
    sandbox.edit("book.toml", "Read the text.", "A wish for a fix is a bug.");
    let (before, line) =
        (sandbox.everything_in("s"), "amend s --codebook book.toml --reason wishes --affects kind=idea");
    assert_says(
        &sandbox.ok(&format!("{line} --dry-run")).stderr,
        &["would be version 2", "answers of idea go back"],
    );
    assert_eq!(sandbox.everything_in("s"), before);
    sandbox.ok(line);
    assert_eq!(sent_back(&sandbox, "ann").len(), 8);
}

#[test]
fn values_that_hang_on_a_sent_back_answer_or_are_optional_survive_it() {
    let sandbox = study("--coders 1");
    sandbox.code("s", "ann", |_| json!({ "kind": "bug", "size": 3, "hours": 2, "rude": true }));
    amend(&sandbox, "It is broken.", "It once worked.");
    let again = |text: &str| json!({ "kind": if number(text) == 0 { "bug" } else { "idea" } });
    sandbox.write("again.json", sandbox.answers("s", "ann", again));
    sandbox.ok("submit s --coder ann again.json");
    assert_says(&sandbox.ok("submit s --coder ann again.json").stderr, &["12 unchanged"]);
    let values = |id| {
        json!(
            ["size", "hours", "rude"]
                .map(|field| sandbox.exported("answers", id, Some("ann"))[field].clone())
        )
    };
    assert_eq!([values("r0"), values("r1")], [json!(["3", 2, true]), json!([{ "applies": false }, 2, true])]);
}

#[test]
fn a_reply_to_a_pack_from_before_an_amendment_counts_under_the_old_version() {
    let sandbox = study("--coders 1");
    sandbox.write("late.json", sandbox.answers("s", "ann", reading));
    amend(&sandbox, "It is broken.", "It once worked.");
    assert_says(&sandbox.ok("submit s --coder ann late.json").stderr, &["sends back 4 answers", "8 of 12"]);
    assert_eq!(sandbox.exported("answers", "r1", Some("ann"))["codebook_version"], 1);
    assert_eq!(sent_back(&sandbox, "ann"), [0, 3, 6, 9]);
}

#[test]
fn a_ruling_is_void_with_the_answer_that_it_hangs_on_and_an_old_file_does_not_revive_it() {
    let sandbox = finished("");
    sandbox.write("rulings.json", json!({ "card": sandbox.label("r0"), "size": 1 }).to_string());
    sandbox.ok("review s --rulings rulings.json");
    assert_says(&amend(&sandbox, "It is broken.", "It once worked."), &["void: 1 ruling"]);
    ["ann", "bob"].into_iter().for_each(|coder| sandbox.code("s", coder, reading));
    sandbox.fails("review s --rulings rulings.json", &["may be an old one", "--replace"]);
    assert_eq!(sandbox.exported("final", "r0", None)["size"], "2");
}

#[test]
fn a_review_that_was_open_during_an_amendment_records_nothing() {
    let sandbox = finished("");
    let study = Study::open(&sandbox.path("s")).unwrap();
    let mut revealed = study.reveal(Access::Sealed).unwrap();
    let mut desk = study.ruling_desk(&"cat".parse().unwrap()).unwrap();
    amend(&sandbox, "It is broken.", "It once worked.");
    let verdict = Verdict {
        card: 0.into(),
        question: 0.into(),
        reply: Reply::Given(Value::Option(0)),
        reason: String::new(),
    };
    assert_says(&desk.rule(&mut revealed, &[verdict]).unwrap_err().to_string(), &["has changed"]);
}

#[test]
fn a_rewording_sends_nothing_back_but_a_removed_option_still_does() {
    let sandbox = finished("");
    sandbox.edit("book.toml", "It is broken.", "It is brokn.");
    sandbox.edit("book.toml", ", { id = \"other\" }", "");
    sandbox.ok("amend s --codebook book.toml --reason 'bob says other too often' --wording-only");
    assert_eq!((sent_back(&sandbox, "ann"), sent_back(&sandbox, "bob")), (vec![], vec![2]));
    sandbox.ok("pack s --coder ann --kit kit");
    assert!(!sandbox.everything_in("kit").contains("bob"));
}

fn answers(sandbox: &Sandbox) -> String {
    sandbox.ok("export s --what answers").stdout
}

#[test]
fn amending_back_restores_the_answers_the_seals_and_the_rulings() {
    let sandbox = finished("");
    sandbox.write("rulings.json", json!({ "card": sandbox.label("r1"), "kind": "idea" }).to_string());
    sandbox.ok("review s --rulings rulings.json");
    let before = [answers(&sandbox), sandbox.ok("export s --what final").stdout];
    sandbox.ok("amend s --codebook tickets --reason 'the wrong file' --affects all");
    assert_eq!(sandbox.answered("ann"), 0);
    let said = sandbox.ok("amend s --codebook book.toml --reason undo").stderr;
    assert_says(&said, &["ann has 12 answers restored", "restored: 1 ruling"]);
    assert_eq!([answers(&sandbox), sandbox.ok("export s --what final").stdout], before);
}

#[test]
fn an_answer_is_restored_over_its_stand_in_once_its_own_definition_is_back() {
    let sandbox = finished("");
    let before = answers(&sandbox);
    amend(&sandbox, "It is broken.", "It once worked.");
    sandbox.code("s", "ann", |_| json!({ "kind": "other" }));
    sandbox.edit("book.toml", "Faults", "Reports");
    amend(&sandbox, "It once worked.", "It is broken.");
    assert_eq!(answers(&sandbox), before);
}

#[test]
fn a_rewording_holds_across_a_later_change_that_is_undone() {
    let sandbox = finished("");
    sandbox.edit("book.toml", "It is broken.", "It's broken.");
    sandbox.ok("amend s --codebook book.toml --reason shorter --wording-only");
    amend(&sandbox, "It's broken.", "It once worked.");
    assert_eq!(sandbox.answered("ann"), 8);
    sandbox.edit("book.toml", "Faults", "Reports");
    amend(&sandbox, "It once worked.", "It's broken.");
    assert_eq!(sandbox.seat("ann"), json!({ "assigned": 12, "answered": 12, "sealed": true }));
}

#[test]
fn a_new_option_sends_its_question_back_although_another_is_removed() {
    let sandbox = study("--coders 1");
    sandbox.code("s", "ann", reading);
    amend(&sandbox, "{ id = \"other\" }", "{ id = \"duplicate\" }");
    assert_eq!(sandbox.answered("ann"), 0);
}

#[test]
fn a_changed_guide_needs_its_author_to_say_what_it_affects() {
    let sandbox = finished("");
    sandbox.edit("book.toml", "Read the text.", "Read the text twice.");
    sandbox.fails("amend s --codebook book.toml --reason care", &["--affects", "--wording-only"]);
    sandbox.ok("amend s --codebook book.toml --reason care --wording-only");
    assert_eq!(sandbox.answered("ann"), 12);
}

#[test]
fn the_codebook_is_edited_in_place_a_second_time_and_back() {
    let sandbox = finished("");
    let edits = [
        ("It is broken.", "It once worked.", 8),
        ("It is wanted.", "It is new.", 0),
        ("It once worked.", "It is broken.", 4),
        ("It is new.", "It is wanted.", 12),
    ];
    for (from, to, answered) in edits {
        sandbox.edit("s/codebook.toml", from, to);
        sandbox.ok("amend s --reason again");
        assert_eq!(sandbox.answered("ann"), answered, "{to}");
        sandbox.ok("verify s");
    }
}

#[test]
fn replies_to_an_old_pack_and_a_newer_one_each_count_under_their_own() {
    let sandbox = study("--coders 1");
    sandbox.write("old.json", sandbox.answers("s", "ann", reading));
    // One of the old reply's options is gone.
    sandbox.edit("book.toml", "{ id = 2 }, ", "");
    amend(&sandbox, "It is broken.", "It once worked.");
    let new = sandbox.answers("s", "ann", |_| json!({ "kind": "other" }));
    assert_says(&sandbox.ok("submit s --coder ann old.json").stderr, &["sends back 4 answers", "8 of 12"]);
    sandbox.write("new.json", new);
    sandbox.ok("submit s --coder ann new.json --replace --seal");
    assert_eq!(sandbox.exported("answers", "r0", Some("ann"))["codebook_version"], 2);
}

#[test]
fn an_old_reply_does_not_displace_a_newer_one() {
    let sandbox = study("--coders 1");
    sandbox.write("old.json", sandbox.answers("s", "ann", |_| json!({ "kind": "idea" })));
    amend(&sandbox, "It is broken.", "It once worked.");
    sandbox.write("new.json", sandbox.answers("s", "ann", second_reading));
    sandbox.fails("submit s --coder ann old.json --replace", &["from before an amendment"]);
    sandbox.ok("submit s --coder ann new.json");
    assert_says(&sandbox.ok("submit s --coder ann old.json").stderr, &["passed over 12 answers", "0 new"]);
    assert_eq!(sandbox.exported("answers", "r0", Some("ann"))["kind"], "bug");
}

#[test]
fn an_answer_changed_in_a_kit_after_its_return_is_the_one_that_goes_back() {
    let sandbox = study("--coders ann");
    sandbox.ok("pack s --coder ann --kit kit");
    sandbox.write("ideas.json", sandbox.answers("kit", "ann", |_| json!({ "kind": "idea" })));
    sandbox.write("bugs.json", sandbox.answers("kit", "ann", |_| json!({ "kind": "bug", "size": 1 })));
    sandbox.ok("submit kit --coder ann ideas.json");
    sandbox.ok("submit s --coder ann kit");
    sandbox.ok("submit kit --coder ann bugs.json --replace --seal");
    amend(&sandbox, "It is broken.", "It once worked.");
    sandbox.ok("submit s --coder ann kit --replace");
    assert_eq!(sandbox.seat("ann"), json!({ "assigned": 12, "answered": 0, "sealed": false }));
}

#[test]
fn a_value_changed_while_its_card_was_back_for_another_is_not_restored() {
    let sandbox = study("--coders 1");
    sandbox.code("s", "ann", |_| json!({ "kind": "bug", "size": 1, "hours": 1 }));
    amend(&sandbox, "{ id = 1 }", "{ id = 1, means = \"Small.\" }");
    sandbox.code("s", "ann", |_| json!({ "size": 2, "hours": 5 }));
    amend(&sandbox, "{ id = 1, means = \"Small.\" }", "{ id = 1 }");
    assert_eq!(sandbox.exported("answers", "r0", Some("ann"))["hours"], 5);
}
