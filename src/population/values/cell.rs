//! One field of one row, as text.

use std::borrow::Cow;

use super::number::{Number, parse_number};
use crate::population::options::Decimal;
use crate::text::{FieldPath, Object, Result};

/// A field's value, as [`FieldPath::text`] gives it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Cell<'row> {
    pub text: Cow<'row, str>,
    /// Whether the format marks it as a number, so that its decimal mark is a point.
    pub typed: bool,
}

impl<'row> Cell<'row> {
    pub fn of(field: &FieldPath, fields: &Object) -> Option<Self> {
        Some(Self { text: field.text(fields)?.into(), typed: field.get(fields)?.is_number() })
    }

    #[inline]
    pub fn trimmed(text: Cow<'row, str>) -> Option<Self> {
        let text = match text {
            Cow::Borrowed(text) => Cow::Borrowed(text.trim()),
            Cow::Owned(text) => Cow::Owned(text.trim().to_owned()),
        };
        (!text.is_empty()).then_some(Self { text, typed: false })
    }

    pub fn number(&self, decimal: Option<Decimal>) -> Result<Number> {
        parse_number(&self.text, if self.typed { Some(Decimal::Point) } else { decimal })
    }

    pub fn into_owned(self) -> Cell<'static> {
        Cell { text: Cow::Owned(self.text.into_owned()), typed: self.typed }
    }
}
