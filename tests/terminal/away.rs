//! One study finished by a person with a kit, a spreadsheet and a command.

use super::support::{Sandbox, assert_says, data, sample};

const CODEBOOK: &str = r#"
[[question]]
id = "kind"
type = "choice"
option = [{ id = "defect", means = "Broken." }, { id = "wish", means = "Wanted." }]
"#;

/// Presses `d` for every card of a new kit, seals, and sends the kit back.
fn by_kit(sandbox: &Sandbox, kit: &str, cards: usize) {
    sandbox.ok(&format!("pack s --coder ann --kit {kit}"));
    let mut screen = sandbox.open(&format!("code {kit}"));
    screen.wait_for(" done").press_each(&"d".repeat(cards)).wait_for("Seal my answers").send("\r");
    assert_eq!(screen.wait_for("ann.jsonl").send(super::CTRL_C).finish(), 0);
    sandbox.ok(&format!("submit s --coder ann {kit}"));
}

/// Fills in `defect` for every row of the CSV pack, and saves it with semicolons.
fn by_spreadsheet(sandbox: &Sandbox) {
    let pack = sandbox.ok("pack s --coder bob --format csv").stdout;
    let mut reader = csv::Reader::from_reader(pack.as_bytes());
    let header = reader.headers().unwrap().clone();
    let mut writer = csv::WriterBuilder::new().delimiter(b';').from_path(sandbox.path("bob.csv")).unwrap();
    writer.write_record(&header).unwrap();
    for row in reader.records().map(Result::unwrap) {
        writer
            .write_record(
                header.iter().zip(&row).map(|(name, cell)| if name == "kind" { "Defect" } else { cell }),
            )
            .unwrap();
    }
    writer.flush().unwrap();
    sandbox.ok("submit s --coder bob bob.csv --seal");
}

fn three_coders_and_an_amendment(population: &str) {
    let sandbox = Sandbox::new();
    sandbox.write("book.toml", CODEBOOK);
    sandbox.write("model.sh", r#"sed -n 's/^### Card \(...-[0-9]*\)$/{"card": "\1", "kind": "wish"}/p'"#);
    sandbox.ok(&format!(
        "draw {population} --codebook book.toml -n 30 --coders ann,bob,bot --overlap 30 --out s"
    ));
    // Nine cards are shared, and each coder has a third of the other 21.
    by_kit(&sandbox, "first", 16);
    by_spreadsheet(&sandbox);
    sandbox.ok("code s --coder bot --with 'sh model.sh' --model tiny-1 --batch-size 5 --jobs 2 --seal");
    sandbox.edit("book.toml", "Broken.", "It once worked.");
    sandbox.ok("amend s --codebook book.toml --reason 'regressions only'");
    assert_eq!(["ann", "bob", "bot"].map(|coder| sandbox.answered(coder)), [0, 0, 16]);
    by_kit(&sandbox, "second", 16);
    by_spreadsheet(&sandbox);
    let kind = &sandbox.json("report s --format json")["questions"]["kind"];
    assert_eq!(kind["agreement"]["cards"], 9);
    let wishes = kind["shares"]["wish"]["sample"]["value"].as_f64().unwrap();
    assert!((wishes - (7.0 + 9.0 / 3.0) / 30.0).abs() < 1e-12, "{wishes}");
    assert_says(&sandbox.ok("report s --format md").stdout, &["regressions only", "model-labelled", "30%"]);
    sandbox.ok("verify s");
}

#[test]
fn a_bundled_sample_is_finished_by_three_routes() {
    three_coders_and_an_amendment(&format!("{} --show title,body", sample("tickets.json")));
}

#[test]
#[ignore = "needs BLINDCODE_DATA"]
fn real_issues_are_finished_by_three_routes() {
    three_coders_and_an_amendment(&format!("{} --show title,body --strata repo", data("issues.csv")));
}

#[test]
fn a_command_that_asks_on_the_terminal_fails_at_once() {
    let sandbox = Sandbox::with_yes_or_no(2);
    let mut screen = sandbox.open("code s --coder m --retries 0 --with 'read key < /dev/tty'");
    assert_eq!(screen.wait_for("/dev/tty").wait_for("2 cards unanswered").finish(), 1);
}
