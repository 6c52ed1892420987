//! Seats that are added, closed and reopened, and seals that hold.

use serde_json::json;

use crate::fixture::{files, finished, reading, second_reading, study};
use crate::support::{Sandbox, assert_says};

fn is_finished(sandbox: &Sandbox) -> bool {
    sandbox.json("status s --format json")["finished"] == true
}

#[test]
fn a_mistyped_name_closes_nothing() {
    let sandbox = study("");
    sandbox.code("s", "anna", reading);
    for line in ["seal s --coder ana --absent", "seat s --close ana", "seat s --reopen ana"] {
        sandbox.fails(line, &["`ana` has no seat", "did you mean `anna`?"]);
    }
    sandbox.code("s", "bob", reading);
}

#[test]
fn a_free_seat_is_closed_and_reopened_by_its_number() {
    let sandbox = study("");
    sandbox.code("s", "ann", reading);
    sandbox.ok("seat s --close 2");
    assert!(is_finished(&sandbox));
    sandbox.fails("pack s --coder bob", &["no free seat", "seat s --add bob"]);
    sandbox.ok("seat s --reopen 2");
    sandbox.code("s", "bob", reading);
}

#[test]
fn a_reopened_seat_gets_the_cards_that_were_drawn_while_it_was_closed() {
    let sandbox = files();
    sandbox.ok("draw rows.jsonl --codebook book.toml -n 6 --coders ann,bob --out s");
    sandbox.write("bob.json", sandbox.answers("s", "bob", reading));
    sandbox.ok("seat s --close bob");
    sandbox.fails("submit s --coder bob bob.json", &["closed as absent", "--reopen bob"]);
    sandbox.ok("extend s --times 2");
    sandbox.ok("seat s --reopen bob");
    sandbox.ok("submit s --coder bob bob.json");
    assert_eq!(sandbox.seat("bob"), json!({ "assigned": 12, "answered": 6, "sealed": false }));
}

#[test]
fn a_late_kit_or_merge_opens_a_closed_seat() {
    for arrival in ["kit", "merge"] {
        let sandbox = study("--coders ann,bob");
        sandbox.code("s", "ann", reading);
        sandbox.ok("pack s --coder bob --kit kit");
        sandbox.code("kit", "bob", second_reading);
        sandbox.ok("seat s --close bob");
        match arrival {
            "kit" => drop(sandbox.ok("submit s --coder bob kit")),
            _ => sandbox.write("s/coders/bob.jsonl", sandbox.read("kit/coders/bob.jsonl")),
        }
        assert_eq!(sandbox.seat("bob"), json!({ "assigned": 12, "answered": 12, "sealed": true }));
        assert_says(&sandbox.ok("verify s").stderr, &["after their seat was closed"]);
    }
}

#[test]
fn an_added_coder_reads_every_card_and_the_report_waits_for_them() {
    let sandbox = finished("");
    sandbox.fails("seat s --add Ann", &["letter case"]);
    sandbox.fails("seat s --add ann", &["already has a seat"]);
    sandbox.ok("seat s --add cy");
    sandbox.fails("report s", &["cy has not sealed: 0 of 12"]);
    sandbox.code("s", "cy", reading);
    assert_eq!(sandbox.exported("answers", "r0", Some("cy"))["kind"], "bug");
}

#[test]
fn under_an_overlap_an_added_coder_reads_the_shared_cards_and_those_of_closed_seats() {
    let sandbox = study("--coders ann,bob --overlap 50");
    sandbox.ok("seat s --add cy");
    sandbox.ok("seat s --close bob");
    sandbox.ok("seat s --add dee");
    let [ann, bob, cy, dee] = ["ann", "bob", "cy", "dee"]
        .map(|coder| sandbox.cards("s", coder).into_iter().collect::<std::collections::BTreeSet<_>>());
    assert_eq!((cy.len(), &cy, &dee), (6, &(&ann & &bob), &bob));
}

#[test]
fn reopening_a_seal_opens_only_the_cards_that_it_left_out() {
    let sandbox = study("--coders ann");
    sandbox.write("rest.json", sandbox.answers("s", "ann", reading));
    sandbox.write("other.json", sandbox.answers("s", "ann", |_| json!({ "kind": "other" })));
    sandbox.write("one.json", json!({ "card": sandbox.label("r1"), "kind": "idea" }).to_string());
    sandbox.ok("submit s --coder ann one.json");
    sandbox.ok("seal s --coder ann --incomplete");
    sandbox.ok("seat s --reopen ann");
    sandbox.fails("submit s --coder ann other.json --replace", &["sealed answers cannot change"]);
    sandbox.ok("submit s --coder ann rest.json --seal");
    sandbox.fails("seat s --reopen ann", &["sealed answers cannot change"]);
}

#[test]
fn an_extension_opens_only_the_new_cards() {
    let sandbox = files();
    sandbox.ok("draw rows.jsonl --codebook book.toml -n 6 --coders ann,bob --out s");
    sandbox.write("changed.json", sandbox.answers("s", "ann", |_| json!({ "kind": "other" })));
    sandbox.code("s", "ann", reading);
    sandbox.ok("seal s --coder bob --incomplete");
    assert_says(&sandbox.ok("extend s --times 2").stderr, &["could be seen before this extension"]);
    for coder in ["ann", "bob"] {
        sandbox.fails(&format!("submit s --coder {coder} changed.json --replace"), &["has sealed some"]);
        assert_eq!(sandbox.cards("s", coder).len(), 6);
        sandbox.code("s", coder, reading);
    }
    assert_eq!(["ann", "bob"].map(|coder| sandbox.answered(coder)), [12, 6]);
}

#[test]
fn a_sealed_journal_that_is_deleted_or_cut_at_any_line_is_noticed_for_good() {
    let sandbox = finished("");
    let sealed = sandbox.read("s/coders/bob.jsonl");
    for (end, _) in sealed.trim_end().match_indices('\n') {
        sandbox.write("s/coders/bob.jsonl", &sealed[..=end]);
        sandbox.fails("verify s", &["the journal of bob has been deleted or cut short"]);
    }
    std::fs::remove_file(sandbox.path("s/coders/bob.jsonl")).unwrap();
    for line in ["verify s", "report s"] {
        sandbox.fails(line, &["the journal of bob has been deleted or cut short"]);
    }
    sandbox.code("s", "bob", reading);
    assert_says(&sandbox.ok("verify s").stderr, &["may not be the ones first sealed"]);
}
