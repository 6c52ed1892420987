//! What a question has figures for.

use super::figures::Target;
use crate::codebook::{Kind, Question, Reply, Value};

/// A question's options and families, numbered in that order. A number has its mean alone.
pub(super) struct Targets {
    pub all: Vec<Target>,
    pub options: Vec<String>,
    family_of: Vec<Option<usize>>,
    out_of_scope: Vec<bool>,
}

impl Targets {
    pub fn new(question: &Question) -> Self {
        let options: Vec<String> = match question.kind {
            Kind::Flag => Self::flag_names(),
            _ => question.options.iter().map(|option| option.id.clone()).collect(),
        };
        let mut all: Vec<Target> = options.iter().cloned().map(Target::Option).collect();
        let mut family_of = vec![None; options.len()];
        for (at, option) in question.options.iter().enumerate().filter(|(_, option)| !option.out_of_scope) {
            let Some(family) = option.family.clone().map(Target::Family) else { continue };
            if !all.contains(&family) {
                all.push(family.clone());
            }
            family_of[at] = all.iter().position(|target| *target == family);
        }
        all.extend((question.kind == Kind::Number).then_some(Target::Mean));
        let out_of_scope = question.options.iter().map(|option| option.out_of_scope).collect();
        Self { all, options, family_of, out_of_scope }
    }

    pub fn flag_names() -> Vec<String> {
        let flag = Question::new("", Kind::Flag);
        [true, false].map(|set| flag.text(&Reply::Given(Value::Flag(set)))).into()
    }

    /// The options that `value` names. A flag has two: set, and not set.
    pub fn options_of(value: &Value) -> &[usize] {
        match value {
            Value::Flag(true) => &[0],
            Value::Flag(false) => &[1],
            _ => value.options(),
        }
    }

    /// Each of `options`, and each family that has no others.
    pub fn made_of(&self, options: &[usize]) -> impl Iterator<Item = &Target> {
        let is_kept = move |target: usize| {
            (0..self.options.len()).any(|option| {
                !options.contains(&option) && (option == target || self.family_of[option] == Some(target))
            })
        };
        self.all.iter().enumerate().filter(move |(at, _)| !is_kept(*at)).map(|(_, target)| target)
    }

    /// The targets that `value` counts for, each once: its options, and their families.
    pub fn of(&self, value: &Value) -> Vec<usize> {
        let options = Self::options_of(value);
        let mut targets: Vec<usize> = options.iter().filter_map(|&option| self.family_of[option]).collect();
        targets.sort_unstable();
        targets.dedup();
        targets.extend(options);
        targets
    }

    pub fn is_mean(&self) -> bool {
        self.all == [Target::Mean]
    }

    pub fn in_scope(&self) -> impl Iterator<Item = usize> {
        (0..self.all.len()).filter(|&target| !self.is_out_of_scope(target))
    }

    pub fn is_out_of_scope(&self, target: usize) -> bool {
        self.out_of_scope.get(target) == Some(&true)
    }
}

pub(super) fn number(value: &Value) -> Option<f64> {
    if let Value::Number(number) = value { Some(*number) } else { None }
}
