//! Draw a reproducible sample, have it coded blind, and report agreement and shares.
//!
//! `docs/architecture.md` describes the modules. Each imports only those below it in this list.

pub mod cli;

pub mod tui;

pub mod workflow;

pub mod present;

pub mod analysis;

pub mod content;

pub mod study;

pub mod model;

pub mod draw;

pub mod population;

pub mod codebook;

pub mod stats;

pub mod text;
