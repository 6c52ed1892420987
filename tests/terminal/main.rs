//! The screens, in the real program on a real pseudo-terminal.
#![cfg(unix)]

mod amending;
mod away;
mod cards;
mod coding;
mod crashes;
mod journeys;
#[allow(dead_code, reason = "the examples use other parts of it")]
mod pty;
mod restoring;
mod review;
mod screens;
mod stray_keys;
#[allow(dead_code, reason = "the tests of the commands use other parts of it")]
#[path = "../cli/support.rs"]
mod support;

use pty::Pty;
use support::{Sandbox, sample};

const ESC: &str = "\x1b";
const UP: &str = "\x1b[A";
const DOWN: &str = "\x1b[B";
const END: &str = "\x1b[F";
const CTRL_C: &str = "\x03";

impl Sandbox {
    /// Runs `blindcode` with these arguments at 80x24.
    fn open(&self, line: &str) -> Pty {
        Pty::spawn(&self.command(line), 80, 24)
    }

    /// A study `s` of the bundled steps, whose one question takes `y` or `n`.
    fn with_yes_or_no(cards: usize) -> Self {
        let sandbox = Self::new();
        sandbox.ok(&format!("draw {} --ask ok=yes,no --show text -n {cards} --out s", sample("steps.jsonl")));
        sandbox
    }

    fn answered(&self, coder: &str) -> usize {
        self.json("status s --format json")["coders"][coder]["answered"].as_u64().unwrap() as usize
    }

    /// The coder's current answers in `s`, in the order given, as the journal has them.
    fn journal(&self, coder: &str) -> Vec<serde_json::Value> {
        let text = self.read(&format!("s/coders/{coder}.jsonl"));
        let entries = text.lines().map(|line| serde_json::from_str::<serde_json::Value>(line).unwrap());
        entries.filter_map(|entry| entry.get("answer").cloned()).collect()
    }
}

/// The number of cards that the coding screen's title says are done.
fn done(screen: &str) -> usize {
    let (before, _) = screen.split_once(" done").unwrap_or_else(|| panic!("no count in:\n{screen}"));
    before.rsplit(' ').next().unwrap().replace(',', "").parse().unwrap()
}
