//! Two copies of a study that were worked on apart. `merging` tries them at random.

use serde_json::{Value, json};

use crate::fixture::{files, finished, number, reading, study};
use crate::support::{Sandbox, assert_says};

/// Brings the files of `t` into `s`. Where both have one and they differ, the one from `t` arrives as a
/// conflicted copy.
fn sync(sandbox: &Sandbox) {
    for entry in walkdir::WalkDir::new(sandbox.path("t")).into_iter().map(Result::unwrap) {
        let name = entry.path().strip_prefix(sandbox.path("t")).unwrap().to_str().unwrap();
        let Ok(theirs) = std::fs::read(entry.path()) else { continue };
        match std::fs::read(sandbox.path(&format!("s/{name}"))) {
            Ok(ours) if ours == theirs => {}
            Ok(_) => sandbox.write(&format!("s/{}", name.replacen('.', " (conflicted copy).", 1)), theirs),
            Err(_) => sandbox.write(&format!("s/{name}"), theirs),
        }
    }
}

fn answer(sandbox: &Sandbox, copy: &str, rows: &[&str], kind: &str) {
    let rows: Value = rows.iter().map(|id| json!({ "card": sandbox.label(id), "kind": kind })).collect();
    sandbox.write("some.json", rows.to_string());
    sandbox.ok(&format!("submit {copy} --coder ann some.json"));
}

fn amend(sandbox: &Sandbox, copy: &str, from: &str, to: &str) {
    sandbox.edit(&format!("{copy}/codebook.toml"), from, to);
    sandbox.ok(&format!("amend {copy} --reason 'in {copy}'"));
}

#[test]
fn a_conflicted_copy_adds_its_answers_and_a_card_answered_two_ways_is_asked_again() {
    let sandbox = study("--coders ann,bob");
    sandbox.copy("s", "t");
    answer(&sandbox, "s", &["r0", "r1", "r2"], "idea");
    answer(&sandbox, "t", &["r1", "r3"], "idea");
    answer(&sandbox, "t", &["r2"], "other");
    sync(&sandbox);
    assert_says(&sandbox.ok("status s").stderr, &["ann answered 1 card differently"]);
    assert_eq!(sandbox.answered("ann"), 3);
    sandbox.code("s", "bob", reading);
    answer(&sandbox, "s", &["r2"], "other");
    std::fs::remove_file(sandbox.path("s/coders/ann (conflicted copy).jsonl")).unwrap();
    assert_eq!((sandbox.answered("ann"), sandbox.ok("status s").stderr.as_str()), (4, ""));
}

#[test]
fn a_journal_with_gits_conflict_markers_holds_both_sides() {
    let sandbox = study("--coders ann");
    sandbox.copy("s", "t");
    answer(&sandbox, "s", &["r0"], "idea");
    answer(&sandbox, "t", &["r1"], "idea");
    let [ours, theirs] = ["s", "t"].map(|copy| sandbox.read(&format!("{copy}/coders/ann.jsonl")));
    sandbox.write("s/coders/ann.jsonl", format!("<<<<<<< HEAD\n{ours}=======\n{theirs}>>>>>>> main\n"));
    answer(&sandbox, "s", &["r2"], "idea");
    assert_eq!((sandbox.answered("ann"), sandbox.ok("status s").stderr.as_str()), (3, ""));
}

#[test]
fn a_change_that_arrives_after_the_seal_breaks_it_and_is_on_record() {
    let sandbox = study("--coders ann");
    sandbox.write("all.json", sandbox.answers("s", "ann", reading));
    sandbox.ok("submit s --coder ann all.json");
    sandbox.copy("s", "t");
    sandbox.ok("seal s --coder ann");
    sandbox.write("fix.json", json!({ "card": sandbox.label("r1"), "kind": "other" }).to_string());
    sandbox.ok("submit t --coder ann fix.json --replace");
    sync(&sandbox);
    sandbox.fails("report s", &["ann has not sealed"]);
    sandbox.ok("seal s --coder ann");
    assert_says(&sandbox.ok("verify s").stderr, &["ann changed 1 answer after sealing"]);
}

#[test]
fn after_two_extensions_each_answer_follows_its_row() {
    let sandbox = files();
    let rows = (0..60).map(|n| format!("{}\n", json!({ "id": n, "text": format!("row {n}") })));
    sandbox.write("many.jsonl", rows.collect::<String>());
    sandbox.ok("draw many.jsonl --codebook book.toml -n 3 --coders ann,bob --out s");
    sandbox.copy("s", "t");
    let faultless = |text: &str| json!({ "kind": "idea", "hours": number(text) });
    for (copy, times, coder) in [("s", 2, "ann"), ("t", 4, "bob")] {
        sandbox.ok(&format!("extend {copy} --times {times}"));
        sandbox.code(copy, coder, faultless);
    }
    sync(&sandbox);
    assert_says(&sandbox.ok("status s").stderr, &["only one copy's change stands"]);
    assert_eq!(sandbox.seat("ann"), json!({ "assigned": 12, "answered": 6, "sealed": false }));
    sandbox.code("s", "ann", faultless);
    let exported = sandbox.json("export s --what answers --format json");
    assert_eq!(exported.as_array().unwrap().len(), 24);
    assert!(exported.as_array().unwrap().iter().all(|row| row["id"] == row["hours"].to_string().as_str()));
    sandbox.ok("verify s");
}

#[test]
fn an_amendment_in_one_copy_and_an_extension_in_the_other_both_stand() {
    let sandbox = files();
    sandbox.ok("draw rows.jsonl --codebook book.toml -n 6 --coders ann --out s");
    sandbox.copy("s", "t");
    amend(&sandbox, "s", "It is broken.", "It once worked.");
    sandbox.ok("extend t --times 2");
    sandbox.code("t", "ann", reading);
    sync(&sandbox);
    assert_eq!(sandbox.seat("ann"), json!({ "assigned": 12, "answered": 8, "sealed": false }));
    assert_eq!(sandbox.ok("status s").stderr, "");
}

#[test]
fn of_two_amendments_one_is_set_aside_and_the_hint_takes_it_up() {
    let sandbox = study("--coders ann");
    sandbox.copy("s", "t");
    amend(&sandbox, "s", "It is broken.", "It once worked.");
    sandbox.code("s", "ann", reading);
    amend(&sandbox, "t", "It is broken.", "It crashes.");
    amend(&sandbox, "t", "It crashes.", "It hangs.");
    sync(&sandbox);
    assert_eq!(sandbox.answered("ann"), 8);
    let notice = sandbox.ok("status s").stderr;
    assert_says(&notice, &["\"in s\" is set aside"]);
    let command = notice.split('`').nth(1).unwrap().trim_start_matches("blindcode ");
    sandbox.ok(&command.replace("'...'", "settled"));
    assert_eq!(
        (sandbox.seat("ann")["sealed"].clone(), sandbox.ok("status s").stderr),
        (json!(true), String::new())
    );
}

#[test]
fn answers_outlast_a_rolled_back_history_and_count_under_no_other() {
    let sandbox = study("--coders ann");
    sandbox.copy("s", "t");
    amend(&sandbox, "t", "It is broken.", "It once worked.");
    sandbox.code("t", "ann", reading);
    sandbox.write("s/coders/ann.jsonl", sandbox.read("t/coders/ann.jsonl"));
    amend(&sandbox, "s", "It is broken.", "It crashes.");
    sandbox.fails("verify s", &["keeps, uncounted, 12 answers"]);
    assert_eq!(sandbox.answered("ann"), 0);
    amend(&sandbox, "s", "It crashes.", "It once worked.");
    assert_eq!(sandbox.seat("ann")["sealed"], true);
}

#[test]
fn two_coders_who_took_one_seat_of_an_overlap_keep_their_answers_and_cover_every_card() {
    let sandbox = study("--overlap 50");
    sandbox.copy("s", "t");
    sandbox.code("s", "ann", reading);
    sandbox.code("t", "bob", reading);
    sync(&sandbox);
    assert_eq!(sandbox.seat("ann"), json!({ "assigned": 9, "answered": 9, "sealed": true }));
    assert_eq!(sandbox.seat("bob"), json!({ "assigned": 12, "answered": 9, "sealed": false }));
}

fn rule(sandbox: &Sandbox, copy: &str, reviewer: &str, kind: &str) {
    sandbox.write("ruling.json", json!({ "card": sandbox.label("r2"), "kind": kind }).to_string());
    sandbox.ok(&format!("review {copy} --reviewer {reviewer} --rulings ruling.json --replace"));
}

#[test]
fn the_ruling_that_knew_of_the_other_counts_whatever_the_clocks_say() {
    let sandbox = finished("");
    rule(&sandbox, "s", "cat", "idea");
    sandbox.edit("s/reviewers/cat.jsonl", "\"at\":\"2", "\"at\":\"3");
    rule(&sandbox, "s", "dan", "other");
    assert_eq!(sandbox.exported("final", "r2", None)["kind_reviewer"], "dan");
}

#[test]
fn rulings_that_differ_between_copies_wait_for_a_third() {
    let sandbox = finished("");
    sandbox.copy("s", "t");
    rule(&sandbox, "s", "cat", "idea");
    rule(&sandbox, "t", "cat", "other");
    sync(&sandbox);
    assert_says(&sandbox.ok("verify s").stderr, &["different rulings on 1 item"]);
    assert_eq!(sandbox.exported("final", "r2", None)["kind_source"], "split");
    rule(&sandbox, "s", "dan", "other");
    assert_eq!(sandbox.exported("final", "r2", None)["kind"], "other");
}

#[test]
fn a_peek_in_a_conflicted_copy_of_the_log_is_not_forgotten() {
    let sandbox = study("--coders ann");
    sandbox.copy("s", "t");
    sandbox.ok("export s --what sample");
    sandbox.ok("export t --what answers --peek");
    sync(&sandbox);
    sandbox.code("s", "ann", reading);
    assert_says(&sandbox.ok("report s").stdout, &["export --peek"]);
}

#[test]
fn a_damaged_or_stray_file_stops_the_report_and_no_other_coder() {
    let sandbox = study("--coders ann,bob");
    sandbox.code("s", "ann", reading);
    sandbox.edit("s/coders/ann.jsonl", "{\"journal\"", "{\"jour");
    sandbox.edit("s/seals/ann.jsonl", "{", "");
    sandbox.write("s/coders/notes.jsonl", "mine\n");
    sandbox.code("s", "bob", reading);
    assert_says(&sandbox.run("status s").stdout, &["12 of 12 sealed"]);
    sandbox.fails("report s --peek", &["damaged"]);
    sandbox.fails("verify s", &["3 differences"]);
}

#[test]
fn a_journal_under_another_coders_file_name_never_counts_as_theirs() {
    let sandbox = study("--coders ann,bob");
    sandbox.code("s", "bob", reading);
    let journal = sandbox.read("s/coders/bob.jsonl");
    sandbox.cards("s", "ann");
    sandbox.write("s/coders/ann.jsonl", sandbox.read("s/coders/ann.jsonl") + &journal);
    sandbox.fails("status s", &["ann.jsonl:2", "another journal starts here"]);
    sandbox.write("s/coders/ann.jsonl", journal);
    sandbox.fails("status s", &["the journal of `bob`, not of `ann`"]);
}
