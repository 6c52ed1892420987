//! Makes a study: whole, or not at all.

use std::collections::BTreeMap;
use std::path::Path;

use super::disk::{self, Staging};
use super::manifest::Manifest;
use super::seats::Seats;
use super::texts::fingerprints;
use super::{Card, Change, Design, FORMAT, KeyEntry, Label, NewCard, Part, Revision, Seating, Study};
use crate::codebook::Codebook;
use crate::draw::Stream;
use crate::text::{Error, IoContext, Result};

pub struct NewStudy {
    pub codebook: Codebook,
    pub design: Design,
    /// In any order: labels depend on the seed and the ids alone.
    pub cards: Vec<NewCard>,
    pub seating: Seating,
}

impl Study {
    pub fn create(folder: &Path, new: NewStudy) -> Result<Self> {
        Self::create_with(folder, new, |_| Ok(()))
    }

    /// Runs `fill` on the study before it appears, so that it does not appear if `fill` fails.
    pub fn create_with(folder: &Path, new: NewStudy, fill: impl FnOnce(&Self) -> Result<()>) -> Result<Self> {
        new.seating.check()?;
        if new.cards.is_empty() {
            return Err(Error::new("a study needs at least one card"));
        }
        let staging = Staging::new(folder)?;
        let id = format!("{:032x}", rand::random::<u128>());
        let tag = tag(&new);
        let mut deck = Deck { cards: Vec::new(), key: Vec::new(), seats: Seats::empty(&new.seating) };
        deck.add(new.cards, &tag, new.design.seed, &[]);
        prepare_folder(&staging.path())?;
        let codebooks = [Part::Codebook, Part::Spare].map(|part| (part, new.codebook.source().into()));
        let mut digests = BTreeMap::new();
        for (part, bytes) in deck.files(&new.design).chain(codebooks) {
            disk::write_whole(&staging.path().join(part.file_name(1)), &bytes)?;
            digests.insert(part, disk::digest(&bytes));
        }
        drop(deck);
        let revisions =
            vec![Revision { at: disk::now(), change: Change::Created, after_seals: false, digests }];
        let manifest =
            Manifest { format: FORMAT, id, tag, kit_for: None, kit_digests: BTreeMap::new(), revisions };
        manifest.write(&staging.path())?;
        let staged = Self::open(&staging.path())?;
        fill(&staged)?;
        staging.publish()?;
        Ok(Self { folder: folder.to_owned(), ..staged })
    }

    /// Brings a study of format 1 to this format, before anything is written to it. Its files stay as
    /// they are, and every copy that takes this step arrives at the same bytes.
    pub(super) fn upgrade(&self) -> Result<()> {
        if self.manifest.format == FORMAT || Manifest::read(&self.folder)?.format == FORMAT {
            return Ok(());
        }
        for (coder, seat, seals) in self.fold_all(|work| (work.coder, work.number, work.seals))?.1 {
            coder.map_or(Ok(()), |coder| self.note_seals(&coder, seat, &seals))?;
        }
        disk::write_whole(&self.folder.join(".gitattributes"), GIT_ATTRIBUTES.as_bytes())?;
        if self.kit_for().is_none() && self.edited_codebook().is_none() {
            self.write_working_codebook()?;
        }
        Manifest { format: FORMAT, ..self.manifest.clone() }.write(&self.folder)
    }
}

/// Git would break digests by converting line endings, and can merge any journal by keeping both
/// sides' lines. Two amended codebooks must not be blended into one that nobody wrote.
const GIT_ATTRIBUTES: &str = "\
* -text
/log.jsonl merge=union
/revisions.jsonl merge=union
/inputs.jsonl merge=union
/coders/*.jsonl merge=union
/reviewers/*.jsonl merge=union
/packs/*.jsonl merge=union
/seals/*.jsonl merge=union
/codebook.toml merge=binary
";

pub(super) fn prepare_folder(folder: &Path) -> Result<()> {
    let coders = folder.join("coders");
    std::fs::create_dir(&coders).cannot("create", &coders)?;
    let write = |name: &str, text: &str| std::fs::write(folder.join(name), text).cannot("write in", folder);
    write(".gitattributes", GIT_ATTRIBUTES)?;
    write(".gitignore", ".locks/\n")
}

/// Three characters from the seed, the codebook and the sample, so that repeating a draw repeats
/// its labels. With no vowels it spells no word, and no month that a spreadsheet would make a date.
fn tag(new: &NewStudy) -> String {
    const SYMBOLS: &[u8] = b"bcdfghjkmnpqrstvwxz23456789";
    const LETTERS: usize = 19;
    let mut ids: Vec<&str> = new.cards.iter().map(|card| card.key.id.as_str()).collect();
    ids.sort_unstable();
    let mut stream =
        Stream::new(new.design.seed, &format!("tag\n{}\n{}", new.codebook.source(), ids.join("\n")));
    [LETTERS, SYMBOLS.len(), SYMBOLS.len()]
        .map(|bound| char::from(SYMBOLS[stream.below(bound)]))
        .iter()
        .collect()
}

/// The cards, the key and the seats, which grow together.
pub(super) struct Deck {
    pub cards: Vec<Card>,
    pub key: Vec<KeyEntry>,
    pub seats: Seats,
}

impl Deck {
    /// Labels the new cards in a seeded shuffle and deals them to the seats that are not `closed`.
    pub fn add(&mut self, mut new: Vec<NewCard>, tag: &str, seed: u64, closed: &[usize]) {
        let first = self.key.len();
        new.sort_by(|a, b| a.key.id.cmp(&b.key.id));
        Stream::new(seed, &format!("labels {tag} {first}")).shuffle(&mut new);
        for (NewCard { key, sections }, number) in new.into_iter().zip(first + 1..) {
            let card = Label::new(tag, number);
            self.cards.push(Card { card: card.clone(), sections });
            self.key.push(KeyEntry { card, ..key });
        }
        self.seats.deal(&self.key[first..], closed, &mut Stream::new(seed, &format!("seats {tag} {first}")));
    }

    /// Each file is made only when it is asked for, so that one is in memory at a time.
    pub fn files(&self, design: &Design) -> impl Iterator<Item = (Part, Vec<u8>)> {
        let others = [Part::Key, Part::Seats, Part::Design].into_iter().map(move |part| match part {
            Part::Key => (part, disk::lines(&self.key)),
            Part::Seats => (part, disk::document(&self.seats)),
            _ => (part, disk::document(design)),
        });
        card_files(&self.cards).into_iter().chain(others)
    }
}

/// The cards and their fingerprints, which are always written together.
pub(super) fn card_files(cards: &[Card]) -> [(Part, Vec<u8>); 2] {
    [(Part::Cards, disk::lines(cards)), (Part::Fingerprints, disk::lines(fingerprints(cards)))]
}
