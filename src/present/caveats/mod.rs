//! What a reader must know before quoting a figure. Each appears only where it applies.

mod kinds;
mod questions;
mod study;

pub(super) use kinds::{Caveat, CaveatKind};

use crate::analysis::Report;

pub(super) fn find(report: &Report) -> Vec<Caveat> {
    let of_study = study::find(&report.study).into_iter().map(|(kind, text)| Caveat {
        kind,
        questions: Vec::new(),
        text,
    });
    of_study.chain(questions::find(report)).collect()
}
