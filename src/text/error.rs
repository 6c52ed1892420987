//! Errors that say what went wrong, where, and what to do next.

use std::fmt;
use std::io;
use std::path::Path;
use std::sync::Arc;

use super::{counted, one_line, thousands, visible};

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A position in a user's file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place {
    file: Arc<str>,
    line: Option<u64>,
    column: Option<u64>,
}

impl Place {
    pub fn file(path: impl AsRef<Path>) -> Self {
        let file = path.as_ref().display().to_string().into();
        Self { file, line: None, column: None }
    }

    /// The same file at a line, counted from 1.
    pub fn line(&self, line: u64) -> Self {
        Self { file: self.file.clone(), line: Some(line), column: None }
    }

    /// The same file at the line and column of byte `offset` in its `text`.
    pub fn offset(&self, text: &str, offset: usize) -> Self {
        let before = &text[..text.floor_char_boundary(offset)];
        let last_line = before.rsplit('\n').next().unwrap_or_default();
        let line = before.matches('\n').count() as u64 + 1;
        Self { column: Some(last_line.chars().count() as u64 + 1), ..self.line(line) }
    }
}

impl fmt::Display for Place {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&one_line(&self.file))?;
        self.line.iter().chain(&self.column).try_for_each(|number| write!(out, ":{number}"))
    }
}

/// The one error type. Its display is safe for a terminal, whatever text it quotes.
#[derive(Clone, Debug)]
pub struct Error(Box<Parts>);

#[derive(Clone, Debug, Default)]
struct Parts {
    wrong_call: bool,
    message: String,
    place: Option<Place>,
    details: Vec<String>,
    hints: Vec<String>,
}

impl Error {
    pub fn new(message: impl Into<String>) -> Self {
        Self(Box::new(Parts { message: message.into(), ..Parts::default() }))
    }

    /// A call that is wrong whatever the files hold.
    pub fn usage(message: impl Into<String>) -> Self {
        let mut error = Self::new(message);
        error.0.wrong_call = true;
        error
    }

    pub fn at(mut self, place: Place) -> Self {
        self.0.place = Some(place);
        self
    }

    /// Puts `subject` before the message.
    pub fn about(mut self, subject: &str) -> Self {
        self.0.message.insert_str(0, subject);
        self
    }

    /// Adds indented lines below the message, such as the items of a list.
    pub fn details(mut self, lines: impl IntoIterator<Item = String>) -> Self {
        self.0.details.extend(lines);
        self
    }

    pub fn hint(mut self, hint: impl Into<String>) -> Self {
        self.0.hints.push(hint.into());
        self
    }

    pub fn message(&self) -> &str {
        &self.0.message
    }

    pub fn exit_code(&self) -> u8 {
        if self.0.wrong_call { 2 } else { 1 }
    }

    /// The place, message and hints on one line, for a list or a status bar.
    pub fn brief(&self) -> String {
        let place = self.0.place.iter().map(|place| format!("{place}: "));
        let hints = self.0.hints.iter().map(|hint| format!("; {hint}"));
        one_line(&place.chain([self.0.message.clone()]).chain(hints).collect::<String>())
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "error: {}", one_line(&self.0.message))?;
        if let Some(place) = &self.0.place {
            write!(out, "\n  --> {place}")?;
        }
        for detail in &self.0.details {
            write!(out, "\n  {}", one_line(detail))?;
        }
        self.0.hints.iter().try_for_each(|hint| write!(out, "\nhint: {}", visible(hint)))
    }
}

impl std::error::Error for Error {}

/// Names the file and the action in an I/O error.
pub trait IoContext<T> {
    /// Fails as "cannot `verb` `path`: cause".
    fn cannot(self, verb: &str, path: impl AsRef<Path>) -> Result<T>;
}

impl<T> IoContext<T> for io::Result<T> {
    fn cannot(self, verb: &str, path: impl AsRef<Path>) -> Result<T> {
        self.map_err(|cause| Error::new(format!("cannot {verb} {}: {cause}", path.as_ref().display())))
    }
}

/// Faults gathered so that a user can mend them all in one go.
#[derive(Debug, Default)]
pub struct Problems(Vec<Error>);

impl Problems {
    const MOST_SHOWN: usize = 30;

    pub fn push(&mut self, problem: Error) {
        self.0.push(problem);
    }

    /// The value, or `None` with its error noted.
    pub fn check<T>(&mut self, result: Result<T>) -> Option<T> {
        result.map_err(|problem| self.push(problem)).ok()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Fails with the problems listed under `headline`, if there is one. A long list is cut, and
    /// first by leaving out repeats of one fault, so that each kind is seen.
    pub fn finish(self, headline: &str) -> Result<()> {
        if self.0.is_empty() {
            return Ok(());
        }
        let message = format!("{headline}: {}", counted(self.0.len(), "problem"));
        let most_repeats = if self.0.len() > Self::MOST_SHOWN { 3 } else { usize::MAX };
        let mut counts = foldhash::HashMap::<&str, usize>::default();
        let varied = self.0.iter().filter(|problem| {
            let count = counts.entry(problem.message()).or_default();
            *count += 1;
            *count <= most_repeats
        });
        let mut lines: Vec<String> = varied.take(Self::MOST_SHOWN).map(Error::brief).collect();
        if lines.len() < self.0.len() {
            lines.push(format!("and {} more", thousands(self.0.len() - lines.len())));
        }
        Err(Error::new(message).details(lines))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_error_says_what_where_and_what_next() {
        let place = Place::file("book.toml").offset("a = 1\né = 2\n", 9);
        let error = Error::new("bad \x1b[2J value").at(place).hint("mend it");
        assert_eq!(error.to_string(), "error: bad ␛[2J value\n  --> book.toml:2:3\nhint: mend it");
    }
}
