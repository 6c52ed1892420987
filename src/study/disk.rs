//! Writes that survive a crash, locks that do not, and JSON in and out.

use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use jiff::{Timestamp, Unit};
use rayon::prelude::*;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::Part;
use crate::text::{Error, IoContext, Place, Result};

pub(super) fn now() -> Timestamp {
    let now = Timestamp::now();
    now.round(Unit::Millisecond).unwrap_or(now)
}

/// BLAKE3 in hex, as `b3sum` prints it.
pub(super) fn digest(bytes: &[u8]) -> String {
    blake3::hash(bytes).to_string()
}

/// Indented JSON, which diffs well.
pub(super) fn document(value: &impl Serialize) -> Vec<u8> {
    let mut bytes = serde_json::to_vec_pretty(value).expect("a study's types have text keys");
    bytes.push(b'\n');
    bytes
}

/// JSON Lines.
pub(super) fn lines<T: Serialize>(values: impl IntoIterator<Item = T>) -> Vec<u8> {
    let mut bytes = Vec::new();
    for value in values {
        serde_json::to_writer(&mut bytes, &value).expect("a study's types have text keys");
        bytes.push(b'\n');
    }
    bytes
}

/// Each line, parsed, and where it lies with its line feed.
pub(super) fn parse_lines<T: DeserializeOwned + Send>(
    bytes: &[u8],
    file: &Place,
) -> Vec<(Result<T>, Range<usize>)> {
    let ends = memchr::memchr_iter(b'\n', bytes).map(|feed| feed + 1).chain([bytes.len()]);
    let spans = ends.scan(0, |start, end| Some(std::mem::replace(start, end)..end));
    let spans: Vec<_> = spans.filter(|span| !span.is_empty()).collect();
    let line = |(index, span): (usize, Range<usize>)| {
        (parse(bytes[span.clone()].trim_ascii_end(), file, index + 1), span)
    };
    spans.into_par_iter().with_min_len(256).enumerate().map(line).collect()
}

/// Parses JSON that starts on `first_line` of its file.
pub(super) fn parse<T: DeserializeOwned>(bytes: &[u8], file: &Place, first_line: usize) -> Result<T> {
    serde_json::from_slice(bytes).map_err(|cause| {
        // serde's message quotes the file, which may be the key or another coder's answers.
        let fault = if cause.is_data() { "not what blindcode writes" } else { "not valid JSON" };
        let line = first_line + cause.line().saturating_sub(1);
        damaged(&format!("it is {fault}, at column {}", cause.column())).at(file.line(line as u64))
    })
}

pub(super) fn damaged(cause: &str) -> Error {
    Error::new(format!("this line is damaged: {cause}"))
        .hint("mend the line, or restore the file from a copy")
}

/// Replaces the file with `bytes` in one step, and returns once they are on the disk.
pub fn write_whole(path: &Path, bytes: &[u8]) -> Result<()> {
    write_whole_with(path, |file| file.write_all(bytes))
}

/// As [`write_whole`], for contents that are made as they are written.
pub(super) fn write_whole_with(path: &Path, fill: impl FnOnce(&mut File) -> io::Result<()>) -> Result<()> {
    let write = || {
        let folder = parent(path);
        // `File::create_new` gives the usual permissions; tempfile's own are private.
        let mut file = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
        fill(file.as_file_mut())?;
        sync(file.as_file())?;
        file.persist(path)?;
        sync_folder(folder);
        Ok(())
    };
    write().cannot("write", path)
}

/// Writes a file of a later revision, and returns its digest.
pub(super) fn write_by_content(study: &Path, part: Part, bytes: &[u8]) -> Result<String> {
    let digest = digest(bytes);
    let path = study.join(part.name_by_content(&digest));
    fs::create_dir_all(parent(&path)).cannot("write in", study)?;
    write_whole(&path, bytes).map(|()| digest)
}

pub(super) fn parent(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Waits until what was written is on the disk, if the disk can say. Some network mounts cannot.
pub(super) fn sync(file: &File) -> io::Result<()> {
    match file.sync_data() {
        Err(cause) if matches!(cause.kind(), io::ErrorKind::Unsupported | io::ErrorKind::InvalidInput) => {
            Ok(())
        }
        result => result,
    }
}

/// Makes a rename durable where a folder can be opened and synced, which leaves out Windows and some
/// network mounts. The rename has happened either way, so a failure here must not be reported as its own.
pub(super) fn sync_folder(folder: &Path) {
    let _ = File::open(folder).and_then(|folder| folder.sync_all());
}

/// Refuses a place for a new study unless it is free or an empty folder.
pub fn check_vacant(path: &Path) -> Result<()> {
    let is_empty = || fs::read_dir(path).is_ok_and(|mut entries| entries.next().is_none());
    if path.symlink_metadata().is_err() || is_empty() {
        return Ok(());
    }
    Err(Error::new(format!("{} already exists, and nothing is ever overwritten", path.display()))
        .hint("name a new folder"))
}

/// A folder that is filled out of sight and appears whole. Dropping it removes it.
pub(super) struct Staging {
    scratch: tempfile::TempDir,
    destination: PathBuf,
}

impl Staging {
    pub fn new(destination: &Path) -> Result<Self> {
        check_vacant(destination)?;
        let make = || {
            let destination = destination.canonicalize().unwrap_or_else(|_| destination.to_owned());
            fs::create_dir_all(parent(&destination))?;
            let scratch = tempfile::Builder::new().prefix(".blindcode-").tempdir_in(parent(&destination))?;
            fs::create_dir(scratch.path().join("new"))?;
            Ok(Self { scratch, destination })
        };
        make().cannot("create", destination)
    }

    pub fn path(&self) -> PathBuf {
        self.scratch.path().join("new")
    }

    pub fn publish(self) -> Result<()> {
        check_vacant(&self.destination)?;
        // Windows will not rename onto an empty folder. Elsewhere this changes nothing.
        let _ = fs::remove_dir(&self.destination);
        fs::rename(self.path(), &self.destination).cannot("create", &self.destination)?;
        sync_folder(parent(&self.destination));
        Ok(())
    }
}

/// Held until it is dropped. The system releases it when the process dies, so none goes stale.
#[derive(Debug)]
pub(super) struct Lock(#[expect(dead_code, reason = "the open file is the lock")] File);

impl Lock {
    /// Takes a lock that nobody holds for longer than a command takes to write.
    pub fn take_briefly(study: &Path, name: &str) -> Result<Self> {
        let busy =
            || Error::new("another command is still changing this study").hint("try again when it ends");
        Self::take(study, name, Duration::from_secs(20))?.ok_or_else(busy)
    }

    /// Takes the study's lock of that name, or gives `None` if it stays taken for `patience`.
    /// Locks have files of their own because Windows would keep readers out of a locked journal.
    pub fn take(study: &Path, name: &str, patience: Duration) -> Result<Option<Self>> {
        let path = study.join(".locks").join(name.to_lowercase());
        let open = || File::options().create(true).append(true).read(true).open(&path);
        let file = fs::create_dir_all(parent(&path)).and_then(|()| open()).cannot("write in", study)?;
        let start = Instant::now();
        loop {
            match file.try_lock() {
                // On a disk that cannot lock, two writers are like two copies, whose work is merged.
                Ok(()) | Err(TryLockError::Error(_)) => return Ok(Some(Self(file))),
                Err(TryLockError::WouldBlock) if start.elapsed() >= patience => return Ok(None),
                Err(TryLockError::WouldBlock) => std::thread::sleep(Duration::from_millis(5)),
            }
        }
    }
}
