//! Times the coding screen from a key's arrival to the whole frame that answers it, on a real
//! pseudo-terminal, with each answer synced to the disk that holds the current folder.
//!
//!     cargo run --release --example screen_speed [FILE FLAGS]...
//!
//! Each file of your own, with the flags that say what its cards show, is timed too:
//! `logs.jsonl '--show log'` or `steps.jsonl '--codebook steps'`.

#[path = "../tests/terminal/rehearsal.rs"]
mod rehearsal;

use std::io::Write;
use std::path::Path;
use std::time::{Duration, Instant};

use blindcode::text::{shell_word, thousands};
use rehearsal::{Pty, Stage};
use serde_json::{Value, json};

const KEYS: usize = 1_000;
const STEPS: &str = include_str!("../samples/steps.jsonl");

fn main() {
    let stage = Stage::new();
    println!("{:48}{:>10}{:>10}{:>10}", "milliseconds, at 140x40", "median", "99%", "most");
    answering(&stage);
    bare_sync(&stage);
    for (file, flags) in
        Vec::from_iter(std::env::args().skip(1)).chunks_exact(2).map(|pair| (&pair[0], &pair[1]))
    {
        own_cards(&stage, Path::new(file), flags);
    }
    long_log(&stage);
    let prose = "A line of a long log, which is wide enough that the screen has to wrap it at least once.\n";
    scrolling(&stage, "lines", &prose.repeat(5_000_000 / prose.len()));
    scrolling(&stage, "one line", &"界面 wide, unbroken text ".repeat(200_000));
}

/// A study of 10,000 steps, which is slower to open and to answer than any of a usual size.
fn answering(stage: &Stage) {
    let steps = STEPS.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    let renamed = steps.cycle().zip(0..10_000).map(|(mut step, id)| {
        step["id"] = json!(id);
        format!("{step}\n")
    });
    std::fs::write(stage.path("steps.jsonl"), renamed.collect::<String>()).unwrap();
    stage.run("draw steps.jsonl --codebook steps --design census --out steps");
    let mut screen = stage.open("code steps --coder ann", 140, 40);
    screen.wait_for("Guide").send("\r");
    let times = (1..=KEYS).map(|card| {
        screen.send("p").wait_for("class: poll");
        timed(&mut screen, "m", |text| text.contains(&format!(" {} done", thousands(card))))
    });
    print("last key to the next card, with sync", times.collect());
    screen.send("\x03").finish();
    let openings = (0..20).map(|_| opening(stage, "steps", "of 10,000"));
    print("opening 10,000 cards, 1,000 answered", openings.collect());
}

/// From the key that ends a card to the next card, on up to [`KEYS`] rows of a file.
fn own_cards(stage: &Stage, file: &Path, flags: &str) {
    let name = file.file_name().unwrap().display().to_string();
    let has_codebook = flags.contains("--codebook steps");
    let question = if has_codebook { "" } else { "--ask mj=m,j" };
    let file = shell_word(file.canonicalize().unwrap().display());
    let study = shell_word(format!("study of {name}"));
    stage.run(&format!("draw {file} {flags} {question} -n {KEYS} --design equal --out {study}"));
    let mut screen = stage.open(&format!("code {study} --coder ann"), 140, 40);
    if has_codebook {
        screen.wait_for("Guide").send("\r");
    }
    screen.wait_for("0 done");
    let mut times = Vec::new();
    while !screen.text().contains("cards answered") {
        if has_codebook {
            screen.send("p").wait_for("class: poll");
        }
        // The same key twice in a row would be taken for a slip.
        let key = ["m", "j"][times.len() % 2];
        let done = format!(" {} done", thousands(times.len() + 1));
        times.push(timed(&mut screen, key, |text| text.contains(&done)));
    }
    print(&format!("last key to the next card, {name}"), times);
}

/// A log of 20 MB, with times, colours and an error in every thousand lines.
fn long_log(stage: &Stage) {
    let line = |number: usize| {
        let time = format!("2031-03-04T10:{:02}:{:02}.{number:07}Z", number / 60 % 60, number % 60);
        match number % 1000 {
            0 => format!("{time} \x1b[1;31merror\x1b[0m: request {number} was refused by the server\n"),
            _ => format!(
                "{time} \x1b[32m[INFO]\x1b[0m Built the module at src/part{number}/main.rs in 0.2 s\n"
            ),
        }
    };
    let log: String = (0..20_000_000 / line(100_001).len()).map(line).collect();
    std::fs::write(stage.path("log.jsonl"), json!({ "id": 1, "log": log }).to_string()).unwrap();
    stage.run("draw log.jsonl --ask ok=yes,no --show log --design census --out log");
    print("opening a 20 MB log", (0..20).map(|_| opening(stage, "log", "was refused")).collect());
}

fn opening(stage: &Stage, study: &str, phrase: &str) -> Duration {
    let start = Instant::now();
    let mut screen = stage.open(&format!("code {study} --coder ann"), 140, 40);
    screen.wait_for(phrase);
    let time = start.elapsed();
    screen.send("\x03").finish();
    time
}

/// What the disk alone takes for an answer.
fn bare_sync(stage: &Stage) {
    let mut file = std::fs::File::create(stage.path("bare")).unwrap();
    let times = (0..KEYS).map(|_| {
        let start = Instant::now();
        file.write_all(&[b'x'; 250]).and_then(|()| file.sync_data()).unwrap();
        start.elapsed()
    });
    print("for comparison, an append and sync alone", times.collect());
}

fn scrolling(stage: &Stage, name: &str, text: &str) {
    std::fs::write(stage.path("long.jsonl"), json!({ "id": 1, "text": text }).to_string()).unwrap();
    stage.run(&format!("draw long.jsonl --ask ok=yes,no --show text --design census --out '{name}'"));
    let mut screen = stage.open(&format!("code '{name}' --coder ann"), 140, 40);
    screen.wait_for("more lines");
    let place = |text: &str| text.lines().find(|line| line.contains("▸ ok")).unwrap_or_default().to_owned();
    let keys = ["\x1b[B", "\x1b[6~", "\x1b[6~", "\x1b[F", "\x1b[5~", "\x1b[A", "\x1b[H"];
    let times = keys.iter().cycle().take(KEYS).map(|key| {
        let before = place(&screen.text());
        timed(&mut screen, key, |text| place(text) != before)
    });
    print(&format!("scrolling a 5 MB card ({name})"), times.collect());
}

fn timed(screen: &mut Pty, key: &str, is_answered: impl Fn(&str) -> bool) -> Duration {
    let start = Instant::now();
    screen.send(key).wait_until("the next frame", is_answered);
    start.elapsed()
}

fn print(work: &str, mut times: Vec<Duration>) {
    times.sort_unstable();
    let at = |percent: usize| times[(times.len() * percent).div_ceil(100) - 1].as_secs_f64() * 1000.0;
    println!("{work:48}{:10.2}{:10.2}{:10.2}", at(50), at(99), at(100));
}
