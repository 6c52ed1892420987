//! `report`.

mod designs;
mod figures;
mod formats;
mod history;
mod properties;
mod references;
mod snapshots;

use serde_json::Value;

use crate::support::Sandbox;

/// Imports `codes` as the study `s`, coded by `a` and `b`.
fn imported(codes: &str, flags: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("codes.csv", codes);
    sandbox.ok(&format!("import codes.csv --out s --coders a,b {flags}"));
    sandbox
}

/// A table with these columns after `id`, and each row repeated so many times.
pub fn table(columns: &str, rows: &[(usize, &str)]) -> String {
    let rows = rows.iter().flat_map(|(times, row)| std::iter::repeat_n(row, *times));
    format!(
        "id,{columns}\n{}",
        rows.enumerate().map(|(id, row)| format!("r{id},{row}\n")).collect::<String>()
    )
}

/// Checks the number at a dotted path, to the decimals that `expected` is written with.
#[track_caller]
pub fn assert_figure(json: &Value, path: &str, expected: &str) {
    let found = json
        .pointer(&format!("/{}", path.replace('.', "/")))
        .unwrap_or_else(|| panic!("no {path} in {json:#}"));
    let number = found.get("value").unwrap_or(found).as_f64().unwrap_or_else(|| panic!("{path} is {found}"));
    let decimals = expected.split_once('.').map_or(0, |(_, decimals)| decimals.len());
    assert_eq!(format!("{number:.decimals$}"), expected, "{path}");
}

fn caveats(report: &Value) -> Vec<&str> {
    report["caveats"].as_array().unwrap().iter().map(|caveat| caveat["kind"].as_str().unwrap()).collect()
}
