//! Imports point one way, down the list in `src/lib.rs`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

#[test]
fn no_module_imports_one_above_it() {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let list = std::fs::read_to_string(source.join("lib.rs")).unwrap();
    let modules: Vec<&str> =
        list.lines().filter_map(|line| line.strip_prefix("pub mod ")?.strip_suffix(';')).collect();
    assert_eq!((modules.first(), modules.last()), (Some(&"cli"), Some(&"text")));
    for (depth, module) in modules.iter().enumerate() {
        for file in
            walkdir::WalkDir::new(source.join(module)).into_iter().map(|entry| entry.unwrap().into_path())
        {
            let code = std::fs::read_to_string(&file).unwrap_or_default();
            let upward = modules[..depth].iter().find(|above| code.contains(&format!("crate::{above}")));
            assert_eq!(upward, None, "{}", file.display());
        }
    }
}

/// The file that a path of modules leads to, from a `folder`.
fn file_of<'a>(mut folder: PathBuf, mut path: impl Iterator<Item = &'a str>) -> Option<PathBuf> {
    loop {
        let next = folder.join(path.next()?);
        if next.with_extension("rs").is_file() {
            return Some(next.with_extension("rs"));
        }
        folder = next.is_dir().then_some(next)?;
    }
}

#[test]
fn the_files_within_a_module_import_one_way() {
    for module in ["population", "analysis", "present", "model", "stats"] {
        assert_no_circle(module);
    }
}

fn assert_no_circle(module: &str) {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let mut imports = BTreeMap::new();
    for entry in walkdir::WalkDir::new(source.join(module)).into_iter().map(Result::unwrap) {
        let file = entry.into_path();
        let code = std::fs::read_to_string(&file).unwrap_or_default();
        let folder = file.parent().unwrap().to_owned();
        let above =
            if file.ends_with("mod.rs") { folder.parent().unwrap().to_owned() } else { folder.clone() };
        let mut used = Vec::new();
        for line in code.lines().filter_map(|line| line.strip_prefix("use ")?.strip_suffix(';')) {
            let (path, names) = line.split_once("::{").unwrap_or((line, ""));
            let (start, path) = path.split_once("::").unwrap_or((path, ""));
            let start = if start == "crate" {
                &source
            } else if start == "super" {
                &above
            } else {
                continue;
            };
            for name in names.trim_end_matches('}').split(", ") {
                used.extend(file_of(
                    start.clone(),
                    path.split("::").chain([name]).filter(|part| !part.is_empty()),
                ));
            }
        }
        imports.insert(file, used);
    }
    assert!(imports.values().map(Vec::len).sum::<usize>() > 15, "{module}");
    // Files that import none of the others are taken away, until only circles are left.
    while let Some(file) = imports
        .iter()
        .find(|(_, used)| !used.iter().any(|other| imports.contains_key(other)))
        .map(|(file, _)| file.clone())
    {
        imports.remove(&file);
    }
    assert_eq!(Vec::from_iter(imports.keys()), Vec::<&PathBuf>::new());
}
