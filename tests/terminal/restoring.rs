//! However a screen ends, the terminal is given back.

use std::process::Command;

use crate::CTRL_C;
use crate::pty::Pty;
use crate::support::Sandbox;

#[test]
fn quitting_restores_the_terminal() {
    let sandbox = Sandbox::with_yes_or_no(3);
    for keys in [CTRL_C, "\x1bq"] {
        let mut screen = sandbox.open("code s --coder ann");
        assert!(!screen.wait_for("0 done").is_restored());
        assert_eq!(screen.send(keys).finish(), 0);
        assert!(screen.is_restored() && !screen.screen().hide_cursor());
    }
}

#[test]
fn a_signal_restores_the_terminal_and_prints_a_note_that_has_no_answer() {
    let sandbox = Sandbox::with_yes_or_no(3);
    for signal in ["TERM", "INT", "HUP", "QUIT"] {
        let mut screen = sandbox.open("code s --coder ann");
        screen.wait_for("0 done").send(";half a thought").wait_for("half a thought");
        assert_eq!(screen.signal(signal).finish(), 1, "{signal}");
        assert!(screen.is_restored() && !screen.screen().hide_cursor(), "{signal}");
        screen.wait_for("stopped by a signal").wait_for("“half a thought”");
    }
}

#[test]
fn a_signal_saves_an_open_note_on_a_finished_card() {
    let sandbox = Sandbox::with_yes_or_no(3);
    let mut screen = sandbox.open("code s --coder ann");
    screen.wait_for("0 done").send("y<;in time").wait_for("in time").signal("TERM").finish();
    assert_eq!(sandbox.journal("ann")[1]["note"], "in time");
}

#[test]
fn an_error_restores_the_terminal_and_is_printed() {
    let sandbox = Sandbox::with_yes_or_no(2);
    sandbox.code("s", "bob", |_| serde_json::json!({ "ok": "no" }));
    let mut screen = sandbox.open("code s --coder ann");
    screen.wait_for("0 done").press_each("yy").wait_for("All 2 cards answered");
    sandbox.write("s/key.jsonl", "");
    assert_eq!(screen.send("\r").finish(), 1);
    assert!(screen.is_restored());
    screen.wait_for("key.jsonl has changed");
}

/// The test runs itself again on a terminal, where it opens the home screen and panics when told.
#[test]
fn a_panic_restores_the_terminal_before_its_message() {
    const INSIDE: &str = "BLINDCODE_TEST_PANICS";
    if std::env::var_os(INSIDE).is_some() {
        let mut signals = signal_hook::iterator::Signals::new([signal_hook::consts::SIGUSR1]).unwrap();
        std::thread::spawn(blindcode::tui::home);
        signals.forever().next();
        panic!("as planned");
    }
    let (sandbox, mut command) = (Sandbox::new(), Command::new(std::env::current_exe().unwrap()));
    command.args(["--nocapture", "a_panic_restores"]).env(INSIDE, "1").env_remove("RUST_BACKTRACE");
    let mut screen = Pty::spawn(command.env("BLINDCODE_HOME", sandbox.path("home")), 80, 40);
    screen.wait_for("New study").signal("USR1").finish();
    assert!(screen.is_restored());
    screen.wait_for("as planned");
}

#[test]
fn a_slow_input_shows_a_spinner_that_leaves_no_trace() {
    let sandbox = Sandbox::new();
    let pipe = sandbox.path("rows");
    assert!(Command::new("mkfifo").arg(&pipe).status().unwrap().success());
    let mut screen = sandbox.open("draw rows --ask ok=yes,no --show text -n 2 --out s");
    screen.wait_for("Reading ");
    std::fs::write(pipe, "id,text\n1,a\n2,b\n3,c\n").unwrap();
    assert_eq!(screen.wait_for("Next").finish(), 0);
    assert!(!screen.text().contains("Reading "), "{}", screen.text());
}
