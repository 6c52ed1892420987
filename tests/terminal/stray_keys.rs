//! No stray key becomes data, with the bytes and the timing of an ordinary terminal.

use serde_json::json;

use crate::pty::Pty;
use crate::support::{Sandbox, sample};
use crate::{CTRL_C, ESC};

const BACKSPACE: &str = "\x7f";
const IGNORED: &str = "Repeated key ignored";

fn coding(sandbox: &Sandbox) -> Pty {
    let mut screen = sandbox.open("code s --coder ann");
    screen.wait_for("0 done");
    screen
}

/// As a keyboard does: once, again after `delay`, and then thirty times a second for a second.
fn hold(screen: &mut Pty, key: &str, delay: u64) {
    screen.send(key).pause(delay);
    for _ in 0..30 {
        screen.send(key).pause(33);
    }
}

fn initials(sandbox: &Sandbox, question: &str) -> String {
    let initial = |answer: &serde_json::Value| answer["values"][question].as_str().unwrap()[..1].to_owned();
    sandbox.journal("ann").iter().map(initial).collect()
}

#[test]
fn a_doubled_key_answers_one_card() {
    let sandbox = Sandbox::with_yes_or_no(9);
    let mut screen = coding(&sandbox);
    screen.send("yy").wait_for(IGNORED).send("n").pause(60).send("n").wait_for("2 done").wait_for(IGNORED);
    screen.send(CTRL_C).finish();
    assert_eq!(initials(&sandbox, "ok"), "yn");
}

/// The delays are those of Windows at its shortest, of macOS and GNOME, and of X11.
#[test]
fn a_held_key_answers_one_card_however_long_the_keyboard_waits_to_repeat() {
    for delay in [250, 500, 660] {
        let sandbox = Sandbox::with_yes_or_no(40);
        let mut screen = coding(&sandbox);
        hold(&mut screen, "y", delay);
        screen.wait_for(IGNORED).send(CTRL_C).finish();
        assert_eq!(initials(&sandbox, "ok"), "y", "{delay}");
    }
}

#[test]
fn the_same_key_half_a_second_apart_is_never_dropped() {
    let sandbox = Sandbox::with_yes_or_no(9);
    let mut screen = coding(&sandbox);
    for done in 1..=5 {
        screen.send("y").wait_for(&format!("{done} done")).pause(500);
    }
    assert!(!screen.history.contains(IGNORED));
}

#[test]
fn a_move_of_the_mouse_does_not_make_the_next_key_a_repeat() {
    let sandbox = Sandbox::with_yes_or_no(9);
    coding(&sandbox).send("y\x1b[<35;9;9M").wait_for("1 done").pause(400).send("y").wait_for("2 done");
}

#[test]
fn the_same_key_within_one_card_is_never_dropped() {
    let sandbox = Sandbox::new();
    let questions = "--ask a=yes,no --ask b=yes,no --ask c=yes,no";
    sandbox.ok(&format!("draw {} {questions} --show text -n 9 --out s", sample("steps.jsonl")));
    let mut screen = coding(&sandbox);
    screen.send("yyy").wait_for("1 done").pause(500).send("yyy").wait_for("2 done");
    assert!(!screen.history.contains(IGNORED));
}

#[test]
fn a_held_backspace_withdraws_one_answer() {
    let sandbox = Sandbox::with_yes_or_no(9);
    let mut screen = coding(&sandbox);
    screen.send("ynyn").wait_for("4 done");
    hold(&mut screen, BACKSPACE, 500);
    screen.wait_for(IGNORED).send(CTRL_C).finish();
    assert_eq!(sandbox.answered("ann"), 3);
}

#[test]
fn a_double_click_answers_one_card() {
    let sandbox = Sandbox::with_yes_or_no(9);
    coding(&sandbox).click("n no").click("n no").wait_for(IGNORED).send(CTRL_C).finish();
    assert_eq!(initials(&sandbox, "ok"), "n");
}

#[test]
fn a_doubled_enter_that_closes_the_guide_answers_nothing() {
    let sandbox = Sandbox::new();
    let question = r#"{ id = "areas", type = "labels", option = [{ id = "ui" }] }"#;
    sandbox.write("book.toml", format!("guide = 'Read it.'\nquestion = [{question}]"));
    sandbox.ok(&format!("draw {} --codebook book.toml --show text -n 9 --out s", sample("steps.jsonl")));
    sandbox.open("code s --coder ann").wait_for("Guide").send("\r\r").wait_for(IGNORED).send(CTRL_C).finish();
    assert_eq!(sandbox.answered("ann"), 0);
}

#[test]
fn a_note_has_word_moves_and_no_key_with_alt_answers() {
    let sandbox = Sandbox::with_yes_or_no(3);
    let mut screen = coding(&sandbox);
    // Alt-B twice, Alt-D, Alt-F, Alt-Y, and then Alt-N on the card.
    screen.send(";one two three\x1bb\x1bb\x1bd2\x1bf\x1by!").wait_for("› one 2").send("\r");
    screen.wait_for("Note: one 2").send("/x\r/one\r\x1byk").pause(50).send(ESC).pause(50).send(CTRL_C);
    screen.wait_for("Some work is not saved").send(CTRL_C).finish();
    assert_eq!(sandbox.answered("ann"), 0);
}

#[test]
fn quitting_with_unsaved_work_prints_it_and_exits_with_1() {
    let sandbox = Sandbox::with_yes_or_no(3);
    for way_out in ["\x03\x03", "\x1bq\x1b[B\r"] {
        let mut screen = coding(&sandbox);
        assert_eq!(screen.send(";a thought\r").send(way_out).finish(), 1);
        assert!(screen.is_restored());
        screen.wait_for("some work was not saved").wait_for("“a thought”");
    }
}

#[test]
fn a_held_key_rules_on_one_disagreement() {
    let sandbox = Sandbox::with_yes_or_no(9);
    sandbox.code("s", "ann", |_| json!({ "ok": "yes" }));
    sandbox.code("s", "bob", |_| json!({ "ok": "no" }));
    let mut screen = sandbox.open("review s --reviewer cat");
    screen.wait_for("9 disagreements").send("\r").wait_for("1 of 9");
    hold(&mut screen, "y", 500);
    screen.wait_for(IGNORED).send(ESC).wait_for("9 disagreements");
    assert!(screen.text().contains(" 1 ruled"), "{}", screen.text());
}

#[test]
fn overruling_coders_who_agree_takes_enter() {
    let sandbox = Sandbox::with_yes_or_no(3);
    for coder in ["ann", "bob"] {
        sandbox.code("s", coder, |_| json!({ "ok": "yes", "note": "plainly" }));
    }
    let mut screen = sandbox.open("review s --reviewer cat");
    screen.wait_for("0 disagreements").send("n\rn").wait_for("Enter rules no all the same");
    screen.send("\x1b[C").wait_for("2 of 3");
    assert!(screen.text().contains(" 0 ruled"), "{}", screen.text());
    screen.send("n\r").wait_for(" 1 ruled");
}
