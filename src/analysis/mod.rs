//! What a finished study says, in numbers. The words are in `present`.
//!
//! [`Report::new`] computes every figure of one study once, and [`Comparison::new`] sets studies side
//! by side. Both have the shape of their JSON.

mod about;
mod agreement;
mod by_group;
mod compare;
mod estimator;
mod figures;
mod groups;
mod hindsight;
mod question;
mod report;
mod request;
mod rule;
mod sensitivity;
mod study_model;
mod targets;
mod verdicts;

pub use about::{About, CoderFacts, METHODS_VERSION, StratumFacts, WalkFacts};
pub use compare::{Across, AddedBack, CommonRows, ComparedQuestion, ComparedStudy, Comparison, Samples};
pub use figures::*;
pub use report::{Report, leverage};
pub use request::Request;
