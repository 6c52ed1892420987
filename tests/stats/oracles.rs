//! Each case names the packages that gave its values. `estimate` and `se` are the classical ratio.
//! `reported_*` are what the report prints, worked out card by card in `reference.py`.

use std::collections::{BTreeMap, HashMap};

use blindcode::model::{Chances, StratumIndex, Totals, Weighting};
use blindcode::model::{
    CodedSample, FrameSize, Grouping, Measure, Response, SampleDesign, SampleOrigin, Scope,
};
use blindcode::stats::*;
use serde_json::Value;

use crate::{design_of, scored, share};

#[derive(Default)]
struct Found(HashMap<String, Option<f64>>);

impl Found {
    fn add(&mut self, name: &str, figure: Figure) {
        self.add_parts(
            figure,
            [name.into(), format!("{name}_se"), format!("{name}_lo"), format!("{name}_hi")],
        );
    }

    fn add_parts(&mut self, figure: Figure, names: [String; 4]) {
        let (se, interval) = (figure.estimate().ok().and_then(|estimate| estimate.se), figure.interval());
        let values = [figure.value(), se, interval.map(|ends| ends.low), interval.map(|ends| ends.high)];
        self.0.extend(names.into_iter().zip(values));
    }
}

fn check(cases: &str, count: usize, compute: impl Fn(&Value) -> Found) {
    let cases: Vec<Value> = serde_json::from_str(cases).unwrap();
    assert_eq!(cases.len(), count);
    let mut wrong = Vec::new();
    for case in &cases {
        let found = compute(case);
        for (name, expected) in case["expected"].as_object().unwrap() {
            let tolerance = expected["abs_tol"].as_f64().unwrap_or(1e-9);
            let is_right = match (found.0[name], expected["value"].as_f64()) {
                (Some(found), Some(expected)) => (found - expected).abs() <= tolerance,
                (found, expected) => found == expected,
            };
            if !is_right {
                wrong.push(format!("{} {name}: {:?}, not {}", case["id"], found.0[name], expected["value"]));
            }
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

fn items(value: &Value) -> &[Value] {
    value.as_array().unwrap()
}

/// Each value's position among the distinct `values`, and those.
fn numbered<T: Ord + Clone>(values: &[T]) -> (Vec<usize>, Vec<T>) {
    let mut distinct = values.to_vec();
    distinct.sort();
    distinct.dedup();
    (values.iter().map(|value| distinct.binary_search(value).unwrap()).collect(), distinct)
}

#[test]
fn agreement_matches_the_reference_values() {
    check(include_str!("agreement.json"), 15, |case| {
        let input = &case["input"];
        if input["level"] == "multilabel" { on_sets(input) } else { on_options(input) }
    });
}

fn on_options(input: &Value) -> Found {
    let options = items(&input["categories"]);
    let position = |answer: &Value| options.iter().position(|option| option == answer);
    let cards: Vec<Vec<Option<usize>>> =
        items(&input["ratings"]).iter().map(|card| items(card).iter().map(position).collect()).collect();
    let sample = each_once(cards.iter().map(|card| card.iter().flatten().count()));
    let ratings = Ratings::new(
        &sample,
        options.len(),
        cards.iter().map(|card| card.iter().flatten().copied()).enumerate(),
    );
    let mut found = Found::default();
    found.add("raw_agreement", ratings.raw());
    found.add("fleiss_kappa", ratings.fleiss());
    found.add("ac1", ratings.ac1());
    found.add("alpha_nominal", ratings.alpha(&Distance::Nominal));
    for (option, specific) in options.iter().zip(ratings.specific()) {
        found.add(&format!("specific_agreement:{}", option.to_string().trim_matches('"')), specific);
    }
    let shared: Vec<_> =
        cards.iter().enumerate().filter_map(|(at, card)| Some((at, [card[0]?, card[1]?]))).collect();
    let pair = RaterPair::new(&sample, options.len(), shared.iter().copied());
    // The packages divide kappa's variance by n, where a survey's divides by n - 1.
    let by_n = (1.0 - 1.0 / shared.len() as f64).sqrt();
    let kappa = |distance: &Distance| {
        pair.kappa(distance).map(|kappa| Estimate { se: kappa.se.map(|se| se * by_n), ..kappa })
    };
    found.add("cohen_kappa", kappa(&Distance::Nominal));
    if input["level"] == "ordinal" {
        let numbers: Vec<f64> = options.iter().map(|option| option.as_f64().unwrap()).collect();
        found.add("kappa_linear", kappa(&Distance::Linear));
        found.add("kappa_quadratic", kappa(&Distance::Squared(&numbers)));
        found.add("alpha_ordinal", ratings.ordinal_alpha());
        found.add("alpha_interval", ratings.alpha(&Distance::Squared(&numbers)));
    }
    found
}

/// The cards with two or more answers, given each card's number of them.
fn each_once(answers: impl Iterator<Item = usize>) -> WeightedSample<usize> {
    WeightedSample::unweighted(
        answers.enumerate().filter(|(_, answers)| *answers > 1).map(|(card, _)| (card, 1.0)),
    )
}

fn on_sets(input: &Value) -> Found {
    let labels = items(&input["categories"]);
    let set =
        |answer: &Value| Some((0..labels.len()).filter(|&at| items(answer).contains(&labels[at])).collect());
    let answers =
        |card: &Value| items(card).iter().filter(|answer| !answer.is_null()).filter_map(set).collect();
    let cards: Vec<Vec<Vec<usize>>> = items(&input["ratings"]).iter().map(answers).collect();
    let (_, sets) = numbered(&cards.concat());
    let sample = each_once(cards.iter().map(Vec::len));
    let positions = cards.iter().map(|card| card.iter().map(|set| sets.binary_search(set).unwrap()));
    let ratings = Ratings::new(&sample, sets.len(), positions.enumerate());
    let sets: Vec<&[usize]> = sets.iter().map(Vec::as_slice).collect();
    let mut found = Found::default();
    found.add("raw_agreement", ratings.raw());
    found.add("alpha_nominal", ratings.alpha(&Distance::Nominal));
    for (name, distance) in [("masi", SetDistance::Masi), ("jaccard", SetDistance::Jaccard)] {
        found.add(&format!("alpha_{name}"), ratings.alpha(&Distance::Sets(&Sets::new(&sets, distance))));
    }
    found
}

#[test]
fn shares_and_totals_match_the_reference_values() {
    check(include_str!("estimates.json"), 19, on_frame);
}

fn on_frame(case: &Value) -> Found {
    let input = &case["input"];
    let column = |name: &str| {
        numbered(
            &items(&input["frame"][name]).iter().map(|value| value.as_str().unwrap()).collect::<Vec<_>>(),
        )
    };
    let ((strata, stratum_names), (domains, domain_names), (rules, rule_names)) =
        (column("stratum"), column("domain"), column("rule"));
    let weights = items(&input["frame"]["weight"]).iter().map(|weight| weight.as_f64().unwrap());
    let rows: Vec<(usize, f64)> = strata.into_iter().zip(weights).collect();
    let drawn = items(&input["sample"]);
    let cards: Vec<(usize, u32)> = drawn
        .iter()
        .map(|card| (card["index"].as_u64().unwrap() as usize, card["hits"].as_u64().unwrap() as u32))
        .collect();
    let selection = if input["design"] == "stratified" { Chances::Equal } else { Chances::ByWeight };
    let design = design_of(selection, &rows, &cards);
    let grouping = |groups: &[usize], count: usize| {
        let mut totals = vec![BTreeMap::<StratumIndex, Totals>::new(); count];
        for (&(stratum, weight), &group) in rows.iter().zip(groups) {
            totals[group].entry(stratum.into()).or_default().add(weight, design.mean_weight.unwrap());
        }
        Grouping { of_card: cards.iter().map(|&(row, _)| groups[row]).collect(), totals: Some(totals) }
    };
    let classes = grouping(&rules, rule_names.len());
    let groups = grouping(&domains, domain_names.len());
    let wanted = domain_names.iter().position(|name| input["domain"] == *name);
    let is_inside = |row: usize| wanted.is_none_or(|wanted| domains[row] == wanted);
    let scores = scored(
        drawn.iter().zip(&cards).map(|(card, &(row, _))| card["score"].as_f64().filter(|_| is_inside(row))),
    );
    let weighting = Weighting {
        classes: (input["poststratify"] == true).then_some(&classes),
        ..Weighting::of(if input["by"] == "token" { Measure::Weight } else { Measure::Rows })
    };
    let weights = |design: &SampleDesign, scope: Scope| {
        let response = |card: blindcode::model::CardIndex| match drawn[card.index()]["score"] {
            Value::Null => Response::Uncoded,
            _ => Response::Answered,
        };
        CodedSample::new(design, response).weights(Weighting { scope, ..weighting })
    };
    let estimate = |design: &SampleDesign, scope: Scope| {
        weights(design, scope).map_or_else(Figure::from, |weights| share(&weights, &scores))
    };

    // The classical ratio knows only the strata's numbers of rows, and under PPS takes each hit as a draw.
    let stated = design.strata.iter().map(|stratum| match selection {
        Chances::Equal => FrameSize::Stated { rows: stratum.size.rows(), weight: None },
        Chances::ByWeight => FrameSize::Stated { rows: None, weight: None },
    });
    let classical = SampleDesign::new(SampleOrigin::Imported, selection, None, stated, design.cards.clone());
    let mut found = Found::default();
    found.add_parts(estimate(&classical, Scope::All), ["estimate", "se", "lo", "hi"].map(String::from));
    let scope = wanted.map_or(Scope::All, |wanted| Scope::Group(&groups, wanted));
    // That frame is only the sample again: the population was not published.
    let reported = if case["id"] == "published-pps-160" { &classical } else { &design };
    found.add_parts(
        estimate(reported, scope),
        ["estimate", "se", "lo", "hi"].map(|name| format!("reported_{name}")),
    );
    if case["expected"].get("total").is_some() {
        let total = |strata: &[StratumIndex]| {
            let rows = CodedSample::complete(&design).rows(Scope::Strata(strata)).unwrap() as f64;
            Domain::whole(&weights(&design, Scope::Strata(strata)).unwrap()).total(&scores, rows)
        };
        found.add("total", total(&design.strata.indices().collect::<Vec<_>>()));
        for (at, name) in stratum_names.iter().enumerate() {
            found.add_parts(
                total(&[at.into()]),
                ["", "_se", "_lo", "_hi"].map(|end| format!("stratum_total{end}:{name}")),
            );
        }
    }
    found
}
