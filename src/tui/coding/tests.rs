use std::cell::{Cell, RefCell};
use std::time::Instant;

use crossterm::event::{Event, KeyCode, KeyEvent, KeyEventKind, KeyModifiers};
use proptest::prelude::*;

use super::{Coding, CodingEffect};
use crate::codebook::{Answer, BUNDLED, Codebook, Gaps, Reply, Value};
use crate::study::{Blind, Recorded, Standing};
use crate::text::Error;
use crate::tui::harness::{self, EVERY_KIND, HOSTILE, Harness};
use crate::workflow::coding::{AnswerChange, summary};

const STEPS: &str = BUNDLED[0].1;

/// Repeated, it is a log with folds inside folds.
const FOLDED: &str = "\x1b[31merror: 界\x1b[0m\n\n1\n2\n3\n4\n5\n6\nKeyError: é\n7\n8\n9\n";

/// A journal in memory.
struct Book {
    blind: Blind,
    answers: RefCell<Vec<Option<Answer>>>,
    is_full: Cell<bool>,
    ended: RefCell<Option<CodingEffect>>,
}

impl Book {
    fn new(codebook: &str) -> Self {
        Self::of(codebook, &["first", "second", "third"])
    }

    fn of(codebook: &str, texts: &[&str]) -> Self {
        let blind = Blind {
            coder: "ann".parse().unwrap(),
            codebook: harness::codebook(codebook),
            cards: harness::cards(texts),
            answers: vec![None; texts.len()],
            standing: Standing::Coding,
            torn: None,
        };
        Self { blind, answers: vec![None; texts.len()].into(), is_full: false.into(), ended: None.into() }
    }

    fn codebook(&self) -> &Codebook {
        &self.blind.codebook
    }

    fn open(&self) -> Harness<Coding, impl FnMut(&mut Coding, CodingEffect)> {
        Harness::new(Coding::new(&self.blind), |coding: &mut Coding, effect| self.perform(coding, effect))
    }

    fn perform(&self, coding: &mut Coding, effect: CodingEffect) {
        let CodingEffect::Write(AnswerChange { card, answer }) = effect else {
            return *self.ended.borrow_mut() = Some(effect);
        };
        let result = if self.is_full.get() { Err(Error::new("no space left")) } else { Ok(()) };
        if result.is_ok() {
            self.answers.borrow_mut()[card] =
                answer.map(|answer| self.codebook().accept(&answer, Gaps::Refused).unwrap());
        }
        coding.written(result, Instant::now()).into_iter().for_each(|effect| self.perform(coding, effect));
    }

    fn saved(&self) -> Vec<String> {
        let text =
            |answer: &Option<Answer>| answer.iter().map(|answer| summary(self.codebook(), answer)).collect();
        self.answers.borrow().iter().map(text).collect()
    }
}

#[test]
fn two_keys_save_a_step_and_move_on() {
    let book = Book::new(STEPS);
    book.open().keys("pmU!j").shows("third").shows("t-002 saved: judge · J · ⚑ fail");
    assert_eq!(book.saved(), ["poll · M", "judge · J · ⚑ fail", ""]);
}

#[test]
fn the_same_two_keys_recode_a_finished_card() {
    let book = Book::new(STEPS);
    book.open().keys("pm←rj").shows("second").keys("<\tm").shows("second");
    assert_eq!(book.saved(), ["read · M", "", ""]);
}

#[test]
fn undo_takes_back_one_key_at_a_time_and_withdraws_the_answer() {
    let book = Book::new(STEPS);
    let mut screen = book.open();
    screen.keys("pm⌫").shows("first").shows("class: poll");
    assert_eq!(book.saved()[0], "");
    screen.keys("j←r⌫");
    assert_eq!(book.saved()[0], "poll · J");
}

#[test]
fn a_skipped_card_comes_round_again_before_the_offer_to_seal() {
    let book = Book::new(STEPS);
    book.open().keys("→pmpm").shows("first").keys("pm").shows("All 3 cards answered").keys("sy");
    assert_eq!(*book.ended.borrow(), None);
    book.open().keys("pmpmpm\n");
    assert_eq!(*book.ended.borrow(), Some(CodingEffect::Seal));
}

#[test]
fn a_flag_or_note_just_after_moving_on_is_pointed_out_and_can_be_moved_back() {
    let book = Book::new(STEPS);
    book.open().keys("pm!;late\n").shows("Meant for t-001?").keys("<").shows("second").keys("rj");
    assert_eq!(book.saved(), ["poll · M · ⚑ fail · “late”", "read · J", ""]);
}

#[test]
fn a_flag_just_after_moving_on_to_a_finished_card_is_pointed_out_too() {
    let book = Book::new(STEPS);
    book.open().keys("pmpmpm⎋←←rj!").shows("That went on the new card, t-002");
}

#[test]
fn a_flag_for_the_last_card_reaches_it_through_the_offer_to_seal() {
    let book = Book::new(STEPS);
    book.open().keys("pmpmpm!");
    assert_eq!(book.saved()[2], "poll · M · ⚑ fail");
}

#[test]
fn a_note_on_an_unfinished_card_is_kept_and_holds_up_quitting() {
    let book = Book::new(STEPS);
    let mut screen = book.open();
    screen
        .keys(";unsure\n→")
        .shows("Your work on t-001 is kept")
        .keys("\x03")
        .shows("not saved on t-001: “unsure”");
    assert_eq!(*book.ended.borrow(), None);
    screen.keys("\npm←;, very\x03");
    assert_eq!(book.saved()[0], "poll · M · “unsure, very”");
    assert_eq!(*book.ended.borrow(), Some(CodingEffect::Quit));
}

#[test]
fn every_type_of_question_can_be_answered_and_conditions_are_followed() {
    let book = Book::new(EVERY_KIND);
    let mut screen = book.open();
    screen.keys("b3udu\n100\n").shows("a number from 0 to 99").keys("⌫⌫.5\n");
    screen.keys("w\n\t#12\n7\n").keys("b⇤wd\n!0\n");
    assert_eq!(book.saved(), ["bug · 3 · db · 1.5", "wish界 · (none) · 7 · #12", "wish界 · db · 0 · ⚑ odd"]);
}

#[test]
fn an_optional_question_that_the_last_answer_brings_up_is_asked() {
    let book = Book::new(
        r#"question = [{ id = "ok", type = "choice", option = [{ id = "yes" }, { id = "no" }] },
                       { id = "why", type = "text", required = false, when = { ok = "no" } }]"#,
    );
    let mut screen = book.open();
    screen.keys("yn").shows("second");
    assert_eq!(book.saved(), ["yes", "no", ""]);
    screen.keys("slow\n").shows("third");
    assert_eq!(book.saved()[1], "no · slow");
}

#[test]
fn with_no_required_question_enter_saves_the_card() {
    let book = Book::new(r#"question = [{ id = "a", type = "flag" }, { id = "b", type = "flag" }]"#);
    book.open().keys("\n\t!\n!\t!\n").shows("All 3 cards answered").keys("\n").shows("Your cards");
    assert_eq!(book.saved(), ["", "⚑ b", "⚑ a · ⚑ b"]);
    assert!(book.answers.borrow()[0].is_some());
}

#[test]
fn an_option_with_no_key_is_picked_by_name_or_by_stepping() {
    let options: Vec<String> = (1..=70).map(|number| format!("{{ id = \"o{number}\" }}")).collect();
    let book = Book::new(&format!(
        "question = [{{ id = \"q\", type = \"choice\", option = [{}] }}]",
        options.join(",")
    ));
    book.open().keys(":o69\n,\n!..\n");
    assert_eq!(book.saved(), ["o69", "o70", "o2 · ⚑ for review"]);
}

#[test]
fn a_card_sent_back_keeps_its_other_replies_and_opens_at_the_owed_question() {
    let mut book = Book::new(STEPS);
    let answer = harness::answer(book.codebook(), "poll#kept");
    book.blind.answers[0] = Some(Recorded { answer, owed: vec![1.into(), 2.into()], ..Recorded::default() });
    let mut screen = book.open();
    screen.shows("sent back").shows("▸ mj").keys("j").shows("▸ fail");
    assert_eq!(book.saved()[0], "");
    screen.keys("y").shows("second");
    assert_eq!(book.saved()[0], "poll · J · ⚑ fail · “kept”");
}

#[test]
fn values_that_waited_on_a_sent_back_answer_return_with_it() {
    let mut book = Book::new(
        r#"question = [{ id = "ok", type = "choice", option = [{ id = "yes" }, { id = "no" }] },
                       { id = "why", type = "text", required = false, when = { ok = "no" } }]"#,
    );
    let unsettled = vec![Reply::Missing, Reply::Given(Value::Text("slow".to_owned()))];
    let recorded =
        Recorded { answer: book.codebook().blank(), owed: vec![0.into()], unsettled, ..Recorded::default() };
    book.blind.answers[..2].fill(Some(recorded));
    book.open().keys("n\ny").shows("third");
    assert_eq!(book.saved(), ["no · slow", "yes", ""]);
}

#[test]
fn a_failed_write_keeps_the_card_and_stops_keys_typed_ahead() {
    let book = Book::new(STEPS);
    book.is_full.set(true);
    let mut screen = book.open();
    screen.keys("pmrj").shows("no space left").shows("first");
    book.is_full.set(false);
    screen.keys("\n").shows("second");
    assert_eq!(book.saved(), ["poll · M", "", ""]);
}

#[test]
fn a_key_answers_only_the_focused_question_and_otherwise_scrolls() {
    let text: String = (1..=99).map(|line| format!("line {line}.\n")).collect();
    let book = Book::of(STEPS, &[&text, "second"]);
    let mut screen = book.open();
    screen.keys("jj").hides("line 1.").hides("mj: J").keys("m").shows("No option of class has the key m");
    screen.keys("pj");
    assert_eq!(book.saved(), ["poll · J", ""]);
}

#[test]
fn a_capital_g_scrolls_even_where_an_option_has_the_small_one() {
    let book = Book::new(
        r#"question = [{ id = "q", type = "choice", option = [{ id = "good" }, { id = "bad" }] }]"#,
    );
    book.open().keys("GgB");
    assert_eq!(book.saved(), ["good", "bad", ""]);
}

#[test]
fn escape_cancels_a_note_and_backspace_brings_it_back() {
    let book = Book::new(STEPS);
    book.open().keys(";kept\n; and more⎋").shows("Cancelled").keys("pm;second thoughts⎋⌫\npm");
    assert_eq!(book.saved(), ["poll · M · “kept”", "poll · M · “second thoughts”", ""]);
}

#[test]
fn a_held_key_gives_one_answer() {
    let book =
        Book::new(r#"question = [{ id = "ok", type = "choice", option = [{ id = "yes" }, { id = "no" }] }]"#);
    let mut screen = book.open();
    for kind in [KeyEventKind::Press, KeyEventKind::Repeat, KeyEventKind::Repeat, KeyEventKind::Release] {
        screen.send(&Event::Key(KeyEvent::new_with_kind(KeyCode::Char('y'), KeyModifiers::NONE, kind)));
    }
    assert_eq!(book.saved(), ["yes", "", ""]);
}

#[test]
fn a_terminal_that_is_too_small_says_so_and_takes_no_answers() {
    let book = Book::new(STEPS);
    let mut screen = book.open();
    screen.send(&Event::Resize(30, 8));
    screen.keys("pm").shows("too small");
    assert_eq!(book.saved()[0], "");
}

#[test]
fn a_long_card_scrolls_to_its_last_line_and_is_searched_in_any_case() {
    let text: String = (1..=80_000).map(|line| format!("line {line}\n")).collect();
    let book =
        Book::of(STEPS, &[&text.replace("line 70000\n", "ÉTÉ one\n").replace("line 40\n", "Été two\n")]);
    let mut screen = book.open();
    screen
        .shows("more lines")
        .keys("↘")
        .shows("line 80000")
        .keys("↖/été")
        .shows("Été two")
        .shows("match 1 of 2");
    screen.keys("\n]").shows("ÉTÉ one").send(&Event::Resize(60, 30));
    screen.shows("ÉTÉ one");
}

#[test]
fn every_meaning_is_shown_where_the_card_leaves_room() {
    let book = Book::new(STEPS);
    let mut screen = book.open();
    screen
        .shows("Finds its bearings")
        .hides("Retries or repairs")
        .keys(",")
        .shows("Retries or repairs")
        .keys(",");
    for (width, height) in [(140, 40), (120, 30), (100, 30), (200, 60)] {
        screen.send(&Event::Resize(width, height));
        for option in &book.codebook().questions[0].options {
            screen.shows(&option.means[..20]);
        }
    }
}

proptest! {
    #![proptest_config(harness::config())]

    #[test]
    fn whatever_is_pressed_the_screen_agrees_with_the_journal(events in harness::events("bbw123ud\n\n5y")) {
        let book = Book::of(EVERY_KIND, &[HOSTILE, "", &FOLDED.repeat(9)]);
        let mut screen = book.open();
        screen.keys("b1\n2\n").endure(&events);
        for (form, saved) in screen.host.screen.work.forms.iter().zip(&*book.answers.borrow()) {
            prop_assert_eq!(form.is_done.then_some(&form.stored), saved.as_ref());
        }
    }

    #[test]
    fn undoing_everything_empties_the_journal(events in harness::events("prmjmj")) {
        let book = Book::new(STEPS);
        let mut screen = book.open();
        screen.endure(&events);
        screen.send(&Event::Resize(40, 14));
        while screen.host.mode() != crate::tui::keys::Mode::Choosing {
            screen.keys("⎋");
        }
        while screen.host.screen.work.card_to_undo().is_some() {
            screen.keys(if screen.host.mode() == crate::tui::keys::Mode::Choosing { "⌫" } else { "\n" });
        }
        prop_assert_eq!(&*book.answers.borrow(), &[None, None, None]);
    }
}
