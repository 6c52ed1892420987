//! What a coder must not see, and the gate before the answers.

use serde_json::json;

use crate::fixture::{files, reading, second_reading, study};
use crate::support::assert_says;

#[test]
fn planted_markers_reach_no_pack_kit_status_or_error() {
    let sandbox = files();
    let row = |n: usize| {
        let (id, rule) = (format!("MARKER-id-{n}"), ["MARKER-rule-a", "MARKER-rule-b"][n % 2]);
        json!({ "id": id, "text": format!("row {n}"), "units": 987_650 + n, "meta": { "rule": rule }, "hidden": "MARKER-field" })
    };
    sandbox.write("marked.jsonl", (0..8).map(|n| format!("{}\n", row(n))).collect::<String>());
    let rule = "--rule kind=meta.rule --alias MARKER-rule-a=bug --alias MARKER-rule-b=idea";
    sandbox.ok(&format!("draw marked.jsonl --codebook book.toml --weight units -n 6 --seed 987651 {rule} --strata hidden --out s"));
    sandbox.code("s", "ann", |_| json!({ "kind": "idea", "note": "MARKER-note" }));
    sandbox.ok("pack s --coder bob --kit kit");
    sandbox
        .write("bad.json", json!([{ "card": sandbox.cards("s", "bob")[0].0, "kind": "what" }]).to_string());
    let lines = [
        "pack s --coder bob",
        "pack s --coder bob --format json",
        "pack s --coder bob --format csv",
        "status s",
        "status s --format json",
        "submit s --coder bob bad.json",
        "submit s --coder bob s/coders/ann.jsonl",
        "code s --coder bob --with cat",
        "seal s --coder bob",
        "report s",
        "compare s s",
        "review s",
        "review s/coders/ann.jsonl s/coders/bob.jsonl",
        "export s --what answers",
        "export s --what final",
        "codebook show s",
    ];
    let seen = || lines.map(|line| sandbox.run(line)).map(|run| run.stdout + &run.stderr).concat();
    let mut shown = seen() + &sandbox.everything_in("kit");
    // Errors about damaged files must not quote them either.
    sandbox.edit("s/coders/ann.jsonl", "\"route\":\"file\"", "\"route\":\"MARKER-note\"");
    shown += &seen();
    assert_says(&shown, &["row ", "damaged"]);
    assert_says(&sandbox.everything_in("s"), &["MARKER-note", "MARKER-field", "MARKER-id", "98765"]);
    assert!(!shown.contains("MARKER") && !shown.contains("98765"), "{shown}");
}

#[test]
fn a_coder_needs_no_key() {
    let sandbox = study("");
    for file in ["s/key.jsonl", "s/design.json"] {
        std::fs::remove_file(sandbox.path(file)).unwrap();
    }
    sandbox.code("s", "ann", reading);
    assert_eq!(sandbox.answered("ann"), 12);
}

#[test]
fn answers_stay_hidden_until_the_last_seal_and_a_peek_is_never_forgotten() {
    let sandbox = study("");
    sandbox.code("s", "ann", reading);
    for line in ["report s", "--report s", "review s", "export s --what answers", "export s --what final"] {
        sandbox.fails(line, &["seat 2 (free) has not sealed"]);
    }
    assert!(!sandbox.path("s/log.jsonl").exists());
    sandbox.ok("export s --what answers --peek");
    sandbox.code("s", "bob", reading);
    assert_says(&sandbox.ok("report s").stdout.to_lowercase(), &["peek"]);
}

#[test]
fn the_sample_is_exported_early_in_label_order_with_no_class() {
    let sandbox = study("--rule kind=guess --strata guess --coders 1");
    let early = sandbox.ok("export s --what sample").stdout;
    assert!(early.lines().skip(1).is_sorted() && !early.contains("bug"), "{early}");
    assert_says(&sandbox.read("s/log.jsonl"), &["sample_exported"]);
    sandbox.code("s", "ann", reading);
    let late = sandbox.exported("sample", "r0", None);
    assert_eq!([&late["stratum"], &late["rule_kind"]], ["bug", "bug"]);
}

#[test]
fn a_file_sent_under_another_coders_name_tells_nothing_of_where_they_differ() {
    let sandbox = study("--coders ann,bob");
    sandbox.write("ann.json", sandbox.answers("s", "ann", reading));
    sandbox.write("bob.json", sandbox.answers("s", "bob", second_reading));
    sandbox.write("all.json", sandbox.answers("s", "ann", |_| json!({ "kind": "other" })));
    sandbox.ok("submit s --coder bob bob.json");
    for refusal in ["already has a different answer", "has sealed"] {
        let said = ["ann", "all"]
            .map(|file| sandbox.fails(&format!("submit s --coder bob {file}.json"), &[refusal]));
        assert_eq!(said[0], said[1]);
        sandbox.ok("seal s --coder bob");
    }
}

#[test]
fn journals_inside_an_unfinished_study_are_behind_its_gate() {
    let sandbox = study("--coders ann,bob,cy");
    sandbox.code("s", "ann", reading);
    sandbox.code("s", "bob", second_reading);
    let line = "review s/coders/ann.jsonl s/coders/bob.jsonl";
    sandbox.fails(line, &["cy has not sealed"]);
    sandbox.ok(&format!("{line} --peek"));
    sandbox.code("s", "cy", reading);
    assert_says(&sandbox.ok("report s").stdout, &["review --peek"]);
}

#[test]
fn a_pack_hides_which_cards_an_amendment_sent_back_while_another_is_coding() {
    let sandbox = study("--coders ann,bob");
    sandbox.code("s", "bob", reading);
    sandbox.edit("book.toml", "It is broken.", "It once worked.");
    sandbox.ok("amend s --codebook book.toml --reason narrower");
    assert_eq!(sandbox.cards("s", "bob").len(), 12);
    let progress = sandbox.run_with_input("submit s --coder bob -", "[]").stderr;
    assert!(progress.ends_with("4 still missing.\n"), "{progress}");
    assert!(!sandbox.path("s/log.jsonl").exists());
    assert_eq!(sandbox.cards("s --peek", "bob").len(), 4);
    assert_says(&sandbox.read("s/log.jsonl"), &["peeked"]);
    sandbox.code("s", "bob", |_| json!({ "kind": "other" }));
    let kinds = ["r0", "r1"].map(|id| sandbox.exported("answers", id, Some("bob"))["kind"].clone());
    assert_eq!(kinds, ["other", "idea"]);
}
