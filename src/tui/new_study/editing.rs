//! The box that each row opens, and how what is typed there becomes part of the request.

use super::rows::FormRow;
use super::state::{Form, FormCommand, FormEffect, FormOverlay};
use crate::codebook::Codebook;
use crate::population::{Filter, ReadOptions};
use crate::study::{Method, Seating};
use crate::text::{Error, FieldPath, Result};
use crate::tui::widgets::menu::Menu;
use crate::tui::widgets::paths::{PathPicker, Wanted, expanded};
use crate::tui::widgets::prompt::Prompt;
use crate::workflow::arguments;
use crate::workflow::draw::{FieldSurvey, Questions};

const ASK: &str = "A name, then its options, as in kind=bug,feature,question\nPut ; between two questions.";

impl Form {
    pub(super) fn edit(&mut self, row: FormRow) -> Option<FormEffect> {
        match row {
            FormRow::File => return self.pick_path(Wanted::Population),
            FormRow::Preview => return self.when_ready(FormEffect::Preview),
            FormRow::Draw => return self.when_ready(FormEffect::Draw { is_warned: false }),
            FormRow::Questions => self.offer_codebooks(),
            FormRow::Rule if self.codebook.is_none() => return self.when_ready(FormEffect::Preview),
            FormRow::Show | FormRow::Id | FormRow::Weight | FormRow::Strata | FormRow::Rule => {
                self.offer_fields(row, None)
            }
            _ => self.ask(row),
        }
        None
    }

    pub(super) fn pick_path(&mut self, wanted: Wanted) -> Option<FormEffect> {
        self.overlay = Some(FormOverlay::Path(PathPicker::new(wanted)));
        Some(FormEffect::ReadFolder)
    }

    pub(super) fn ask(&mut self, row: FormRow) {
        let prompt = match (row, &self.request.codebook) {
            (FormRow::Questions, Questions::Codebook(_)) => Prompt::new("Your question", ASK, ""),
            (FormRow::Questions, _) => Prompt::new("Your question", ASK, &self.text(row)),
            (FormRow::Size, _) => Prompt::new(
                row.name(),
                "A number of cards, a margin as 5%, every 9, or all.",
                &self.text(row),
            ),
            _ => Prompt::new(row.name(), row.purpose(), &self.text(row)),
        };
        self.overlay = Some(FormOverlay::Prompt(row, prompt));
    }

    fn offer_codebooks(&mut self) {
        let item = |label: &str, detail: &str, command| (label.to_owned(), detail.to_owned(), command);
        let own = [
            item("Type a question", "such as kind=bug,feature,question", FormCommand::TypeQuestions),
            item(
                "A codebook file",
                "TOML, with a guide and the options' meanings",
                FormCommand::FindCodebook,
            ),
        ];
        let bundled = self.bundled.iter().map(|(name, codebook)| {
            item(name, &codebook.title, FormCommand::Do(FormEffect::Load(Questions::Codebook(name.into()))))
        });
        let chosen = self.bundled.iter().position(|(name, _)| *name == self.text(FormRow::Questions));
        let menu = Menu::picker("What are coders asked?", own.into_iter().chain(bundled));
        self.overlay = Some(FormOverlay::Menu(menu.selecting(chosen.map_or(0, |position| position + 2))));
    }

    fn chosen(&self, row: FormRow) -> Vec<&FieldPath> {
        let plan = &self.request.plan;
        match row {
            FormRow::Show => plan.show.iter().collect(),
            FormRow::Id => plan.id.iter().collect(),
            FormRow::Weight => plan.weight.iter().collect(),
            FormRow::Strata => plan.strata_fields().iter().collect(),
            FormRow::Rule => plan.rules.iter().map(|(_, field)| field).collect(),
            _ => Vec::new(),
        }
    }

    /// The fields with their example values, those that suit the row first.
    pub(super) fn offer_fields(&mut self, row: FormRow, selected: Option<&FieldPath>) {
        let mut fields: Vec<&FieldSurvey> = self.fields().iter().collect();
        fields.sort_by_key(|field| match row {
            FormRow::Id => !field.is_unique,
            FormRow::Weight => !field.is_numeric,
            FormRow::Strata | FormRow::Rule => field.is_unique,
            _ => false,
        });
        let (title, last) = match row {
            FormRow::Show | FormRow::Id => {
                (format!("{}: Enter ticks a field, Esc ends", row.name()), ("(done)", FormCommand::Done))
            }
            FormRow::File => ("Fields, with example values".to_owned(), ("(close)", FormCommand::Close)),
            _ => (row.name().to_owned(), ("(none)", FormCommand::Field(row, None))),
        };
        let chosen = self.chosen(row);
        let items = fields.iter().map(|field| {
            let command = if row == FormRow::File {
                FormCommand::Close
            } else {
                FormCommand::Field(row, Some(field.path.clone()))
            };
            (field.path.to_string(), field.examples.join(" · "), command)
        });
        let menu = Menu::picker(title, items.chain([(last.0.to_owned(), String::new(), last.1)])).ticking(
            |command| matches!(command, FormCommand::Field(_, Some(field)) if chosen.contains(&field)),
        );
        let selected = selected.or(chosen.first().copied());
        let position = fields.iter().position(|field| Some(&field.path) == selected);
        self.overlay = Some(FormOverlay::Menu(menu.selecting(position.unwrap_or(0))));
    }

    /// Returns whether the row is finished with.
    pub(super) fn set_field(&mut self, row: FormRow, field: Option<FieldPath>) -> bool {
        let plan = &mut self.request.plan;
        match (row, field) {
            (FormRow::Show | FormRow::Id, Some(field)) => {
                let fields = if row == FormRow::Show { &mut plan.show } else { &mut plan.id };
                if fields.contains(&field) {
                    fields.retain(|other| *other != field);
                } else {
                    fields.push(field.clone());
                }
                self.offer_fields(row, Some(&field));
                return false;
            }
            (FormRow::Weight, field) => plan.weight = field,
            (FormRow::Strata, field) => plan.strata = field.map(|field| [field].into_iter().collect()),
            (_, None) => plan.rules.clear(),
            (_, Some(field)) => {
                match self.codebook.as_ref().map_or(&[][..], |codebook| &codebook.questions) {
                    [only] => plan.rules = vec![(only.id.clone(), field)],
                    questions => {
                        let items = questions.iter().map(|question| {
                            (
                                question.id.clone(),
                                question.prompt.clone(),
                                FormCommand::Rule(question.id.clone(), field.clone()),
                            )
                        });
                        self.overlay = Some(FormOverlay::Menu(Menu::picker(
                            format!("Which question does {field} answer?"),
                            items,
                        )));
                        return false;
                    }
                }
            }
        }
        true
    }

    /// Takes what was typed for a row. Some rows have to be followed by an effect.
    pub(super) fn set_text(&mut self, row: FormRow, text: &str) -> Result<Option<FormEffect>> {
        let request = &mut self.request;
        let parts = text.split(';').map(str::trim).filter(|part| !part.is_empty());
        let plan = &mut request.plan;
        match row {
            FormRow::Questions => {
                let named =
                    |part: &str| if part.contains('=') { part.to_owned() } else { format!("class={part}") };
                let questions: Vec<String> = parts.map(named).collect();
                Codebook::asking(&questions)?;
                return Ok(Some(FormEffect::Load(Questions::Asked(questions))));
            }
            FormRow::Size => {
                plan.size = arguments::sample_size(text).map_err(Error::new)?;
                plan.method = plan.size.is_none().then_some(Method::Census);
            }
            FormRow::Aliases => {
                plan.aliases = parts.map(arguments::alias).collect::<Result<_, _>>().map_err(Error::new)?
            }
            FormRow::Filter => {
                let checked = parts.map(|part| Filter::parse(part, &plan.reading).map(|_| part.to_owned()));
                plan.filters = checked.collect::<Result<_>>()?;
            }
            FormRow::Coders if text.is_empty() => request.coders = None,
            FormRow::Coders => request.coders = Some(Seating::parse(text, None).map(|_| text.to_owned())?),
            FormRow::Seed => plan.seed = Some(arguments::seed(text).map_err(Error::new)?),
            FormRow::Reading => {
                plan.reading = ReadOptions::from_flags(text)?;
                return Ok(request
                    .population
                    .first()
                    .map(|source| FormEffect::Survey(source.argument().to_owned())));
            }
            _ => request.out = expanded(text),
        }
        Ok(None)
    }
}
