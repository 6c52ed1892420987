//! What has happened to a study that its coders, or the readers of its report, should be told.

use std::fmt;
use std::path::PathBuf;

use super::CoderName;
use crate::text::{Error, Place, counted, shell_word};

/// Its display is one sentence, which gives no answer away.
#[derive(Clone, Debug)]
pub enum Irregularity {
    /// A crash cut a write short.
    TornWrite(Place),
    /// A journal cannot be read. Other coders can go on, but there is no report without it.
    Unreadable(Error),
    /// A journal was deleted or cut short after it was sealed or closed.
    JournalLost { coder: CoderName, is_sealed_again: bool },
    /// Answers that another copy of the study gave in place of sealed ones.
    ChangedAfterSeal { coder: CoderName, answers: usize },
    /// Cards that the coder answered differently in two copies.
    Disputed { coder: CoderName, cards: usize },
    /// Answers to text or to a codebook that this copy of the study does not have.
    Inapplicable { coder: CoderName, answers: usize, has_broken_seal: bool },
    /// A closed seat is open again because more of its coder's work has arrived.
    LateArrival { coder: CoderName },
    /// The coder could answer from a time when everyone had sealed and the results could be seen.
    SeatedAfterSeals { coder: CoderName },
    /// Two copies were amended apart, and this amendment does not stand.
    AmendmentSetAside { reason: String, study: PathBuf, codebook: PathBuf },
    /// Two copies were extended, or had something attached, apart.
    SampleChangeSetAside,
    /// The user insisted on a section from which the coders could tell a rule's class.
    RuleShown { rule: String, section: String },
    /// Items that were ruled differently in two copies, and so have no ruling.
    ContestedRulings { items: usize },
}

impl Irregularity {
    /// Whether the study is not what its digests and seals say.
    pub fn is_fault(&self) -> bool {
        match self {
            Self::TornWrite(_) | Self::Unreadable(_) => true,
            Self::JournalLost { is_sealed_again, .. } => !is_sealed_again,
            Self::Inapplicable { has_broken_seal, .. } => *has_broken_seal,
            _ => false,
        }
    }
}

impl fmt::Display for Irregularity {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::TornWrite(place) => {
                write!(out, "{place}: the last write was torn by an interruption and does not count")
            }
            Self::Unreadable(error) => out.write_str(&error.brief()),
            Self::JournalLost { coder, is_sealed_again: false } => write!(
                out,
                "the journal of {coder} has been deleted or cut short since it was sealed or closed; \
                 restore coders/{} from a copy",
                coder.file_name()
            ),
            Self::JournalLost { coder, is_sealed_again: true } => write!(
                out,
                "the sealed journal of {coder} was deleted or cut short, so the answers that count may not be \
                 the ones first sealed"
            ),
            Self::ChangedAfterSeal { coder, answers } => {
                write!(out, "{coder} changed {} after sealing", counted(answers, "answer"))
            }
            Self::Disputed { coder, cards } => write!(
                out,
                "{coder} answered {} differently in two copies of the study; neither answer counts until \
                 {coder} gives one again",
                counted(cards, "card")
            ),
            Self::Inapplicable { coder, answers, .. } => write!(
                out,
                "the journal of {coder} keeps, uncounted, {} to cards or a codebook that this copy of the study \
                 does not have",
                counted(answers, "answer")
            ),
            Self::LateArrival { coder } => {
                write!(out, "more work of {coder} arrived after their seat was closed, which opened it again")
            }
            Self::SeatedAfterSeals { coder } => {
                write!(out, "the seat of {coder} was added or reopened when the results could be seen")
            }
            Self::AmendmentSetAside { reason, study, codebook } => write!(
                out,
                "two copies of the study were amended apart, and the amendment \"{reason}\" is set aside; \
                 `blindcode amend {} --codebook {} --reason '...'` takes it up",
                shell_word(study.display()),
                shell_word(codebook.display())
            ),
            Self::SampleChangeSetAside => out.write_str(
                "`extend` or `attach` was run in two copies of the study, and only one copy's change stands; \
                 run the other's again if it is wanted",
            ),
            Self::RuleShown { rule, section } => write!(
                out,
                "the coders could tell the class of the rule `{rule}` from the section `{section}`, so their \
                 agreement with it is no test of it"
            ),
            Self::ContestedRulings { items } => write!(
                out,
                "two copies of the study have different rulings on {}; none of these counts until a reviewer \
                 rules again",
                counted(items, "item")
            ),
        }
    }
}
