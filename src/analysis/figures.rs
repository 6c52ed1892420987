//! The figures of one question, in the shape of the JSON. What does not apply is left out.

use indexmap::IndexMap;
use serde::Serialize;

use crate::codebook::Kind;
use crate::stats::Figure;

/// Up to this many options can be taken in at a glance, in the codebook's order.
pub const FEW_OPTIONS: usize = 5;

/// Counts of cards by one rater's option and then another's. Empty cells are left out.
pub type Crosstab = IndexMap<String, IndexMap<String, usize>>;

#[derive(Clone, Debug, Serialize)]
pub struct QuestionReport {
    pub prompt: String,
    #[serde(rename = "type")]
    pub kind: Kind,
    /// The condition under which it is asked.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub when: Option<String>,
    /// Every option, in the codebook's order.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub options: Vec<String>,
    /// Cards on which nobody has a verdict.
    pub uncoded: usize,
    pub rulings: usize,
    /// Coders who do not count here, as they still owe answers that an amendment took back.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub left_out: Vec<String>,
    /// What the report leads with.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lead: Option<Target>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub agreement: Option<Agreement>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rule: Option<RuleReport>,
    #[serde(flatten)]
    pub overall: Breakdown,
    /// Options that put a row out of scope, as shares of all rows.
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub out_of_scope: IndexMap<String, Share>,
    /// The rows that the shares are among, as a share of all rows, where that is not all.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub applies: Option<Share>,
    /// How the main estimate was made.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub estimator: Option<Workings>,
    /// Strata with rows and no coded card.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub empty_strata: Vec<String>,
    /// By field or question, and then by its value.
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub by: IndexMap<String, IndexMap<String, Breakdown>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub sensitivity: Vec<Variant>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub margin: Option<Margin>,
}

/// Something that has a share or a mean.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Target {
    Option(String),
    Family(String),
    Mean,
}

impl Target {
    pub fn name(&self) -> &str {
        match self {
            Self::Option(name) | Self::Family(name) => name,
            Self::Mean => "mean",
        }
    }
}

/// A question's shares among some rows.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Breakdown {
    /// The coded cards among those rows. A card that only some coders put there counts in part.
    pub cards: f64,
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub shares: IndexMap<String, Share>,
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub families: IndexMap<String, Share>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mean: Option<Share>,
}

impl Breakdown {
    pub fn get(&self, target: &Target) -> Option<&Share> {
        match target {
            Target::Option(option) => self.shares.get(option),
            Target::Family(family) => self.families.get(family),
            Target::Mean => self.mean.as_ref(),
        }
    }

    pub(super) fn insert(&mut self, target: Target, share: Share) {
        match target {
            Target::Option(option) => self.shares.insert(option, share),
            Target::Family(family) => self.families.insert(family, share),
            Target::Mean => self.mean.replace(share),
        };
    }

    pub(super) fn remove(&mut self, target: &Target) {
        match target {
            Target::Option(option) => self.shares.shift_remove(option),
            Target::Family(family) => self.families.shift_remove(family),
            Target::Mean => self.mean.take(),
        };
    }

    /// Options, then families, then the mean.
    pub fn entries(&self) -> impl Iterator<Item = (Target, &Share)> {
        let options = self.shares.iter().map(|(name, share)| (Target::Option(name.clone()), share));
        let families = self.families.iter().map(|(name, share)| (Target::Family(name.clone()), share));
        options.chain(families).chain(self.mean.iter().map(|mean| (Target::Mean, mean)))
    }

    pub(super) fn entries_mut(&mut self) -> impl Iterator<Item = (Target, &mut Share)> {
        let targets: Vec<Target> = self.entries().map(|(target, _)| target).collect();
        targets
            .into_iter()
            .zip(self.shares.values_mut().chain(self.families.values_mut()).chain(&mut self.mean))
    }
}

/// One target's share, or a number's mean, by each measure.
#[derive(Clone, Debug, Serialize)]
pub struct Share {
    /// The cards that have the value. A split card counts in part.
    pub cards: f64,
    /// Of the population's weight.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub weighted: Option<Figure>,
    /// Of the population's rows.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub count: Option<Figure>,
    /// The number of the population's rows.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub total: Option<Figure>,
    /// Of the coded cards.
    pub sample: Figure,
    /// By the draw's own weight, where `weighted` is by another.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub draw_weighted: Option<Figure>,
    /// The main estimate before calibration.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub direct: Option<Figure>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bounds: Option<Bounds>,
}

impl Share {
    /// With no estimate yet.
    pub(super) fn of_cards(cards: f64, sample: Figure) -> Self {
        Self {
            cards,
            weighted: None,
            count: None,
            total: None,
            sample,
            draw_weighted: None,
            direct: None,
            bounds: None,
        }
    }

    /// The estimate that the design is for: by weight, or else by rows, or else of the cards.
    pub fn main(&self) -> Figure {
        self.weighted.or(self.count).unwrap_or(self.sample)
    }
}

/// The main estimate if none of what is uncoded has the value, and if all of it has.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Bounds {
    pub low: f64,
    pub high: f64,
}

#[derive(Clone, Debug, Serialize)]
pub struct Workings {
    pub method: IntervalMethod,
    /// The number of equally weighted cards that the cards are worth.
    pub effective_cards: f64,
    /// The coded cards whose rows were certain to be drawn.
    pub certain_cards: usize,
    /// The field whose known totals the cards were weighted to.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub post_stratified_on: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum IntervalMethod {
    /// Every row was coded, so there is no sampling error.
    Census,
    Score,
}

/// The main estimate under another choice.
#[derive(Clone, Debug, Serialize)]
pub struct Variant {
    #[serde(flatten)]
    pub alternative: Alternative,
    #[serde(flatten)]
    pub breakdown: Breakdown,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Alternative {
    WithoutRulings,
    SplitsAgainst,
    SplitsFor,
    /// On the cards where the coders agree, of which so many have just one answer.
    Unanimous {
        one_answer: usize,
    },
    OneCoder(String),
    WithoutStratum {
        field: String,
        name: String,
    },
    /// `QUESTION=OPTION`.
    WithoutOption(String),
    /// Without the rulings that overturned agreed answers only where the rule differs.
    WithoutOverturning,
    /// On the sample as it stood before it was extended with the results open.
    BeforeExtension,
}

/// The cards that would give the lead a margin of so many percentage points.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Margin {
    pub points: f64,
    pub cards: u64,
    #[serde(skip)]
    pub was_asked_for: bool,
}

/// Those that apply to a type of question, such as `raw`, `cohen_kappa` and `alpha`.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Coefficients(pub IndexMap<Coefficient, Figure>);

impl Coefficients {
    pub fn get(&self, name: Coefficient) -> Option<Figure> {
        self.0.get(&name).copied()
    }

    pub fn raw(&self) -> Figure {
        self.0[&Coefficient::Raw]
    }

    /// The coefficient to quote: Cohen's kappa for two raters, and otherwise alpha.
    pub fn headline(&self) -> (Coefficient, Figure) {
        let mut quoted = [Coefficient::CohenKappa, Coefficient::Alpha].into_iter();
        quoted.find_map(|name| Some((name, self.get(name)?))).expect("agreement always has alpha")
    }
}

/// Every coefficient, on the cards that two or more raters rated.
#[derive(Clone, Debug, Serialize)]
pub struct AgreementLevel {
    pub cards: usize,
    /// Each card counts once.
    #[serde(flatten)]
    pub on_cards: Coefficients,
    /// Each card counts for what it stands for, by the main measure.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub population: Option<Coefficients>,
}

/// Agreement among raters, overall and in detail.
#[derive(Clone, Debug, Serialize)]
pub struct Agreement {
    #[serde(flatten)]
    pub overall: AgreementLevel,
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub specific: IndexMap<String, Figure>,
    /// Each rater's own use of each option, or their mean.
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub rates: IndexMap<String, Rates>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub pairs: Vec<Pair>,
    /// For a labels question, each label as a question of yes or no.
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub labels: IndexMap<String, Agreement>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Coefficient {
    /// The share of pairs of answers that are the same.
    Raw,
    CohenKappa,
    KappaLinear,
    KappaQuadratic,
    FleissKappa,
    Ac1,
    /// Nominal for a choice or flag, ordinal for a scale, MASI for labels, interval for a number.
    Alpha,
    AlphaNominal,
    AlphaInterval,
    AlphaJaccard,
    /// The first rater's number less the second's.
    MeanDifference,
}

#[derive(Clone, Debug, Serialize)]
pub struct Rates {
    pub cards: usize,
    pub rates: IndexMap<String, Figure>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Pair {
    pub raters: [String; 2],
    pub cards: usize,
    #[serde(flatten)]
    pub coefficients: Coefficients,
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub confusion: Crosstab,
}

/// A rule as a rater, against the coders on the cards where they agree.
#[derive(Clone, Debug, Serialize)]
pub struct RuleReport {
    pub field: String,
    pub added_afterwards: bool,
    /// Cards on which the rule has no value.
    pub abstained: usize,
    /// Of the cards compared, those on which just one of several coders answered.
    pub one_answer: usize,
    #[serde(flatten)]
    pub agreement: Agreement,
    /// The rule against each coder alone, which can be set beside the coders' own agreement.
    pub coders: IndexMap<String, AgreementLevel>,
    /// By the main measure, on every coded card: of what the rule calls each option, how much the
    /// coders do.
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub precision: IndexMap<String, Accuracy>,
    /// Of what the coders call each option, how much the rule does.
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub recall: IndexMap<String, Accuracy>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub overturning: Option<Overturning>,
}

/// Rulings that overturned the coders' agreed answers, all of them where the rule differs. Mistakes
/// that the coders share with the rule then stay, so these rulings flatter it.
#[derive(Clone, Debug, Serialize)]
pub struct Overturning {
    pub cards: usize,
    pub ruled_as_rule: usize,
    /// The rule's accuracy without these rulings.
    pub precision: IndexMap<String, Accuracy>,
    pub recall: IndexMap<String, Accuracy>,
}

#[derive(Clone, Copy, Debug, Serialize)]
pub struct Accuracy {
    #[serde(flatten)]
    pub figure: Figure,
    pub cards: f64,
}
