//! Where bytes come from, and how they become a stream of UTF-8.

use std::fs::File;
use std::io::{self, BufReader, Cursor, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use encoding_rs::Encoding;
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::fault::utf8;
use super::lines::count_lines;
use super::options::ReadOptions;
use crate::text::{Error, IoContext, Place, Result};

/// The most bytes of text that are read as one piece.
const LONGEST_TEXT: usize = 1 << 30;

/// The largest window of `zstd --long`, as a power of two. Only the part that a file fills takes memory.
const ZSTD_WINDOW: u32 = if usize::BITS >= 64 { 31 } else { 30 };

/// Told how many bytes have been read, and of how many.
pub type Progress<'a> = &'a (dyn Fn(u64, u64) + Sync);

/// A file, a folder or standard input, or bytes that stand in for a file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Source {
    /// `-` is standard input.
    Path(PathBuf),
    Memory {
        name: PathBuf,
        bytes: Arc<[u8]>,
    },
}

impl Source {
    pub fn path(path: impl Into<PathBuf>) -> Self {
        Self::Path(path.into())
    }

    /// `name` appears in errors, and its extension suggests the format.
    pub fn memory(name: impl Into<PathBuf>, bytes: impl AsRef<[u8]>) -> Self {
        Self::Memory { name: name.into(), bytes: bytes.as_ref().into() }
    }

    pub fn name(&self) -> &Path {
        match self {
            Self::Path(path) if path == Path::new("-") => Path::new("standard input"),
            _ => self.argument(),
        }
    }

    /// What names it on a command line.
    pub fn argument(&self) -> &Path {
        let (Self::Path(name) | Self::Memory { name, .. }) = self;
        name
    }

    pub fn is_folder(&self) -> bool {
        matches!(self, Self::Path(path) if path.is_dir())
    }

    /// The same bytes in a form that can be read several times, which a pipe cannot.
    pub fn rereadable(self) -> Result<Self> {
        let store = match &self {
            Self::Path(path) if !path.is_file() && !path.is_dir() => Store::new(&self)?,
            _ => return Ok(self),
        };
        Ok(Self::memory(self.name(), TextFile::plain(store).head(usize::MAX).cannot("read", self.name())?))
    }
}

pub type ByteStream = Box<dyn Read + Send>;

pub trait Seekable: Read + Seek + Send {}

impl<T: Read + Seek + Send> Seekable for T {}

/// Bytes that can be read more than once.
#[derive(Clone)]
pub enum Store {
    File(PathBuf),
    Temporary(Arc<Mutex<File>>),
    Memory(Arc<[u8]>),
}

impl Store {
    /// A pipe can be read only once, so it is copied to a temporary file.
    pub fn new(source: &Source) -> Result<Self> {
        let spool = |mut pipe: ByteStream| {
            let mut file = tempfile::tempfile()?;
            io::copy(&mut pipe, &mut file).map(|_| Self::temporary(file))
        };
        match source {
            Source::Memory { bytes, .. } => Ok(Self::Memory(bytes.clone())),
            Source::Path(path) if path == Path::new("-") => spool(Box::new(io::stdin())),
            Source::Path(path) if path.is_file() => Ok(Self::File(path.clone())),
            Source::Path(path) => File::open(path).and_then(|pipe| spool(Box::new(pipe))),
        }
        .cannot("read", source.name())
    }

    pub fn temporary(file: File) -> Self {
        Self::Temporary(Arc::new(Mutex::new(file)))
    }

    pub fn open(&self) -> io::Result<Box<dyn Seekable>> {
        Ok(match self {
            Self::File(path) => Box::new(File::open(path)?),
            Self::Temporary(file) => Box::new(SharedFile { file: file.clone(), position: 0 }),
            Self::Memory(bytes) => Box::new(Cursor::new(bytes.clone())),
        })
    }

    pub fn digest(&self) -> io::Result<blake3::Hash> {
        Ok(blake3::Hasher::new().update_reader(self.open()?)?.finalize())
    }

    pub fn size(&self) -> io::Result<u64> {
        self.open()?.seek(SeekFrom::End(0))
    }
}

/// One of several readers of an open file, each with a position of its own.
struct SharedFile {
    file: Arc<Mutex<File>>,
    position: u64,
}

impl SharedFile {
    fn with_file<T>(&mut self, action: impl FnOnce(&mut File) -> io::Result<T>) -> io::Result<T> {
        let mut file = self.file.lock().expect("reading does not panic");
        file.seek(SeekFrom::Start(self.position))?;
        let outcome = action(&mut file)?;
        self.position = file.stream_position()?;
        Ok(outcome)
    }
}

impl Read for SharedFile {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.with_file(|file| file.read(buffer))
    }
}

impl Seek for SharedFile {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.with_file(|file| file.seek(to))
    }
}

/// The BLAKE3 digest and count of the bytes that a stream has taken from its store.
#[derive(Clone, Default)]
pub struct RunningDigest(Arc<Mutex<blake3::Hasher>>);

impl RunningDigest {
    fn hasher(&self) -> std::sync::MutexGuard<'_, blake3::Hasher> {
        self.0.lock().expect("hashing does not panic")
    }

    pub fn read_all(&self, reader: impl Read) -> io::Result<()> {
        self.hasher().update_reader(reader).map(drop)
    }

    pub fn bytes(&self) -> u64 {
        self.hasher().count()
    }

    pub fn digest(&self) -> blake3::Hash {
        self.hasher().finalize()
    }
}

struct Tallied(Box<dyn Seekable>, RunningDigest);

impl Read for Tallied {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.0.read(buffer)?;
        self.1.hasher().update(&buffer[..count]);
        Ok(count)
    }
}

#[derive(Clone, Copy)]
enum Compression {
    Gzip,
    Zstd,
}

/// A store, and what turns its bytes into UTF-8.
#[derive(Clone)]
pub struct TextFile {
    pub store: Store,
    compression: Option<Compression>,
    encoding: Option<&'static Encoding>,
    /// The length of the byte order mark that the stream starts with.
    pub mark: usize,
}

impl TextFile {
    pub fn plain(store: Store) -> Self {
        Self { store, compression: None, encoding: None, mark: 0 }
    }

    /// A byte order mark wins over the `label` of an encoding; with neither, the text is UTF-8.
    pub fn new(store: Store, label: Option<&str>, name: &Path) -> Result<Self> {
        let stated = label.map(encoding).transpose()?;
        let mut text = Self::plain(store);
        text.compression = match text.head(4).cannot("read", name)?[..] {
            [0x1f, 0x8b, ..] => Some(Compression::Gzip),
            [0x28, 0xb5, 0x2f, 0xfd] | [0x50..=0x5f, 0x2a, 0x4d, 0x18] => Some(Compression::Zstd),
            _ => None,
        };
        match Encoding::for_bom(&text.head(3).cannot("read", name)?) {
            Some((marked, length)) if marked == encoding_rs::UTF_8 => text.mark = length,
            Some((marked, _)) => text.encoding = Some(marked),
            None => text.encoding = stated.filter(|&stated| stated != encoding_rs::UTF_8),
        }
        Ok(text)
    }

    /// Whether a position in the stream is the same position in the store.
    pub fn is_plain(&self) -> bool {
        self.compression.is_none() && self.encoding.is_none()
    }

    pub fn stream(&self, tally: Option<&RunningDigest>) -> io::Result<ByteStream> {
        let stored: ByteStream = match tally {
            Some(tally) => Box::new(Tallied(self.store.open()?, tally.clone())),
            None => self.store.open()?,
        };
        let buffered = |stored| BufReader::with_capacity(1 << 17, stored);
        let bytes: ByteStream = match self.compression {
            None => stored,
            Some(Compression::Gzip) => Box::new(flate2::bufread::MultiGzDecoder::new(buffered(stored))),
            Some(Compression::Zstd) => {
                let mut decoder = zstd::Decoder::with_buffer(buffered(stored))?;
                decoder.window_log_max(ZSTD_WINDOW)?;
                Box::new(decoder)
            }
        };
        Ok(match self.encoding {
            None => bytes,
            encoding => {
                Box::new(DecodeReaderBytesBuilder::new().encoding(encoding).strip_bom(true).build(bytes))
            }
        })
    }

    /// Up to `most` bytes from the start, without the byte order mark.
    pub fn head(&self, most: usize) -> io::Result<Vec<u8>> {
        let mut head = Vec::new();
        self.stream(None)?.take((self.mark + most) as u64).read_to_end(&mut head)?;
        head.drain(..self.mark.min(head.len()));
        Ok(head)
    }
}

/// A file's text, decompressed and decoded.
pub fn read_text(source: &Source, options: &ReadOptions) -> Result<String> {
    read_text_up_to(source, options, LONGEST_TEXT)
}

pub fn read_text_up_to(source: &Source, options: &ReadOptions, most: usize) -> Result<String> {
    let name = source.name();
    let place = Place::file(source.name());
    let text = TextFile::new(Store::new(source)?, options.encoding.as_deref(), name)?;
    let bytes = text.head(most + 1).cannot("read", name)?;
    if bytes.len() > most {
        return Err(Error::new(format!("this file holds more than {} MiB of text", most >> 20)).at(place));
    }
    let text =
        utf8(&bytes).map_err(|fault| fault.error.at(place.line(1 + count_lines(&bytes[..fault.at]))))?;
    Ok(text.to_owned())
}

fn encoding(label: &str) -> Result<&'static Encoding> {
    let known = |label: &str| Encoding::for_label_no_replacement(label.as_bytes());
    known(label).or_else(|| known(&label.replace('-', ""))).ok_or_else(|| {
        Error::usage(format!("`{label}` is not an encoding"))
            .hint("try windows-1252, shift_jis, gbk or utf-16le")
    })
}
