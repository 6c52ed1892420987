//! An amendment on a terminal, and what a coder then finds on the screen.

use serde_json::json;

use crate::CTRL_C;
use crate::support::Sandbox;

const CODEBOOK: &str = r#"question = [{ id = "ok", type = "choice", option = [{ id = "yes", means = "Fine." }, { id = "no" }] }]"#;

/// Ann has sealed four cards, two of each option.
fn sealed() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("book.toml", CODEBOOK);
    sandbox.write("rows.csv", (0..16).fold("id,text\n".to_owned(), |rows, n| format!("{rows}{n},row {n}\n")));
    sandbox.ok("draw rows.csv --codebook book.toml --show text -n 4 --coders ann --out s");
    let count = std::cell::Cell::new(0);
    sandbox.code(
        "s",
        "ann",
        |_| json!({ "ok": if count.replace(count.get() + 1) < 2 { "yes" } else { "no" } }),
    );
    sandbox
}

#[test]
fn amend_shows_what_would_go_back_and_asks() {
    let sandbox = sealed();
    sandbox.edit("book.toml", "Fine.", "Faultless.");
    for (reply, exit_code, answered) in [("\r", 1, 4), ("y\r", 0, 2)] {
        let mut screen = sandbox.open("amend s --codebook book.toml --reason stricter");
        screen.wait_for("answers of yes go back").wait_for("ann would have 2 cards").wait_for("[y/N]");
        assert_eq!(screen.send(reply).finish(), exit_code);
        assert_eq!(sandbox.answered("ann"), answered);
    }
}

#[test]
fn the_screen_has_only_the_open_cards_and_a_note_stays_on_its_own_when_more_come_back() {
    let sandbox = sealed();
    sandbox.ok("extend s --times 2");
    let (label, _) = sandbox.cards("s", "ann").remove(0);
    let mut screen = sandbox.open("code s --coder ann");
    screen.wait_for("card 1 of 4").wait_for(&label).send(";mine\r").wait_for("mine");
    sandbox.edit("book.toml", "Fine.", "Faultless.");
    sandbox.ok("amend s --codebook book.toml --reason stricter");
    screen.wait_for("The study was revised").send("\r").wait_for("card 1 of 6");
    screen.pause(400).press_each("nnn").wait_for("3 done").send(CTRL_C).finish();
    let noted: Vec<_> =
        sandbox.journal("ann").into_iter().filter(|answer| answer["note"] == "mine").collect();
    assert_eq!(noted.iter().map(|answer| &answer["card"]).collect::<Vec<_>>(), [&json!(label)]);
}
