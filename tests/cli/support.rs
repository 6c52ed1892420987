//! A scratch folder in which to run the program.

use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

pub struct Sandbox(tempfile::TempDir);

pub struct Run {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Sandbox {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// One that holds a copy of a folder of `tests/fixtures`.
    #[allow(dead_code, reason = "the tests of the terminal share this file")]
    pub fn with_fixtures(name: &str) -> Self {
        let sandbox = Self::new();
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures").join(name);
        for entry in walkdir::WalkDir::new(&folder)
            .into_iter()
            .map(Result::unwrap)
            .filter(|entry| entry.path().is_file())
        {
            sandbox.write(
                entry.path().strip_prefix(&folder).unwrap().to_str().unwrap(),
                std::fs::read(entry.path()).unwrap(),
            );
        }
        sandbox
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), bytes).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    /// Makes the folder `to` a copy of `from`.
    pub fn copy(&self, from: &str, to: &str) {
        let _ = std::fs::remove_dir_all(self.path(to));
        for entry in walkdir::WalkDir::new(self.path(from)).into_iter().map(Result::unwrap) {
            let target = self.path(to).join(entry.path().strip_prefix(self.path(from)).unwrap());
            if entry.path().is_dir() {
                std::fs::create_dir(target).unwrap()
            } else {
                _ = std::fs::copy(entry.path(), target).unwrap()
            }
        }
    }

    /// Replaces the first `from` in a file, which must be there.
    pub fn edit(&self, name: &str, from: &str, to: &str) {
        let text = self.read(name);
        assert!(text.contains(from), "{name} has no {from}");
        self.write(name, text.replacen(from, to, 1));
    }

    /// `blindcode` with these arguments, split as a shell would, and this folder as home.
    pub fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_blindcode"));
        command.args(shlex::split(line).unwrap()).current_dir(self.0.path());
        command
            .env("HOME", self.0.path())
            .env("BLINDCODE_HOME", self.path("home"))
            .env_remove("RUST_BACKTRACE");
        command
    }

    pub fn run_with_input(&self, line: &str, stdin: impl Into<Vec<u8>>) -> Run {
        let output = assert_cmd::Command::from_std(self.command(line)).write_stdin(stdin).output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Run { code: output.status.code(), stdout: text(output.stdout), stderr: text(output.stderr) }
    }

    pub fn run(&self, line: &str) -> Run {
        self.run_with_input(line, "")
    }

    /// Runs a command that must succeed.
    #[track_caller]
    pub fn ok(&self, line: &str) -> Run {
        let run = self.run(line);
        assert_eq!(run.code, Some(0), "{line}\n{}", run.stderr);
        run
    }

    #[track_caller]
    pub fn json(&self, line: &str) -> Value {
        serde_json::from_str(&self.ok(line).stdout).unwrap()
    }

    /// Runs a command that must exit with 1 or 2 and say each of `phrases`. Returns its stderr.
    #[track_caller]
    pub fn fails(&self, line: &str, phrases: &[&str]) -> String {
        let run = self.run(line);
        assert!(matches!(run.code, Some(1 | 2)), "{line} exited with {:?}\n{}", run.code, run.stderr);
        assert_says(&run.stderr, phrases);
        run.stderr
    }

    /// The labels of a coder's unanswered cards, in their order, each with its sections' text.
    pub fn cards(&self, study: &str, coder: &str) -> Vec<(String, String)> {
        let pack = self.json(&format!("pack {study} --coder {coder} --format json"));
        let text = |value: &Value| value.as_str().unwrap().to_owned();
        let card = |card: &Value| {
            let sections = card["sections"].as_array().unwrap().iter();
            (
                text(&card["card"]),
                sections.map(|section| text(&section["text"])).collect::<Vec<_>>().join("\n"),
            )
        };
        pack["cards"].as_array().unwrap().iter().map(card).collect()
    }

    /// A file's worth of answers to a coder's unanswered cards, each made from the card's text.
    pub fn answers(&self, study: &str, coder: &str, answer: impl Fn(&str) -> Value) -> String {
        let answers = self.cards(study, coder).into_iter().map(|(label, text)| {
            let mut answer = answer(&text);
            answer["card"] = label.into();
            answer
        });
        answers.collect::<Value>().to_string()
    }

    /// Answers all of a coder's cards and seals.
    #[track_caller]
    pub fn code(&self, study: &str, coder: &str, answer: impl Fn(&str) -> Value) {
        let answers = self.answers(study, coder, answer);
        let run = self.run_with_input(&format!("submit {study} --coder {coder} - --seal"), answers);
        assert_eq!(run.code, Some(0), "{}", run.stderr);
    }
}

/// Line breaks in `text` count as spaces, so that wrapping does not matter.
#[track_caller]
pub fn assert_says(text: &str, phrases: &[&str]) {
    let flat = text.split_whitespace().collect::<Vec<_>>().join(" ");
    for phrase in phrases {
        assert!(flat.contains(phrase), "missing `{phrase}` in:\n{text}");
    }
}

/// A bundled sample, as an argument.
pub fn sample(name: &str) -> String {
    argument(&Path::new(env!("CARGO_MANIFEST_DIR")).join("samples").join(name))
}

/// A file of outside data, as an argument. Tests that use it are ignored by default.
pub fn data(name: &str) -> String {
    let folder = std::env::var_os("BLINDCODE_DATA").expect("BLINDCODE_DATA names the data folder");
    argument(&Path::new(&folder).join(name).canonicalize().unwrap())
}

fn argument(path: &Path) -> String {
    blindcode::text::shell_word(path.display())
}

/// Settings for a property test that tries the same cases on every run.
pub fn seeded(cases: u32) -> proptest::test_runner::Config {
    use proptest::test_runner::{Config, RngSeed};
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
