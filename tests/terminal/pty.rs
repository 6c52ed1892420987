//! A program on a pseudo-terminal, with an emulator that shows what a person would see.

use std::io::{Read, Write};
use std::num::NonZeroU16;
use std::process::Command;
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::time::{Duration, Instant};

use portable_pty::{Child, CommandBuilder, MasterPty, PtySize, native_pty_system};

/// Only a hang takes this long.
const PATIENCE: Duration = Duration::from_secs(90);
const FRAME_START: &[u8] = b"\x1b[?2026h";
const FRAME_END: &[u8] = b"\x1b[?2026l";

pub struct Pty {
    master: Box<dyn MasterPty + Send>,
    child: Box<dyn Child + Send + Sync>,
    input: Box<dyn Write + Send>,
    output: Receiver<Vec<u8>>,
    emulator: vt100::Parser,
    /// Every byte so far, of which the emulator has had the first `shown`.
    bytes: Vec<u8>,
    shown: usize,
    /// The text of every frame so far.
    pub history: String,
    #[cfg(unix)]
    first_modes: String,
}

fn size(columns: u16, rows: u16) -> (PtySize, NonZeroU16, NonZeroU16) {
    let size = PtySize { rows, cols: columns, ..PtySize::default() };
    (size, rows.try_into().unwrap(), columns.try_into().unwrap())
}

impl Pty {
    pub fn spawn(command: &Command, columns: u16, rows: u16) -> Self {
        let (size, rows, columns) = size(columns, rows);
        let pair = native_pty_system().openpty(size).unwrap();
        let mut builder = CommandBuilder::new(command.get_program());
        builder.args(command.get_args());
        builder.cwd(command.get_current_dir().unwrap_or(&std::env::current_dir().unwrap()));
        builder.env_remove("NO_COLOR");
        builder.env("TERM", "xterm-256color");
        for (name, value) in command.get_envs() {
            match value {
                Some(value) => builder.env(name, value),
                None => builder.env_remove(name),
            }
        }
        let (mut reader, (sender, output)) = (pair.master.try_clone_reader().unwrap(), channel());
        std::thread::spawn(move || {
            let mut chunk = [0; 1 << 14];
            while let Ok(length @ 1..) = reader.read(&mut chunk)
                && sender.send(chunk[..length].to_vec()).is_ok()
            {}
        });
        Self {
            #[cfg(unix)]
            first_modes: format!("{:?}", pair.master.get_termios()),
            child: pair.slave.spawn_command(builder).unwrap(),
            input: pair.master.take_writer().unwrap(),
            master: pair.master,
            output,
            emulator: vt100::Parser::new(rows, columns, 0),
            bytes: Vec::new(),
            shown: 0,
            history: String::new(),
        }
    }

    pub fn send(&mut self, keys: &str) -> &mut Self {
        self.input.write_all(keys.as_bytes()).and_then(|()| self.input.flush()).unwrap();
        self
    }

    /// Sends answers faster than a person could. A scroll before each keeps it from counting as a repeat.
    pub fn press_each(&mut self, keys: &str) -> &mut Self {
        self.send(&keys.chars().map(|key| format!("\x1b[A{key}")).collect::<String>())
    }

    /// Presses and releases the left button on the first place that shows `phrase`.
    #[track_caller]
    pub fn click(&mut self, phrase: &str) -> &mut Self {
        let text = self.wait_for(phrase).text();
        let (row, line) = text.lines().enumerate().find(|(_, line)| line.contains(phrase)).unwrap();
        let column = line[..line.find(phrase).unwrap()].chars().count();
        let place = format!("\x1b[<0;{};{}", column + 1, row + 1);
        self.send(&format!("{place}M{place}m"))
    }

    pub fn pause(&mut self, milliseconds: u64) -> &mut Self {
        std::thread::sleep(Duration::from_millis(milliseconds));
        self
    }

    pub fn resize(&mut self, columns: u16, rows: u16) -> &mut Self {
        let (size, rows, columns) = size(columns, rows);
        self.emulator.screen_mut().set_size(rows, columns);
        self.master.resize(size).unwrap();
        self
    }

    pub fn screen(&self) -> &vt100::Screen {
        self.emulator.screen()
    }

    pub fn text(&self) -> String {
        self.screen().rows(0, self.screen().size().1.get()).collect::<Vec<_>>().join("\n")
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// Takes in some output, in whole frames. Returns whether more can come.
    #[track_caller]
    fn advance(&mut self, deadline: Instant, awaited: &str) -> bool {
        let left = deadline.checked_duration_since(Instant::now()).ok_or(RecvTimeoutError::Timeout);
        match left.and_then(|left| self.output.recv_timeout(left)) {
            Ok(chunk) => self.bytes.extend(chunk),
            Err(RecvTimeoutError::Timeout) => panic!("gave up waiting for {awaited} at:\n{}", self.text()),
            Err(RecvTimeoutError::Disconnected) => {
                self.show(self.bytes.len() - self.shown);
                return false;
            }
        }
        while let Some(start) = memchr::memmem::find(&self.bytes[self.shown..], FRAME_END) {
            self.show(start + FRAME_END.len());
        }
        let rest = &self.bytes[self.shown..];
        // A progress bar pads its line with spaces and does not end it.
        if memchr::memmem::find(rest, FRAME_START).is_none() && matches!(rest.last(), Some(b'\n' | b' ')) {
            self.show(rest.len());
        }
        true
    }

    fn show(&mut self, length: usize) {
        self.emulator.process(&self.bytes[self.shown..self.shown + length]);
        self.shown += length;
        self.history += &self.text();
    }

    #[track_caller]
    pub fn wait_until(&mut self, awaited: &str, is_there: impl Fn(&str) -> bool) -> &mut Self {
        let (deadline, mut is_running) = (Instant::now() + PATIENCE, true);
        while !is_there(&self.text()) {
            assert!(is_running, "the program ended without {awaited}, at:\n{}", self.text());
            is_running = self.advance(deadline, awaited);
        }
        self
    }

    #[track_caller]
    pub fn wait_for(&mut self, phrase: &str) -> &mut Self {
        self.wait_until(&format!("`{phrase}`"), |text| text.contains(phrase))
    }

    #[track_caller]
    pub fn wait_until_gone(&mut self, phrase: &str) -> &mut Self {
        self.wait_until(&format!("`{phrase}` to go"), |text| !text.contains(phrase))
    }

    /// Waits for the program to end, and returns its exit code.
    #[track_caller]
    pub fn finish(&mut self) -> u32 {
        let deadline = Instant::now() + PATIENCE;
        while self.advance(deadline, "the program to end") {}
        self.child.wait().unwrap().exit_code()
    }

    pub fn signal(&mut self, name: &str) -> &mut Self {
        let kill = format!("kill -{name} {}", self.child.process_id().unwrap());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
        self
    }

    /// Whether echo, line editing, the main screen, the mouse and pasting are as they were.
    #[cfg(unix)]
    pub fn is_restored(&self) -> bool {
        let screen = self.screen();
        format!("{:?}", self.master.get_termios()) == self.first_modes
            && !screen.alternate_screen()
            && !screen.bracketed_paste()
            && screen.mouse_protocol_mode() == vt100::MouseProtocolMode::None
    }
}

impl Drop for Pty {
    fn drop(&mut self) {
        if let Ok(None) = self.child.try_wait() {
            let _ = self.child.kill();
            let _ = self.child.wait();
        }
    }
}
