//! The one key table. Dispatch, every footer and the help screen all read it.

use crossterm::event::{Event, KeyCode, KeyEvent, KeyEventKind, KeyModifiers, MouseButton, MouseEventKind};
use ratatui::layout::Position;
use tui_input::InputRequest;

use super::widgets::editor::edit_request;

/// What a key means. Each screen decides what that does.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Action {
    Quit,
    Escape,
    Enter,
    Help,
    Undo,
    Previous,
    Next,
    Scroll(Scroll),
    Tab,
    BackTab,
    Note,
    Flag,
    Reopen,
    Cards,
    Search,
    Landmark(Direction),
    Sideways(Direction),
    Wrap,
    Zoom,
    Raw,
    Unfold,
    Refold,
    UnfoldAll,
    Click(Position),
    /// The focused question's option at this position.
    Pick(usize),
    NextOption,
    PreviousOption,
    NameOption,
    Code,
    Withdraw,
    Filter(FilterKey),
    Table,
    HideNames,
    HideAnswers,
    Report,
    Review,
    Save,
    Detail,
    Group,
    NewStudy,
    Demo,
    Open,
    Fields,
    Preview,
    Draw,
    /// A character that the table leaves to the screen, such as an option's key.
    Char(char),
    Edit(InputRequest),
    Paste(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    Back,
    Forward,
}

impl Direction {
    pub fn step(self) -> isize {
        match self {
            Self::Back => -1,
            Self::Forward => 1,
        }
    }
}

/// A filter of the reviewer's list.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FilterKey {
    Stratum,
    Flagged,
    Noted,
    RuleMismatch,
    Clear,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scroll {
    Lines(isize),
    Pages(isize),
    Wheel(isize),
    Start,
    End,
}

impl Scroll {
    /// Where `position` ends up, between 0 and `last`.
    pub fn moved(self, position: usize, last: usize, page: usize) -> usize {
        let step = match self {
            Self::Lines(lines) => lines,
            Self::Wheel(notches) => notches * 3,
            Self::Pages(pages) => pages * page.saturating_sub(1).max(1) as isize,
            Self::Start => return 0,
            Self::End => return last,
        };
        position.saturating_add_signed(step).min(last)
    }
}

/// What has the keyboard.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// A card, at a question that is answered with single keys.
    Choosing,
    /// A card, at a number or text question, where most characters start the answer.
    Filling,
    Typing,
    Searching,
    Menu,
    /// A menu that typing narrows.
    Picking,
    Help,
    Waiting,
    ReviewList,
    Table,
    Ruling,
    RulingByTyping,
    Report,
    Home,
    Form,
    /// A path that is completed as it is typed.
    Path,
}

impl Mode {
    pub fn takes_text(self) -> bool {
        matches!(self, Self::Typing | Self::Searching | Self::Picking | Self::Path)
    }

    /// Whether a single key can give an answer or a ruling.
    pub fn takes_answers(self) -> bool {
        matches!(self, Self::Choosing | Self::Filling | Self::Ruling | Self::RulingByTyping)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Key {
    Plain(KeyCode),
    Control(char),
    Shift(KeyCode),
}

pub struct Binding {
    keys: &'static [(Key, Action)],
    modes: &'static [Mode],
    /// For the footer, which leaves out bindings that have none.
    pub brief: &'static str,
    pub help: &'static str,
}

const fn bind(
    keys: &'static [(Key, Action)],
    modes: &'static [Mode],
    brief: &'static str,
    help: &'static str,
) -> Binding {
    Binding { keys, modes, brief, help }
}

const fn sign(character: char) -> Key {
    Key::Plain(KeyCode::Char(character))
}

/// On a card, these move only while the focused question has no use for them.
const SPARE_LETTERS: &[(Key, Action)] = &[
    (sign('j'), Action::Scroll(Scroll::Lines(1))),
    (sign('k'), Action::Scroll(Scroll::Lines(-1))),
    (sign('g'), Action::Scroll(Scroll::Start)),
    (sign('G'), Action::Scroll(Scroll::End)),
];

pub fn spare_letter(letter: char) -> Option<Action> {
    SPARE_LETTERS.iter().find(|(key, _)| *key == sign(letter)).map(|(_, action)| action.clone())
}

/// The brief that a footer replaces with the kind of landmark that the page has.
pub const LANDMARK: &str = "landmark";

/// Footers list these in order, as far as there is room.
#[rustfmt::skip]
static TABLE: &[Binding] = {
    use Action as A;
    use Direction::{Back, Forward};
    use Key::{Control, Plain, Shift};
    use KeyCode as K;
    use Mode::*;
    const CARD: &[Mode] = &[Choosing, Filling];
    const ENTER: &[(Key, A)] = &[(Plain(K::Enter), A::Enter)];
    const ESCAPE: &[(Key, A)] = &[(Plain(K::Esc), A::Escape)];
    const UNDO: &[(Key, A)] = &[(Plain(K::Backspace), A::Undo)];
    const SIDEWAYS: &[(Key, A)] = &[(Plain(K::Left), A::Previous), (Plain(K::Right), A::Next)];
    const TABS: &[(Key, A)] = &[(Plain(K::Tab), A::Tab), (Plain(K::BackTab), A::BackTab)];
    const LINES: &[(Key, A)] =
        &[(Plain(K::Up), A::Scroll(Scroll::Lines(-1))), (Plain(K::Down), A::Scroll(Scroll::Lines(1)))];
    const PAGES: &[(Key, A)] =
        &[(Plain(K::PageUp), A::Scroll(Scroll::Pages(-1))), (Plain(K::PageDown), A::Scroll(Scroll::Pages(1)))];
    const ENDS: &[(Key, A)] = &[(Plain(K::Home), A::Scroll(Scroll::Start)), (Plain(K::End), A::Scroll(Scroll::End))];
    const RULING: &[Mode] = &[Ruling, RulingByTyping];
    const ANY_CARD: &[Mode] = &[Choosing, Filling, Ruling, RulingByTyping];
    const PAGED: &[Mode] = &[Choosing, Filling, Ruling, RulingByTyping, Help, Report];
    const HELP: &[(Key, A)] = &[(sign('?'), A::Help)];
    &[
        bind(ENTER, &[Filling, Typing, RulingByTyping], "done", "End the answer"),
        bind(ENTER, &[Choosing], "", "Confirm, or pass an optional question"),
        bind(ENTER, &[Ruling], "", "Confirm, or go on"),
        bind(ENTER, &[Menu, Picking, Path, Home], "choose", "Choose"),
        bind(ENTER, &[Searching], "done", "Keep the matches marked"),
        bind(ENTER, &[Help], "go on", "Close the help"),
        bind(ENTER, &[ReviewList], "open", "Open the card"),
        bind(ENTER, &[Table], "its cards", "List the cards in this cell"),
        bind(ENTER, &[Form], "change", "Change this row, or do what it says; typing starts a change too"),
        bind(&[(Plain(K::Tab), A::Tab)], &[Path], "complete", "Complete the name"),
        bind(&[(sign('v'), A::Review)], &[Report], "review", "Review the disagreements"),
        bind(&[(sign('s'), A::Save)], &[Report], "save", "Save as HTML, Markdown, text, CSV or JSON"),
        bind(&[(sign('d'), A::Detail)], &[Report], "detail", "Show every figure and the method, or the short report"),
        bind(&[(sign('b'), A::Group)], &[Report], "by group", "Break the shares down by a field or a question"),
        bind(&[(sign('n'), A::NewStudy)], &[Home], "", "Draw a new study"),
        bind(&[(sign('d'), A::Demo)], &[Home], "", "Try the demo"),
        bind(&[(sign('o'), A::Open)], &[Home], "", "Open a study's folder"),
        bind(&[(sign('c'), A::Code)], &[Home], "code", "Code the study"),
        bind(&[(sign('v'), A::Review)], &[Home], "review", "Review its disagreements"),
        bind(&[(sign('r'), A::Report)], &[Home], "report", "Read its report"),
        bind(&[(Control('f'), A::Fields)], &[Form], "fields", "See the file's fields, with example values"),
        bind(&[(Control('p'), A::Preview)], &[Form], "preview", "Preview a card"),
        bind(&[(Control('d'), A::Draw)], &[Form], "draw", "Draw the sample"),
        bind(SIDEWAYS, &[Form], "", "On the Size row, fewer or more cards"),
        bind(TABS, &[Form], "", "Next or previous row"),
        bind(&[(sign('['), A::Landmark(Back)), (sign(']'), A::Landmark(Forward))], PAGED, LANDMARK, "Previous or next error, turn or section; after a search, match"),
        bind(SIDEWAYS, ANY_CARD, "card", "Previous or next card; one that you skip comes round again"),
        bind(SIDEWAYS, &[Table], "column", "Move across"),
        bind(UNDO, ANY_CARD, "undo", "Undo, as far back as you like"),
        bind(UNDO, &[ReviewList], "", "Undo the last ruling"),
        bind(UNDO, &[Menu], "", "Go back"),
        bind(&[(sign(';'), A::Note)], CARD, "note", "Write a note on this card"),
        bind(&[(sign(';'), A::Note)], RULING, "reason", "Give a reason, before the ruling or after it"),
        bind(&[(sign('!'), A::Flag)], CARD, "flag", "Set or clear the flag question, or else mark the card for review"),
        bind(&[(sign('.'), A::NextOption), (sign(','), A::PreviousOption)], &[Choosing, Ruling], "meanings", "Step through the options and their meanings"),
        bind(&[(sign(':'), A::NameOption)], &[Choosing, Ruling], "", "Pick an option by name"),
        bind(TABS, ANY_CARD, "question", "Next or previous question"),
        bind(TABS, &[Typing], "", "End the answer and go to the next or previous question"),
        bind(TABS, &[Help], "guide/keys", "Switch between the guide and the keys"),
        bind(TABS, &[Table], "next table", "Next or previous table"),
        bind(TABS, &[ReviewList], "", "Show one question, or all"),
        bind(&[(sign('<'), A::Reopen)], CARD, "", "Reopen the card just saved, or move a stray flag or note to it"),
        bind(&[(sign('<'), A::Reopen)], RULING, "", "Reopen the card just ruled on"),
        bind(&[(Plain(K::Delete), A::Withdraw)], RULING, "withdraw", "Withdraw your ruling"),
        bind(LINES, &[Menu, Picking, ReviewList, Path, Home, Form], "move", "Move"),
        bind(LINES, &[Table], "row", "Move up or down"),
        bind(LINES, &[Searching], "match", "Previous or next match"),
        bind(LINES, PAGED, "scroll", "Scroll; so does the mouse wheel"),
        bind(LINES, &[Typing], "", "Scroll"),
        bind(PAGES, &[Choosing, Filling, Ruling, RulingByTyping, Typing, Menu, Picking, Help, ReviewList, Report, Home, Form, Path], "", "Scroll by a page"),
        bind(&[(sign(' '), A::Scroll(Scroll::Pages(1)))], PAGED, "", "Scroll down by a page"),
        bind(SPARE_LETTERS, &[Help, Report, ReviewList], "", "Down, up, start, end"),
        bind(ENDS, &[Choosing, Filling, Ruling, RulingByTyping, Menu, Picking, Help, ReviewList, Report, Home, Form], "", "Go to the start or the end"),
        bind(&[(sign('/'), A::Search)], PAGED, "search", "Search, inside folds too"),
        bind(&[(sign('+'), A::Unfold)], ANY_CARD, "", "Open the fold that says so; a click opens any"),
        bind(&[(sign('-'), A::Refold)], &[Choosing, Ruling], "", "Close the fold that was last opened"),
        bind(&[(sign('*'), A::UnfoldAll)], ANY_CARD, "unfold", "Open all folds, or close them again"),
        bind(&[(sign('='), A::Zoom)], ANY_CARD, "zoom", "Give the card the whole window, or bring the options back"),
        bind(&[(sign('\\'), A::Wrap)], ANY_CARD, "", "Stop wrapping long lines, or wrap them again"),
        bind(&[(sign('{'), A::Sideways(Back)), (sign('}'), A::Sideways(Forward))], ANY_CARD, "", "Scroll sideways"),
        bind(&[(Shift(K::Left), A::Sideways(Back)), (Shift(K::Right), A::Sideways(Forward))], ANY_CARD, "", "Scroll sideways"),
        bind(&[(sign('%'), A::Raw)], ANY_CARD, "", "Show the card's text exactly as it is stored, or set it again"),
        bind(&[(sign('#'), A::Cards)], &[Choosing], "list", "List the cards"),
        bind(&[(sign('s'), A::Filter(FilterKey::Stratum))], &[ReviewList], "", "Show one stratum"),
        bind(&[(sign('f'), A::Filter(FilterKey::Flagged))], &[ReviewList], "", "Show cards that a coder flagged"),
        bind(&[(sign('n'), A::Filter(FilterKey::Noted))], &[ReviewList], "", "Show cards with a note"),
        bind(&[(sign('m'), A::Filter(FilterKey::RuleMismatch))], &[ReviewList], "", "Show cards where the rule differs from a coder"),
        bind(&[(sign('t'), A::Table)], &[ReviewList], "tables", "Confusion tables, to jump to a cell's cards"),
        bind(&[(sign('r'), A::Report)], &[ReviewList], "report", "The report, with the rulings so far"),
        bind(&[(sign('x'), A::Filter(FilterKey::Clear))], &[ReviewList], "clear filters", "Clear the filters"),
        bind(&[(sign('h'), A::HideNames)], &[ReviewList], "", "Hide or show the coders' names"),
        bind(&[(sign('a'), A::HideAnswers)], &[ReviewList], "", "Hide each answer until you have given your own"),
        bind(&[(sign('c'), A::Code)], &[Waiting], "next coder", "Let the next coder take a turn at this terminal"),
        bind(HELP, ANY_CARD, "guide", "The guide and these keys"),
        bind(HELP, &[Waiting, ReviewList, Table, Report, Home, Form], "help", "These keys"),
        bind(HELP, &[Help], "", "Close the help"),
        bind(ESCAPE, CARD, "menu", "Menu: the list of cards, seal, quit"),
        bind(ESCAPE, &[Ruling, RulingByTyping, Table], "list", "Back to the list"),
        bind(ESCAPE, &[Typing], "cancel", "Cancel"),
        bind(ESCAPE, &[Searching, Menu, Picking, Help, Path], "close", "Close"),
        bind(ESCAPE, &[Form], "leave", "Leave"),
        bind(&[(Plain(K::Esc), A::Escape), (sign('q'), A::Escape)], &[Waiting, ReviewList, Report, Home], "leave", "Leave"),
        bind(&[(Control('c'), A::Quit)], &[], "", "Quit"),
    ]
};

impl Binding {
    /// A binding with no modes holds in all of them.
    pub fn all_in(mode: Mode) -> impl Iterator<Item = &'static Self> {
        TABLE.iter().filter(move |binding| binding.modes.is_empty() || binding.modes.contains(&mode))
    }

    /// The name of the first key for an action.
    pub fn key_for(mode: Mode, action: &Action) -> String {
        let mut keys = Self::all_in(mode).flat_map(|binding| binding.keys);
        keys.find(|(_, bound)| bound == action).map(|(key, _)| key.name()).unwrap_or_default()
    }

    pub fn key_names(&self) -> String {
        self.keys.iter().map(|(key, _)| key.name()).collect::<Vec<_>>().join(" ")
    }

    /// Both arrows or brackets of a pair, and otherwise the first key.
    pub fn short_name(&self) -> String {
        let names = self.keys.iter().map(|(key, _)| key.name());
        match self.key_names() {
            both if self.brief == LANDMARK => both,
            all if all.is_ascii() => names.take(1).collect(),
            _ => names.collect(),
        }
    }

    /// The ways to help and out, which a footer keeps however narrow it is.
    pub fn is_essential(&self) -> bool {
        matches!(self.keys[0].1, Action::Help | Action::Escape)
    }
}

impl Key {
    fn of(event: &KeyEvent) -> Option<Self> {
        // Windows reports AltGr, which types `#` or `[` on many layouts, as Ctrl with Alt.
        let held =
            (event.modifiers.contains(KeyModifiers::CONTROL), event.modifiers.contains(KeyModifiers::ALT));
        match (event.code, held) {
            (KeyCode::Char('h'), (true, false)) => Some(Self::Plain(KeyCode::Backspace)),
            (KeyCode::Char('j'), (true, false)) => Some(Self::Plain(KeyCode::Enter)),
            (KeyCode::Char(character), (true, false)) => Some(Self::Control(character)),
            (KeyCode::Left | KeyCode::Right, _) if event.modifiers == KeyModifiers::SHIFT => {
                Some(Self::Shift(event.code))
            }
            (code, (false, false) | (true, true)) => Some(Self::Plain(code)),
            _ => None,
        }
    }

    fn name(self) -> String {
        match self {
            Self::Control(character) => format!("Ctrl-{}", character.to_ascii_uppercase()),
            Self::Shift(code) => format!("Shift-{}", Self::Plain(code).name()),
            Self::Plain(KeyCode::Left) => "←".to_owned(),
            Self::Plain(KeyCode::Right) => "→".to_owned(),
            Self::Plain(KeyCode::Up) => "↑".to_owned(),
            Self::Plain(KeyCode::Down) => "↓".to_owned(),
            Self::Plain(KeyCode::PageUp) => "PgUp".to_owned(),
            Self::Plain(KeyCode::PageDown) => "PgDn".to_owned(),
            Self::Plain(KeyCode::BackTab) => "Shift-Tab".to_owned(),
            // crossterm has other names for these on macOS.
            Self::Plain(KeyCode::Backspace) => "Backspace".to_owned(),
            Self::Plain(KeyCode::Enter) => "Enter".to_owned(),
            Self::Plain(code) => code.to_string(),
        }
    }
}

/// What an event means in a mode. A held key repeats only where that cannot give an answer.
pub fn action(mode: Mode, event: &Event) -> Option<Action> {
    match event {
        Event::Key(key) if key.kind != KeyEventKind::Release => {
            let action = bound(mode, key).or_else(|| unbound(mode, key))?;
            let may_repeat = matches!(
                action,
                Action::Scroll(_) | Action::Sideways(_) | Action::Edit(_) | Action::Previous | Action::Next
            );
            (key.kind == KeyEventKind::Press || may_repeat).then_some(action)
        }
        Event::Paste(text) if mode.takes_text() => Some(Action::Paste(text.clone())),
        Event::Mouse(mouse) => match mouse.kind {
            MouseEventKind::ScrollUp => Some(Action::Scroll(Scroll::Wheel(-1))),
            MouseEventKind::ScrollDown => Some(Action::Scroll(Scroll::Wheel(1))),
            MouseEventKind::Down(MouseButton::Left) if mode.takes_answers() => {
                Some(Action::Click(Position::new(mouse.column, mouse.row)))
            }
            _ => None,
        },
        _ => None,
    }
}

fn bound(mode: Mode, event: &KeyEvent) -> Option<Action> {
    let pressed = Key::of(event)?;
    let mut keys = Binding::all_in(mode).flat_map(|binding| binding.keys);
    keys.find(|(key, _)| *key == pressed).map(|(_, action)| action.clone())
}

fn unbound(mode: Mode, event: &KeyEvent) -> Option<Action> {
    if mode.takes_text() {
        return edit_request(event).map(Action::Edit);
    }
    match Key::of(event)? {
        Key::Plain(KeyCode::Char(character)) => Some(Action::Char(character)),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_key_has_two_meanings_in_one_mode() {
        for &mode in TABLE.iter().flat_map(|binding| binding.modes) {
            let keys: Vec<Key> =
                Binding::all_in(mode).flat_map(|binding| binding.keys).map(|pair| pair.0).collect();
            for (position, key) in keys.iter().enumerate() {
                assert!(!keys[..position].contains(key), "{key:?} in {mode:?}");
            }
        }
    }

    #[test]
    fn letters_and_digits_belong_to_options() {
        for character in ('a'..='z').chain('A'..='Z').chain('0'..='9') {
            let event = Event::Key(KeyCode::Char(character).into());
            assert_eq!(action(Mode::Choosing, &event), Some(Action::Char(character)));
        }
    }
}
