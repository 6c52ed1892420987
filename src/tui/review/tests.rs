use proptest::prelude::*;

use super::{Review, ReviewEffect};
use crate::codebook::Reply;
use crate::study::{Ruling, Verdict};
use crate::tui::harness::{self, HOSTILE, Harness};
use crate::workflow::review::{CardQuestion, Filter, Hiding};

fn perform(review: &mut Review, effect: ReviewEffect) {
    let ReviewEffect::Rule(Verdict { card, question, reply, reason }) = effect else { return };
    let ruling = Ruling { reply, reason, reviewer: "cat".parse().unwrap() };
    match ruling.reply {
        Reply::Missing => review.work.revealed.rulings.remove(&(card, question)),
        _ => review.work.revealed.rulings.insert((card, question), ruling),
    };
    review.written(Ok(()));
}

fn open(hiding: Hiding) -> Harness<Review, fn(&mut Review, ReviewEffect)> {
    let cards = harness::cards(&["first", "second", "third", HOSTILE]);
    let mut review = Review::new(harness::revealed(), Some(cards), Filter::default(), hiding);
    review.signed_in("cat".parse().unwrap());
    Harness::new(review, perform)
}

fn rulings(review: &Review) -> Vec<String> {
    let text = |(&(card, question), ruling): (&CardQuestion, &Ruling)| {
        let reply = review.work.revealed.codebook.questions[question].text(&ruling.reply);
        format!("{} {reply} {}", card.index() + 1, ruling.reason).trim().to_owned()
    };
    review.work.revealed.rulings.iter().map(text).collect()
}

#[test]
fn one_key_rules_and_moves_on_through_every_type_of_question() {
    let mut screen = open(Hiding::default());
    screen.shows("4 disagreements").keys("\n").shows("first").shows("“a crash”");
    screen.keys(";plainly\nbwud\n4\n").shows("has a ruling");
    assert_eq!(rulings(&screen.host.screen), ["1 bug plainly", "2 wish界", "3 ui; db", "3 4"]);
}

#[test]
fn a_ruling_can_be_undone_or_withdrawn() {
    let mut screen = open(Hiding::default());
    screen.keys("\nb<w⌫");
    assert_eq!(rulings(&screen.host.screen), ["1 bug"]);
    screen.keys("⌦").shows("first");
    assert!(rulings(&screen.host.screen).is_empty());
}

#[test]
fn a_reason_given_late_moves_back_and_one_with_no_ruling_holds_up_quitting() {
    let mut screen = open(Hiding::default());
    screen.keys("\nb;late\n").shows("Meant for t-001?").keys("<").shows("second");
    assert_eq!(rulings(&screen.host.screen), ["1 bug late"]);
    screen.keys(";hm\x03").shows("not saved on t-002: “hm”");
}

#[test]
fn filters_and_a_cell_of_the_table_narrow_the_list() {
    let mut screen = open(Hiding::default());
    screen.keys("\t").shows("2 disagreements").keys("sodd\n").shows("t-001").hides("t-002");
    screen.keys("xf").shows("t-004").hides("t-001");
    screen.keys("xt").shows("bug by ann, wish界 by bob: 2 cards").keys("←\n").shows("t-003").hides("t-001");
}

#[test]
fn hidden_names_are_on_no_pane() {
    let mut screen = open(Hiding { names: true, answers: false });
    for keys in ["", "\n", "↘", "⎋t", "\n"] {
        screen.keys(keys).hides("ann").hides("bob");
    }
}

#[test]
fn hidden_answers_appear_once_the_reviewer_has_given_their_own() {
    let mut screen = open(Hiding { names: false, answers: true });
    screen.hides("bug").keys("t").hides("across").keys("\n").hides("ann").hides("a crash").hides("(rule)");
    screen.keys("w").shows("first").shows("“a crash”").keys("\n").shows("second").hides("ann");
}

#[test]
fn coders_files_alone_take_no_ruling() {
    let review = Review::new(harness::revealed(), None, Filter::default(), Hiding::default());
    let mut screen = Harness::new(review, perform);
    screen.keys("\nb").shows("Review their study to rule");
    assert!(rulings(&screen.host.screen).is_empty());
}

proptest! {
    #![proptest_config(harness::config())]

    #[test]
    fn any_keys_at_any_size_leave_rulings_that_can_all_be_undone(events in harness::events("\n\nbw12udtfnmhasx")) {
        let mut screen = open(Hiding::default());
        screen.endure(&events);
        while let Some(effect) = screen.host.screen.undo() {
            perform(&mut screen.host.screen, effect);
        }
        prop_assert!(rulings(&screen.host.screen).is_empty());
    }
}
