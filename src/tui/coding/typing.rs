//! What each key does in a note, or in the answer to a number or text question.

use tui_input::InputRequest;

use super::state::{Coding, CodingEffect, CodingOverlay, Then};
use crate::codebook::{Kind, Reply};
use crate::tui::keys::Action;
use crate::tui::widgets::editor::{CANCELLED, Editor};

impl Coding {
    /// A character adds to a text, and starts a number afresh.
    pub(super) fn start_typing(&mut self, first: Option<char>) {
        let mut editor = match self.question().kind {
            Kind::Text => Editor::new(self.question().text(&self.form().replies()[self.focus])),
            _ => Editor::default(),
        };
        if let Some(character) = first {
            editor.update(&Action::Edit(InputRequest::InsertChar(character)));
        }
        self.overlay = Some(CodingOverlay::Field(editor));
    }

    pub(super) fn in_field(&mut self, mut editor: Editor, action: Action) -> Option<CodingEffect> {
        if !self.keeps_text(&mut editor, &action) {
            return self.go_on_typing(CodingOverlay::Field(editor), &action);
        }
        let reply = self.question().read(&editor.text().trim().into());
        let is_lacking = matches!(reply, Ok(Reply::Missing)) && self.question().is_required();
        match (reply, action) {
            (Ok(reply), Action::Enter) if !is_lacking => self.answer(reply),
            (Ok(reply), action) => {
                self.set_reply(reply);
                self.after_typing(&action)
            }
            (Err(_), Action::Quit) => self.on_card(Action::Quit),
            (Err(error), _) => {
                self.notice = Some(error.into());
                self.overlay = Some(CodingOverlay::Field(editor));
                None
            }
        }
    }

    pub(super) fn in_note(&mut self, mut editor: Editor, action: Action) -> Option<CodingEffect> {
        if !self.keeps_text(&mut editor, &action) {
            return self.go_on_typing(CodingOverlay::Note(editor), &action);
        }
        if editor.text().trim() != self.form().draft.answer.note {
            self.work.set_note(self.current, self.focus, editor.text().trim());
            self.marked();
        }
        self.after_typing(&action)
    }

    /// Gives the action to the editor or the card. Returns whether it ends the text and keeps it.
    fn keeps_text(&mut self, editor: &mut Editor, action: &Action) -> bool {
        editor.update(action);
        if let Action::Scroll(_) = action {
            self.pane.pager.update(action.clone());
        }
        matches!(action, Action::Enter | Action::Tab | Action::BackTab | Action::Quit)
    }

    fn go_on_typing(&mut self, overlay: CodingOverlay, action: &Action) -> Option<CodingEffect> {
        if *action == Action::Escape {
            self.cancelled = Some(overlay);
            self.warn(CANCELLED);
        } else {
            self.overlay = Some(overlay);
        }
        None
    }

    fn after_typing(&mut self, action: &Action) -> Option<CodingEffect> {
        if matches!(action, Action::Tab | Action::BackTab) {
            self.on_card(action.clone());
        }
        self.amend(self.current, if *action == Action::Quit { Then::Quit } else { Then::Stay })
    }
}
