//! Coding: two coders at once, blindness, and what terminals really send.

use serde_json::json;

use crate::pty::Pty;
use crate::support::{Sandbox, data, sample};
use crate::{CTRL_C, END, ESC, UP, done};

/// Codes the 30 cards of `s` in two terminals, one of which is killed midway. Returns all that
/// the coders' screens showed before the report.
fn code_in_two_terminals(sandbox: &Sandbox, ann_keys: &str, bob_keys: &str) -> String {
    let (mut ann, mut bob) = (sandbox.open("code s --coder ann"), sandbox.open("code s --coder bob"));
    ann.wait_for("Guide").send("\r;ANNS-NOTE\r").press_each(&ann_keys.repeat(12));
    bob.wait_for("Guide").send("\r;BOBS-NOTE\r").press_each(&bob_keys.repeat(20));
    ann.wait_for("12 done").signal("KILL").finish();
    let mut seen_by_ann = std::mem::take(&mut ann.history);

    let mut ann = sandbox.open("code s --coder ann");
    ann.wait_for("card 13 of 30").wait_for("12 done").press_each(&ann_keys.repeat(18));
    ann.wait_for("All 30 cards answered").send("\r").wait_for("Waiting for bob").wait_for("20 of 30");
    bob.press_each(&bob_keys.repeat(10)).wait_for("All 30 cards answered");
    seen_by_ann += &ann.history;
    let seen_by_bob = bob.history.clone();
    assert!(seen_by_ann.contains("ANNS-NOTE") && !seen_by_ann.contains("BOBS-NOTE"));
    assert!(seen_by_bob.contains("BOBS-NOTE") && !seen_by_bob.contains("ANNS-NOTE"));
    sandbox.fails("report s", &["bob has not sealed"]);

    bob.send("\r");
    for coder in [&mut ann, &mut bob] {
        assert_eq!(coder.wait_for(" Report ").wait_for("2 coders").send("q").finish(), 0);
    }
    seen_by_ann + &seen_by_bob
}

#[test]
fn two_coders_work_at_once_survive_a_kill_and_get_the_report() {
    let sandbox = Sandbox::new();
    let population = sample("steps.jsonl");
    sandbox.ok(&format!("draw {population} --codebook steps -n 30 --strata layer --rule class=rule --out s"));
    code_in_two_terminals(&sandbox, "pm", "pj");
    let report = sandbox.json("report s --format json");
    let raw = |question: &str| report["questions"][question]["agreement"]["raw"]["value"].as_f64();
    assert_eq!([raw("class"), raw("mj")], [Some(1.0), Some(0.0)]);
}

#[test]
#[ignore = "needs BLINDCODE_DATA"]
fn two_coders_code_real_issues() {
    let sandbox = Sandbox::new();
    let options = r#"[{ id = "defect" }, { id = "wish" }, { id = "query" }]"#;
    sandbox.write(
        "book.toml",
        format!("guide = 'Read it.'\nquestion = [{{ id = 'kind', type = 'choice', option = {options} }}]"),
    );
    let rule = "--rule kind=label --alias bug=defect --alias feature=wish --alias question=query";
    let population = data("issues.csv");
    sandbox.ok(&format!(
        "draw {population} --codebook book.toml -n 30 --strata repo --show title,body {rule} --out s"
    ));
    let seen = code_in_two_terminals(&sandbox, "d", "w");
    assert!(seen.contains(" body ─") && !seen.contains(" label ─") && !seen.contains(" repo ─"));
    assert_eq!(sandbox.json("report s --format json")["questions"]["kind"]["agreement"]["cards"], 30);
}

#[test]
fn planted_markers_reach_no_coding_screen() {
    let sandbox = Sandbox::new();
    let row = |n: usize| {
        let hidden = json!({ "id": format!("MARK-ID-{n}"), "rule": "MARK-RULE", "units": 7_654_321, "layer": "MARK-LAYER" });
        format!("{{\"text\":\"shown {n}\",\"secret\":\"MARK-FIELD\",{}\n", &hidden.to_string()[1..])
    };
    sandbox.write("rows.jsonl", (0..20).map(row).collect::<String>());
    let design = "--weight units --strata layer --rule ok=rule --alias MARK-RULE=no";
    sandbox.ok(&format!("draw rows.jsonl --ask ok=yes,no --show text -n 3 {design} --coders 3 --out s"));
    sandbox.code("s", "bob", |_| json!({ "ok": "no", "note": "MARK-NOTE" }));
    assert!(sandbox.read("s/key.jsonl").contains("MARK-FIELD"));

    for (columns, rows) in [(140, 40), (80, 24)] {
        let coder = format!("at{columns}");
        let mut screen = Pty::spawn(&sandbox.command(&format!("code s --coder {coder}")), columns, rows);
        screen.wait_for("shown").send("?\t?y/mar\r#").wait_for("Your cards").send(ESC);
        screen.wait_until("the card", |text| !text.contains("Your cards")).send("y:\r");
        screen.wait_for("All 3 cards answered");
        if columns == 140 {
            screen.press_each("\r").wait_for("Waiting for").send("c").wait_for("Who is coding?");
        }
        assert_eq!(screen.send(CTRL_C).finish(), 0);
        assert!(!screen.history.contains("MARK-") && !screen.history.contains("654"));
    }
}

#[test]
fn the_same_coder_cannot_open_a_second_terminal() {
    let sandbox = Sandbox::with_yes_or_no(3);
    let mut first = sandbox.open("code s --coder ann");
    first.wait_for("card 1 of 3");
    let mut second = sandbox.open("code s --coder ann");
    assert_eq!(second.wait_for("already coding").finish(), 1);
    assert!(!second.bytes().contains(&0x1b), "the refusal is plain text");
}

#[test]
fn a_burst_longer_than_one_read_counts_in_order() {
    let sandbox = Sandbox::with_yes_or_no(9);
    let note = "long ".repeat(60) + "note";
    let keys: String = "ynnynyyn"
        .chars()
        .map(|key| format!("{}{key}", if key == 'y' { format!(";{note}\r") } else { UP.to_owned() }))
        .collect();
    sandbox.open("code s --coder ann").wait_for("0 done").send(&keys).wait_for("8 done");
    let journal = sandbox.journal("ann");
    let initials: String =
        journal.iter().map(|answer| &answer["values"]["ok"].as_str().unwrap()[..1]).collect();
    assert_eq!((initials.as_str(), journal[6]["note"].as_str()), ("ynnynyyn", Some(note.as_str())));
}

#[test]
fn a_paste_is_text_in_a_note_and_never_an_answer() {
    let sandbox = Sandbox::new();
    sandbox.ok(&format!("draw {} --ask n=1,2,q,s --show text -n 3 --out s", sample("steps.jsonl")));
    let paste = "\x1b[200~see log\r12q\x1b[201~";
    let mut screen = sandbox.open("code s --coder ann");
    screen.wait_for("0 done").send(paste).send(";").send(paste).wait_for("see log↵12q");
    assert_eq!(done(&screen.text()), 0);
    screen.send("\r2").wait_for("1 done");
    assert_eq!(sandbox.journal("ann")[0]["note"], "see log\n12q");
}

#[test]
fn a_reported_repeat_and_release_give_no_further_answer() {
    let sandbox = Sandbox::with_yes_or_no(5);
    let held = "\x1b[121;1:1u\x1b[121;1:2u\x1b[121;1:2u\x1b[121;1:3u";
    sandbox.open("code s --coder ann").wait_for("0 done").send(held).send(CTRL_C).finish();
    assert_eq!(sandbox.answered("ann"), 1);
}

#[test]
fn controls_on_a_card_are_shown_and_the_wheel_and_resizing_work() {
    let sandbox = Sandbox::new();
    let lines: String = (1..=99).map(|line| format!("\nline {line}.")).collect();
    let text = format!("a\tb\rc\x1b[2Jd\x1b[31me\u{202e}f x界y{lines}");
    sandbox.write("rows.jsonl", json!({ "id": 1, "text": text }).to_string());
    sandbox.ok("draw rows.jsonl --ask ok=yes,no --show text --design census --out s");
    let mut screen = sandbox.open("code s --coder ann");
    screen.wait_for(" cde<U+202E>f x界y").send("%").wait_for("a    b␍c␛[2Jd␛[31me<U+202E>f x界y");
    screen
        .send("\x1b[<65;9;9M")
        .wait_until("a scroll", |text| text.lines().nth(1).unwrap().contains("line 2."));
    screen
        .resize(30, 9)
        .wait_for("too small")
        .resize(120, 40)
        .wait_for("line 30.")
        .send(END)
        .wait_for("line 99.");
    assert_eq!(sandbox.cards("s", "ann")[0].1, text.replace("\x1b[2J", "").replace("\x1b[31m", ""));
}

#[test]
fn with_no_color_there_is_no_colour_and_emphasis_remains() {
    let sandbox = Sandbox::with_yes_or_no(3);
    let mut screen = Pty::spawn(sandbox.command("code s --coder ann").env("NO_COLOR", "1"), 80, 24);
    screen.wait_for("0 done");
    let cells: Vec<_> = (0..24 * 80).filter_map(|at| screen.screen().cell(at / 80, at % 80)).collect();
    assert!(cells.iter().all(|cell| [cell.fgcolor(), cell.bgcolor()] == [vt100::Color::Default; 2]));
    assert!(cells[1].inverse() && cells[1].bold());
}

#[test]
fn an_extension_made_while_coding_is_taken_in_before_the_seal() {
    let sandbox = Sandbox::with_yes_or_no(2);
    let mut screen = sandbox.open("code s --coder ann");
    screen.wait_for("0 done").press_each("yy").wait_for("All 2 cards answered");
    sandbox.ok("extend s --times 2");
    screen.wait_for("The study was revised").send("\r").wait_for("card 3 of 4");
}
