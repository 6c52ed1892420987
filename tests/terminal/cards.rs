//! Each kind of card as it is read: its first screen, its folds and its landmarks.

use std::io::BufRead;

use serde_json::{Value, json};

use crate::pty::Pty;
use crate::screens::pin;
use crate::support::{Sandbox, assert_says, data};

const CODE: &str = "code s --coder ann";

/// A study of one card, which shows the field `body`.
fn one_card(body: Value) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("rows.jsonl", json!({ "id": 1, "body": body }).to_string());
    sandbox.ok("draw rows.jsonl --ask cause=code,flaky,infra --show body --design census --seed 1 --out s");
    sandbox
}

fn pin_card(name: &str, body: fn() -> Value) {
    pin(name, || one_card(body()), CODE, |screen| _ = screen.wait_for("0 done"));
}

fn build_log() -> Value {
    let numbered = |words: &str, count: usize| Vec::from_iter((1..=count).map(|n| format!("{words} {n}")));
    let lines = [
        vec!["##[group]Run ./setup.sh".to_owned(), "error: no cache was found".to_owned()],
        numbered("Fetching package", 200),
        vec!["Unpacking 10%\rUnpacking 100%".to_owned(), "##[group]Run cargo test".to_owned()],
        numbered("Preparing fixture", 300),
        vec![
            "---- refunds::split stdout ----".to_owned(),
            "thread 'refunds::split' \x1b[1;31mpanicked at\x1b[0m src/refunds.rs:41:9:".to_owned(),
            "  left: 9999".to_owned(),
            " right: 10000".to_owned(),
        ],
        numbered("Closing connection", 80),
        vec!["##[error]Process completed with exit code 101.".to_owned()],
        numbered("Cleaning up job", 60),
    ];
    let stamp = |(second, line): (usize, String)| {
        let time = format!("2031-03-04T10:{:02}:{:02}.0Z ", second / 60, second % 60);
        format!("{time}{}\r\n", line.replace('\r', &format!("\r{time}")))
    };
    lines.concat().into_iter().enumerate().map(stamp).collect::<String>().into()
}

fn chat() -> Value {
    let call = |id: &str, name: &str, input: Value| {
        json!({ "role": "assistant", "content": null, "tool_calls": [
            { "id": id, "type": "function", "function": { "name": name, "arguments": input.to_string() } }] })
    };
    let picture = format!("data:image/png;base64,iVBORw0KGgo{}", "A".repeat(8000));
    let booking = json!({ "id": "K7Q", "legs": [{ "from": "OSL", "to": "FCO", "date": "2031-05-20" },
        { "from": "FCO", "to": "OSL", "date": "2031-05-27" }], "bags": 0, "insured": false });
    json!([
        { "role": "system", "content": "You help people with their bookings.\n".repeat(20) },
        { "role": "user", "content": [
            { "type": "text", "text": "Please add a bag to this booking." },
            { "type": "image_url", "image_url": { "url": picture } }] },
        call("a", "get_booking", json!({ "id": "K7Q" })),
        { "role": "tool", "tool_call_id": "a", "content": booking.to_string() },
        call("b", "add_bag", json!({ "id": "K7Q", "count": 1 })),
        { "role": "tool", "tool_call_id": "b", "content": "Error: the card on file has expired" },
        { "role": "assistant", "content": "Your card has **expired**. Which one shall I use?" },
    ])
}

fn report_in_markdown() -> Value {
    "## Steps\r\n1. Open `cart.ts`\r\n2. See [the docs](https://docs.example/cart)\r\n   - [x] twice\r\n\r\n\
     | Browser | Seconds | Notes |\r\n|---|--:|---|\r\n| Firefox | 1.5 | fine |\r\n\
     | Safari 界 | 120 | hangs until the tab is closed, and then asks whether to send a report |\r\n\r\n\
     ```js\r\ncart.add(item);\r\n```\r\n> It worked in May."
        .into()
}

/// Four steps of one run, of which the third is drawn. `codebook` is a name or a file.
fn step(codebook: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    let file: String = (1..=200).map(|line| format!("line {line} of the file\n")).collect();
    let read = json!([{ "name": "Read", "input": { "file_path": "split.py" } }]);
    let edit = json!([{ "name": "Edit", "input": { "file_path": "split.py",
        "old_string": "def split(total, n):\n    return [total // n] * n",
        "new_string": "def split(total, n):\n    return spread(total, n)" } }]);
    let steps = [
        ("Fix the refunds.".to_owned(), "I'll find the code first.", json!([]), json!([])),
        ("Go on.".to_owned(), "", read.clone(), json!([file])),
        (
            format!("Result of Read:\n{file}"),
            "The remainder is dropped.",
            edit,
            json!(["(error) File is read-only"]),
        ),
        ("Result of Edit:\n(error) File is read-only".to_owned(), "I'll check its mode.", read, json!([""])),
    ];
    let row = |((trigger, text, tools, results), id): ((String, &str, Value, Value), usize)| {
        let row = json!({ "id": id, "run": "r", "task": "Fix the refunds.", "trigger": trigger, "text": text,
            "tools": tools, "results": results });
        format!("{row}\n")
    };
    sandbox.write("rows.jsonl", steps.into_iter().zip(1..).map(row).collect::<String>());
    sandbox.write("first.toml", FIRST_STEPS_CODEBOOK);
    sandbox
        .ok(&format!("draw rows.jsonl --codebook {codebook} --where id=3 --design census --seed 1 --out s"));
    sandbox
}

/// The sections that the steps of format-1 studies have.
const FIRST_STEPS_CODEBOOK: &str = r#"
guide = "Read it."
section = [
    { title = "Trigger", field = "trigger" },
    { title = "This step", field = "text" },
    { title = "Tool calls", field = "tools" },
    { title = "Results", field = "results" },
    { title = "Just before", field = "text", before = 2, within = "run" },
    { title = "Tool calls just before", field = "tools", before = 2, within = "run" },
]
question = [{ id = "mj", type = "choice", option = [{ id = "M" }, { id = "J" }] }]"#;

#[test]
fn a_log_opens_on_its_cause() {
    pin_card("log", build_log);
}

#[test]
fn a_chat_reads_by_turn_with_each_call_beside_its_result() {
    pin_card("chat", chat);
}

#[test]
fn markdown_is_set_with_aligned_tables() {
    pin_card("markdown", report_in_markdown);
}

#[test]
fn json_is_laid_out() {
    pin_card("json", || chat()[3]["content"].clone());
}

#[test]
fn a_diff_is_coloured() {
    let diff = || {
        "--- a/page.py\n+++ b/page.py\n@@ -1,2 +1,2 @@\n def pages(n):\n-    return n // 9\n+    return -(-n // 9)".into()
    };
    pin_card("diff", diff);
    let sandbox = one_card(diff());
    let mut screen = sandbox.open(CODE);
    screen.wait_for("0 done");
    assert_eq!([colour_of(&screen, "n // 9"), colour_of(&screen, "-(-n")], [1, 2].map(vt100::Color::Idx));
}

#[test]
fn a_step_opens_on_its_own_words_with_its_context_in_time_order() {
    for (name, codebook) in [("step", "steps"), ("step_of_format_1", "first.toml")] {
        pin(
            name,
            || step(codebook),
            CODE,
            |screen| _ = screen.wait_for("Guide").send("\r").wait_for("0 done"),
        );
    }
}

fn cell_of<'screen>(screen: &'screen Pty, phrase: &str) -> &'screen vt100::Cell {
    let text = screen.text();
    let (row, line) = text.lines().enumerate().find(|(_, line)| line.contains(phrase)).unwrap();
    let column = line[..line.find(phrase).unwrap()].chars().count();
    screen.screen().cell(row as u16, column as u16).unwrap()
}

fn colour_of(screen: &Pty, phrase: &str) -> vt100::Color {
    cell_of(screen, phrase).fgcolor()
}

#[test]
fn a_logs_colours_are_honoured_and_its_times_dimmed() {
    let sandbox = one_card(build_log());
    let mut screen = sandbox.open(CODE);
    screen.wait_for("panicked at");
    assert!(
        cell_of(&screen, "panicked at").bold() && colour_of(&screen, "panicked at") == vt100::Color::Idx(1)
    );
    assert!(cell_of(&screen, "10:08:26").dim() && !cell_of(&screen, "left: 9999").dim());
}

#[test]
fn folds_open_by_key_by_click_and_for_a_search() {
    let sandbox = one_card(build_log());
    let mut screen = sandbox.open(CODE);
    screen.wait_for("+ opens").send("+").wait_for("Closing connection 5").send("-").wait_for("+ opens");
    screen.send("g").click("▸ 300 lines").wait_for("Preparing fixture 2").click("▾").wait_for("▸ 300 lines");
    screen.send("/unpacking").wait_for("Z Unpacking 100%").wait_for("match 1 of 1");
    screen.send("\x15job 30").wait_for("Cleaning up job 30").send("\rg").wait_for("▸ 198 lines");
    screen.send("*g").wait_for("Fetching package 9").send("*").wait_until_gone("Fetching package 9");
    assert_eq!(sandbox.answered("ann"), 0);
}

#[test]
fn the_brackets_go_from_turn_to_turn() {
    let turn = |n: usize| json!({ "role": if n % 2 == 1 { "user" } else { "assistant" }, "content": format!("Turn {n}.\n").repeat(30) });
    let sandbox = one_card((1..=3).map(turn).collect());
    let mut screen = sandbox.open(CODE);
    screen.wait_for("[ ] turn").send("]").wait_for("»assistant").wait_for("Turn 2.");
    screen.send("]").wait_for("Turn 3.").send("[[").wait_for("Turn 1.");
}

#[test]
fn a_card_can_be_zoomed_unwrapped_and_paged_with_letters() {
    let lines: String =
        (1..=99).map(|line| format!("Line {line}. {} End {line}.\n", "word ".repeat(20))).collect();
    let sandbox = one_card(lines.into());
    let mut screen = sandbox.open(CODE);
    screen.wait_for("End 1.").send("=").wait_until_gone("Which applies?").send("\\").wait_for("Line 19.");
    assert!(!screen.text().contains("End 1."));
    screen.send("}\x1b[1;2C").wait_for("End 1.").send("{{").wait_for("Line 1.");
    screen.send("jj").wait_until_gone("Line 1.").send("k").wait_for("Line 1.").send(" ").wait_for("Line 38.");
    screen.send("G").wait_for("Line 99.").send("g").wait_for("Line 1.").send("=").wait_for("Which applies?");
}

#[test]
fn packs_keep_every_word_without_escapes_or_picture_data() {
    let (log, chat) = (one_card(build_log()), one_card(chat()));
    for format in ["md", "json", "csv"] {
        let pack = |sandbox: &Sandbox| sandbox.ok(&format!("pack s --coder ann --format {format}")).stdout;
        assert_says(&pack(&log), &["Preparing fixture 150", "Unpacking 10%", "split' panicked at src"]);
        assert_says(&pack(&chat), &["[PNG picture, 7 kB]", "tool_call_id: b"]);
        assert!(!pack(&log).contains("[1;31m") && !pack(&chat).contains("AAAA"));
    }
    let pack = step("steps").ok("pack s --coder ann").stdout;
    assert_says(&pack, &["`This step`:", "`Next step` (context): ```text I'll check its mode."]);
}

/// The first 20 letters and digits of each line of a marked cause that has 15 or more.
fn marks_of(cause: &str) -> Vec<String> {
    let colours = regex::Regex::new(r"\x1b?\[[0-9;]*[mK]").unwrap();
    let lines = cause.lines().map(|line| letters(&colours.replace_all(line, "")));
    lines.filter(|line| line.len() >= 15).map(|line| line.chars().take(20).collect()).collect()
}

fn letters(line: &str) -> String {
    line.chars().filter(char::is_ascii_alphanumeric).collect()
}

#[test]
#[ignore = "needs BLINDCODE_DATA"]
fn real_failed_builds_show_their_cause_at_once_or_within_three_presses() {
    let sandbox = Sandbox::new();
    let logs = data("ci-logs.jsonl.gz");
    sandbox.ok(&format!("draw {logs} --ask cause=code,flaky,infra --show log --design census --out s"));
    let file = std::fs::File::open(&shlex::split(&logs).unwrap()[0]).unwrap();
    let rows = std::io::BufReader::new(flate2::read::GzDecoder::new(file)).lines();
    let rows: Vec<Value> = rows.map(|line| serde_json::from_str(&line.unwrap()).unwrap()).collect();
    let sample = sandbox.json("export s --what sample --format json");

    let mut screen = Pty::spawn(&sandbox.command(CODE), 120, 40);
    let mut presses_needed = Vec::new();
    for number in 1..=rows.len() {
        let title = screen.wait_for(&format!("card {number} of")).text().lines().next().unwrap().to_owned();
        let card =
            sample.as_array().unwrap().iter().find(|card| title.contains(card["card"].as_str().unwrap()));
        let row = rows.iter().find(|row| row["id"] == card.unwrap()["id"]).unwrap();
        let marks = marks_of(row["why"].as_str().unwrap());
        let needed = (0..=3).find(|&presses| {
            if presses > 0 {
                // The help comes and goes, to show when the key has been dealt with.
                screen.send("]?").wait_for(" Help ").send("?").wait_until_gone(" Help ");
            }
            screen.text().lines().map(letters).any(|line| marks.iter().any(|mark| line.contains(mark)))
        });
        if needed != Some(0) {
            println!("{}: {needed:?}", row["id"]);
        }
        presses_needed.push(needed);
        screen.send("\x1b[C");
    }
    let share = |most: usize| {
        presses_needed.iter().flatten().filter(|&&needed| needed <= most).count() * 100 / rows.len()
    };
    assert!(share(0) >= 90 && share(3) >= 97, "{}% at once, {}% within three presses", share(0), share(3));
}
