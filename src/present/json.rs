//! The figures as JSON, with the words that scripts get beside them.

use indexmap::IndexMap;
use serde::ser::{Serialize, SerializeMap, Serializer};

use super::caveats::{self, Caveat};
use super::compare::{Contrast, contrasts};
use super::wording::{alternative_name, why};
use crate::analysis::{About, Alternative, ComparedQuestion, ComparedStudy, Comparison, Report};
use crate::stats::Figure;

/// The version of the JSON that scripts read.
const FORMAT: u32 = 1;

pub(super) fn report(report: &Report) -> String {
    #[derive(serde::Serialize)]
    struct Whole<'a> {
        format: u32,
        #[serde(flatten)]
        report: &'a Report,
        caveats: Vec<Caveat>,
    }
    pretty(&Whole { format: FORMAT, report, caveats: caveats::find(report) })
}

pub(super) fn comparison(comparison: &Comparison) -> String {
    #[derive(serde::Serialize)]
    struct StudyJson<'a> {
        study: &'a About,
        caveats: Vec<Caveat>,
    }
    #[derive(serde::Serialize)]
    struct Whole<'a> {
        format: u32,
        studies: IndexMap<&'a String, StudyJson<'a>>,
        questions: &'a IndexMap<String, ComparedQuestion>,
        contrasts: Vec<Contrast>,
    }
    let studies = comparison.studies.iter().map(|(name, ComparedStudy { report, .. })| {
        (name, StudyJson { study: &report.study, caveats: caveats::find(report) })
    });
    pretty(&Whole {
        format: FORMAT,
        studies: studies.collect(),
        questions: &comparison.questions,
        contrasts: contrasts(comparison),
    })
}

fn pretty(figures: &impl Serialize) -> String {
    serde_json::to_string_pretty(figures).expect("figures have text keys") + "\n"
}

/// `{"value", "low", "high", "se"}`, with `why` in place of what is undefined or withheld.
impl Serialize for Figure {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("value", &self.value())?;
        if let Some(interval) = self.interval() {
            map.serialize_entry("low", &interval.low)?;
            map.serialize_entry("high", &interval.high)?;
        }
        if let Some(se) = self.estimate().ok().and_then(|estimate| estimate.se) {
            map.serialize_entry("se", &se)?;
        }
        if let Some(why) = why(*self) {
            map.serialize_entry("why", &why)?;
        }
        map.end()
    }
}

/// `{"kind", "name"}`.
impl Serialize for Alternative {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let kind = match self {
            Self::WithoutRulings => "without_rulings",
            Self::SplitsAgainst => "splits_against",
            Self::SplitsFor => "splits_for",
            Self::Unanimous { .. } => "unanimous",
            Self::OneCoder(_) => "one_coder",
            Self::WithoutStratum { .. } => "without_stratum",
            Self::WithoutOption(_) => "without_option",
            Self::WithoutOverturning => "without_overturning",
            Self::BeforeExtension => "before_extension",
        };
        serializer.collect_map([("kind", kind), ("name", &alternative_name(self))])
    }
}
