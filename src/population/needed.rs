//! Which of a row's fields a pass needs. Parquet leaves the others unread, and text gives them anyway.

use crate::text::FieldPath;

#[derive(Clone, Debug)]
pub enum Needed {
    All,
    Only(Vec<FieldPath>),
    /// Every field but the lists outside these. A card's key keeps no list, and lists are the
    /// slowest columns in which to find a row.
    ListsOnlyIn(Vec<FieldPath>),
}
