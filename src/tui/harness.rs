//! A screen on a terminal in memory, and the things that tests throw at it.

use std::ops::Range;

use crossterm::event::{Event, KeyCode, KeyEvent, KeyModifiers, MouseButton, MouseEvent, MouseEventKind};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use ratatui::backend::TestBackend;
use ratatui::buffer::CellWidth;

use super::keys;
use super::screen::{Host, Screen};
use crate::codebook::{Answer, Codebook};
use crate::study::{
    Card, Coder, KeyEntry, Label, Recorded, Revealed, RowId, SeatStatus, Section, Standing, Status,
};
use crate::text::Place;

/// Every type of question, with a condition, and optional questions after the last required one.
pub const EVERY_KIND: &str = r#"
guide = "Read **all** of it."
question = [
  { id = "kind", type = "choice", option = [{ id = "bug", means = "It is broken." }, { id = "wish界" }] },
  { id = "harm", type = "scale", when = { kind = "bug" }, option = [{ id = 1 }, { id = 2 }, { id = 3 }] },
  { id = "areas", type = "labels", option = [{ id = "ui" }, { id = "db" }] },
  { id = "hours", type = "number", min = 0, max = 99 },
  { id = "twin", type = "text", required = false },
  { id = "odd", type = "flag" },
]"#;

pub struct Harness<S: Screen, F> {
    pub host: Host<S>,
    terminal: ratatui::Terminal<TestBackend>,
    /// Stands in for the screen's `run`.
    perform: F,
}

impl<S: Screen, F: FnMut(&mut S, S::Effect)> Harness<S, F> {
    pub fn new(screen: S, perform: F) -> Self {
        let terminal = ratatui::Terminal::new(TestBackend::new(80, 24)).unwrap();
        let mut harness = Self { host: Host::new(screen), terminal, perform };
        harness.send(&Event::FocusGained);
        harness
    }

    pub fn send(&mut self, event: &Event) {
        if let Event::Resize(width, height) = *event {
            self.terminal.backend_mut().resize(width, height);
        }
        if let Some(effect) =
            keys::action(self.host.mode(), event).and_then(|action| self.host.handle(action))
        {
            (self.perform)(&mut self.host.screen, effect);
        }
        self.terminal.draw(|frame| self.host.draw(frame)).unwrap();
    }

    /// Types each character, where arrows and the signs in [`key`] stand for their keys.
    pub fn keys(&mut self, keys: &str) -> &mut Self {
        keys.chars().for_each(|sign| self.send(&key(sign)));
        self
    }

    pub fn text(&self) -> String {
        let buffer = self.terminal.backend().buffer();
        let mut text = String::new();
        for y in 0..buffer.area.height {
            let mut x = 0;
            while x < buffer.area.width {
                text += buffer[(x, y)].symbol();
                x += buffer[(x, y)].cell_width().max(1);
            }
            text.push('\n');
        }
        text
    }

    #[track_caller]
    pub fn shows(&mut self, phrase: &str) -> &mut Self {
        assert!(self.text().contains(phrase), "missing `{phrase}` in:\n{}", self.text());
        self
    }

    #[track_caller]
    pub fn hides(&mut self, phrase: &str) -> &mut Self {
        assert!(!self.text().contains(phrase), "found `{phrase}` in:\n{}", self.text());
        self
    }

    /// Sends the events, and checks after each that no control has reached the screen.
    pub fn endure(&mut self, events: &[Event]) {
        for event in events {
            self.send(event);
            let cells = &self.terminal.backend().buffer().content;
            assert!(cells.iter().all(|cell| !cell.symbol().contains(['\x1b', '\t', '\r', '\u{202e}'])));
        }
    }
}

fn key(sign: char) -> Event {
    let control = |letter| Event::Key(KeyEvent::new(KeyCode::Char(letter), KeyModifiers::CONTROL));
    let code = match sign {
        '\x03' | '\x04' | '\x06' | '\x10' => return control(char::from(sign as u8 + b'a' - 1)),
        '\n' => KeyCode::Enter,
        '\t' => KeyCode::Tab,
        '⇤' => KeyCode::BackTab,
        '⎋' => KeyCode::Esc,
        '⌫' => KeyCode::Backspace,
        '⌦' => KeyCode::Delete,
        '←' => KeyCode::Left,
        '→' => KeyCode::Right,
        '↑' => KeyCode::Up,
        '↓' => KeyCode::Down,
        '⇞' => KeyCode::PageUp,
        '⇟' => KeyCode::PageDown,
        '↖' => KeyCode::Home,
        '↘' => KeyCode::End,
        _ => KeyCode::Char(sign),
    };
    Event::Key(code.into())
}

pub const HOSTILE: &str =
    "x界y\t\r\x1b[2J\x1b[31m\u{202e}\n\u{301}❤\u{fe0f} **bold** `code`\n@@ -1 +1 @@\n-a\n+b";

/// Keys, pastes, turns of the wheel and sizes, with `likely` keys coming up most.
pub fn events(likely: &str) -> impl Strategy<Value = Vec<Event>> + use<> {
    let any_of = |signs: &str| prop::sample::select(signs.chars().collect::<Vec<_>>()).prop_map(key);
    let wheel = |kind| Event::Mouse(MouseEvent { kind, column: 0, row: 0, modifiers: KeyModifiers::NONE });
    let sizes = |widths: Range<u16>, heights: Range<u16>| {
        (widths, heights).prop_map(|(width, height)| Event::Resize(width, height))
    };
    let event = prop_oneof![
        24 => any_of(likely).prop_map(|key| vec![key]),
        24 => any_of("\n\n\n\t⇤⎋⎋⌫⌦←→↑↓↓⇞⇟↖↘;!<#/[]:,. +-*={}%?\x03").prop_map(|key| vec![key]),
        2 => any::<char>().prop_map(|sign| vec![key(sign)]),
        3 => (0..40u16, 0..14u16).prop_map(|(column, row)| {
            let kind = MouseEventKind::Down(MouseButton::Left);
            vec![Event::Mouse(MouseEvent { kind, column, row, modifiers: KeyModifiers::NONE })]
        }),
        1 => Just(vec![Event::Paste(HOSTILE.into())]),
        1 => Just(vec![wheel(MouseEventKind::ScrollDown), wheel(MouseEventKind::ScrollUp)]),
        3 => sizes(40..60, 14..20).prop_map(|size| vec![size]),
        1 => (sizes(0..220, 0..60), sizes(40..130, 14..30)).prop_map(|(any, usable)| vec![any, usable]),
    ];
    prop::collection::vec(event, 40..80).prop_map(|events| events.concat())
}

/// Seeded and short. `PROPTEST_CASES` asks for more.
pub fn config() -> ProptestConfig {
    ProptestConfig {
        cases: 12,
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

pub fn codebook(source: &str) -> Codebook {
    Codebook::parse(source, &Place::file("test.toml")).unwrap()
}

/// Cards `t-001` and on, with these texts.
pub fn cards(texts: &[&str]) -> Vec<Card> {
    let card = |(text, number): (&&str, usize)| Card {
        card: Label::new("t", number),
        sections: vec![Section { title: "Body".into(), text: text.to_string() }],
    };
    texts.iter().zip(1..).map(card).collect()
}

/// An answer from its replies as text with commas between them, and after `#` its note.
pub fn answer(codebook: &Codebook, text: &str) -> Answer {
    let (replies, note) = text.split_once('#').unwrap_or((text, ""));
    let mut answer = Answer { note: note.to_owned(), ..codebook.blank() };
    for (position, reply) in replies.split(',').enumerate() {
        answer.replies[position] = codebook.questions[position].read(&reply.into()).unwrap();
    }
    codebook.fill(&mut answer.replies);
    answer
}

/// Two coders' answers to four cards of [`EVERY_KIND`]. They split on the kind of the first two
/// and on the areas and hours of the third. The rule says `bug` throughout.
pub fn revealed() -> Revealed {
    let codebook = codebook(EVERY_KIND);
    let coder = |name: &str, answers: [&str; 4]| Coder {
        name: name.parse().unwrap(),
        standing: Standing::Sealed,
        assigned: vec![true; 4].into(),
        answers: answers
            .map(|text| Some(Recorded { answer: answer(&codebook, text), ..Recorded::default() }))
            .into_iter()
            .collect(),
    };
    let hostile = format!("wish界,,db,4,,yes#{HOSTILE}");
    let coders = vec![
        coder("ann", ["bug,2,ui,1#a crash", "bug,1,ui,2", "bug,3,ui,3", "wish界,,db,4,,yes"]),
        coder("bob", ["wish界,,ui,1", "wish界,,ui,2", "bug,3,db,5", &hostile]),
    ];
    let entry = |number: usize| KeyEntry {
        card: Label::new("t", number),
        stratum: ["even", "odd"][number % 2].to_owned(),
        rules: [("kind".to_owned(), "bug".into())].into_iter().collect(),
        ..KeyEntry::new(RowId::new(number.to_string()))
    };
    Revealed { key: (1..=4).map(entry).collect(), coders: coders.into(), codebook, ..Revealed::default() }
}

/// Two seats of ten cards, of which Ann's is sealed.
pub fn status(is_finished: bool) -> Status {
    let seat = |number, name: &str, is_sealed| SeatStatus {
        number,
        coder: name.parse().ok(),
        assigned: 10,
        answered: if is_sealed { 10 } else { 4 },
        standing: if is_sealed { Standing::Sealed } else { Standing::Coding },
    };
    Status { seats: vec![seat(1, "ann", true), seat(2, "bob", is_finished)], notices: Vec::new() }
}
