//! The coding screen's menus, and what their items do.

use super::state::{Coding, CodingCommand, CodingEffect, CodingOverlay};
use crate::codebook::Kind;
use crate::text::counted;
use crate::tui::keys::{Action, Mode};
use crate::tui::widgets::menu::{Menu, Outcome};
use crate::workflow::coding::summary;

impl Coding {
    pub(super) fn show(&mut self, menu: Menu<CodingCommand>) {
        self.overlay = Some(CodingOverlay::Menu(menu));
    }

    pub(super) fn in_menu(&mut self, mut menu: Menu<CodingCommand>, action: Action) -> Option<CodingEffect> {
        let follows_last_answer = self.previous == Some(self.current) && menu.mode() == Mode::Menu;
        match action {
            // The coder has seen the warning, and pressed it again.
            Action::Quit
                if menu.offers(|command| matches!(command, CodingCommand::EndAnyway(CodingEffect::Quit))) =>
            {
                return Some(CodingEffect::Quit);
            }
            Action::Quit => return self.on_card(action),
            // The offer to seal comes up unasked, so keys that were meant for the card reach it.
            Action::Undo if follows_last_answer => return self.on_card(action),
            Action::Char('!') if follows_last_answer => return self.on_card(Action::Flag),
            Action::Char('<') if follows_last_answer => return None,
            Action::Char(';') if follows_last_answer => return self.on_card(Action::Note),
            _ => {}
        }
        match menu.update(&action) {
            Outcome::Open => self.show(menu),
            Outcome::Closed => {}
            Outcome::Chosen(command) => {
                // A doubled Enter must not reach the card that the menu uncovers.
                self.has_moved_on = matches!(command, CodingCommand::Close | CodingCommand::Open(_));
                return self.command(command);
            }
        }
        None
    }

    pub(super) fn command(&mut self, command: CodingCommand) -> Option<CodingEffect> {
        match command {
            CodingCommand::Close => {}
            CodingCommand::Open(card) => self.turn_to(card),
            CodingCommand::Pick(option) => return self.pick(option),
            CodingCommand::Cards => self.list_cards(),
            CodingCommand::OfferSeal => self.offer_seal(),
            CodingCommand::Retry => {
                return self.pending.as_ref().map(|(write, _)| CodingEffect::Write(write.clone()));
            }
            CodingCommand::End(effect) => return self.end(effect),
            CodingCommand::EndAnyway(effect) => return Some(effect),
        }
        None
    }

    fn end(&mut self, effect: CodingEffect) -> Option<CodingEffect> {
        let Some(card) = self.work.unsaved().next() else { return Some(effect) };
        let verb = if effect == CodingEffect::Seal { "Seal" } else { "Leave" };
        let message =
            format!("A card is saved once it is finished.\n\n{}", self.work.unsaved_work().join("\n"));
        let menu = Menu::new("Some work is not saved", message)
            .item(None, format!("Go to {}", self.work.forms[card].card.card), CodingCommand::Open(card))
            .item(None, format!("{verb} without it"), CodingCommand::EndAnyway(effect));
        self.show(menu);
        None
    }

    pub(super) fn offer_menu(&mut self) {
        let mut menu = Menu::new("Menu", "").item('c', "Carry on coding", CodingCommand::Close);
        if let Some(card) = self.work.next_unanswered(self.current).filter(|&card| card != self.current) {
            menu = menu.item('n', "Next unanswered card", CodingCommand::Open(card));
        }
        let menu = menu
            .item('l', "List the cards", CodingCommand::Cards)
            .item('s', "Seal my answers…", CodingCommand::OfferSeal)
            .item('q', "Quit for now; answers are saved", CodingCommand::End(CodingEffect::Leave));
        self.show(menu);
    }

    /// A seal is for good, so its item has no letter that a key typed ahead could hit.
    pub(super) fn offer_seal(&mut self) {
        let rule = "Sealing freezes your answers for good. The report opens when every coder has sealed.";
        let seal = CodingCommand::End(CodingEffect::Seal);
        let menu = match self.work.next_unanswered(self.current) {
            Some(card) => Menu::new(format!("{} unanswered", counted(self.work.unanswered(), "card")), rule)
                .item(None, "Go on to the next of them", CodingCommand::Open(card))
                .item(None, "Seal without them; the report will say so", seal),
            None => {
                // Where Enter ends a card, one too many must not seal.
                let is_enter_at_hand = self.previous == Some(self.current)
                    && !(matches!(self.question().kind, Kind::Choice | Kind::Scale)
                        && self.question().is_required());
                Menu::new(format!("All {} answered", counted(self.work.forms.len(), "card")), rule)
                    .item(None, "Seal my answers", seal)
                    .item(None, "Look them over first", CodingCommand::Cards)
                    .selecting(usize::from(is_enter_at_hand))
            }
        };
        self.show(menu.item(None, "Quit, and seal later", CodingCommand::End(CodingEffect::Leave)));
    }

    pub(super) fn list_cards(&mut self) {
        let digits = self.work.forms.len().to_string().len();
        let items = self.work.forms.iter().zip(0..).map(|(form, card)| {
            let (mark, state) = match form.is_done {
                _ if form.has_unsaved_work(&self.work.codebook) => ('…', "not saved: "),
                true => ('✓', ""),
                false => (' ', "unanswered "),
            };
            let label = format!("{:digits$} {mark} {}", card + 1, form.card.card);
            (
                label,
                format!("{state}{}", summary(&self.work.codebook, &form.draft.answer)),
                CodingCommand::Open(card),
            )
        });
        self.show(Menu::picker("Your cards", items).selecting(self.current));
    }
}
