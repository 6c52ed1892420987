//! A request for a draw, and the command line that makes the same one.

use std::fmt::Display;
use std::path::PathBuf;

use crate::codebook::Codebook;
use crate::population::Source;
use crate::study::{JoinSpec, Method, Order, Plan, SampleSize, Seating};
use crate::text::{Error, FieldPath, Result, fold_name, shell_flag, shell_word};

#[derive(Clone, Debug, Default)]
pub struct DrawRequest {
    pub population: Vec<Source>,
    pub codebook: Questions,
    pub out: PathBuf,
    pub plan: Plan,
    pub lists: Lists,
    /// `--coders`: names or a number. Two seats where it is not given.
    pub coders: Option<String>,
    pub overlap: Option<f64>,
}

/// The other files that a draw reads.
#[derive(Clone, Debug, Default)]
pub struct Lists {
    pub joins: Vec<JoinSpec<Source>>,
    /// Studies, or files of one id a line.
    pub exclude: Vec<PathBuf>,
    pub ids: Option<PathBuf>,
}

impl Lists {
    /// The lists of ids, which a recipe does not name since it keeps the ids themselves.
    pub fn id_files(&self) -> impl Iterator<Item = &PathBuf> {
        self.exclude.iter().chain(&self.ids).filter(|path| path.is_file())
    }
}

#[derive(Clone, Debug)]
pub enum Questions {
    /// A bundled codebook's name, or a file.
    Codebook(PathBuf),
    /// Questions written as `verdict=real,blip,false`.
    Asked(Vec<String>),
}

impl Default for Questions {
    fn default() -> Self {
        Self::Asked(Vec::new())
    }
}

impl Questions {
    pub fn load(&self) -> Result<Codebook> {
        match self {
            Self::Codebook(name) => Codebook::load(name),
            Self::Asked(questions) => Codebook::asking(questions),
        }
    }
}

impl DrawRequest {
    pub(super) fn seating(&self) -> Result<Seating> {
        Seating::parse(self.coders.as_deref().unwrap_or("2"), self.overlap)
    }

    pub fn command_line(&self) -> String {
        let mut line = CommandLine(vec!["blindcode draw".to_owned()]);
        line.0.extend(self.population.iter().map(|source| shell_word(source.argument().display())));
        match &self.codebook {
            Questions::Codebook(name) => line.flag("--codebook", [name.display()]),
            Questions::Asked(questions) => line.flag("--ask", questions),
        }
        line.flag("--out", [self.out.display()]);
        line.plan(&self.plan);
        let join = |JoinSpec { file, key }: &JoinSpec<Source>| {
            format!("{}{}", commas(key).map(|key| key + "=").unwrap_or_default(), file.argument().display())
        };
        line.flag("--join", self.lists.joins.iter().map(join));
        line.flag("--exclude", self.lists.exclude.iter().map(|path| path.display()));
        line.flag("--ids", self.lists.ids.iter().map(|path| path.display()));
        line.flag("--coders", &self.coders);
        line.flag("--overlap", self.overlap);
        line.0.join(" ")
    }
}

struct CommandLine(Vec<String>);

impl CommandLine {
    fn flag(&mut self, flag: &str, values: impl IntoIterator<Item = impl Display>) {
        self.0.extend(values.into_iter().map(|value| shell_flag(flag, value)));
    }

    fn pairs(&mut self, flag: &str, pairs: &[(String, impl Display)]) {
        self.flag(flag, pairs.iter().map(|(name, value)| format!("{name}={value}")));
    }

    fn plan(&mut self, plan: &Plan) {
        match plan.size {
            Some(SampleSize::Hits(hits)) => self.flag("-n", [hits]),
            Some(SampleSize::Every(step)) => self.flag("--every", [step]),
            Some(SampleSize::Margin(points)) => self.flag("--margin", [points]),
            None => {}
        }
        self.pairs("--quota", &plan.quotas);
        self.flag("--design", plan.method.map(|method| format!("{method:?}").to_lowercase()));
        self.flag("--id", commas(&plan.id));
        self.flag("--weight", &plan.weight);
        self.flag("--strata", &plan.strata);
        self.pairs("--rule", &plan.rules);
        self.pairs("--alias", &plan.aliases);
        self.flag("--show", commas(&plan.show));
        self.0.extend(plan.attach_later.then(|| "--attach-later".to_owned()));
        self.0.extend(plan.allow_giveaway.then(|| "--allow-giveaway".to_owned()));
        self.flag("--where", &plan.filters);
        self.flag("--group", &plan.groups);
        match &plan.order {
            Order::Usual => {}
            Order::File => self.0.push("--file-order".to_owned()),
            Order::By(fields) => self.flag("--order-by", commas(fields)),
        }
        self.flag("--start", plan.start);
        self.flag("--seed", plan.seed);
        self.0.extend(plan.reading.flags());
    }
}

fn commas(fields: &[FieldPath]) -> Option<String> {
    (!fields.is_empty()).then(|| fields.iter().map(FieldPath::as_str).collect::<Vec<_>>().join(","))
}

/// Refuses choices that contradict each other, before any file is read.
pub(super) fn check(plan: &Plan, adopts: bool) -> Result<()> {
    let method = plan.method();
    let walks = plan.order != Order::Usual || plan.start.is_some();
    let distinct_strata: foldhash::HashSet<_> =
        plan.strata_fields().iter().map(|field| fold_name(field.as_str())).collect();
    let sized = plan.size.is_some() || !plan.quotas.is_empty();
    let (message, hint) = match plan.size {
        _ if method == Method::Pps && plan.weight.is_none() => {
            ("--design pps needs a weight", "name the field that holds each row's size with --weight")
        }
        _ if !plan.quotas.is_empty() && plan.strata.is_none() => {
            ("--quota needs strata", "name the field whose values the quotas are for with --strata")
        }
        _ if distinct_strata.len() < plan.strata_fields().len() => {
            ("--strata names a field twice", "name each field once")
        }
        _ if method == Method::Census && sized => {
            ("a census takes every row", "leave out the size or the design")
        }
        _ if adopts && (plan.size.is_some() || walks) => {
            ("--ids gives the whole sample", "leave out the size, the order and the start")
        }
        _ if !sized && !adopts && method != Method::Census => (
            "the sample has no size",
            "give -n, --margin, --every or --quota, or take every row with --design census",
        ),
        Some(SampleSize::Every(_)) if method == Method::Pps => (
            "--every gives rows equal chances, whatever their weight",
            "use -n to draw by weight, or leave out --design",
        ),
        Some(SampleSize::Hits(0) | SampleSize::Every(0)) => ("the size cannot be 0", "give a number from 1"),
        Some(SampleSize::Margin(points)) if !(0.2..=50.0).contains(&points) => {
            ("a margin is from 0.2 to 50 percentage points", "for 5 points either way, give --margin 5")
        }
        _ => return Ok(()),
    };
    Err(Error::usage(message).hint(hint))
}
