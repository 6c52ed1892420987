//! The whole job, from the home screen.

use crate::support::{Sandbox, assert_says, data};
use crate::{DOWN, END, ESC, UP};

/// From a table with no ids to a ruled, saved report, with two coders taking turns at one terminal.
fn from_file_to_report(sandbox: &Sandbox, typed_path: &str, rows: &str) {
    let mut screen = sandbox.open("");
    screen.wait_for("New study").send("n").wait_for("The file to draw from").send(typed_path).send("\r");
    screen.wait_for(&format!("issues.csv: {rows} rows")).send("\r\r").wait_for("Your question");
    screen.send("kind=bug,feature,question\r\rtitle\rbody\rdone\r").wait_for("title, body");
    screen.send("10\r").wait_for("10 cards: a margin of").send(&DOWN.repeat(2)).send("repo\rlabel\r");
    screen.wait_for("$ blindcode draw").send(END).send(UP).send("\r").wait_for("as coders would see it");
    screen.send(ESC).wait_for("New study").send(END).send("\r").wait_for("Before you draw").send("\r");

    screen.wait_for("Drew 10 cards").send("\r").wait_for("Who is coding?").send("ann\r");
    screen.wait_for("card 1 of 10").press_each("bbbbbfffff").wait_for("All 10 cards answered").send("\r");
    screen
        .wait_for("Waiting for")
        .send("cbob\r")
        .wait_for("card 1 of 10")
        .press_each("fffffbbbqq")
        .send("\r");

    screen.wait_for("2 disagreements to rule on").send("v").wait_for("Who is reviewing?").send("cat\r\rbq");
    screen.wait_for("2 ruled").send("r").wait_for(" Report ").send("s\r\r").wait_for("Saved ");
    screen.send("s\r\r").wait_for("Replace the file?").send("nq").wait_for("✓ finished");
    assert_eq!(screen.send("q").finish(), 0);

    assert_says(&sandbox.read("issues-study/report.html"), &["<svg", "80.0%"]);
    let report = sandbox.json("report issues-study --format json");
    assert_eq!(report["questions"]["kind"]["shares"]["question"]["sample"]["value"].as_f64(), Some(0.1));
    sandbox.ok("verify issues-study");
    sandbox.open("").wait_for("issues-study").wait_for("✓ finished");
}

#[test]
fn a_table_becomes_a_ruled_and_saved_report_without_leaving_the_screens() {
    let sandbox = Sandbox::new();
    let row = |n: usize| {
        format!(
            "{},{},Title {n},\"Body {n}\nand more\"\n",
            ["a/x", "b/y"][n % 2],
            ["bug", "feature", "question"][n % 3]
        )
    };
    sandbox.write(
        "exports/issues.csv",
        "repo,label,title,body\n".to_owned() + &(0..60).map(row).collect::<String>(),
    );
    from_file_to_report(&sandbox, "ex\tis", "60");
}

#[test]
#[ignore = "needs BLINDCODE_DATA"]
fn real_issues_become_a_ruled_and_saved_report() {
    from_file_to_report(&Sandbox::new(), &data("issues.csv"), "1,500");
}

#[test]
fn the_demo_reaches_a_report() {
    let sandbox = Sandbox::new();
    let mut screen = sandbox.open("");
    screen.wait_for("Demo").send("d").wait_for("Guide").send("\r").send(&"pm".repeat(12));
    screen.wait_for("cards answered").send("\r").wait_for(" Report ").wait_for("kappa");
}

#[test]
fn a_study_that_is_not_listed_is_opened_by_its_folder() {
    let sandbox = Sandbox::with_yes_or_no(3);
    std::fs::rename(sandbox.path("s"), sandbox.path("moved")).unwrap();
    let mut screen = sandbox.open("");
    screen
        .wait_for("New study")
        .send("omov\r")
        .wait_for("Code my cards")
        .send("\r \r")
        .wait_for("cannot be a name");
    screen.send("\x15ann\ry").wait_for("1 done").send("\x1bq").wait_for("1 of 3");
}
