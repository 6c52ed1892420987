//! Whole reports of arbitrary small studies.

use blindcode::analysis::{Comparison, Report, Request, leverage};
use blindcode::codebook::{Answer, Codebook, Reply, Value};
use blindcode::model::{FrameSize, Totals};
use blindcode::present::{Detail, Format, Presentable, lay_out, plain};
use blindcode::study::{Coder, Design, Excluded, KeyEntry, Method, Recorded, Revealed, RowId, Rule, Ruling};
use blindcode::study::{Standing, Stratum};
use blindcode::text::Place;
use proptest::prelude::*;
use rand::rngs::Xoshiro256PlusPlus as Random;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use unicode_width::UnicodeWidthStr;

use crate::support::seeded;

const CODEBOOK: &str = r#"question = [
    { id = "kind", type = "choice", option = [{ id = "p", family = "f" }, { id = "q" }, { id = "r", out_of_scope = true }] },
    { id = "grade", type = "scale", when = { kind = "p" }, option = [{ id = 1 }, { id = 2 }, { id = 3 }] },
    { id = "tags", type = "labels", option = [{ id = "t" }, { id = "u" }] },
    { id = "bad", type = "flag" },
    { id = "mins", type = "number" },
    { id = "why", type = "text" },
]"#;

fn replies(codebook: &Codebook, random: &mut Random) -> Vec<Reply> {
    let values = [
        Value::Option(random.random_range(0..3)),
        Value::Option(random.random_range(0..3)),
        Value::Labels((0..2).filter(|_| random.random()).collect()),
        Value::Flag(random.random_bool(0.1)),
        Value::Number(*[0.0, 0.0, -2.5, 1e12].choose(random).unwrap()),
        Value::Text("so".into()),
    ];
    let mut replies =
        values.map(|value| if random.random_bool(0.85) { Reply::Given(value) } else { Reply::Missing });
    codebook.settle(&mut replies);
    replies.into()
}

/// A draw from 12 rows in two strata, with weights of 0 among them, and gaps of every kind.
fn study(seed: u64, scale: f64) -> Revealed {
    let random = &mut Random::seed_from_u64(seed);
    let codebook = Codebook::parse(CODEBOOK, &Place::file("book")).unwrap();
    let method = *[None, Some(Method::Pps), Some(Method::Pps), Some(Method::Equal)].choose(random).unwrap();
    let weights: Vec<f64> =
        (0..12).map(|_| scale * [0.0, 0.013, 1.0, 1.7, 90.0].choose(random).unwrap()).collect();
    let (mean, chance, strata) =
        (weights.iter().sum::<f64>() / 12.0, random.random_range(0.1..1.3), random.random_range(1..3));
    let stratum = |at: usize| Stratum {
        name: at.to_string(),
        hits: 1,
        take_all: false,
        size: FrameSize::Counted(Totals::default()),
    };
    let rule = |question: &blindcode::codebook::Question| Rule {
        question: question.id.clone(),
        field: "guess".into(),
        added_afterwards: false,
    };
    let mut design = Design {
        method,
        weight: Some("w".into()),
        strata_field: Some("site".into()),
        strata: (0..strata).map(stratum).collect(),
        mean_weight: Some(mean),
        rules: codebook.questions.iter().map(rule).collect(),
        sorted_by_rule: random.random(),
        ..Design::default()
    };
    let mut key = Vec::new();
    for (row, &weight) in weights.iter().enumerate() {
        let (id, stratum, team) =
            (RowId::new(format!("r{row}")), (row % strata).to_string(), (row / 5).to_string());
        if row > 0 && random.random_bool(0.1) {
            design.excluded.push(Excluded { id, weight: Some(weight) });
            continue;
        }
        if let FrameSize::Counted(totals) = &mut design.strata[row % strata].size {
            totals.add(weight, mean);
        }
        let group = design.groups.entry("team".into()).or_default().entry(team.clone()).or_default();
        group.entry(stratum.clone()).or_default().add(weight, mean);
        if row == 0 || (random.random::<f64>() < chance && (weight > 0.0 || method != Some(Method::Pps))) {
            let hits = if method == Some(Method::Pps) { random.random_range(1..3) } else { 1 };
            let (rules, fields) =
                (codebook.values(&replies(&codebook, random)), [("team".into(), team)].into());
            key.push(KeyEntry {
                hits,
                weight: Some(weight),
                stratum,
                position: row as u64,
                rules,
                fields,
                ..KeyEntry::new(id)
            });
        }
    }
    let (count, diligence) = (random.random_range(0..4), random.random_range(0.2..1.4));
    let coder = |name: &&str| {
        let answer = |_| {
            let answer = Answer { replies: replies(&codebook, random), ..Answer::default() };
            (random.random::<f64>() < diligence).then(|| Recorded { answer, ..Recorded::default() })
        };
        let answers = (0..key.len()).map(answer).collect();
        Coder {
            name: name.parse().unwrap(),
            standing: Standing::Sealed,
            assigned: vec![true; key.len()].into(),
            answers,
        }
    };
    let coders = ["a", "b", "c"][..count].iter().map(coder).collect();
    let ruling = Ruling {
        reply: Reply::Given(Value::Option(1)),
        reason: String::new(),
        reviewer: "z".parse().unwrap(),
    };
    let rulings = random.random::<bool>().then_some(((0.into(), 0.into()), ruling)).into_iter().collect();
    Revealed { codebook, design, key: key.into(), coders, rulings, ..Revealed::default() }
}

/// Each figure's address and its numbers, from the CSV.
fn figures(csv: &str) -> Vec<(String, Vec<f64>)> {
    let figure = |row: csv::StringRecord| {
        let numbers: Vec<f64> = row.iter().skip(6).take(3).filter_map(|cell| cell.parse().ok()).collect();
        assert!(numbers.iter().all(|number| number.is_finite()), "{row:?}");
        // A reason stands for a missing value or a withheld interval, and for nothing else.
        assert_eq!(!row[11].is_empty(), numbers.is_empty() || row[11].starts_with("no interval"), "{row:?}");
        assert!(numbers.len() < 3 || (numbers[1] <= numbers[0] && numbers[0] <= numbers[2]), "{row:?}");
        (row.iter().take(6).collect::<Vec<_>>().join(","), numbers)
    };
    csv::Reader::from_reader(csv.as_bytes()).into_records().map(|row| figure(row.unwrap())).collect()
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn every_figure_is_finite_or_has_a_reason_and_ignores_the_unit_of_weight(seed: u64, width in 40..120usize) {
        let calibrate = seed.is_multiple_of(3).then(|| "team".to_owned());
        let request = Request { by: vec!["team".into(), "tags".into()], calibrate, without: vec!["kind=f".into()], ..Request::default() };
        let [report, scaled] = [1.0, 1024.0].map(|scale| Report::new(&study(seed, scale), &request).unwrap());
        let [ours, theirs] = [&report, &scaled].map(|report| figures(&report.render(Format::Csv, Detail::Full)));
        prop_assert_eq!(ours, theirs);
        let text = plain(&lay_out(&report.document(Detail::Full), width));
        prop_assert!(text.lines().all(|line| line.width() <= width) && !text.contains("NaN"), "{}", text);
        prop_assert!(!report.render(Format::Html, Detail::Full).contains("NaN"));
        prop_assert!((leverage(&study(seed, 1.0)).iter().sum::<f64>() - 1.0).abs() < 1e-9);
    }

    #[test]
    fn any_two_studies_of_one_codebook_can_be_compared(first: u64, second: u64) {
        let comparison = Comparison::new(&[("s".into(), study(first, 1.0)), ("t".into(), study(second, 1.0))]).unwrap();
        prop_assert!(!figures(&comparison.csv()).is_empty());
        prop_assert!(!comparison.render(Format::Text, Detail::Full).contains("NaN"));
    }
}
