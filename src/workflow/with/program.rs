//! Runs a user's command on one pack, within limits of time and output.

use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::path::Path;
use std::process::{Command, ExitStatus};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use process_wrap::std::{ChildWrapper, CommandWrap};

use super::shell;
use crate::text::{Error, IoContext, Result};

const MOST_OUTPUT: u64 = 16 << 20;

/// How much of the end of each of a failed command's outputs is quoted.
const QUOTED_CHARS: usize = 600;

/// The statuses with which a shell says that it could not start a program.
const NOT_RUN: [i32; 2] = [126, 127];

/// The user's own words. Card text only ever goes to its standard input.
pub struct Program {
    line: String,
    /// What the shell is given.
    script: String,
}

/// Why a try gave no reply.
enum Failure {
    Status(ExitStatus),
    TooMuchOutput,
    TimedOut,
    Interrupted,
}

impl Program {
    pub fn parse(line: &str) -> Result<Self> {
        let script = if cfg!(unix) { shell::script(line)? } else { line.to_owned() };
        Ok(Self { line: line.to_owned(), script })
    }

    /// The command's output, or why this try failed. The outer error means that no try can work.
    /// The reply's `schema` is in a file that `BLINDCODE_SCHEMA` names.
    pub fn run(
        &self,
        pack: &str,
        schema: &str,
        limit: Duration,
        stop: &AtomicBool,
    ) -> Result<Result<Vec<u8>>> {
        // Files in place of pipes: nothing blocks, whatever the command reads, writes or leaves running.
        let prepare = || -> io::Result<_> {
            let mut input = tempfile::tempfile()?;
            input.write_all(pack.as_bytes()).and_then(|()| input.rewind())?;
            let folder = tempfile::tempdir()?;
            std::fs::write(folder.path().join("schema.json"), schema)?;
            std::fs::create_dir(folder.path().join("empty"))?;
            Ok((folder, input, tempfile::tempfile()?, tempfile::tempfile()?))
        };
        let (folder, input, mut output, mut errors) = prepare().cannot("write in", std::env::temp_dir())?;
        let start = || {
            let mut command = self.command(&folder.path().join("empty"));
            command.env("BLINDCODE_SCHEMA", folder.path().join("schema.json"));
            command.stdin(input).stdout(output.try_clone()?).stderr(errors.try_clone()?);
            spawn_as_group(command)
        };
        let mut child = start().cannot("run", &self.line)?;
        let failure = watch(child.as_mut(), [&output, &errors], limit, stop).cannot("wait for", &self.line);
        // This also ends whatever the command started. It fails where nothing is left to end.
        let _ = child.kill();
        let reply = contents(&mut output).cannot("read the output of", &self.line)?;
        let Some(failure) = failure? else { return Ok(Ok(reply)) };
        let said =
            [last_words("stderr", &contents(&mut errors).unwrap_or_default()), last_words("stdout", &reply)];
        let error = |message: String| Error::new(message).details(said.into_iter().flatten());
        Ok(Err(match failure {
            Failure::Status(status) if status.code().is_some_and(|code| NOT_RUN.contains(&code)) => {
                return Err(error(format!("cannot run {}", self.line)));
            }
            Failure::Status(status) => error(format!("the command failed ({status})")),
            Failure::TooMuchOutput => error(format!("the command wrote more than {} MiB", MOST_OUTPUT >> 20)),
            Failure::TimedOut => error(format!("the command timed out after {} s", limit.as_secs_f64())),
            Failure::Interrupted => error("the command was interrupted".to_owned()),
        }))
    }

    fn command(&self, empty_folder: &Path) -> Command {
        if cfg!(unix) {
            return shell::command(&self.script, empty_folder);
        }
        let mut command = Command::new("cmd");
        command.args(["/C", &self.script]).current_dir(empty_folder);
        command
    }
}

/// In a session of its own a command has no terminal, so one that would ask a question there fails at once.
fn spawn_as_group(command: Command) -> io::Result<Box<dyn ChildWrapper>> {
    let mut command = CommandWrap::from(command);
    #[cfg(unix)]
    command.wrap(process_wrap::std::ProcessSession);
    #[cfg(windows)]
    command.wrap(process_wrap::std::JobObject);
    command.spawn()
}

/// Waits for the command to succeed, or else says how it failed.
fn watch(
    child: &mut dyn ChildWrapper,
    outputs: [&File; 2],
    limit: Duration,
    stop: &AtomicBool,
) -> io::Result<Option<Failure>> {
    let start = Instant::now();
    loop {
        let status = child.inner_mut().try_wait()?;
        let failure = if outputs[0].metadata()?.len() + outputs[1].metadata()?.len() > MOST_OUTPUT {
            Failure::TooMuchOutput
        } else if let Some(status) = status {
            return Ok((!status.success()).then_some(Failure::Status(status)));
        } else if start.elapsed() > limit {
            Failure::TimedOut
        } else if stop.load(Ordering::Relaxed) {
            Failure::Interrupted
        } else {
            std::thread::sleep(
                (start.elapsed() / 8).clamp(Duration::from_micros(300), Duration::from_millis(20)),
            );
            continue;
        };
        return Ok(Some(failure));
    }
}

fn contents(file: &mut File) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.take(MOST_OUTPUT).read_to_end(&mut bytes).map(|_| bytes)
}

fn last_words(stream: &str, bytes: &[u8]) -> Option<String> {
    let text = String::from_utf8_lossy(bytes);
    let text = text.trim();
    let start = text.char_indices().rev().nth(QUOTED_CHARS).map_or(0, |(start, _)| start);
    (!text.is_empty()).then(|| format!("{stream}: {}", &text[start..]))
}
