//! The real terminal: taken over, read, drawn on, and always given back.

use std::collections::VecDeque;
use std::io::{self, BufWriter, IsTerminal, Stdout};
use std::mem::ManuallyDrop;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Once};
use std::time::{Duration, Instant};

use crossterm::event::{self, Event, KeyCode, KeyEventKind, KeyModifiers, MouseEventKind};
use crossterm::{cursor, execute, queue, terminal};
use ratatui::backend::CrosstermBackend;
use ratatui::style::Color;

use super::keys::{self, Mode};
use super::repeats::{Arrived, Press, REPEAT_INTERVAL, Repeats};
use super::screen::{Host, Screen};
use crate::text::{Error, IoContext, Result};

/// How long a signal can go unnoticed.
const SIGNAL_CHECK: Duration = Duration::from_millis(50);
/// How long the keyboard is quiet before a screen looks for changes on the disk.
const IDLE: Duration = Duration::from_millis(500);

static IS_TAKEN: AtomicBool = AtomicBool::new(false);

pub struct Terminal {
    /// Dropping it would panic after a hang-up, and `give_back` does all that it would.
    inner: ManuallyDrop<ratatui::Terminal<CrosstermBackend<BufWriter<Stdout>>>>,
    has_colour: bool,
    stop: Arc<AtomicBool>,
    #[cfg(unix)]
    suspend: Arc<AtomicBool>,
    /// The key that is down, on Windows, which reports its repeats as presses.
    held: Option<KeyCode>,
    /// The second of two keys that were read as one.
    after_escape: Option<Event>,
    /// Events that were read in looking ahead.
    unread: VecDeque<Event>,
    repeats: Repeats,
}

impl Terminal {
    pub fn open() -> Result<Self> {
        if !(io::stdin().is_terminal() && io::stdout().is_terminal()) {
            return Err(Error::new("this screen needs a terminal")
                .hint("`blindcode pack` and `blindcode submit` do the coding without one"));
        }
        Self::take().inspect_err(|_| give_back()).cannot("use", "the terminal")
    }

    fn take() -> io::Result<Self> {
        static HOOK: Once = Once::new();
        HOOK.call_once(|| {
            let report = std::panic::take_hook();
            std::panic::set_hook(Box::new(move |panic| {
                give_back();
                report(panic);
            }));
        });
        let backend = CrosstermBackend::new(BufWriter::with_capacity(1 << 16, io::stdout()));
        let terminal = Self {
            inner: ManuallyDrop::new(ratatui::Terminal::new(backend)?),
            has_colour: std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty()),
            stop: raised_by(signal_hook::consts::TERM_SIGNALS)?,
            #[cfg(unix)]
            suspend: raised_by(&[signal_hook::consts::SIGTSTP])?,
            held: None,
            after_escape: None,
            unread: VecDeque::new(),
            repeats: Repeats::default(),
        };
        #[cfg(unix)]
        signal_hook::flag::register(signal_hook::consts::SIGHUP, terminal.stop.clone())?;
        take_over().map(|()| terminal)
    }

    /// Draws the screen and feeds it events until it asks for something. `None` says that the
    /// keyboard is idle.
    pub fn ask<S: Screen>(&mut self, host: &mut Host<S>) -> Result<Option<S::Effect>> {
        loop {
            let is_waiting = !self.unread.is_empty() || self.checked(event::poll(Duration::ZERO))?;
            self.draw(host)?;
            let drawn = Instant::now();
            let Some(event) = self.read_for(host.mode())? else { return Ok(None) };
            let Some(action) = keys::action(host.mode(), &event) else { continue };
            // What was waiting may have been only a move of the mouse, with this key long after it.
            let arrived =
                if is_waiting && drawn.elapsed() < SIGNAL_CHECK { Arrived::Early } else { Arrived::JustNow };
            let is_stray = match self.repeats.judge(&action, arrived, Instant::now()) {
                Press::Deliberate => false,
                Press::PerhapsHeld => {
                    host.guards_against(&action) && self.is_held(&event, host.most_presses())?
                }
                Press::Repeated => host.guards_against(&action),
            };
            if is_stray {
                host.ignore_key();
            } else if let Some(effect) = host.handle(action) {
                return Ok(Some(effect));
            }
        }
    }

    /// Looks ahead for a run of the same key that is longer than a doubled one, and longer than
    /// `most_presses` on one card. What it reads is left to be read again.
    fn is_held(&mut self, key: &Event, most_presses: usize) -> Result<bool> {
        let mut ahead = VecDeque::new();
        let mut is_held = true;
        while is_held && ahead.len() < most_presses.max(2) {
            let next = self.read(REPEAT_INTERVAL)?;
            is_held = next.as_ref() == Some(key);
            ahead.extend(next);
        }
        ahead.append(&mut self.unread);
        self.unread = ahead;
        Ok(is_held)
    }

    /// Esc and a key in one burst are the same bytes as that key with Alt. They count as two keys,
    /// except in text, where Alt edits, and except that the second never gives an answer.
    fn read_for(&mut self, mode: Mode) -> Result<Option<Event>> {
        if let Some(key) = self.after_escape.take()
            && !mode.takes_answers()
        {
            return Ok(Some(key));
        }
        Ok(match self.read(IDLE)? {
            Some(Event::Key(mut key))
                if key.modifiers - KeyModifiers::SHIFT == KeyModifiers::ALT
                    && matches!(key.code, KeyCode::Char(_) | KeyCode::Enter)
                    && !mode.takes_text() =>
            {
                key.modifiers -= KeyModifiers::ALT;
                self.after_escape = Some(Event::Key(key));
                Some(Event::Key(KeyCode::Esc.into()))
            }
            event => event,
        })
    }

    /// Whether an error that ended a screen was none of the terminal's.
    pub fn is_usable(&self) -> bool {
        !self.stop.load(Ordering::Relaxed)
    }

    /// A terminal that has failed once is given up on.
    fn checked<T>(&self, result: io::Result<T>) -> Result<T> {
        result.inspect_err(|_| self.stop.store(true, Ordering::Relaxed)).cannot("use", "the terminal")
    }

    pub fn draw<S: Screen>(&mut self, host: &mut Host<S>) -> Result<()> {
        let drawn = self.draw_frame(host);
        self.checked(drawn)
    }

    /// Terminals that know synchronized updates show the frame whole, without tearing.
    fn draw_frame<S: Screen>(&mut self, host: &mut Host<S>) -> io::Result<()> {
        queue!(self.inner.backend_mut(), terminal::BeginSynchronizedUpdate)?;
        self.inner.draw(|frame| {
            host.draw(frame);
            // crossterm would write each colour as an empty code, which also ends bold and reverse.
            if !self.has_colour {
                let cells = frame.buffer_mut().content.iter_mut();
                cells.for_each(|cell| (cell.fg, cell.bg) = (Color::Reset, Color::Reset));
            }
        })?;
        execute!(self.inner.backend_mut(), terminal::EndSynchronizedUpdate)
    }

    fn read(&mut self, patience: Duration) -> Result<Option<Event>> {
        let start = Instant::now();
        while let Some(left) = patience.checked_sub(start.elapsed()) {
            if !self.is_usable() {
                return Err(Error::new("stopped by a signal"));
            }
            let polled = self.poll(left.min(SIGNAL_CHECK));
            if let Some(event) = self.checked(polled)? {
                return Ok(Some(event));
            }
        }
        Ok(None)
    }

    fn poll(&mut self, patience: Duration) -> io::Result<Option<Event>> {
        #[cfg(unix)]
        if self.suspend.swap(false, Ordering::Relaxed) {
            return self.suspend().map(Some);
        }
        if !self.unread.is_empty() || !event::poll(patience)? {
            return Ok(self.unread.pop_front());
        }
        Ok(match event::read()? {
            #[cfg(unix)]
            Event::Key(key) if key == event::KeyEvent::new(KeyCode::Char('z'), KeyModifiers::CONTROL) => {
                Some(self.suspend()?)
            }
            Event::Key(mut key) if cfg!(windows) => {
                let is_down = key.kind != KeyEventKind::Release;
                if is_down && self.held == Some(key.code) {
                    key.kind = KeyEventKind::Repeat;
                }
                self.held = is_down.then_some(key.code);
                Some(Event::Key(key))
            }
            Event::Mouse(mouse) if matches!(mouse.kind, MouseEventKind::Moved | MouseEventKind::Drag(_)) => {
                None
            }
            event => Some(event),
        })
    }

    /// Hands the terminal to the shell until the job is continued.
    #[cfg(unix)]
    fn suspend(&mut self) -> io::Result<Event> {
        give_back();
        signal_hook::low_level::emulate_default_handler(signal_hook::consts::SIGTSTP)?;
        take_over()?;
        let size = self.inner.size()?;
        self.inner.resize(size.into())?;
        Ok(Event::Resize(size.width, size.height))
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        give_back();
    }
}

fn raised_by(signals: &[std::ffi::c_int]) -> io::Result<Arc<AtomicBool>> {
    let flag = Arc::new(AtomicBool::new(false));
    signals.iter().try_for_each(|&signal| signal_hook::flag::register(signal, flag.clone()).map(drop))?;
    Ok(flag)
}

fn take_over() -> io::Result<()> {
    IS_TAKEN.store(true, Ordering::SeqCst);
    terminal::enable_raw_mode()?;
    execute!(io::stdout(), terminal::EnterAlternateScreen, event::EnableMouseCapture)?;
    // Old Windows consoles have no bracketed paste, and work without it.
    let _ = execute!(io::stdout(), event::EnableBracketedPaste);
    Ok(())
}

/// Each step is tried whatever became of the last, since there is nowhere left to report to.
fn give_back() {
    if IS_TAKEN.swap(false, Ordering::SeqCst) {
        let _ = execute!(io::stdout(), event::DisableBracketedPaste);
        let _ = execute!(io::stdout(), event::DisableMouseCapture);
        let _ = execute!(
            io::stdout(),
            terminal::EndSynchronizedUpdate,
            terminal::LeaveAlternateScreen,
            cursor::Show
        );
        let _ = terminal::disable_raw_mode();
    }
}
