//! Gives `--with` to a shell, so that it means what it would mean typed there.
//!
//! The shell runs in the user's folder, where it expands words and opens redirections. Each program
//! that it starts is first moved to an empty folder, so that an agent does not come upon the study.

use std::path::Path;
use std::process::Command;

use crate::text::{Error, Result};

/// Starts a program in the empty folder, with full paths for the files that its arguments name.
/// After a `cd` of the user's own, it starts where they said.
const PRELUDE: &str = r#"blindcode_start=$PWD
apart() (
  if [ "$PWD" = "$blindcode_start" ]; then
    for word do
      shift
      case $word in
        /*) ;;
        ./* | ../*) word=$PWD/$word ;;
        @*) [ -f "${word#@}" ] && case $word in @/*) ;; *) word=@$PWD/${word#@} ;; esac ;;
        -*=/*) ;;
        -*=*[./]*) [ -f "${word#*=}" ] && word=${word%%=*}=$PWD/${word#*=} ;;
        *[./]*) [ -f "$word" ] && word=$PWD/$word ;;
      esac
      set -- "$@" "$word"
    done
    cd "$BLINDCODE_FOLDER" || exit
    unset OLDPWD
  fi
  exec "$@"
)
"#;

/// Words after which a command begins.
const LEADING_WORDS: [&str; 11] =
    ["!", "{", "if", "then", "elif", "else", "while", "until", "do", "time", "exec"];

/// The shell's own words, and filters that read only what they are told to. They stay in the user's folder.
const STAYING_WORDS: [&str; 36] = [
    "}", "fi", "done", "for", "case", "esac", "[", "[[", "test", ":", ".", "source", "cd", "export", "set",
    "unset", "read", "eval", "exit", "trap", "wait", "umask", "ulimit", "echo", "printf", "true", "false",
    "cat", "tee", "jq", "sed", "awk", "grep", "head", "tail", "tr",
];

/// The line as a script in which each program starts apart.
pub fn script(line: &str) -> Result<String> {
    if line.trim().is_empty() {
        return Err(Error::usage("the command is empty"));
    }
    let mut script = PRELUDE.to_owned();
    let mut rest = line;
    let mut expects_command = true;
    while let Some(next) = rest.chars().next() {
        let length = match next {
            '|' | '&' | ';' | '(' | ')' | '\n' => {
                expects_command = next != ')';
                1
            }
            ' ' | '\t' => 1,
            '\\' if rest.starts_with("\\\n") => 2,
            '#' => rest.find('\n').unwrap_or(rest.len()),
            _ => {
                let length = word_length(rest)
                    .ok_or_else(|| Error::usage("the command has a quote or bracket that never closes"))?;
                let word = &rest[..length];
                if expects_command && !is_prefix(word) {
                    script += if STAYING_WORDS.contains(&word) { "" } else { "apart " };
                    expects_command = false;
                }
                length
            }
        };
        // `exec` cannot start a function, and makes no difference to a command's output.
        script += if expects_command && &rest[..length] == "exec" { "" } else { &rest[..length] };
        rest = &rest[length..];
    }
    Ok(script)
}

/// Whether a command's name is still to come after this word, as it is after `NAME=value`.
fn is_prefix(word: &str) -> bool {
    let is_name =
        |name: &str| !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    LEADING_WORDS.contains(&word) || word.split_once('=').is_some_and(|(name, _)| is_name(name))
}

/// The length of the word that starts `text`, with all that it quotes or substitutes.
fn word_length(text: &str) -> Option<usize> {
    let mut closers = Vec::new();
    let mut previous = ' ';
    let mut characters = text.char_indices();
    while let Some((at, character)) = characters.next() {
        match (closers.last(), character) {
            (Some(&closer), _) if character == closer => _ = closers.pop(),
            (Some('\''), _) => {}
            (_, '\\') => _ = characters.next(),
            (_, '`') => closers.push('`'),
            (_, '(') if previous == '$' => closers.push(')'),
            (_, '{') if previous == '$' => closers.push('}'),
            (Some('"'), _) => {}
            (_, '\'' | '"') => closers.push(character),
            (Some(_), '(') => closers.push(')'),
            (None, '(') if matches!(previous, '<' | '>') => closers.push(')'),
            (None, '&' | '|') if matches!(previous, '<' | '>') => {}
            (None, ' ' | '\t' | '\n' | '|' | '&' | ';' | '(' | ')') => return Some(at),
            _ => {}
        }
        previous = character;
    }
    closers.is_empty().then_some(text.len())
}

/// The user's own shell where it speaks POSIX's language, and otherwise `sh`.
pub fn command(script: &str, empty_folder: &Path) -> Command {
    let is_posix = |shell: &Path| {
        shell.is_file() && ["bash", "zsh", "ksh", "dash"].iter().any(|name| shell.ends_with(name))
    };
    let shell = std::env::var_os("SHELL").filter(|shell| is_posix(Path::new(shell)));
    let mut command = Command::new(shell.unwrap_or_else(|| "sh".into()));
    command.args(["-c", script]).env("BLINDCODE_FOLDER", empty_folder);
    command
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_program_and_nothing_else_is_moved() {
        for (line, moved) in [
            (r#"A=1 llm -s "$(cat "a | b")" 2>&1"#, r#"A=1 apart llm -s "$(cat "a | b")" 2>&1"#),
            ("cat x - | ./m 'a; b' && exec $M", "cat x - | apart ./m 'a; b' &&  apart $M"),
            ("if [ -f x ]; then (m); fi # it's", "if [ -f x ]; then (apart m); fi # it's"),
        ] {
            assert_eq!(script(line).unwrap().strip_prefix(PRELUDE), Some(moved));
        }
        assert!(script("m 'open").is_err() && script("m $(open").is_err());
    }
}
