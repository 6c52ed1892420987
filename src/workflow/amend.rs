//! Changes a frozen codebook, and sends back the answers that the change puts in doubt.

use std::fmt;
use std::path::{Path, PathBuf};

use crate::codebook::{Affected, Affects, Codebook, add_affected};
use crate::study::{CoderName, Declared, Revising, Standing, Study, codebook_version};
use crate::text::{Error, Result, suggest};

pub struct Request {
    /// By default, the study's own codebook file, edited in place.
    pub codebook: Option<PathBuf>,
    pub reason: String,
    /// Answers to send back besides those that the differences show: `all`, `QUESTION` or `QUESTION=OPTION`.
    pub also: Vec<String>,
    /// The changed guide, prompts and definitions mean what they did before.
    pub wording_only: bool,
}

/// An amendment that has been checked and not yet made. Dropping it changes nothing.
pub struct Amendment {
    pub version: usize,
    pub affects: Affects,
    pub warnings: Vec<Warning>,
    revising: Revising,
    codebook: Codebook,
    reason: String,
    declared: Declared,
    amended: Study,
}

/// What an amendment does to the work so far.
pub struct Effect {
    pub coders: Vec<CoderEffect>,
    pub voided_rulings: usize,
    pub restored_rulings: usize,
}

pub struct CoderEffect {
    pub coder: CoderName,
    /// The change in the number of cards answered: fewer, or more where an earlier codebook is back.
    pub cards: isize,
    pub is_unsealed: bool,
}

#[derive(Debug)]
pub enum Warning {
    SectionsChanged,
    RuleOutdated { question: String },
}

impl fmt::Display for Warning {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::SectionsChanged => {
                out.write_str("the sections have changed, but the cards keep the text that they have")
            }
            Self::RuleOutdated { question } => write!(
                out,
                "the rule for `{question}` was made for the earlier codebook, and abstains where its option is gone"
            ),
        }
    }
}

impl Amendment {
    pub fn prepare(folder: &Path, request: Request) -> Result<Self> {
        if request.reason.trim().is_empty() {
            return Err(Error::usage("an amendment needs a reason"));
        }
        let revising = Study::revise_codebook(folder)?;
        let study = revising.study();
        let old = study.codebook();
        let file = request.codebook.or_else(|| study.codebook_edited_in_place());
        let new = file.map_or_else(|| Ok(old.clone()), |file| Codebook::load(&file))?;
        if new.source() == old.source() {
            return Err(Error::new("the codebook is the same as the study's").hint(format!(
                "edit {}, or name another with `--codebook`",
                study.working_codebook().display()
            )));
        }
        let mut declared = Declared { affects: Affects::new(), wording_only: request.wording_only };
        for wanted in &request.also {
            widen(&mut declared.affects, wanted, old, &new)?;
        }
        // What separates two versions that the study has had is on record already.
        if !old.has_same_guide(&new) && declared == Declared::default() && !study.has_had(&new) {
            return Err(Error::new(
                "the guide has changed, and only you can say which answers that bears on",
            )
            .hint("name them with `--affects QUESTION`, `--affects QUESTION=OPTION` or `--affects all`")
            .hint("or give `--wording-only` if it means what it did"));
        }
        let (amended, affects) = study.if_amended(&new, &declared);
        Ok(Self {
            version: codebook_version(study.history(), study.revision()) + 1,
            warnings: warnings(study, &new, &affects)?,
            affects,
            codebook: new,
            reason: request.reason,
            declared,
            amended,
            revising,
        })
    }

    /// The effect, once the results are open. Before that, trying amendments out would be a way to
    /// count a coder's answers by option and leave no record.
    pub fn foreseen_effect(&self) -> Result<Option<Effect>> {
        let study = self.revising.study();
        let status = study.status()?;
        let is_open = status.seats.len() == 1 || study.were_results_open(&status);
        is_open.then(|| self.effect()).transpose()
    }

    pub fn make(self) -> Result<Effect> {
        let effect = self.effect()?;
        self.revising.amend(&self.codebook, self.reason, self.declared)?;
        Ok(effect)
    }

    fn effect(&self) -> Result<Effect> {
        let study = self.revising.study();
        let mut coders = Vec::new();
        for (before, after) in study.status()?.seats.into_iter().zip(self.amended.status()?.seats) {
            let cards = after.answered as isize - before.answered as isize;
            let is_unsealed = before.standing == Standing::Sealed && after.standing == Standing::Coding;
            if let Some(coder) = after.coder
                && cards != 0
            {
                coders.push(CoderEffect { coder, cards, is_unsealed });
            }
        }
        let void_before = study.void_rulings()?.len();
        let void_after = self.amended.void_rulings()?.len();
        Ok(Effect {
            coders,
            voided_rulings: void_after.saturating_sub(void_before),
            restored_rulings: void_before.saturating_sub(void_after),
        })
    }
}

fn widen(affects: &mut Affects, wanted: &str, old: &Codebook, new: &Codebook) -> Result<()> {
    let Some((id, option)) = wanted.split_once('=') else {
        let is_all = wanted == "all" && new.position(wanted).is_none();
        let questions =
            if is_all { &new.questions[..] } else { std::slice::from_ref(&new.questions[new.find(wanted)?]) };
        questions.iter().for_each(|question| add_affected(affects, &question.id, Affected::All));
        return Ok(());
    };
    let question = &old.questions[old.find(id)?];
    let position = question.option(option).ok_or_else(|| {
        let ids = question.options.iter().map(|option| &option.id);
        Error::new(format!("`{option}` was not an option of `{id}`")).hint(suggest(option, ids, "options"))
    })?;
    add_affected(affects, &question.id, Affected::Options([question.options[position].id.clone()].into()));
    Ok(())
}

fn warnings(study: &Study, new: &Codebook, affects: &Affects) -> Result<Vec<Warning>> {
    let old_sections = &study.codebook().sections;
    let has_same_text = old_sections.len() == new.sections.len()
        && old_sections.iter().zip(&new.sections).all(|(old, new)| old.has_same_text(new));
    let sections = (!has_same_text).then_some(Warning::SectionsChanged);
    let rules = study.design()?.rules.into_iter().filter(|rule| affects.contains_key(&rule.question));
    Ok(sections
        .into_iter()
        .chain(rules.map(|rule| Warning::RuleOutdated { question: rule.question }))
        .collect())
}
