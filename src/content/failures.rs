//! Finds the lines of a log that say why it failed.
//!
//! A line's score is the strength of its sign of failure, scaled by where it stands. What counts
//! most is in the output of the first command that failed, and near the end of that output.

use std::ops::Range;
use std::sync::LazyLock;

use ratatui::style::Color;
use rayon::prelude::*;
use regex::bytes::{Regex, RegexSet, RegexSetBuilder};

use super::escapes::TerminalText;

/// How many errors stand out from the rest. With the end of the output, they fill about a screen.
const LEADING_ERRORS: usize = 4;
const LINES_ABOVE: usize = 1;
/// Empty lines do not count.
const LINES_BELOW: usize = 3;
/// A longer line, such as a compiler's command, holds some word of failure by chance.
const LONG_LINE_BYTES: usize = 500;
/// How many lines with text are shown from the end of a failed command's output.
const LAST_LINES: usize = 9;
/// A log of a usual length is read sooner than another thread could start.
const LEAST_LINES_A_THREAD: usize = 10_000;
/// A line that scores under this share of the best is not taken for an error.
const LEAST_SHARE: f32 = 0.05;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Sign {
    /// The shell echoes a command.
    Command,
    /// The runner says that a command failed.
    Exit,
    /// Success, progress or a stack frame, whatever words it holds.
    Harmless,
    /// A build tool repeats that something failed, and does not say what.
    Echo,
    /// A message with its cause: `error: …`, an exception, a failed assertion.
    Cause,
    /// A count of no errors, which is no failure unless another sign says so.
    NoneFailed,
    Verdict,
    Warning,
    /// A compiler or linter names a file and a line.
    Location,
    /// A word that failures use, and other lines too.
    Word,
}

/// The first pattern that a line matches gives its sign.
const SIGNS: [(Sign, &str); 10] = [
    (Sign::Command, r"^\$\x20 | ^\#\#\[group\]Run\x20"),
    (
        Sign::Exit,
        r#""\x20(failed\x20and\x20)?exited\x20with\x20[1-9] | Process\x20completed\x20with\x20exit\x20code\x20[1-9]
        | ^(Command\x20e|E)xited\x20with\x20code\x20(exit\x20status\x20)?[1-9] | ^ERROR:\x20Job\x20failed
        | script\x20returned\x20exit\x20code | ^No\x20output\x20has\x20been\x20received
        | The\x20job\x20.{0,60}exceeded\x20the\x20maximum"#,
    ),
    (
        Sign::Harmless,
        r"(?i)^\W*(ok|pass|passed|checking|compiling|download(ing|ed)|installing)\b | (?u-i:✓|✔|√)
        | \b(ok|pass|passed)\W*$ | (^|\s)at\x20\S+\x20?\(\S+\)\s*$",
    ),
    (
        Sign::Echo,
        r"(?i)npm\x20(ERR!|error) | make(\[\d+\])?:\x20\*\*\* | recipe\x20for\x20target | build\x20fail(ed|ure)
        | exit(ed)?\x20(with\x20)?(code\x20|status\x20)?[1-9] | aborting\x20due\x20to | could\x20not\x20compile
        | re-run | for\x20more\x20(information|details) | \[Help\x20\d\] | ^The\x20command\x20
        | execution\x20failed\x20for\x20task | failing\x20tests\.\x20see | are\x20test\x20failures",
    ),
    (
        Sign::Cause,
        r"(?i)(^|[\s\]:/])(fatal|error|panic|failure)(\[\w+\]|\x20[A-Z]+\d+)?[:!] | \#\#\[error\]
        | (?-i:[a-z](Error|Exception)(:|$)) | panicked\x20at | Traceback\x20\(most | segmentation\x20fault
        | assertion\x20fail | undefined\x20reference | ^\s*not\x20ok\b | ^(?-i:E\x20\x20\x20) | ---\x20FAIL | ^FAIL:
        | (?u-i:✗|✖|✘|×|✕|●|❌)\x20 | \d\x20failing | ^\s*failures: | ^\s*\d+\)\x20\S
        | ^e:\x20 | ^\s*\*\*\x20\(",
    ),
    (
        Sign::NoneFailed,
        r"(?i)\b(0|no|without)\x20(errors?|fail(ed|ures?))\b | \b(errors?|fail(ed|ures?))[:=]\x20?0\b",
    ),
    (
        Sign::Verdict,
        r"\b(FAIL|FAILED|FAILURES?|ERROR|FATAL)\b | \[error\] | (^|\s)Error\x20(at|in|on|while)\b | \d:\d+\s+error\s
        | command\x20not\x20found | No\x20such\x20file | Permission\x20denied | [Oo]ut\x20of\x20memory
        | (?i:\b[1-9]\d*\x20(errors?|fail(ed|ures?))\b | \bbut\x20(got|was|found)\b | ^\s*(expected|actual|received|got)\s*:)",
    ),
    (Sign::Warning, r"(?i)\bwarn(ing)?\b"),
    (Sign::Location, r"\w\.\w+(:\d+(:\d+)?|\(\d+,\d+\)):\x20"),
    (
        Sign::Word,
        r"(?i)(^|[\s\[({'])
        (errors?|fail(s|ed|ures?|ing)?|fatal|exception|cannot|can't|could\x20not|couldn't|unable\x20to|not\x20found
        |went\x20wrong|no\x20such|denied|refused|timed\x20out|killed|aborted|crashed|undefined|(un)?expected|invalid|missing|mismatch)
        ([\s\]):,!]|\.?$|\.\x20)",
    ),
];

static PATTERNS: LazyLock<RegexSet> = LazyLock::new(|| {
    let mut builder = RegexSetBuilder::new(SIGNS.map(|(_, pattern)| pattern));
    builder.unicode(false).ignore_whitespace(true).dfa_size_limit(16 << 20).build().expect("they are valid")
});

/// What a CI service puts before each line: perhaps a job and a step, and then the time.
static STAMP: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?-u)^([^\t]{1,80}\t[^\t]{1,80}\t)?\[?(\d{4}-\d\d-\d\d[T ])?\d\d:\d\d:\d\d[.,\d]*Z?\]? ")
        .expect("it is valid")
});

impl Sign {
    fn of(log: &TerminalText, line: usize) -> Option<Self> {
        let text = log.line(line).as_bytes();
        let text = &text[STAMP.find(text).map_or(0, |stamp| stamp.end())..];
        let mut signs = PATTERNS.matches(text).into_iter().map(|position| SIGNS[position].0);
        let is_red = || {
            let has_words = |text: &str| text.bytes().filter(u8::is_ascii_alphabetic).nth(3).is_some();
            log.spans(line)
                .any(|(text, style)| matches!(style.fg, Some(Color::Indexed(1 | 9))) && has_words(text))
        };
        match signs.next() {
            Some(Self::Word | Self::Warning) if text.len() > LONG_LINE_BYTES => None,
            Some(Self::NoneFailed) if has_count_of_failures(text) => Some(Self::Verdict),
            None if is_red() => Some(Self::Word),
            sign => sign,
        }
    }

    fn strength(self) -> f32 {
        match self {
            Self::Cause => 16.0,
            Self::Verdict | Self::Location => 9.0,
            Self::Word => 4.0,
            Self::Warning => 1.5,
            Self::Echo => 1.0,
            Self::Command | Self::Exit | Self::Harmless | Self::NoneFailed => 0.0,
        }
    }
}

/// Whether a summary such as `3 failures, 0 errors` counts any.
fn has_count_of_failures(line: &[u8]) -> bool {
    static COUNT: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?i-u)\b[1-9]\d* (errors?|fail(ed|ures?))\b|\b(errors?|fail(ed|ures?))[:=] ?[1-9]")
            .expect("it is valid")
    });
    COUNT.is_match(line)
}

/// Lines that are worth reading together.
#[derive(Clone, Debug, PartialEq)]
pub struct Passage {
    pub lines: Range<usize>,
    /// The line that the passage is about.
    pub key_line: usize,
    /// From 0 to 1.
    pub weight: f32,
}

/// Both lists are empty for a log with no sign of failure.
#[derive(Debug, Default)]
pub struct Failures {
    /// The few passages that most likely hold the cause, with the command that failed and its last lines.
    pub leading: Vec<Passage>,
    /// Every error, in order.
    pub errors: Vec<Passage>,
}

struct Scored {
    line: usize,
    sign: Sign,
    /// The position of the failed command whose output it is in.
    command: Option<usize>,
    score: f32,
}

impl Failures {
    pub fn find(log: &TerminalText) -> Self {
        let lines = (0..log.line_count()).into_par_iter().with_min_len(LEAST_LINES_A_THREAD);
        let signs: Vec<Option<Sign>> = lines.map(|line| Sign::of(log, line)).collect();
        let mut commands = failed_commands(log, &signs);
        let has_error = || signs.iter().flatten().any(|sign| sign.strength() >= Sign::Verdict.strength());
        if commands.is_empty() && !has_error() {
            return Self::default();
        }
        let exits: Vec<Passage> = commands.iter().map(|output| ending(log, output)).collect();
        if commands.is_empty() {
            commands.push(0..log.line_count());
        }

        let mut scored = scored(&signs, &commands);
        let best = scored.iter().map(|line| line.score).fold(0.0, f32::max);
        scored.retain(|line| line.score >= best * LEAST_SHARE);
        let around = |line: &Scored| passage_around(log, line.line, line.score / best);
        let is_error = |line: &&Scored| line.sign.strength() >= Sign::Word.strength();
        let mut errors: Vec<Passage> = scored.iter().filter(is_error).map(around).chain(exits).collect();
        errors.sort_by_key(|passage| passage.key_line);

        let first = &commands[0];
        let command = Passage { lines: first.start..first.start + 1, key_line: first.start, weight: 0.0 };
        let mut leading = vec![command, ending(log, first)];
        for _ in 0..LEADING_ERRORS {
            let Some(next) = scored.iter().max_by(|a, b| a.score.total_cmp(&b.score)) else { break };
            let Scored { sign, command, .. } = *next;
            let passage = around(next);
            // More of the same adds little, so other commands and other kinds of sign get their turn.
            scored.retain(|line| !passage.lines.contains(&line.line));
            for line in &mut scored {
                line.score *= if line.sign == sign { 0.7 } else { 1.0 };
                line.score *= if line.command == command { 0.7 } else { 1.0 };
            }
            leading.push(passage);
        }
        Self { leading, errors }
    }
}

/// For each command that failed, its lines up to the runner's notice.
fn failed_commands(log: &TerminalText, signs: &[Option<Sign>]) -> Vec<Range<usize>> {
    let mut commands = Vec::new();
    let mut start = 0;
    let mut notice = None;
    for (line, sign) in signs.iter().enumerate() {
        // A notice that quotes a command of several lines starts well above its last.
        if log.line(line).starts_with("The command \"") {
            notice = Some(line);
        }
        match sign {
            Some(Sign::Command) => (start, notice) = (line, None),
            Some(Sign::Exit) => {
                // A script and then its runner may each give notice of one failure.
                commands.pop_if(|earlier: &mut Range<usize>| earlier.start == start);
                commands.push(start..notice.take().unwrap_or(line) + 1);
            }
            _ => {}
        }
    }
    commands
}

fn passage_around(log: &TerminalText, key_line: usize, weight: f32) -> Passage {
    let below = (key_line + 1..log.line_count()).take(LINES_BELOW * 2);
    let last = below.filter(|&line| !log.line(line).trim().is_empty()).take(LINES_BELOW).last();
    Passage { lines: key_line.saturating_sub(LINES_ABOVE)..last.unwrap_or(key_line) + 1, key_line, weight }
}

/// The last lines of a command's output, where a cause with no sign of its own is most likely.
fn ending(log: &TerminalText, output: &Range<usize>) -> Passage {
    let with_text = output.clone().rev().filter(|&line| !log.line(line).trim().is_empty());
    let start = with_text.take(LAST_LINES + 1).last().unwrap_or(output.start);
    Passage { lines: start..output.end, key_line: output.end - 1, weight: 0.3 }
}

fn scored(signs: &[Option<Sign>], commands: &[Range<usize>]) -> Vec<Scored> {
    let strength = |line: usize| signs[line].map_or(0.0, Sign::strength);
    let score = |line: usize| {
        let sign = signs[line].filter(|sign| sign.strength() > 0.0)?;
        let next = commands.partition_point(|output| output.end <= line);
        let command = commands.get(next).filter(|output| output.contains(&line));
        let place = command.map_or(0.1, |output| {
            let nearness = 0.5 + 20.0 / (40 + output.end - line) as f32;
            if next == 0 { nearness } else { nearness * 0.6 }
        });
        // In a run of errors, the first says most.
        let follows = line > 0 && strength(line - 1) >= sign.strength();
        let score = sign.strength() * place * if follows { 0.5 } else { 1.0 };
        Some(Scored { line, sign, command: command.map(|_| next), score })
    };
    let mut scored: Vec<Scored> = (0..signs.len()).filter_map(score).collect();
    // Later errors often only follow from the first, however far from the end that is.
    if let Some(first) = scored.iter_mut().find(|line| line.command == Some(0) && line.sign == Sign::Cause) {
        first.score *= 1.5;
    }
    scored
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sign(line: &str) -> Option<Sign> {
        Sign::of(&TerminalText::new(line), 0)
    }

    #[test]
    fn failures_are_told_from_lines_that_only_use_their_words() {
        let causes = [
            "error[E0308]: mismatched types",
            "2031-03-04T10:00:01.1234567Z --- FAIL: TestSplit (0.00s)",
            "test\tRun tests\t2031-03-04T10:00:01.1Z E   assert 0 == 1",
            "KeyError: 'total'",
            "  ● cart › adds an item",
        ];
        causes.into_iter().for_each(|line| assert_eq!(sign(line), Some(Sign::Cause), "{line}"));
        assert_eq!(sign("9 runs, 3 failures, 0 errors"), Some(Sign::Verdict));
        assert_eq!(sign("##[error]Process completed with exit code 2."), Some(Sign::Exit));
        assert_eq!(sign("\x1b[31mTask never defined\x1b[0m"), Some(Sign::Word));
        let harmless = [
            "test reports_an_error ... ok",
            "  ✓ fails with a TypeError: bad input",
            "Tests run: 9, Failures: 0, Errors: 0",
            "cc -Werror -c src/error.c",
            "Compiling quick-error v1.2.3",
        ];
        harmless
            .into_iter()
            .for_each(|line| assert_eq!(sign(line).map_or(0.0, Sign::strength), 0.0, "{line}"));
    }

    #[test]
    fn the_failed_commands_error_leads_over_errors_that_did_not_stop_the_build() {
        let quiet = "working\n".repeat(100);
        let log = format!(
            "$ setup\nerror: no cache\n{quiet}$ build\n{quiet}error: the cause\n{quiet}\
             The command \"build\" exited with 1.\n$ upload\nerror: no report\n{quiet}"
        );
        let log = TerminalText::new(&log);
        let failures = Failures::find(&log);
        let best = failures.leading.iter().max_by(|a, b| a.weight.total_cmp(&b.weight)).unwrap();
        assert_eq!(log.line(best.key_line), "error: the cause");
    }

    #[test]
    fn a_log_that_went_well_has_no_failures() {
        let failures = Failures::find(&TerminalText::new("$ make\nwarning: old flag\n12 passed, 0 failed\n"));
        assert!(failures.leading.is_empty() && failures.errors.is_empty());
    }
}
