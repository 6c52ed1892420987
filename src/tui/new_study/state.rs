//! What the form holds, and how the results of its effects come back to it.

use std::path::PathBuf;

use super::rows::{FormRow, ROWS};
use crate::codebook::Codebook;
use crate::population::Source;
use crate::study::{Blind, Card, Label, SampleSize, Standing};
use crate::text::{Error, FieldPath, Result};
use crate::tui::coding::Coding;
use crate::tui::look::Notice;
use crate::tui::widgets::list::List;
use crate::tui::widgets::menu::Menu;
use crate::tui::widgets::paths::{PathPicker, Wanted};
use crate::tui::widgets::prompt::Prompt;
use crate::workflow::draw::{DrawRequest, DrawWarning, FieldSurvey, Prepared, Questions, Survey};

/// Enough for a margin of ten points.
const USUAL_SIZE: u64 = 100;

pub struct Form {
    pub(super) request: DrawRequest,
    pub(super) survey: Option<Survey>,
    pub(super) codebook: Option<Codebook>,
    pub(super) bundled: Vec<(&'static str, Codebook)>,
    pub(super) list: List,
    pub(super) overlay: Option<FormOverlay>,
    pub(super) notice: Option<Notice>,
    /// The bytes read and to read, during long work.
    pub(super) progress: Option<(u64, u64)>,
}

pub(super) enum FormOverlay {
    Path(PathPicker),
    Menu(Menu<FormCommand>),
    Prompt(FormRow, Prompt),
    Preview(Box<Coding>),
}

#[derive(Clone)]
pub enum FormEffect {
    ReadFolder,
    Survey(PathBuf),
    Load(Questions),
    Preview,
    Draw { is_warned: bool },
    Leave,
    Quit,
}

#[derive(Clone)]
pub(super) enum FormCommand {
    Close,
    /// Closes, and goes to the next row.
    Done,
    TypeQuestions,
    FindCodebook,
    /// Sets a row that holds one field, or toggles a field of one that holds several.
    Field(FormRow, Option<FieldPath>),
    Rule(String, FieldPath),
    Do(FormEffect),
}

impl Form {
    /// The seed is fixed from the start, so that the preview, the command line and the draw agree.
    pub fn new(bundled: Vec<(&'static str, Codebook)>, seed: u64) -> Self {
        let mut request = DrawRequest::default();
        (request.plan.seed, request.plan.size) = (Some(seed), Some(SampleSize::Hits(USUAL_SIZE)));
        let overlay = Some(FormOverlay::Path(PathPicker::new(Wanted::Population)));
        Self {
            request,
            survey: None,
            codebook: None,
            bundled,
            list: List::default(),
            overlay,
            notice: None,
            progress: None,
        }
    }

    pub(super) fn row(&self) -> FormRow {
        ROWS[self.list.selected]
    }

    pub(super) fn go_to(&mut self, row: FormRow) {
        self.list.selected = ROWS.iter().position(|&other| other == row).unwrap_or(0);
    }

    pub(super) fn fields(&self) -> &[FieldSurvey] {
        self.survey.as_ref().map_or(&[], |survey| &survey.fields)
    }

    /// Takes a look at a file. One that cannot be read is kept, since the Reading row may mend that.
    pub fn surveyed(&mut self, file: PathBuf, survey: Result<Survey>, out: PathBuf) {
        let is_new = self.request.population.first().is_none_or(|source| source.argument() != file);
        (self.request.population, self.overlay) = (vec![Source::path(file)], None);
        if is_new {
            self.request.out = out;
        }
        self.survey = survey.map_err(|error| self.notice = Some(error.into())).ok();
        let Some(survey) = &self.survey else { return };
        survey.fit(&mut self.request.plan);
        let suited = self.bundled.iter().find(|(_, codebook)| survey.suits(codebook));
        if let (None, Some((name, codebook))) = (&self.codebook, suited) {
            self.set_codebook(codebook.clone(), Questions::Codebook(name.into()));
        }
        self.go_to(FormRow::Questions);
    }

    pub fn set_codebook(&mut self, codebook: Codebook, questions: Questions) {
        let rules = &mut self.request.plan.rules;
        if let ([(id, _)], [only]) = (&mut rules[..], &codebook.questions[..]) {
            id.clone_from(&only.id);
        }
        rules.retain(|(id, _)| codebook.position(id).is_some());
        (self.codebook, self.request.codebook, self.overlay) = (Some(codebook), questions, None);
        self.go_to(FormRow::Show);
    }

    /// Opens the real coding screen on a row that is not in the sample.
    pub fn preview(&mut self, prepared: Prepared) {
        let Some(sections) = prepared.preview else {
            self.notice = Some(Notice::warning(
                "Every row is in the sample, so there is none that you may see beforehand.",
            ));
            return;
        };
        let blind = Blind {
            coder: "preview".parse().expect("it is a plain name"),
            codebook: prepared.study.codebook,
            cards: vec![Card { card: Label::typed("preview"), sections }],
            answers: vec![None],
            standing: Standing::Coding,
            torn: None,
        };
        let mut coding = Coding::new(&blind);
        coding.tell(Notice::warning("A row outside the sample, as coders would see it. Esc goes back."));
        self.overlay = Some(FormOverlay::Preview(Box::new(coding)));
    }

    pub fn confirm(&mut self, warnings: &[DrawWarning]) {
        let menu = Menu::new(
            "Before you draw",
            warnings.iter().map(|warning| format!("• {warning}")).collect::<Vec<_>>().join("\n"),
        )
        .item(None, "Draw the sample", FormCommand::Do(FormEffect::Draw { is_warned: true }))
        .item(None, "Back to the form", FormCommand::Close);
        self.overlay = Some(FormOverlay::Menu(menu));
    }

    /// Shows why an effect could not be had, where it was asked for.
    pub fn refused(&mut self, error: Error) {
        let slot = match &mut self.overlay {
            Some(FormOverlay::Prompt(_, prompt)) => &mut prompt.fault,
            Some(FormOverlay::Path(picker)) => &mut picker.fault,
            _ => &mut self.notice,
        };
        *slot = Some(error.into());
    }
}
