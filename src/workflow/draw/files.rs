//! The files around a draw: lists of ids, and where its population is recorded to be.

use std::path::{Component, Path, PathBuf};

use foldhash::HashSet;

use super::run::Sources;
use super::warning::DrawWarning;
use crate::population::{ReadOptions, Source, digest, read_text};
use crate::study::{Design, JoinSpec, Recipe, RecordedFile, RowId, Study};
use crate::text::{Error, Place, Result, counted};

/// The ids in a file of one id a line.
pub(super) fn read_ids(path: &Path) -> Result<Vec<RowId>> {
    let text = read_text(&Source::path(path), &ReadOptions::default())?;
    Ok(text.split(['\n', '\r']).map(str::trim).filter(|id| !id.is_empty()).map(RowId::new).collect())
}

/// Ids to remove before a draw.
pub struct ExcludedIds {
    pub name: PathBuf,
    pub ids: Vec<RowId>,
    /// The design that the ids come from, unless they were in a plain list.
    pub origin: Option<Design>,
}

impl ExcludedIds {
    pub(super) fn read(path: &Path) -> Result<Self> {
        if !path.is_dir() {
            return Ok(Self { name: path.into(), ids: read_ids(path)?, origin: None });
        }
        let sample = Study::open(path)?.sample()?;
        Ok(Self {
            name: path.into(),
            ids: sample.key.into_iter().map(|entry| entry.id).collect(),
            origin: Some(sample.design),
        })
    }

    /// Refuses row numbers from another file, and warns of ids that removed nothing.
    pub(super) fn check(&self, design: &Design) -> Result<Option<DrawWarning>> {
        let name = self.name.display();
        if let Some(origin) = &self.origin
            && (origin.ids_are_row_numbers || design.ids_are_row_numbers)
            && (origin.ids_are_row_numbers != design.ids_are_row_numbers || origin.digest != design.digest)
        {
            return Err(Error::new(format!("the cards of {name} cannot be found among these rows"))
                .details(
                    ["row numbers are matched only where the population's digest is the same".to_owned()],
                )
                .hint("draw from the very same file, or list the rows' ids in a file and exclude that"));
        }
        let removed: HashSet<&RowId> = design.excluded.iter().map(|row| &row.id).collect();
        let unknown: Vec<&RowId> = self.ids.iter().filter(|id| !removed.contains(id)).collect();
        Ok(unknown.first().map(|&first| DrawWarning::UnknownExclusions {
            list: self.name.clone(),
            ids: unknown.len(),
            of: self.ids.len(),
            first: first.clone(),
        }))
    }
}

pub(super) fn record(source: &Source, digest: String, study: &Path) -> RecordedFile {
    let from_study = match source {
        Source::Path(path) if path.is_file() || path.is_dir() => way_from(study, path),
        _ => None,
    };
    RecordedFile { path: source.argument().into(), from_study, digest }
}

/// The relative path from a `folder`, which need not exist yet, to a file.
fn way_from(folder: &Path, file: &Path) -> Option<PathBuf> {
    let folder = std::path::absolute(folder).ok()?;
    let resolve = |known: &Path| Some(known.canonicalize().ok()?.join(folder.strip_prefix(known).ok()?));
    let folder = folder.ancestors().find_map(resolve)?;
    let file = file.canonicalize().ok()?;
    let shared = folder.components().zip(file.components()).take_while(|(a, b)| a == b).count();
    let up = folder.components().skip(shared).map(|_| Component::ParentDir);
    // Forward slashes serve on every system, and a study may be opened on another.
    let parts: Option<Vec<&str>> =
        up.chain(file.components().skip(shared)).map(|part| part.as_os_str().to_str()).collect();
    Some(if shared == 0 { file.clone() } else { parts?.join("/").into() })
}

/// Records the same files for a study in another folder.
pub fn rerecord(recipe: &mut Recipe, old: &Path, new: &Path) {
    for file in recipe.files.iter_mut().chain(recipe.joins.iter_mut().map(|join| &mut join.file)) {
        file.from_study = file.from_study.as_ref().and_then(|way| way_from(new, &old.join(way)));
    }
}

/// Where a study's files are now, if not where it recorded them.
#[derive(Clone, Debug, Default)]
pub struct Moved {
    pub population: Vec<PathBuf>,
    pub joins: Vec<PathBuf>,
}

/// Finds a recipe's files, and gives an error for each whose digest is not the recorded one.
pub fn locate(recipe: &Recipe, study: &Path, moved: &Moved) -> Result<(Sources, Vec<Error>)> {
    let population = find(recipe.files.iter(), study, &moved.population, "--population")?;
    let joined = find(recipe.joins.iter().map(|join| &join.file), study, &moved.joins, "--join")?;
    let digests = population.iter().chain(&joined).map(|source| digest(source, &recipe.plan.reading));
    let digests = digests.collect::<Result<Vec<_>>>()?;
    let recorded = recipe.files.iter().chain(recipe.joins.iter().map(|join| &join.file));
    let differing = recorded
        .zip(digests)
        .zip(population.iter().chain(&joined))
        .filter(|((file, digest), _)| file.digest != *digest);
    let changed = differing.map(|((file, digest), source)| {
        let message = format!(
            "this is not the file that was drawn from: its digest is {digest:.12}, not {:.12}",
            file.digest
        );
        Error::new(message).at(Place::file(source.name()))
    });
    let changed = changed.collect();
    let joins = joined
        .into_iter()
        .zip(&recipe.joins)
        .map(|(file, join)| JoinSpec { file, key: join.key.clone() })
        .collect();
    Ok((Sources { population, joins }, changed))
}

/// As [`locate`], for commands that must not go on with other files.
pub fn locate_unchanged(recipe: &Recipe, study: &Path, moved: &Moved) -> Result<Sources> {
    let (sources, changed) = locate(recipe, study, moved)?;
    let advice = "give the original with --population; a changed population needs a new `blindcode draw`";
    changed.into_iter().next().map_or(Ok(sources), |error| Err(error.hint(advice)))
}

fn find<'a>(
    recorded: impl ExactSizeIterator<Item = &'a RecordedFile>,
    study: &Path,
    given: &[PathBuf],
    flag: &str,
) -> Result<Vec<Source>> {
    if !given.is_empty() {
        if given.len() != recorded.len() {
            let message = format!(
                "{flag} names {}, and the draw read {}",
                counted(given.len(), "file"),
                recorded.len()
            );
            return Err(Error::usage(message).hint("give each file, in the order of the draw"));
        }
        return given.iter().map(|path| Source::path(path).rereadable()).collect();
    }
    let search = |file: &RecordedFile| {
        let mut candidates = file.from_study.iter().map(|way| study.join(way)).chain([file.path.clone()]);
        candidates.find(|path| path.is_file() || path.is_dir()).map(Source::Path).ok_or_else(|| {
            let name = Source::path(&file.path);
            Error::new(format!("cannot find {}, which the study was drawn from", name.name().display()))
                .hint(format!("say where it is now with {flag} FILE"))
        })
    };
    recorded.map(search).collect()
}
