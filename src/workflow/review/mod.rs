//! The reviewer's work: the disagreements, and rulings on them.

mod adjudication;
mod items;
mod listing;
mod session;
mod verdicts;

pub use adjudication::{Adjudication, CardQuestion, Opinion, RulingChange};
pub use items::{Cell, Filter, Item, items_to_review, unruled_count};
pub use listing::{Format, Hiding, Listing, coder_order};
pub use session::Reviewed;
pub use verdicts::{check_verdicts, read_verdicts};
