//! Seats, journals and seals: no answer is lost, and none is counted twice.

use std::time::Duration;

use blindcode::study::{Source, Study};
use serde_json::json;

use crate::fixture::{ROWS, finished, reading, study};
use crate::support::{Sandbox, assert_says};

const JOURNAL: &str = "s/coders/ann.jsonl";

/// Answers a coder's next cards, one write each, as the screen does.
fn answer(sandbox: &Sandbox, coder: &str, count: usize) {
    for (label, _) in sandbox.cards("s", coder).into_iter().take(count) {
        sandbox.write("one.json", json!({ "card": label, "kind": "idea" }).to_string());
        sandbox.ok(&format!("submit s --coder {coder} one.json"));
    }
}

#[test]
fn a_change_is_a_new_entry_and_the_last_one_counts() {
    let sandbox = study("");
    let label = sandbox.cards("s", "ann").remove(0).0;
    for size in [2, 3, 2] {
        sandbox.write("one.json", json!({ "card": label, "kind": "bug", "size": size }).to_string());
        sandbox.ok("submit s --coder ann one.json --replace");
    }
    let blind = Study::open(&sandbox.path("s")).unwrap().blind(&"ann".parse().unwrap()).unwrap();
    let recorded = blind.answers[0].as_ref().unwrap();
    assert_eq!((blind.answered(), recorded.entries), (1, 3));
    assert_eq!(blind.codebook.questions[1].text(&recorded.answer.replies[1]), "2");
}

#[test]
fn a_torn_last_line_is_reported_and_coding_goes_on_after_it() {
    let sandbox = study("");
    let fourth = sandbox.cards("s", "ann").remove(3).0;
    answer(&sandbox, "ann", 4);
    let whole = sandbox.read(JOURNAL);
    sandbox.write(JOURNAL, &whole[..whole.len() - 60]);
    assert_says(&sandbox.ok("status s").stderr, &["ann.jsonl:5", "torn"]);
    assert_eq!((sandbox.answered("ann"), &sandbox.cards("s", "ann")[0].0), (3, &fourth));
    answer(&sandbox, "ann", 2);
    assert_eq!((sandbox.answered("ann"), sandbox.ok("status s").stderr.as_str()), (5, ""));
    assert!(sandbox.read("s/coders/ann.torn").contains(&fourth));
}

#[test]
fn a_write_of_many_answers_that_is_cut_anywhere_counts_for_nothing() {
    let sandbox = study("");
    answer(&sandbox, "ann", 1);
    let before = sandbox.read(JOURNAL).len();
    sandbox.write("rest.json", sandbox.answers("s", "ann", reading));
    sandbox.ok("submit s --coder ann rest.json");
    let (whole, study) = (sandbox.read(JOURNAL), Study::open(&sandbox.path("s")).unwrap());
    let line_ends = whole.match_indices('\n').map(|(at, _)| at + 1);
    for cut in (before..whole.len() - 1)
        .step_by(97)
        .chain(line_ends.filter(|end| (before..whole.len()).contains(end)))
    {
        sandbox.write(JOURNAL, &whole[..cut]);
        assert_eq!(study.status().unwrap().seats[0].answered, 1, "cut at {cut}");
    }
}

#[test]
fn a_whole_last_line_counts_without_its_line_feed() {
    let sandbox = study("");
    answer(&sandbox, "ann", 2);
    sandbox.write(JOURNAL, sandbox.read(JOURNAL).trim_end());
    answer(&sandbox, "ann", 1);
    assert_eq!(sandbox.answered("ann"), 3);
}

#[test]
fn a_damaged_line_in_the_middle_is_named_and_left_alone() {
    let sandbox = study("");
    answer(&sandbox, "ann", 3);
    sandbox.edit(JOURNAL, "{\"answer\"", "{\"ans");
    let damaged = sandbox.read(JOURNAL);
    for line in ["status s", "pack s --coder ann", "seal s --coder ann --incomplete"] {
        sandbox.fails(line, &["ann.jsonl:2", "damaged"]);
    }
    assert_eq!(sandbox.read(JOURNAL), damaged);
    sandbox.code("s", "bob", reading);
}

#[test]
fn a_journal_has_one_writer_at_a_time() {
    let sandbox = study("");
    let (study, ann) = (Study::open(&sandbox.path("s")).unwrap(), "ann".parse().unwrap());
    let desk = study.desk(&ann, Duration::ZERO).unwrap();
    sandbox.fails("code s --coder ann --with true", &["already coding"]);
    drop(desk);
    answer(&sandbox, "ann", 1);
}

#[test]
fn a_journal_replaced_under_its_writer_is_not_overwritten() {
    let sandbox = study("");
    let empty = sandbox.cards("s", "ann").first().map(|_| sandbox.read(JOURNAL)).unwrap();
    answer(&sandbox, "ann", 1);
    let study = Study::open(&sandbox.path("s")).unwrap();
    let mut desk = study.desk(&"ann".parse().unwrap(), Duration::from_secs(5)).unwrap();
    let answer = desk.blind().answers[0].clone().unwrap().answer;
    sandbox.write(JOURNAL, &empty);
    let error = desk.record(&[(1, answer)], &Source::default()).unwrap_err();
    assert_says(&error.to_string(), &["another program has changed"]);
    assert_eq!((sandbox.read(JOURNAL), desk.blind().answered()), (empty, 1));
}

#[test]
fn a_name_that_no_file_could_have_keeps_its_journal_among_the_coders() {
    let sandbox = study("--coders 4");
    for name in ["../x", "a/b", ".hidden", "NUL"] {
        sandbox.code("s", name, |_| serde_json::json!({ "kind": "idea" }));
        assert_eq!(sandbox.seat(name)["sealed"], true);
    }
    assert_eq!(std::fs::read_dir(sandbox.path("s/coders")).unwrap().count(), 4);
    sandbox.ok("verify s");
}

#[test]
fn names_are_safe_and_seats_run_out() {
    let sandbox = study("");
    sandbox.cards("s", "Ann");
    sandbox.fails("pack s --coder ann", &["only in letter case", "`Ann`"]);
    for name in ["''", "'a\x1b[2Jb'", "'a\nb'"] {
        assert_eq!(sandbox.run(&format!("pack s --coder {name}")).code, Some(2), "{name}");
    }
    sandbox.fails("seal s --coder bbo --incomplete", &["has no seat"]);
    sandbox.cards("s", "bob");
    sandbox.fails("pack s --coder cat", &["no free seat", "Ann and bob"]);
    sandbox.fails("draw rows.jsonl --codebook book.toml -n 4 --out t --coders Ann,ann", &["the same coder"]);
}

#[test]
fn two_synced_copies_may_each_claim_the_first_seat() {
    let sandbox = study("");
    sandbox.copy("s", "t");
    sandbox.code("t", "ann", reading);
    sandbox.code("s", "bob", reading);
    sandbox.write(JOURNAL, sandbox.read("t/coders/ann.jsonl"));
    assert_eq!(sandbox.json("status s --format json")["finished"], true);
    assert_eq!([sandbox.answered("ann"), sandbox.answered("bob")], [ROWS as u64; 2]);
}

#[test]
fn the_second_seat_reads_the_first_ones_order_backwards() {
    let sandbox = study("");
    let (first, mut second) = (sandbox.cards("s", "ann"), sandbox.cards("s", "bob"));
    second.reverse();
    assert_eq!(first, second);
    assert!(!first.is_sorted() && !first.is_sorted_by_key(|(_, text)| crate::fixture::number(text)));
}

#[test]
fn a_seal_needs_every_card_unless_it_is_incomplete_and_then_freezes_the_answers() {
    let sandbox = study("");
    answer(&sandbox, "ann", 2);
    let rest = sandbox.answers("s", "ann", reading);
    sandbox.fails("seal s --coder ann", &["10 cards unanswered", "--incomplete"]);
    sandbox.ok("seal s --coder ann --incomplete");
    assert_eq!(sandbox.seat("ann"), json!({ "assigned": 12, "answered": 2, "sealed": true }));
    sandbox.write("rest.json", rest);
    sandbox.fails("submit s --coder ann rest.json --replace", &["has sealed"]);
}

#[test]
fn a_sealed_journal_that_changes_stops_the_report() {
    let sandbox = finished("");
    let sealed = sandbox.read(JOURNAL);
    sandbox.edit(JOURNAL, "\"size\":\"2\"", "\"size\":\"3\"");
    sandbox.fails("report s", &["ann.jsonl", "changed since it was sealed"]);
    let last = sealed.lines().nth(ROWS).unwrap();
    sandbox.write(JOURNAL, sealed.replace(&format!("{last}\n"), ""));
    sandbox.fails("report s", &["ann.jsonl:13", "changed since it was sealed"]);
    let mut forged: serde_json::Value = serde_json::from_str(last).unwrap();
    forged["answer"]["id"] = "1".into();
    forged["answer"]["values"] = json!({ "kind": "other", "rude": false });
    sandbox.write(JOURNAL, format!("{sealed}{forged}\n"));
    sandbox.fails("report s", &["ann has not sealed", "answered 1 card differently"]);
}

#[test]
fn an_absent_coder_is_closed_and_keeps_the_answers_given() {
    let sandbox = study("--coders 3");
    sandbox.code("s", "ann", reading);
    answer(&sandbox, "bob", 2);
    sandbox.ok("seal s --coder bob --absent");
    sandbox.fails("report s", &["seat 3"]);
    sandbox.ok("seat s --close 3");
    assert_says(&sandbox.ok("report s").stdout, &["bob", "absent"]);
    assert_eq!(sandbox.json("report s --format json")["questions"]["kind"]["agreement"]["cards"], 2);
    sandbox.fails("code s --coder bob --with true", &["closed as absent"]);
}

#[test]
fn overlap_shares_some_cards_and_deals_the_rest_evenly_within_strata() {
    let sandbox = crate::fixture::files();
    let rows = (0..200).map(|n| format!("{n},{},{}\n", n / 150, n / 150));
    sandbox.write("many.csv", format!("id,team,text\n{}", rows.collect::<String>()));
    sandbox.ok("draw many.csv --codebook book.toml --design census --strata team --coders a,b,c --overlap 30 --out s");
    let seats = ["a", "b", "c"].map(|coder| sandbox.cards("s", coder));
    let holders = |card| seats.iter().filter(|seat| seat.contains(card)).count();
    for (team, rows) in [("0", 150.0), ("1", 50.0)] {
        let count = |seat: usize, wanted| {
            seats[seat].iter().filter(|card| card.1 == team && holders(card) == wanted).count() as f64
        };
        assert_eq!((0..3).map(|seat| count(seat, 1)).sum::<f64>() + count(0, 3), rows);
        assert!((count(0, 3) - rows * 0.3).abs() <= 1.0);
        assert!((0..3).all(|seat| (count(seat, 1) - rows * 0.7 / 3.0).abs() <= 1.5));
    }
    assert_eq!(seats[0].iter().filter(|card| holders(card) == 3).count(), 60);
}

#[test]
fn an_extension_deals_nothing_to_a_closed_seat() {
    let sandbox = crate::fixture::files();
    sandbox.ok("draw rows.jsonl --codebook book.toml -n 6 --coders ann,bob --overlap 0 --out s");
    sandbox.ok("seal s --coder bob --absent");
    sandbox.ok("extend s --times 2");
    assert_eq!(["ann", "bob"].map(|coder| sandbox.seat(coder)["assigned"].clone()), [9, 3]);
}

#[test]
fn an_answer_undone_in_a_kit_is_undone_in_the_study() {
    let sandbox = study("");
    answer(&sandbox, "ann", 2);
    sandbox.ok("pack s --coder ann --kit kit");
    let kit = Study::open(&sandbox.path("kit")).unwrap();
    kit.desk(&"ann".parse().unwrap(), Duration::ZERO).unwrap().withdraw(0).unwrap();
    sandbox.fails("submit s --coder ann kit", &["--replace"]);
    sandbox.ok("submit s --coder ann kit --replace");
    assert_eq!(sandbox.answered("ann"), 1);
}
