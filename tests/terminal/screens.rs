//! The whole text of each screen, at a small and a large size.

use serde_json::json;

use crate::DOWN;
use crate::pty::Pty;
use crate::support::{Sandbox, sample};

const SIZES: [(u16, u16); 2] = [(80, 24), (120, 40)];

/// Opens `blindcode` at each size in a fresh `setting`, and pins the screen that `drive` reaches.
pub fn pin(name: &str, setting: impl Fn() -> Sandbox, arguments: &str, drive: impl Fn(&mut Pty)) {
    for (columns, rows) in SIZES {
        let sandbox = setting();
        let mut screen = Pty::spawn(&sandbox.command(arguments), columns, rows);
        drive(&mut screen);
        let lines: Vec<String> = screen.text().lines().map(|line| line.trim_end().to_owned()).collect();
        let folder = sandbox.path("").canonicalize().unwrap().display().to_string();
        let text = lines.join("\n").replace(env!("CARGO_PKG_VERSION"), "VERSION").replace(&folder, "FOLDER");
        insta::with_settings!({ prepend_module_to_snapshot => false, omit_expression => true }, {
            insta::assert_snapshot!(format!("{name}_{columns}x{rows}"), text);
        });
    }
}

fn steps() -> Sandbox {
    let sandbox = Sandbox::new();
    let design = "--codebook steps --rule class=rule -n 6 --seed 3 --coders ann,bob";
    sandbox.ok(&format!("draw {} {design} --out s", sample("steps.jsonl")));
    sandbox
}

fn disputed_steps() -> Sandbox {
    let sandbox = steps();
    sandbox.code("s", "ann", |_| json!({ "class": "poll", "mj": "M", "note": "only waits" }));
    sandbox.code("s", "bob", |_| json!({ "class": "read", "mj": "M" }));
    sandbox
}

#[test]
fn home() {
    pin("home", Sandbox::new, "", |screen| _ = screen.wait_for("New study"));
}

#[test]
fn new_study() {
    let with_rows = || {
        let sandbox = Sandbox::new();
        sandbox.write("rows.csv", "id,team,text\n1,north,It broke\n2,south,It works\n3,north,It is slow\n");
        sandbox
    };
    pin("new_study", with_rows, "", |screen| {
        screen.wait_for("New study").send("n").wait_for("The file to draw from");
        screen.send("rows.csv\r").wait_for("rows.csv: 3 rows");
        // The seed is random until one is typed.
        screen.send(&DOWN.repeat(10)).send("4242\r").wait_for("Seed         4242 ");
    });
}

#[test]
fn help() {
    pin("help_guide", steps, "code s --coder ann", |screen| _ = screen.wait_for("Guide"));
    pin("help_keys", steps, "code s --coder ann", |screen| {
        screen.wait_for("Guide").send("\t").wait_for("The option with that key");
    });
}

#[test]
fn coding() {
    pin("coding", steps, "code s --coder ann", |screen| {
        screen.wait_for("Guide").send("\r").wait_for("0 done");
    });
    pin("coding_second_question", steps, "code s --coder ann", |screen| {
        screen.wait_for("Guide").send("\rpm;unsure\rr").wait_for("class: read");
    });
}

#[test]
fn waiting() {
    let half_done = || {
        let sandbox = steps();
        sandbox.code("s", "ann", |_| json!({ "class": "poll", "mj": "M" }));
        sandbox
    };
    pin("waiting", half_done, "code s --coder ann", |screen| _ = screen.wait_for("Waiting for bob"));
}

#[test]
fn review() {
    let arguments = "review s --reviewer cat";
    pin("review_list", disputed_steps, arguments, |screen| _ = screen.wait_for("6 disagreements"));
    pin("review_card", disputed_steps, arguments, |screen| {
        screen.wait_for("6 disagreements").send("\r").wait_for("1 of 6");
    });
    pin("review_table", disputed_steps, arguments, |screen| {
        screen.wait_for("6 disagreements").send("t").wait_for("across");
    });
}

#[test]
fn report() {
    pin("report", disputed_steps, "review s --reviewer cat", |screen| {
        screen.wait_for("6 disagreements").send("r").wait_for("in short");
    });
}

#[test]
fn the_review_and_the_report_count_the_same_cards_in_a_rules_table() {
    let sandbox = Sandbox::new();
    // On the last two rows the question applies for one coder alone, so the coders do not agree.
    sandbox.write("codes.csv", "id,guess,a_kind,a_size,b_kind,b_size\nr1,big,bug,small,bug,small\nr2,big,bug,small,idea,\nr3,big,bug,small,idea,\n");
    let size = r#"{ id = "size", type = "choice", when = { kind = "bug" }, option = [{ id = "big" }, { id = "small" }] }"#;
    let kind = r#"{ id = "kind", type = "choice", option = [{ id = "bug" }, { id = "idea" }] }"#;
    sandbox.write("book.toml", format!("question = [{kind}, {size}]"));
    sandbox.ok("import codes.csv --codebook book.toml --coders a,b --rule size=guess --out s");
    let report = sandbox.json("report s --format json");
    assert_eq!(
        report["questions"]["size"]["rule"]["pairs"][0]["confusion"],
        json!({ "big": { "small": 1 } })
    );
    let mut screen = Pty::spawn(&sandbox.command("review s --reviewer cat"), 80, 24);
    screen.wait_for("2 disagreements").send("t").wait_for("table 1 of 3").send("\t\t");
    screen.wait_for("big by the rule, small by the agreeing coders: 1 card");
}
