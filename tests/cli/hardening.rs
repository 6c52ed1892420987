//! Kills at random moments, many writers, failing disks and arbitrary bytes.

use std::process::Stdio;
use std::time::{Duration, Instant};

use blindcode::codebook::Gaps;
use blindcode::draw::Stream;
use blindcode::population::{ReadOptions, Source};
use blindcode::study::{Access, Study};
use blindcode::workflow::{replies, submit};
use proptest::prelude::*;

use crate::fixture::{ROWS, files, finished, reading, study};
use crate::support::{Sandbox, seeded};

/// Each seat's assigned and answered cards, from a study that must be whole.
fn counts(sandbox: &Sandbox) -> Option<(usize, Vec<(usize, usize)>)> {
    let study = sandbox.path("s").exists().then(|| Study::open(&sandbox.path("s")).unwrap())?;
    let revealed = study.reveal(Access::Peek("test")).unwrap();
    assert_eq!(study.cards().unwrap().len(), revealed.key.len());
    Some((
        study.revision(),
        study.status().unwrap().seats.iter().map(|seat| (seat.assigned, seat.answered)).collect(),
    ))
}

/// Kills `line` sixty times, at moments spread over its running time. The study `s` must each time
/// be as it was before or as it is after, and the command must then be able to finish the job.
fn survives_kills(sandbox: &Sandbox, line: &str) {
    let has_study = sandbox.path("s").exists();
    if has_study {
        sandbox.copy("s", "before");
    }
    let (before, start) = (counts(sandbox), Instant::now());
    sandbox.ok(line);
    let (took, after) = (start.elapsed(), counts(sandbox));
    assert_ne!(before, after);
    let mut stream = Stream::new(1, line);
    for _ in 0..60 {
        if has_study {
            sandbox.copy("before", "s")
        } else {
            std::fs::remove_dir_all(sandbox.path("s")).unwrap()
        }
        let mut child = sandbox.command(line).stderr(Stdio::null()).spawn().unwrap();
        std::thread::sleep(took.mul_f64(stream.below(1100) as f64 / 1000.0));
        child.kill().unwrap();
        let acknowledged = child.wait().unwrap().success();
        if counts(sandbox) != after {
            assert!(!acknowledged && counts(sandbox) == before);
            sandbox.ok(line);
            assert_eq!(counts(sandbox), after);
        }
    }
}

#[test]
fn a_killed_draw_leaves_a_whole_study_or_none() {
    survives_kills(&files(), "draw rows.jsonl --codebook book.toml -n 8 --seed 1 --out s");
}

#[test]
fn a_killed_submit_saves_all_or_nothing() {
    let sandbox = study("");
    sandbox.write("a.json", sandbox.answers("s", "ann", reading));
    survives_kills(&sandbox, "submit s --coder ann a.json --seal");
}

#[test]
fn a_killed_amendment_happens_whole_or_not_at_all() {
    let sandbox = finished("");
    sandbox.edit("book.toml", "It is broken.", "It once worked.");
    survives_kills(&sandbox, "amend s --codebook book.toml --reason narrower");
}

#[test]
fn a_killed_extension_happens_whole_or_not_at_all() {
    let sandbox = files();
    sandbox.ok("draw rows.jsonl --codebook book.toml -n 4 --out s");
    sandbox.code("s", "ann", reading);
    survives_kills(&sandbox, "extend s --times 2");
}

#[test]
#[cfg(unix)]
fn nine_coders_race_for_eight_seats_and_write_at_once() {
    let sandbox = study("--coders 8");
    let with = blindcode::text::shell_word(crate::with::GOOD);
    let start = |coder| {
        sandbox
            .command(&format!("code s --coder c{coder} --with {with} --batch-size 1 --seal"))
            .stderr(Stdio::null())
            .spawn()
    };
    let children: Vec<_> = (0..9).map(|coder| start(coder).unwrap()).collect();
    let seated =
        children.into_iter().filter_map(|mut child| child.wait().unwrap().success().then_some(())).count();
    assert_eq!((seated, counts(&sandbox).unwrap().1), (8, vec![(ROWS, ROWS); 8]));
    sandbox.ok("verify s");
}

/// Runs a command under a shell prefix, and returns its stderr, since it must fail.
#[cfg(unix)]
fn fails_under(sandbox: &Sandbox, prefix: &str, line: &str) -> String {
    let script = format!("{prefix} {} {line}", blindcode::text::shell_word(env!("CARGO_BIN_EXE_blindcode")));
    let output = std::process::Command::new("sh")
        .args(["-c", &script])
        .current_dir(sandbox.path(""))
        .output()
        .unwrap();
    assert_eq!(output.status.code(), Some(1), "{line}");
    String::from_utf8(output.stderr).unwrap()
}

#[test]
#[cfg(unix)]
fn a_full_disk_loses_nothing_and_leaves_nothing_half_made() {
    // A limit on file size makes writes stop partway, as a full disk does.
    let limit = |blocks: u32| format!("trap '' XFSZ; ulimit -f {blocks};");
    let sandbox = study("");
    sandbox.write("a.json", sandbox.answers("s", "ann", reading));
    sandbox.edit("book.toml", "Read the text.", &"Read. ".repeat(999));
    let (before, listing) =
        (sandbox.everything_in("s"), || std::fs::read_dir(sandbox.path("")).unwrap().count());
    let entries = listing();
    for line in [
        "submit s --coder ann a.json",
        "amend s --codebook book.toml --reason r --wording-only",
        "draw rows.jsonl --codebook book.toml -n 4 --out t",
    ] {
        crate::support::assert_says(&fails_under(&sandbox, &limit(3), line), &["cannot write"]);
        assert_eq!((sandbox.everything_in("s") == before, listing()), (true, entries), "{line}");
    }
    sandbox.ok("submit s --coder ann a.json");
}

#[test]
#[cfg(target_os = "linux")]
fn a_read_only_study_reports_and_refuses_answers() {
    use std::os::unix::fs::MetadataExt;
    let sandbox = finished("");
    sandbox.ok("draw rows.jsonl --codebook book.toml -n 4 --out open");
    sandbox.write("a.json", sandbox.answers("open", "ann", reading));
    let chmod = |mode: &str| {
        assert!(
            std::process::Command::new("chmod")
                .args(["-R", mode, "s", "open"])
                .current_dir(sandbox.path(""))
                .status()
                .unwrap()
                .success()
        )
    };
    // Root writes anywhere unless it gives that power up.
    let is_root = sandbox.path("s").metadata().unwrap().uid() == 0;
    let prefix = if is_root { "setpriv --bounding-set -dac_override --inh-caps -dac_override" } else { "" };
    chmod("a-w");
    let script = format!(
        "{prefix} {} report s > report.txt && {prefix}",
        blindcode::text::shell_word(env!("CARGO_BIN_EXE_blindcode"))
    );
    let refusal = fails_under(&sandbox, &script, "submit open --coder ann a.json");
    chmod("u+w");
    crate::support::assert_says(&refusal, &["cannot write", "Permission denied"]);
    assert_eq!(sandbox.read("report.txt"), sandbox.ok("report s").stdout);
}

fn splice(text: &str, (at, cut, insert): &(prop::sample::Index, usize, Vec<u8>)) -> Vec<u8> {
    let (head, tail) = text.as_bytes().split_at(at.index(text.len()));
    [head, insert, tail.get(*cut..).unwrap_or_default()].concat()
}

fn splices() -> impl Strategy<Value = (prop::sample::Index, usize, Vec<u8>)> {
    let byte = prop_oneof![any::<u8>(), prop::sample::select(&b"\"{}[],:`\n09"[..])];
    (any::<prop::sample::Index>(), 0..6usize, prop::collection::vec(byte, 0..4))
}

#[test]
fn no_damage_to_a_sealed_journal_changes_an_answer_unnoticed() {
    let sandbox = finished("");
    let (journal, study) = (sandbox.read("s/coders/bob.jsonl"), Study::open(&sandbox.path("s")).unwrap());
    let answers = || study.reveal(Access::Sealed).map(|revealed| revealed.coders[1].answers.clone());
    let whole = answers().unwrap();
    proptest!(seeded(300), |(damage in splices())| {
        sandbox.write("s/coders/bob.jsonl", splice(&journal, &damage));
        prop_assert!(answers().map_or(true, |answers| answers == whole));
    });
}

#[test]
fn whatever_is_accepted_of_a_mangled_reply_is_a_valid_answer() {
    let sandbox = study("");
    let reply = format!("Here:\n```json\n{}\n```\n", sandbox.answers("s", "ann", reading));
    let study = Study::open(&sandbox.path("s")).unwrap();
    let (blind, options) = (
        study.desk(&"ann".parse().unwrap(), Duration::ZERO).unwrap().blind().clone(),
        ReadOptions::default(),
    );
    let terms = submit::Terms {
        values: Default::default(),
        replace: false,
        model: None,
        is_behind: &|_| false,
        batch: None,
    };
    proptest!(seeded(400), |(damage in splices())| {
        let table = replies::keyed_rows(Source::memory("reply", splice(&reply, &damage)), &options, "card");
        let checked = table.and_then(|table| submit::check(&blind, &table.rows, &terms));
        for (_, answer) in checked.map(|checked| checked.answers).unwrap_or_default() {
            prop_assert_eq!(blind.codebook.accept(&answer, Gaps::Refused).ok(), Some(answer));
        }
    });
}
