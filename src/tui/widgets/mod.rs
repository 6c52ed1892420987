//! The parts that screens are made of.

pub mod editor;
pub mod list;
pub mod menu;
pub mod options;
pub mod page;
pub mod pager;
pub mod paths;
pub mod prompt;
pub mod seats;
pub mod wrap;
