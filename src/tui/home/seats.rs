//! The menu that adds, closes and reopens a study's seats.

use crate::study::{SeatStatus, Standing, Status};
use crate::text::counted;
use crate::tui::widgets::menu::Menu;
use crate::tui::widgets::prompt::Prompt;
use crate::workflow::seats::SeatChange;

/// `None` asks for the name of a coder to add.
pub(super) fn menu(status: &Status) -> Menu<Option<SeatChange>> {
    let message = "The report does not wait for a closed seat. The answers given in it still count.";
    let mut menu = Menu::new("Seats", message).item('a', "Add a coder", None);
    for seat in &status.seats {
        let which = seat.coder.as_ref().map_or_else(|| seat.number.to_string(), ToString::to_string);
        let label =
            |verb: &str| format!("{verb} {}, {} of {} answered", seat.name(), seat.answered, seat.assigned);
        menu = match seat.standing {
            Standing::Coding => menu.item(None, label("Close"), Some(SeatChange::Close(which))),
            Standing::Sealed if seat.answered == seat.assigned => menu,
            Standing::Sealed | Standing::Absent => {
                menu.item(None, label("Reopen"), Some(SeatChange::Reopen(which)))
            }
        };
    }
    menu
}

pub(super) fn ask_name() -> Prompt {
    Prompt::new("Add a coder", "Type their name. The report will wait for them too.", "")
}

pub(super) fn outcome(seat: &SeatStatus) -> String {
    match seat.standing {
        Standing::Coding => {
            format!(
                "Open: {}, with {} to answer.",
                seat.name(),
                counted(seat.assigned - seat.answered, "card")
            )
        }
        Standing::Sealed => format!("Sealed: {}.", seat.name()),
        Standing::Absent => format!("Closed: {}. The same menu reopens it.", seat.name()),
    }
}
