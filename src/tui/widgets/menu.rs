//! A box of things to choose from, by arrows, by their keys, or by typing part of one.

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span, Text};

use super::editor::Editor;
use super::list::{GUTTER, List};
use super::wrap::{at_most, clipped, fitted, width_of, wrapped};
use crate::tui::keys::{Action, Mode};
use crate::tui::look;

pub struct Menu<T> {
    title: String,
    message: String,
    items: Vec<MenuItem<T>>,
    /// The positions of the items that the filter lets through.
    shown: Vec<usize>,
    filter: Option<Editor>,
    list: List,
}

struct MenuItem<T> {
    key: Option<char>,
    label: String,
    detail: String,
    value: T,
}

/// How a menu or a prompt stands after a key.
pub enum Outcome<T> {
    Open,
    Closed,
    Chosen(T),
}

impl<T: Clone> Menu<T> {
    pub fn new(title: impl Into<String>, message: impl Into<String>) -> Self {
        let (items, shown, list) = Default::default();
        Self { title: title.into(), message: message.into(), items, shown, filter: None, list }
    }

    /// A menu of labels, details and values that typing narrows.
    pub fn picker(title: impl Into<String>, items: impl IntoIterator<Item = (String, String, T)>) -> Self {
        let mut menu = Self { filter: Some(Editor::default()), ..Self::new(title, "") };
        menu.items.extend(items.into_iter().map(|(label, detail, value)| MenuItem {
            key: None,
            label,
            detail,
            value,
        }));
        menu.shown.extend(0..menu.items.len());
        menu
    }

    pub fn item(mut self, key: impl Into<Option<char>>, label: impl Into<String>, value: T) -> Self {
        self.shown.push(self.items.len());
        self.items.push(MenuItem { key: key.into(), label: label.into(), detail: String::new(), value });
        self
    }

    /// Puts a tick where the chosen items' keys would be.
    pub fn ticking(mut self, is_chosen: impl Fn(&T) -> bool) -> Self {
        self.items
            .iter_mut()
            .for_each(|item| item.key = Some(if is_chosen(&item.value) { '✓' } else { ' ' }));
        self
    }

    pub fn selecting(mut self, position: usize) -> Self {
        self.list.selected = position;
        self
    }

    pub fn offers(&self, is_wanted: impl Fn(&T) -> bool) -> bool {
        self.items.iter().any(|item| is_wanted(&item.value))
    }

    pub fn mode(&self) -> Mode {
        if self.filter.is_some() { Mode::Picking } else { Mode::Menu }
    }

    pub fn update(&mut self, action: &Action) -> Outcome<T> {
        let chosen = match action {
            Action::Escape | Action::Undo => return Outcome::Closed,
            Action::Enter => self.shown.get(self.list.selected).map(|&item| &self.items[item]),
            Action::Char(key) => self.items.iter().find(|item| item.key == Some(key.to_ascii_lowercase())),
            Action::Scroll(scroll) => {
                self.list.scroll(*scroll, self.shown.len());
                None
            }
            _ => {
                self.narrow(action);
                None
            }
        };
        chosen.map_or(Outcome::Open, |item| Outcome::Chosen(item.value.clone()))
    }

    /// Keeps the items that hold what is typed, best first.
    fn narrow(&mut self, action: &Action) {
        let Some(filter) = &mut self.filter else { return };
        filter.update(action);
        let wanted = filter.text().trim().to_lowercase();
        let rank = |item: &MenuItem<T>| {
            let label = item.label.to_lowercase();
            let in_detail = item.detail.to_lowercase().contains(&wanted);
            [label == wanted, label.starts_with(&wanted), label.contains(&wanted), in_detail]
                .iter()
                .position(|&is| is)
        };
        let mut ranked: Vec<_> =
            self.items.iter().zip(0..).filter_map(|(item, at)| Some((rank(item)?, at))).collect();
        ranked.sort_unstable();
        self.shown = ranked.into_iter().map(|(_, position)| position).collect();
        self.list.selected = 0;
    }

    pub fn view(&mut self, frame: &mut Frame, area: Rect) {
        let width = look::popup_width(area, if self.filter.is_some() { 100 } else { 60 });
        let room = usize::from(area.height).saturating_sub(self.items.len() + 3).max(1);
        let mut head = match self.message.is_empty() {
            true => Vec::new(),
            false => at_most(wrapped(&self.message, width, look::PLAIN), room),
        };
        head.extend((!head.is_empty() || self.filter.is_some()).then(Line::default));
        let mut inner = look::popup(frame, area, &self.title, width, head.len() + self.items.len().max(1));
        let top = look::take_top(&mut inner, head.len());
        frame.render_widget(Text::from(head), top);
        if let Some(filter) = &self.filter {
            filter.view_after(frame, top, Span::styled("Type to narrow: ", look::QUIET));
        }
        if self.shown.is_empty() {
            return frame.render_widget(Span::styled("Nothing matches.", look::NOTABLE), inner);
        }
        let room = usize::from(width).saturating_sub(GUTTER);
        let has_keys = self.items.iter().any(|item| item.key.is_some());
        let column = match self.items.iter().any(|item| !item.detail.is_empty()) {
            true => self.items.iter().map(|item| width_of(&item.label)).max().unwrap_or(0).min(room / 2),
            false => room.saturating_sub(2),
        };
        self.list.view(frame, inner, self.shown.len(), |position| {
            let item = &self.items[self.shown[position]];
            let key = has_keys.then(|| Span::styled(format!("{} ", item.key.unwrap_or(' ')), look::KEY));
            let detail = Span::styled(clipped(&item.detail, room.saturating_sub(column + 4)), look::QUIET);
            key.into_iter().chain([fitted(&item.label, column).into(), "  ".into(), detail]).collect()
        });
    }
}
