//! Text on its way to or from a person: errors, field paths, numbers and safe display.

mod cell;
mod error;
mod fence;
mod field;
mod list;
mod nearest;
mod readable;
mod visible;
mod wording;

pub use cell::{csv_text, guard_cell, unguard_cell};
pub use error::{Error, IoContext, Place, Problems, Result};
pub use fence::{code_span, fenced};
pub use field::{FieldList, FieldPath, Object, fold_name, same_name, scalar_text};
pub use list::{bracketed_list, json_list};
pub use nearest::{resembles, suggest};
pub use readable::readable;
pub use visible::{one_line, visible};
pub use wording::{counted, listed, percent, shell_flag, shell_word, some_of, thousands};
