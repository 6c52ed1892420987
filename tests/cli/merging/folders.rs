//! The two ways in which one folder takes in another's changes.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use blindcode::draw::Stream;

#[derive(Clone, Copy, Debug)]
pub enum Method {
    Git,
    Sync,
}

/// How Dropbox, Syncthing, Nextcloud, OneDrive, Google Drive, iCloud and rclone name the losing file.
const CONFLICT_NAMES: [&str; 7] = [
    "STEM (ann's conflicted copy N).EXT",
    "STEM.sync-conflict-N-ABCDEFG.EXT",
    "STEM_conflict-N.EXT",
    "STEM-LAPTOP-N.EXT",
    "STEM (N).EXT",
    "STEM N.EXT",
    "STEM.EXT.conflictN",
];

/// Whether it succeeded, and what it printed.
fn git(folder: &Path, arguments: &[&str]) -> (bool, String) {
    let settings = [
        "user.name=test",
        "user.email=test@example.org",
        "init.defaultBranch=main",
        "maintenance.auto=false",
    ];
    let output = Command::new("git")
        .args(settings.iter().flat_map(|setting| ["-c", setting]))
        .args(arguments)
        .current_dir(folder)
        .envs([("GIT_CONFIG_GLOBAL", "/dev/null"), ("GIT_CONFIG_SYSTEM", "/dev/null")])
        .output()
        .expect("git is installed");
    (output.status.success(), String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned())
}

pub fn start_repository(folder: &Path) {
    assert!(git(folder, &["init", "--template="]).0);
    commit(folder);
}

pub fn commit(folder: &Path) {
    assert!(git(folder, &["add", "-A"]).0);
    assert!(git(folder, &["commit", "--allow-empty", "-m", "work"]).0);
}

fn files(folder: &Path) -> impl Iterator<Item = PathBuf> {
    let entries = walkdir::WalkDir::new(folder).sort_by_file_name().into_iter().map(Result::unwrap);
    entries
        .filter(|entry| entry.file_type().is_file())
        .map(move |file| file.path().strip_prefix(folder).unwrap().to_owned())
}

fn write(path: &Path, bytes: &[u8]) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, bytes).unwrap();
}

pub fn copy(from: &Path, to: &Path) {
    files(from).for_each(|name| write(&to.join(&name), &fs::read(from.join(name)).unwrap()));
}

/// For git, both folders have been committed.
pub fn merge(from: &Path, into: &Path, method: Method, stream: &mut Stream) {
    match method {
        Method::Git => {
            if !git(into, &["pull", "--no-rebase", "--no-edit", from.to_str().unwrap(), "main"]).0 {
                // The editable codebook is the one file that two copies can both rewrite.
                assert_eq!(git(into, &["diff", "--name-only", "--diff-filter=U"]).1, "s/codebook.toml\n");
                commit(into);
            }
        }
        Method::Sync => {
            for name in files(from).filter(|name| !name.starts_with(".git")) {
                sync_file(&fs::read(from.join(&name)).unwrap(), &into.join(name), stream);
            }
        }
    }
}

fn sync_file(theirs: &[u8], path: &Path, stream: &mut Stream) {
    let ours = fs::read(path).unwrap_or_default();
    if theirs.starts_with(&ours) {
        return write(path, theirs);
    }
    if !ours.starts_with(theirs) {
        let name = CONFLICT_NAMES[stream.below(CONFLICT_NAMES.len())];
        let (stem, extension) = path.file_name().unwrap().to_str().unwrap().rsplit_once('.').unwrap();
        let number = stream.below(1_000_000_000).to_string();
        let name = name.replacen('N', &number, 1).replace("STEM", stem).replace("EXT", extension);
        let [winner, loser] = if stream.below(2) == 0 { [&ours[..], theirs] } else { [theirs, &ours[..]] };
        write(path, winner);
        write(&path.with_file_name(name), loser);
    }
}
