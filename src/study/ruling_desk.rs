//! The one door through which rulings reach a reviewer's journal.

use std::path::PathBuf;
use std::time::Duration;

use foldhash::HashSet;

use super::copies::journals_in;
use super::disk::{self, Lock};
use super::ids::EntryId;
use super::journal::Writer;
use super::rulings::{LiveRuling, Outcome, ReviewEntry, RulingEntry, StandingRulings, outcome};
use super::{CoderName, FORMAT, Revealed, Study};
use crate::codebook::{QuestionIndex, Reply};
use crate::model::CardIndex;
use crate::text::{Error, IoContext, Result};

/// A ruling to be recorded. [`Reply::Missing`] withdraws the reviewer's earlier one.
#[derive(Clone, Debug, PartialEq)]
pub struct Verdict {
    pub card: CardIndex,
    pub question: QuestionIndex,
    pub reply: Reply,
    pub reason: String,
}

/// A reviewer's open journal.
#[derive(Debug)]
pub struct RulingDesk {
    study: Study,
    reviewer: CoderName,
    standing: StandingRulings,
    /// The other journals and their lengths when `standing` was read.
    others: Vec<(PathBuf, u64)>,
    writer: Writer,
}

impl Study {
    /// Opens a reviewer's journal, for a study that has been revealed to them.
    pub fn ruling_desk(&self, reviewer: &CoderName) -> Result<RulingDesk> {
        let lock = Lock::take(&self.folder, &format!("reviewer-{}", reviewer.file_stem()), Duration::ZERO)?;
        let lock = lock.ok_or_else(|| {
            Error::new(format!("`{reviewer}` is already reviewing this study in another terminal"))
        })?;
        self.upgrade()?;
        let mut files = self.reviewer_files()?;
        let known = files.iter().map(|file| &file.reviewer).find(|name| name.clashes_with(reviewer));
        let reviewer = known.unwrap_or(reviewer).clone();
        let folder = self.reviewers_folder();
        let path = folder.join(reviewer.file_name());
        if files.iter().all(|file| file.path != path) {
            let study = self.id().to_owned();
            let header = ReviewEntry::Rulings { format: FORMAT, study, reviewer: reviewer.clone() };
            std::fs::create_dir_all(&folder).cannot("create", &folder)?;
            disk::write_whole(&path, &disk::lines([header]))?;
            files = self.reviewer_files()?;
        }
        let own = files.iter().find(|file| file.path == path);
        let own = own.ok_or_else(|| Error::new(format!("another program has changed {}", path.display())))?;
        let mut writer = own.end.writer(lock)?;
        // From here on, a conflicted copy can be deleted with no loss.
        let mut seen: HashSet<EntryId> = own.entries.iter().map(|(entry, _)| entry.id).collect();
        let everywhere = files.iter().filter(|file| file.reviewer == reviewer).flat_map(|file| &file.entries);
        let from_copies = everywhere.filter(|(entry, _)| seen.insert(entry.id));
        writer.append(from_copies.map(|(entry, _)| ReviewEntry::Ruling(entry.clone())))?;
        Ok(RulingDesk {
            study: self.clone(),
            standing: self.fold_rulings(&files)?,
            others: self.other_reviewers(&reviewer)?,
            reviewer,
            writer,
        })
    }

    fn other_reviewers(&self, reviewer: &CoderName) -> Result<Vec<(PathBuf, u64)>> {
        let paths = journals_in(&self.reviewers_folder())?.into_iter();
        let with_length = |path: PathBuf| Some((path.clone(), path.metadata().ok()?.len()));
        Ok(paths.filter(|path| !path.ends_with(reviewer.file_name())).filter_map(with_length).collect())
    }
}

impl RulingDesk {
    pub fn reviewer(&self) -> &CoderName {
        &self.reviewer
    }

    /// Saves all of the verdicts or none, and then brings `revealed` up to date.
    pub fn rule(&mut self, revealed: &mut Revealed, verdicts: &[Verdict]) -> Result<()> {
        if !self.study.reopen()?.is_same_revision(&self.study)
            || revealed.history.len() != self.study.revision()
        {
            let error = Error::new("the study has changed since this review began");
            return Err(error.hint("leave, and open it again"));
        }
        let others = self.study.other_reviewers(&self.reviewer)?;
        if others != self.others {
            self.standing = self.study.standing_rulings()?;
            self.others = others;
        }
        let mut entries =
            verdicts.iter().map(|verdict| self.entry(revealed, verdict)).collect::<Result<Vec<_>>>()?;
        entries.iter_mut().rev().skip(1).for_each(|entry| entry.more = true);
        self.writer.append(entries.iter().cloned().map(ReviewEntry::Ruling))?;
        for (Verdict { card, question, reply, reason }, entry) in verdicts.iter().cloned().zip(entries) {
            let live = self.standing.live.entry((card, question)).or_default();
            live.retain(|ruling| ruling.reviewer != self.reviewer);
            if reply != Reply::Missing {
                live.push(LiveRuling {
                    id: entry.id,
                    overrules: entry.overrules,
                    format_1_time: None,
                    reviewer: self.reviewer.clone(),
                    reply: Some(reply),
                    reason,
                });
            }
            match outcome(live) {
                Outcome::Ruled(ruling) => revealed.rulings.insert((card, question), ruling),
                Outcome::NoRuling | Outcome::Contested => revealed.rulings.remove(&(card, question)),
            };
        }
        Ok(())
    }

    fn entry(&self, revealed: &Revealed, verdict: &Verdict) -> Result<RulingEntry> {
        let codebook = &revealed.codebook;
        let question = &codebook.questions[verdict.question];
        let bears_on_it =
            |id: &str| codebook.position(id).is_some_and(|other| codebook.hangs_on(verdict.question, other));
        let answers = revealed.coders.iter().filter_map(|coder| coder.answers[verdict.card].as_ref());
        let over = answers.map(|recorded| {
            let mut values = codebook.values(&recorded.answer.replies);
            values.retain(|id, _| bears_on_it(id));
            values
        });
        let earlier = self.standing.live.get(&(verdict.card, verdict.question)).into_iter().flatten();
        Ok(RulingEntry {
            card: revealed.key[verdict.card].card.clone(),
            question: question.id.clone(),
            value: question.json(&verdict.reply),
            reason: verdict.reason.clone(),
            over: over.collect(),
            at: disk::now(),
            revision: self.study.revision(),
            codebook: Some(self.study.codebook_digest.clone()),
            text: self.study.texts()?.fingerprint(verdict.card),
            id: EntryId::random(),
            overrules: earlier.map(|ruling| ruling.id).collect(),
            more: false,
        })
    }
}
