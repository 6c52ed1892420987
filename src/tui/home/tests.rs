use proptest::prelude::*;

use super::{Effect, Home, Listed};
use crate::text::Error;
use crate::tui::harness::{self, HOSTILE, Harness};
use crate::workflow::seats::{Overview, SeatChange};

fn home() -> Home {
    let overview =
        |title: &str, is_finished| Ok(Overview { title: title.into(), status: harness::status(is_finished) });
    Home::new(vec![
        Listed { folder: "going".into(), progress: overview("Steps", false) },
        Listed { folder: HOSTILE.into(), progress: overview(HOSTILE, true) },
        Listed { folder: "broken".into(), progress: Err(Error::new("it has no manifest")) },
    ])
}

#[test]
fn coding_takes_a_typed_name_and_the_report_waits_for_the_seals() {
    let mut coders = Vec::new();
    let perform = |_: &mut Home, effect| match effect {
        Effect::Code(folder, coder) => coders.push(format!("{} {coder}", folder.display())),
        _ => panic!("only coding is open"),
    };
    Harness::new(home(), perform)
        .shows("70% coded, 1 of 2 sealed")
        .keys("r")
        .shows("Still to seal: bob")
        .keys("c\n")
        .shows("cannot be a name")
        .keys("bob\n");
    assert_eq!(coders, ["going bob"]);
}

#[test]
fn a_studys_menu_closes_an_open_seat_and_adds_a_coder() {
    let mut changes = Vec::new();
    let perform = |_: &mut Home, effect| match effect {
        Effect::ChangeSeats(_, change) => changes.push(change),
        _ => panic!("only the seats are changed"),
    };
    Harness::new(home(), perform)
        .keys("\ns")
        .shows("Close bob, 4 of 10")
        .hides("Reopen ann")
        .keys("↓\n\nsacy\n");
    assert_eq!(changes, [SeatChange::Close("bob".into()), SeatChange::Add("cy".parse().unwrap())]);
}

proptest! {
    #![proptest_config(harness::config())]

    #[test]
    fn any_keys_at_any_size_leave_a_clean_screen(events in harness::events("ocvrsa\n↓")) {
        let perform = |home: &mut Home, effect| match effect {
            Effect::ReadFolder => drop(super::perform(home, effect)),
            _ => home.refused(Error::new(HOSTILE)),
        };
        Harness::new(home(), perform).endure(&events);
    }
}
