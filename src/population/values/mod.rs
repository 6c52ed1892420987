//! What a cell's text means: a number, a date, a place in an order, a match for a condition.

pub mod cell;
pub mod date;
pub mod filter;
pub mod number;
pub mod order;
pub mod placeholder;
