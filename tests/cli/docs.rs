//! The docs and the help say only what works.

use std::path::{Path, PathBuf};

use blindcode::cli::Cli;
use blindcode::codebook::Codebook;
use blindcode::study::Study;
use blindcode::text::{Place, shell_word};
use clap::{CommandFactory, Parser};
use pulldown_cmark::{CodeBlockKind, Event, Tag};

use crate::support::{Sandbox, assert_says};

pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

fn pages() -> impl Iterator<Item = PathBuf> {
    let docs = std::fs::read_dir(root().join("docs")).unwrap().map(|entry| entry.unwrap().path());
    docs.filter(|path| path.extension().is_some_and(|extension| extension == "md"))
        .chain([root().join("README.md")])
}

pub fn blocks(page: &Path, language: &str) -> Vec<String> {
    let text = std::fs::read_to_string(page).unwrap();
    let events: Vec<Event> = pulldown_cmark::Parser::new(&text).collect();
    let code = |pair: &[Event]| match pair {
        [Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(info))), Event::Text(code)]
            if **info == *language =>
        {
            Some(code.to_string())
        }
        _ => None,
    };
    events.windows(2).filter_map(code).collect()
}

/// The words of each call of blindcode in some lines of shell, up to any pipe or redirection.
pub fn calls(script: &str) -> Vec<Vec<String>> {
    let mut commands = Vec::<String>::new();
    for line in script.replace("\\\n", " ").lines() {
        match commands.last_mut() {
            // A quoted filter may run over several lines.
            Some(open) if open.starts_with("blindcode ") && shlex::split(open).is_none() => *open += line,
            _ => commands.push(line.trim().trim_start_matches("$ ").to_owned()),
        }
    }
    let lines = commands.iter().map(String::as_str).filter(|line| line.starts_with("blindcode "));
    let words = |line| {
        shlex::split(line)
            .unwrap()
            .into_iter()
            .take_while(|word| !["|", ">"].contains(&word.as_str()))
            .collect()
    };
    lines.map(words).collect()
}

/// Runs a page's commands in order. Where one opens the coding screen, a file stands in for the person.
fn follow(page: &str) -> String {
    let sandbox = Sandbox::new();
    for sample in std::fs::read_dir(root().join("samples")).unwrap().map(Result::unwrap) {
        sandbox.write(
            &format!("samples/{}", sample.file_name().display()),
            std::fs::read(sample.path()).unwrap(),
        );
    }
    let mut said = String::new();
    for words in calls(&blocks(&root().join(page), "sh").concat()) {
        let line = words[1..].iter().map(shell_word).collect::<Vec<_>>().join(" ");
        if let [_, "code", study, "--coder", coder] = words.iter().map(String::as_str).collect::<Vec<_>>()[..]
        {
            sandbox.fails(&line, &["needs a terminal"]);
            let questions = Study::open(&sandbox.path(study)).unwrap().codebook().questions.clone();
            sandbox.code(study, coder, |text| {
                let pick = |question: &blindcode::codebook::Question| {
                    Some((
                        question.id.clone(),
                        question.options.get(text.len().checked_rem(question.options.len())?)?.id.clone(),
                    ))
                };
                questions.iter().filter_map(pick).collect()
            });
        } else {
            let run = sandbox.ok(&line);
            said += &(run.stdout + &run.stderr);
        }
    }
    said
}

#[test]
fn the_readme_study_runs() {
    assert_says(&follow("README.md"), &["0 disagreements", "by layer", "kappa 1.00"]);
}

#[test]
fn the_tutorial_runs() {
    assert_says(&follow("docs/tutorial.md"), &["Coding is finished", "second", "verdict"]);
}

#[test]
fn each_sample_draws_with_no_warning() {
    let said = follow("samples/README.md");
    assert_eq!(
        (said.matches("blindcode code").count() >= 4, said.contains("warning")),
        (true, false),
        "{said}"
    );
}

#[test]
fn every_call_in_the_docs_parses_and_every_link_leads_somewhere() {
    for page in pages() {
        for words in calls(&[blocks(&page, "sh"), blocks(&page, "console")].concat().concat()) {
            assert_eq!(
                Cli::try_parse_from(&words).err().map(|error| error.to_string()),
                None,
                "{}",
                page.display()
            );
        }
        for event in pulldown_cmark::Parser::new(&std::fs::read_to_string(&page).unwrap()) {
            if let Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) = event {
                let file = dest_url.split('#').next().unwrap();
                assert!(
                    file.contains("://") || page.with_file_name(file).exists(),
                    "{dest_url} in {}",
                    page.display()
                );
            }
        }
    }
}

#[test]
fn the_codebook_in_the_docs_is_valid() {
    let source = blocks(&root().join("docs/codebooks.md"), "toml").concat();
    assert_eq!(Codebook::parse(&source, &Place::file("docs")).unwrap().questions.len(), 2);
}

#[test]
fn every_help_has_an_example_that_parses() {
    let mut commands = vec![Cli::command()];
    while let Some(command) = commands.pop() {
        let examples = calls(&command.get_after_help().map(ToString::to_string).unwrap_or_default());
        assert!(!examples.is_empty(), "{}", command.get_name());
        for words in examples {
            assert_eq!(Cli::try_parse_from(&words).err().map(|error| error.to_string()), None);
        }
        commands.extend(command.get_subcommands().cloned());
    }
}

#[test]
fn completions_and_manual_pages_cover_the_commands() {
    let sandbox = Sandbox::new();
    for shell in ["bash", "zsh", "fish", "powershell"] {
        assert_says(&sandbox.ok(&format!("completions {shell}")).stdout, &["recode", "same-cards"]);
    }
    assert_says(&sandbox.ok("man").stdout, &[".TH blindcode 1", "recode"]);
    sandbox.ok("man --out man1");
    assert_says(&sandbox.read("man1/blindcode-draw.1"), &["strata"]);
}

#[test]
fn the_demo_reports_with_no_terminal_and_says_who_coded() {
    let sandbox = Sandbox::new();
    let report = sandbox.ok("demo").stdout;
    assert_says(&report, &["12 cards", "kappa", "model-labelled"]);
    assert_eq!(sandbox.ok("demo").stdout, report);
    sandbox.ok("verify home/demos/example-1");
}

#[test]
fn exit_codes_tell_a_wrong_call_from_a_failure_and_a_closed_pipe_is_neither() {
    let sandbox = Sandbox::new();
    assert_eq!(
        [sandbox.run("status --nonsense").code, sandbox.run("status nowhere").code],
        [Some(2), Some(1)]
    );
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = sandbox.command("codebook show steps").stdout(writer).output().unwrap();
    assert_eq!((output.status.code(), output.stderr.len()), (Some(0), 0));
}
