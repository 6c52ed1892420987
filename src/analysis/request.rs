//! What a reader asks of a report, and that resolved against the study.

use index_vec::IndexVec;

use super::groups::{FieldGroups, known_field};
use super::study_model::StudyModel;
use super::targets::Targets;
use crate::codebook::{Kind, QuestionIndex};
use crate::model::{CardIndex, Measure};
use crate::population::{parse_number, refuse_doubtful};
use crate::text::{Error, Result, counted, fold_name};

/// Up to this many strata, each has its own figures without being asked for.
pub(super) const MOST_STRATA_SHOWN: usize = 100;

#[derive(Clone, Debug, Default)]
pub struct Request {
    /// Questions or fields. `field:NAME` is a field even if a question has that name.
    pub by: Vec<String>,
    /// A field to weigh by in place of the draw's weight.
    pub weight: Option<String>,
    /// A recorded group whose known sizes the estimates take.
    pub calibrate: Option<String>,
    /// Each is `QUESTION=OPTION`.
    pub without: Vec<String>,
    /// In percentage points.
    pub margin: Option<f64>,
}

#[derive(Default)]
pub(super) struct ResolvedRequest {
    pub by: Vec<By>,
    /// How many of `by` were asked for. The strata follow them.
    pub asked: usize,
    pub weight: Option<OtherWeight>,
    pub calibration: Option<FieldGroups>,
    pub without: Vec<Without>,
    pub margin: Option<f64>,
}

pub(super) struct OtherWeight {
    pub field: String,
    of_card: IndexVec<CardIndex, f64>,
}

pub(super) enum By {
    Question(QuestionIndex),
    Field(FieldGroups),
}

/// Options of one question whose rows leave the population.
pub(super) struct Without {
    pub name: String,
    pub question: QuestionIndex,
    pub options: Vec<usize>,
}

impl ResolvedRequest {
    pub fn new(study: &StudyModel, request: &Request) -> Result<Self> {
        let mut by: Vec<By> = Vec::new();
        for name in &request.by {
            let next = By::new(study, name)?;
            if by.iter().all(|earlier| earlier.name(study) != next.name(study)) {
                by.push(next);
            }
        }
        let asked = by.len();
        if let Some(strata) = FieldGroups::of_strata(study.revealed)
            && strata.names.len() <= MOST_STRATA_SHOWN
            && by.iter().all(|by| by.name(study) != strata.field)
        {
            by.push(By::Field(strata));
        }
        let weight =
            request.weight.as_deref().map(|name| OtherWeight::new(study, name)).transpose()?.flatten();
        let calibration = request
            .calibrate
            .as_deref()
            .map(|name| FieldGroups::recorded(study.revealed, name))
            .transpose()?;
        let without = request.without.iter().map(|text| Without::new(study, text)).collect::<Result<_>>()?;
        if request.margin.is_some_and(|points| !(0.01..50.0).contains(&points)) {
            return Err(Error::usage("a margin is in percentage points, from 0.01 to under 50"));
        }
        Ok(Self { by, asked, weight, calibration, without, margin: request.margin })
    }

    /// What `weighted` is a share of, if the study has such a thing.
    pub fn weighted(&self, study: &StudyModel) -> Option<Measure<'_>> {
        self.weight.as_ref().map(|weight| Measure::Other(&weight.of_card)).or(study.own_weight())
    }

    pub fn main_measure(&self, study: &StudyModel) -> Measure<'_> {
        self.weighted(study).unwrap_or(Measure::Rows)
    }
}

impl By {
    fn new(study: &StudyModel, name: &str) -> Result<Self> {
        let codebook = &study.revealed.codebook;
        let Some(at) = codebook.position(name) else {
            return FieldGroups::new(study.revealed, name.strip_prefix("field:").unwrap_or(name))
                .map(Self::Field);
        };
        if matches!(codebook.questions[at].kind, Kind::Number | Kind::Text) {
            return Err(Error::new(format!("cannot group by `{name}`, which has no options")));
        }
        Ok(Self::Question(at))
    }

    pub fn name<'a>(&'a self, study: &'a StudyModel) -> &'a str {
        match self {
            Self::Question(at) => &study.revealed.codebook.questions[*at].id,
            Self::Field(groups) => &groups.field,
        }
    }
}

impl OtherWeight {
    /// `None` where `name` is the draw's own weight.
    fn new(study: &StudyModel, name: &str) -> Result<Option<Self>> {
        let own = study
            .revealed
            .design
            .weight
            .as_ref()
            .is_some_and(|own| fold_name(own.as_str()) == fold_name(name));
        if own && study.design.is_stated() {
            return Ok(None);
        }
        let field = known_field(study.revealed, name)?;
        let is_in_doubt = study.revealed.design.decimal_in_doubt;
        let read = |text: &str| -> Result<f64> {
            if is_in_doubt {
                refuse_doubtful(text)?;
            }
            Ok(parse_number(text, None)?.to_f64())
        };
        let mut of_card = IndexVec::new();
        let mut faults = Vec::new();
        for entry in &study.revealed.key {
            let text = entry.fields.get(field).filter(|text| !text.trim().is_empty());
            match text.map(|text| read(text)) {
                Some(Ok(weight)) if (0.0..1e100).contains(&weight) => _ = of_card.push(weight),
                Some(Ok(weight)) => faults.push(format!("row {}: {weight:e} cannot be a weight", entry.id)),
                Some(Err(error)) => faults.push(format!("row {}: {}", entry.id, error.message())),
                None => faults.push(format!("row {}: no value", entry.id)),
            }
        }
        if !faults.is_empty() {
            let message = format!("`{field}` is not a weight on {}", counted(faults.len(), "card"));
            let error = Error::new(message).details(faults.into_iter().take(10));
            let hint = "if the decimal mark is what is unclear, draw or import again with `--decimal`";
            return Err(if is_in_doubt { error.hint(hint) } else { error });
        }
        Ok(Some(Self { field: field.to_owned(), of_card }))
    }
}

impl Without {
    fn new(study: &StudyModel, text: &str) -> Result<Self> {
        let wrong =
            || Error::usage(format!("`--without {text}` names no option")).hint("write `QUESTION=OPTION`");
        let (id, name) = text.split_once('=').ok_or_else(wrong)?;
        let at = study.revealed.codebook.find(id.trim())?;
        let question = &study.revealed.codebook.questions[at];
        let is_of_family = |&option: &usize| {
            question.options[option]
                .family
                .as_deref()
                .is_some_and(|family| fold_name(family) == fold_name(name))
        };
        let mut options: Vec<usize> = (0..question.options.len()).filter(is_of_family).collect();
        if options.is_empty() || question.option(name).is_some() {
            options =
                question.read(&name.into())?.value().map(Targets::options_of).unwrap_or_default().to_vec();
        }
        if options.is_empty() {
            return Err(wrong());
        }
        Ok(Self { name: format!("{}={}", question.id, name.trim()), question: at, options })
    }
}
