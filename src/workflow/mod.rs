//! The jobs that commands and screens share: a typed request in, an outcome out. Nothing here prints.

pub mod amend;
pub mod arguments;
pub mod attach;
pub mod cards;
pub mod codebooks;
pub mod coding;
pub mod demo;
pub mod draw;
pub mod export;
pub mod extend;
pub mod giveaway;
pub mod import;
pub mod pack;
pub mod recent;
pub mod recode;
pub mod records;
pub mod replies;
pub mod report;
pub mod review;
pub mod save;
pub mod seats;
pub mod steps;
pub mod submit;
mod totals_row;
pub mod values;
pub mod verify;
pub mod with;
