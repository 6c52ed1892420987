//! Two or more studies side by side, each set against the first.

mod across;
mod add_back;
mod difference;
mod side;

use indexmap::IndexMap;
use serde::Serialize;

pub use across::Across;
pub use add_back::AddedBack;
pub use difference::{CommonRows, Samples};

use super::figures::{Agreement, Breakdown, Target};
use super::report::Report;
use crate::codebook::{Codebook, Kind, Question};
use crate::study::Revealed;
use crate::text::{Error, Result};
use side::{Measures, Side};

#[derive(Clone, Debug)]
pub struct Comparison {
    pub studies: IndexMap<String, ComparedStudy>,
    /// The questions that the first study shares with another.
    pub questions: IndexMap<String, ComparedQuestion>,
}

#[derive(Clone, Debug)]
pub struct ComparedStudy {
    pub report: Report,
    pub codebook: Codebook,
    /// The files that its population was read from.
    pub sources: Vec<String>,
    /// How many cards it shares with the first study. `None` where their ids cannot be matched.
    pub shared_cards: Option<usize>,
}

/// Every map is by study.
#[derive(Clone, Debug, Serialize)]
pub struct ComparedQuestion {
    pub prompt: String,
    #[serde(rename = "type")]
    pub kind: Kind,
    pub lead: Target,
    /// With excluded rows added back where another study coded them.
    pub estimates: IndexMap<String, Breakdown>,
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub added_back: IndexMap<String, AddedBack>,
    /// What its difference from the first study is taken over, and the two estimates there.
    pub common: IndexMap<String, CommonRows>,
    /// Its estimates less the first study's, over those rows.
    pub differences: IndexMap<String, Breakdown>,
    /// Agreement among its own coders.
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub within: IndexMap<String, Agreement>,
    /// Agreement with the first study on the cards that both coded.
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub across: IndexMap<String, Across>,
}

impl Comparison {
    /// Takes each study with its name.
    pub fn new(studies: &[(String, Revealed)]) -> Result<Self> {
        let mut sides: Vec<Side> = Vec::new();
        for (name, study) in studies {
            if sides.iter().any(|side| side.name == name) {
                return Err(Error::usage(format!("{name} is named twice")));
            }
            sides.push(Side::new(name, study));
        }
        let [first, _, ..] = &sides[..] else { return Err(Error::usage("it takes two studies to compare")) };
        let asked = first.study.revealed.codebook.questions.iter();
        let questions: IndexMap<_, _> =
            asked.filter_map(|asked| Some((asked.id.clone(), question(&sides, asked)?))).collect();
        if questions.is_empty() {
            let error = Error::new(format!("{} has no question in common with the others", first.name));
            return Err(error.hint("questions are matched by their id and type"));
        }
        let shared: Vec<_> = sides
            .iter()
            .map(|side| first.shares_ids_with(side).then(|| first.shared_cards(side).len()))
            .collect();
        let compared = |(side, shared_cards): (Side, Option<usize>)| {
            let Revealed { codebook, design, .. } = side.study.revealed;
            let compared = ComparedStudy {
                report: side.report,
                codebook: codebook.clone(),
                sources: design.sources.clone(),
                shared_cards,
            };
            (side.name.to_owned(), compared)
        };
        Ok(Self { questions, studies: sides.into_iter().zip(shared).map(compared).collect() })
    }
}

fn question(sides: &[Side], asked: &Question) -> Option<ComparedQuestion> {
    let lead = sides[0].report.questions[&asked.id].lead.clone()?;
    let measures = Measures::common_to(sides);
    let codings: Vec<_> = sides.iter().filter_map(|side| side.coding(asked)).collect();
    let [first, _, ..] = &codings[..] else { return None };
    let mut compared = ComparedQuestion {
        prompt: asked.prompt.clone(),
        kind: asked.kind,
        lead,
        estimates: IndexMap::new(),
        added_back: IndexMap::new(),
        common: IndexMap::new(),
        differences: IndexMap::new(),
        within: IndexMap::new(),
        across: IndexMap::new(),
    };
    for coding in &codings {
        let name = || coding.side.name.to_owned();
        let (estimates, added_back) = add_back::whole_population(coding, &codings, measures);
        compared.estimates.insert(name(), estimates);
        compared.added_back.extend(added_back.map(|added| (name(), added)));
        compared.within.extend(coding.report().agreement.clone().map(|agreement| (name(), agreement)));
    }
    for later in &codings[1..] {
        let name = || later.side.name.to_owned();
        let (common, differences) = difference::between(first, later, measures);
        compared.common.insert(name(), common);
        compared.differences.insert(name(), differences);
        compared.across.extend(across::agreement(first, later).map(|across| (name(), across)));
    }
    Some(compared)
}
