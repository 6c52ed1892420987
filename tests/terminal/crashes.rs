//! Kills and full disks lose no answer that the screen has acknowledged.

use std::process::Command;

use rand::{RngExt, SeedableRng};

use crate::pty::Pty;
use crate::support::Sandbox;
use crate::{CTRL_C, done};

#[test]
fn sixty_kills_at_random_points_lose_no_acknowledged_answer() {
    let sandbox = Sandbox::new();
    sandbox.write("rows.csv", (0..800).fold("id,text".to_owned(), |rows, n| format!("{rows}\n{n},row {n}")));
    sandbox.ok("draw rows.csv --ask ok=yes,no --show text --design census --out s");
    let key = |card: usize| if card.is_multiple_of(3) { 'n' } else { 'y' };
    let (mut random, mut acknowledged) = (rand_chacha::ChaCha8Rng::seed_from_u64(1), 0);
    for _ in 0..60 {
        let mut screen = sandbox.open("code s --coder ann");
        let resumed = done(&screen.wait_for(" done").text());
        assert!(resumed >= acknowledged, "{acknowledged} were acknowledged and {resumed} are left");
        // The kill lands somewhere in the rest of a burst that is still being answered.
        let (burst, seen) = ((resumed..resumed + 12).map(key).collect::<String>(), random.random_range(0..5));
        screen.press_each(&burst).wait_until("some answers", |text| done(text) >= resumed + seen);
        screen.signal("KILL").finish();
        acknowledged = done(&screen.text());
    }
    sandbox.open("code s --coder ann").wait_for(" done").send(CTRL_C).finish();
    let journal = sandbox.journal("ann");
    let keys: String = journal.iter().map(|answer| &answer["values"]["ok"].as_str().unwrap()[..1]).collect();
    assert!(keys.len() >= acknowledged);
    assert_eq!(keys, (0..keys.len()).map(key).collect::<String>());
    assert_eq!(sandbox.answered("ann"), keys.len());
}

#[test]
fn a_torn_line_is_reported_and_coding_resumes_after_the_whole_ones() {
    let sandbox = Sandbox::with_yes_or_no(5);
    sandbox.open("code s --coder ann").wait_for("0 done").press_each("yyy").send(CTRL_C).finish();
    sandbox.write("s/coders/ann.jsonl", sandbox.read("s/coders/ann.jsonl") + "{\"answer\":{\"ca");
    sandbox.open("code s --coder ann").wait_for("card 4 of 5").wait_for("torn").send("n").wait_for("4 done");
    assert_eq!(sandbox.answered("ann"), 4);
}

#[test]
fn a_full_disk_keeps_the_card_on_screen_with_the_error() {
    let sandbox = Sandbox::with_yes_or_no(40);
    // A limit on the size of files fails a write partway, as a full disk does.
    let (plain, mut limited) = (sandbox.command(""), Command::new("sh"));
    limited
        .args(["-c", "trap '' XFSZ; ulimit -f 4; exec \"$0\" code s --coder ann"])
        .arg(plain.get_program());
    limited.current_dir(sandbox.path("")).env("BLINDCODE_HOME", sandbox.path("home"));
    let mut screen = Pty::spawn(&limited, 80, 24);
    screen.wait_for("0 done").press_each(&"y".repeat(40)).wait_for("Not saved").wait_for("cannot write");
    let saved = done(&screen.text());
    screen.wait_for(&format!("card {} of 40", saved + 1)).send(CTRL_C).wait_for("Some work is not saved");
    assert_eq!(screen.send(CTRL_C).finish(), 1);
    assert!(screen.is_restored());
    screen.wait_for("some work was not saved");
    assert_eq!(sandbox.journal("ann").len(), saved);
}

#[test]
fn a_write_that_failed_can_be_tried_again() {
    let sandbox = Sandbox::with_yes_or_no(3);
    let mut screen = sandbox.open("code s --coder ann");
    screen.wait_for("0 done");
    std::fs::rename(sandbox.path("s/coders"), sandbox.path("away")).unwrap();
    screen.send("n").wait_for("Not saved");
    std::fs::rename(sandbox.path("away"), sandbox.path("s/coders")).unwrap();
    screen.send("\r").wait_for("card 2 of 3");
    assert_eq!(sandbox.journal("ann")[0]["values"]["ok"], "no");
}
