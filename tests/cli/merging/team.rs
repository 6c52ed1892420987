//! Does random work in the copies, tells the model of all that is acknowledged, and compares the two.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use blindcode::codebook::{Answer, QuestionIndex, Reply, Value};
use blindcode::draw::Stream;
use blindcode::model::CardIndex;
use blindcode::study::{Access, OnConflict, Source, Standing, Study, Unanswered, Verdict};
use blindcode::workflow::amend::{self, Amendment};
use blindcode::workflow::draw::Moved;
use blindcode::workflow::seats::SeatChange;
use blindcode::workflow::{extend, pack, submit, verify};
use serde_json::json;

use super::folders::{self, Method};
use super::model::{Deed, Known, Model, What, Wordings};
use crate::support::Sandbox;

const CODERS: [&str; 2] = ["ann", "bob"];
const REVIEWERS: [&str; 2] = ["cat", "dan"];
const FIRST_CARDS: usize = 3;
const MOST_CARDS: usize = 18;

fn codebook(wordings: Wordings) -> String {
    let option = |(option, wording)| format!("{{ id = \"o{option}\", means = \"{wording}\" }}, ");
    let options: String = wordings.into_iter().enumerate().map(option).collect();
    format!("question = [{{ id = \"v\", type = \"choice\", option = [{options}] }}]\n")
}

fn wordings(study: &Study) -> Wordings {
    std::array::from_fn(|option| study.codebook().questions[0].options[option].means.parse().unwrap())
}

fn chosen(reply: &Reply) -> Option<usize> {
    Some(reply.value()?.options()[0])
}

/// A folder that holds the study `s`, or a kit under that name.
#[derive(Clone)]
struct Copy {
    folder: PathBuf,
    known: Known,
    /// Cards that were packed here and may yet be answered: coder, label, text and codebook.
    packed: Vec<(&'static str, String, String, Wordings)>,
}

impl Copy {
    fn study(&self) -> Study {
        Study::open(&self.folder.join("s")).unwrap()
    }
}

/// All that a merged study shows of its work.
#[derive(Debug, PartialEq)]
pub struct Outcome {
    wordings: Wordings,
    /// By label.
    cards: BTreeMap<String, CardOutcome>,
    standings: Vec<Standing>,
}

#[derive(Debug, PartialEq)]
struct CardOutcome {
    row: String,
    answers: Vec<Option<usize>>,
    ruling: Option<usize>,
}

pub struct Team {
    seed: u64,
    sandbox: Sandbox,
    stream: Stream,
    copies: Vec<Copy>,
    kits: Vec<(&'static str, Copy)>,
    deeds: Vec<Deed>,
    folders_made: usize,
}

impl Team {
    pub fn new(seed: u64) -> Self {
        let sandbox = Sandbox::new();
        let mut stream = Stream::new(seed, "team");
        sandbox.write("book.toml", codebook(Wordings::default()));
        sandbox.write(
            "rows.csv",
            (0..60).fold("id,text\n".to_owned(), |rows, n| format!("{rows}r{n},row {n}\n")),
        );
        let seats = ["--coders ann,bob", "--coders ann,bob --overlap 50"][stream.below(2)];
        sandbox.ok(&format!(
            "draw rows.csv --codebook book.toml --show text -n {FIRST_CARDS} --seed {seed} {seats} --out first/s"
        ));
        let first = Copy { folder: sandbox.path("first"), known: Known::new(), packed: Vec::new() };
        folders::start_repository(&first.folder);
        let count = 2 + stream.below(2);
        let mut team =
            Self { seed, sandbox, stream, copies: vec![], kits: vec![], deeds: vec![], folders_made: 0 };
        team.copies = (0..count).map(|_| team.duplicate(&first)).collect();
        team
    }

    pub fn copy_count(&self) -> usize {
        self.copies.len()
    }

    pub fn acknowledged(&self) -> usize {
        self.deeds
            .iter()
            .filter(|deed| matches!(deed.what, What::Answer { .. } | What::Ruling { .. }))
            .count()
    }

    fn new_folder(&mut self) -> PathBuf {
        self.folders_made += 1;
        self.sandbox.path(&format!("copy-{}", self.folders_made))
    }

    fn duplicate(&mut self, copy: &Copy) -> Copy {
        let folder = self.new_folder();
        folders::copy(&copy.folder, &folder);
        Copy { folder, ..copy.clone() }
    }

    fn pick<T: Clone>(&mut self, items: &[T]) -> T {
        items[self.stream.below(items.len())].clone()
    }

    fn note(&mut self, copy: &mut Copy, in_force: Wordings, what: What) {
        self.deeds.push(Deed { what, knew: copy.known.clone(), in_force });
        copy.known.insert(self.deeds.len() - 1);
    }

    /// One command in one copy, which must then agree with the model.
    pub fn step(&mut self) {
        let which = self.stream.below(self.copies.len());
        let mut copy = self.copies[which].clone();
        let coder = self.pick(&CODERS);
        match self.stream.below(40) {
            0..14 => self.answer(&mut copy, coder),
            14..17 => self.amend(&mut copy),
            17..19 => self.extend(&mut copy),
            19..21 => self.pack(&mut copy, coder),
            21..25 => self.reply(&mut copy),
            25..28 => self.use_kit(&mut copy, coder),
            28..33 => self.rule(&mut copy),
            33..36 => self.change_seat(&copy, coder),
            _ => {
                let other = self.copies[(which + 1) % self.copies.len()].clone();
                let method = self.pick(&[Method::Git, Method::Sync]);
                [&copy, &other].iter().for_each(|copy| folders::commit(&copy.folder));
                self.merge(&other, &mut copy, method);
            }
        }
        self.compare(&copy);
        self.copies[which] = copy;
    }

    fn answer(&mut self, copy: &mut Copy, coder: &'static str) {
        let study = copy.study();
        let mut desk = study.desk(&coder.parse().unwrap(), Duration::from_secs(5)).unwrap();
        let card = self.stream.below(desk.blind().cards.len());
        let row = desk.blind().cards[card].sections[0].text.clone();
        let is_open = desk.blind().standing == Standing::Coding && !desk.is_sealed(card);
        let seen = wordings(&study);
        let (result, what) = if self.stream.below(10) == 0 {
            (desk.withdraw(card), What::Withdrawal { coder, row })
        } else {
            let option = self.stream.below(3);
            let answer = Answer { replies: vec![Reply::Given(Value::Option(option))], ..Answer::default() };
            (desk.record(&[(card, answer)], &Source::default()), What::Answer { coder, row, option, seen })
        };
        assert_eq!(result.is_ok(), is_open, "seed {}: {result:?}", self.seed);
        if is_open {
            self.note(copy, seen, what);
        }
    }

    fn amend(&mut self, copy: &mut Copy) {
        let old = wordings(&copy.study());
        let mut new = old;
        new[self.stream.below(3)] ^= 1;
        self.sandbox.write("book.toml", codebook(new));
        let codebook = Some(self.sandbox.path("book.toml"));
        let request =
            amend::Request { codebook, reason: "why not".into(), also: Vec::new(), wording_only: false };
        Amendment::prepare(&copy.folder.join("s"), request).unwrap().make().unwrap();
        self.note(copy, old, What::Amendment(new));
    }

    fn extend(&mut self, copy: &mut Copy) {
        let study = copy.study();
        let times = self.pick(&[2, 3]);
        let cards = study.cards().unwrap().len() * times;
        if cards <= MOST_CARDS {
            extend::extend(&study, times as u32, &Moved::default(), &|_, _| ()).unwrap();
            self.note(copy, wordings(&study), What::Extension { cards });
        }
    }

    fn pack(&mut self, copy: &mut Copy, coder: &'static str) {
        let study = copy.study();
        let request = pack::Request {
            format: pack::Format::Json,
            batch: None,
            max_bytes: None,
            access: Access::Sealed,
        };
        let pack = pack::pack(&study, &coder.parse().unwrap(), request).unwrap();
        for card in
            serde_json::from_str::<serde_json::Value>(&pack.text).unwrap()["cards"].as_array().unwrap()
        {
            let [label, row] =
                [&card["card"], &card["sections"][0]["text"]].map(|text| text.as_str().unwrap().to_owned());
            copy.packed.push((coder, label, row, wordings(&study)));
        }
    }

    fn submit(&self, copy: &Copy, coder: &str, file: &Path) -> Option<submit::Submitted> {
        let options = Default::default();
        let request = submit::Request {
            filters: Vec::new(),
            aliases: Vec::new(),
            file: file.to_owned(),
            options,
            on_conflict: OnConflict::Refuse,
            model: None,
        };
        submit::submit(&copy.study(), &coder.parse().unwrap(), request).ok()
    }

    /// Answers one card of any pack that went out, however old.
    fn reply(&mut self, copy: &mut Copy) {
        if copy.packed.is_empty() {
            return;
        }
        let (coder, label, row, seen) = self.pick(&copy.packed);
        let option = self.stream.below(3);
        self.sandbox.write("reply.json", json!([{ "card": label, "v": format!("o{option}") }]).to_string());
        if self.submit(copy, coder, &self.sandbox.path("reply.json")).is_some_and(|done| done.tally.new > 0) {
            self.note(copy, wordings(&copy.study()), What::Answer { coder, row, option, seen });
        }
    }

    /// Makes a kit if there is none. Otherwise answers in it, and sends it to this copy.
    fn use_kit(&mut self, copy: &mut Copy, coder: &'static str) {
        let is_in_kit = |number: &usize| match &self.deeds[*number].what {
            What::Answer { coder: other, .. } | What::Withdrawal { coder: other, .. } => *other == coder,
            What::Ruling { .. } => false,
            What::Amendment(_) | What::Extension { .. } => true,
        };
        let known: Known = copy.known.iter().copied().filter(is_in_kit).collect();
        let mut kit = match self.kits.iter().position(|(other, _)| *other == coder) {
            Some(position) => self.kits.swap_remove(position).1,
            None => {
                let folder = self.new_folder();
                copy.study().write_kit(&coder.parse().unwrap(), &folder.join("s")).unwrap();
                Copy { folder, known, packed: Vec::new() }
            }
        };
        self.answer(&mut kit, coder);
        // A kit brings answers, and not the revisions that it takes to read them.
        let is_revision =
            |number: &usize| matches!(self.deeds[*number].what, What::Amendment(_) | What::Extension { .. });
        let can_read_it = !kit.known.difference(&copy.known).any(is_revision);
        if can_read_it && self.submit(copy, coder, &kit.folder.join("s")).is_some() {
            copy.known.extend(&kit.known);
        }
        self.kits.push((coder, kit));
    }

    fn rule(&mut self, copy: &mut Copy) {
        let study = copy.study();
        let mut revealed = study.reveal(Access::Peek("test")).unwrap();
        let card = CardIndex::new(self.stream.below(revealed.key.len().min(5)));
        let question = QuestionIndex::new(0);
        let reviewer = self.pick(&REVIEWERS);
        let option = self.pick(&[Some(0), Some(1), Some(2), None]);
        let reply = option.map_or(Reply::Missing, |option| Reply::Given(Value::Option(option)));
        let verdict = Verdict { card, question, reply, reason: String::new() };
        study.ruling_desk(&reviewer.parse().unwrap()).unwrap().rule(&mut revealed, &[verdict]).unwrap();
        assert_eq!(
            revealed.rulings,
            study.reveal(Access::Peek("test")).unwrap().rulings,
            "seed {}",
            self.seed
        );
        let over = revealed.coders.iter().filter_map(|coder| chosen(coder.reply(card, question))).collect();
        let row = study.cards().unwrap().swap_remove(card.index()).sections.swap_remove(0).text;
        self.note(copy, wordings(&study), What::Ruling { reviewer, row, option, over });
    }

    /// None of these changes what counts, and each may be refused.
    fn change_seat(&mut self, copy: &Copy, coder: &str) {
        let study = copy.study();
        let _ = match self.stream.below(4) {
            0 => study
                .desk(&coder.parse().unwrap(), Duration::from_secs(5))
                .unwrap()
                .seal(Unanswered::LeaveOut),
            1 => SeatChange::Close(coder.into()).make(&study).map(drop),
            _ => SeatChange::Reopen(coder.into()).make(&study).map(drop),
        };
    }

    fn merge(&mut self, from: &Copy, into: &mut Copy, method: Method) {
        folders::merge(&from.folder, &into.folder, method, &mut self.stream);
        into.known.extend(&from.known);
    }

    /// A fresh folder into which the copies have been merged in this order. It must verify.
    pub fn merged(&mut self, order: &[usize], method: Method) -> Outcome {
        if let Method::Git = method {
            self.copies.iter().for_each(|copy| folders::commit(&copy.folder));
        }
        let mut whole = self.duplicate(&self.copies[order[0]].clone());
        for &next in &order[1..] {
            self.merge(&self.copies[next].clone(), &mut whole, method);
        }
        let verified = verify::verify(&whole.folder.join("s"), &Moved::default(), &|_, _| ()).unwrap();
        let mut faults = verified.faults.iter();
        // A seal over cards of the extension that lost is the one thing to be wrong until it is renewed.
        assert!(
            faults.all(|fault| fault.message().contains("uncounted")),
            "seed {}: {:?}",
            self.seed,
            verified.faults
        );
        self.compare(&whole)
    }

    fn compare(&self, copy: &Copy) -> Outcome {
        let study = copy.study();
        let revealed = study.reveal(Access::Peek("test")).unwrap();
        let model = Model { deeds: &self.deeds, known: &copy.known };
        let now = wordings(&study);
        let seed = self.seed;
        assert!(model.codebooks().contains(&now), "seed {seed}");
        assert_eq!(revealed.key.len(), model.cards().unwrap_or(FIRST_CARDS), "seed {seed}");
        let question = QuestionIndex::new(0);
        let mut cards = BTreeMap::new();
        for (card, index) in study.cards().unwrap().into_iter().zip(revealed.key.indices()) {
            let row = card.sections[0].text.clone();
            let answers: Vec<_> =
                revealed.coders.iter().map(|coder| chosen(coder.reply(index, question))).collect();
            let ruling = revealed.rulings.get(&(index, question)).and_then(|ruling| chosen(&ruling.reply));
            assert_eq!(
                answers,
                CODERS.map(|coder| model.answer(coder, &row, now)),
                "seed {seed}, under {now:?}:\n{}",
                model.story(&row)
            );
            assert_eq!(ruling, model.ruling(&row, now), "seed {seed}, under {now:?}:\n{}", model.story(&row));
            cards.insert(card.card.to_string(), CardOutcome { row, answers, ruling });
        }
        Outcome {
            wordings: now,
            cards,
            standings: revealed.coders.iter().map(|coder| coder.standing).collect(),
        }
    }
}
