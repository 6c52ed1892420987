//! `--out` never replaces a file that a study has or was made from.

use serde_json::json;

use crate::fixture::{files, reading};

#[test]
fn a_report_replaces_no_input_and_no_file_of_the_study() {
    let sandbox = files();
    sandbox.write("skip.txt", "r0\n");
    sandbox.write(
        "teams.csv",
        (0..12).fold("id,room\n".to_owned(), |rows, n| format!("{rows}r{n},{}\n", n % 2)),
    );
    sandbox.write("guesses.json", json!([{ "id": "r1", "said": "bug" }]).to_string());
    sandbox.ok("draw rows.jsonl --codebook book.toml --design census --exclude skip.txt --join teams.csv --coders a --out s");
    sandbox.ok("attach s --rule kind=said guesses.json");
    sandbox.code("s", "a", reading);
    sandbox.ok("draw rows.jsonl --codebook book.toml -n 4 --coders a --out t");
    sandbox.code("t", "a", reading);
    let before = sandbox.everything_in("");
    for name in ["rows.jsonl", "./s/../skip.txt", "teams.csv", "guesses.json"] {
        sandbox.fails(&format!("report s --format csv --out {name}"), &["was made from"]);
        sandbox.fails(&format!("compare t s --format csv --out {name}"), &["was made from"]);
    }
    for name in [
        "codebook.spare",
        "fingerprints.jsonl",
        "inputs.jsonl",
        "seals/a.jsonl",
        "packs/a.jsonl",
        "LOG.jsonl",
    ] {
        sandbox.fails(&format!("report s --format csv --out s/{name}"), &["a study's own files"]);
    }
    assert_eq!(sandbox.everything_in(""), before);
    for _ in 0..2 {
        sandbox.ok("report s --out s/figures.csv");
    }
}
