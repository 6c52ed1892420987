//! Data goes to stdout and messages to stderr.

use std::fmt::Display;
use std::io::{self, IsTerminal, Write};

use crate::text::{IoContext, Result, visible};

/// Writes data to stdout. A pipe gets it byte for byte; a terminal gets controls made visible.
pub fn data(text: &str) -> Result<()> {
    if io::stdout().is_terminal() { styled(&visible(text)) } else { styled(text) }
}

/// Writes text that is already safe, and may hold colours of our own.
pub fn styled(text: &str) -> Result<()> {
    written(io::stdout().lock().write_all(text.as_bytes()).and_then(|()| io::stdout().flush()))
}

pub fn json(value: &impl serde::Serialize) -> Result<()> {
    data(&(serde_json::to_string_pretty(value).expect("our output has text keys") + "\n"))
}

/// The result of a write to stdout. A reader that has left, such as `head`, is no error.
pub fn written(result: io::Result<()>) -> Result<()> {
    match result {
        Err(cause) if cause.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        result => result.cannot("write to", "standard output"),
    }
}

/// Writes a message to stderr. Losing one is no reason to fail a command that did its work.
pub fn say(message: impl Display) {
    let _ = writeln!(io::stderr(), "{}", visible(&message.to_string()));
}

pub fn warn(warnings: impl IntoIterator<Item = impl Display>) {
    warnings.into_iter().for_each(|warning| say(format!("warning: {warning}")));
}

/// Whether a person is at the keyboard and the screen.
pub fn has_terminal() -> bool {
    io::stdin().is_terminal() && io::stdout().is_terminal()
}

/// Whether a person would see a question and could answer it.
pub fn can_ask() -> bool {
    io::stdin().is_terminal() && io::stderr().is_terminal()
}

/// Asks a question whose answer is no unless it is yes.
pub fn confirm(question: &str) -> Result<bool> {
    let _ = write!(io::stderr(), "{question} [y/N] ");
    let mut answer = String::new();
    io::stdin().read_line(&mut answer).cannot("read", "standard input")?;
    Ok(matches!(answer.trim().to_lowercase().as_str(), "y" | "yes"))
}
