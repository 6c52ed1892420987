//! Each format's whole output, so that no change of layout or wording goes unseen.

use serde_json::json;

use crate::support::Sandbox;

const CODEBOOK: &str = r#"
title = "Tickets"

[[section]]
field = "id"

[[question]]
id = "kind"
prompt = "What kind of ticket is it?"
type = "choice"
option = [{ id = "bug" }, { id = "idea" }, { id = "spam", out_of_scope = true }]

[[question]]
id = "hours"
type = "number"
min = 0
when = { kind = "bug" }
"#;

/// The study `s`: unequal strata, a rule, and two coders who differ on some cards.
fn tickets() -> Sandbox {
    let sandbox = Sandbox::new();
    let row = |id: usize| {
        let team = if id.is_multiple_of(5) { "red" } else { "blue" };
        let guess = if id.is_multiple_of(3) || id.is_multiple_of(17) { "bug" } else { "idea" };
        format!("{id},{team},{},{guess}\n", 10 + id % 7 * 5)
    };
    sandbox.write("rows.csv", format!("id,team,words,guess\n{}", (0..900).map(row).collect::<String>()));
    sandbox.write("book.toml", CODEBOOK);
    sandbox.ok(
        "draw rows.csv --codebook book.toml --weight words --strata team --quota red=30 --quota blue=30 \
                --rule kind=guess --coders ann,bo --seed 1 --out s",
    );
    code(&sandbox, "s", "ann", 1000);
    code(&sandbox, "s", "bo", 11);
    sandbox
}

/// The coder takes every row whose id is a multiple of `slip` for an idea.
fn code(sandbox: &Sandbox, study: &str, coder: &str, slip: usize) {
    sandbox.code(study, coder, |text| match text.parse::<usize>().unwrap() {
        id if id % 23 == 1 => json!({ "kind": "spam" }),
        id if id.is_multiple_of(3) && !id.is_multiple_of(slip) => {
            json!({ "kind": "bug", "hours": 1 + id % 8 })
        }
        _ => json!({ "kind": "idea" }),
    });
}

/// The output without the last digits of long numbers, which may differ between machines.
fn output(sandbox: &Sandbox, line: &str) -> String {
    let mut decimals = None;
    let is_kept = |next: &char| {
        decimals = match next {
            '.' => Some(0),
            '0'..='9' => decimals.map(|count| count + 1),
            _ => None,
        };
        decimals.is_none_or(|count| count <= 6)
    };
    sandbox.ok(line).stdout.chars().filter(is_kept).collect()
}

#[test]
fn a_report_in_each_format() {
    let sandbox = tickets();
    insta::assert_snapshot!("report_detail", output(&sandbox, "report s --detail"));
    for format in ["text", "md", "html", "csv", "json"] {
        insta::assert_snapshot!(
            format!("report_{format}"),
            output(&sandbox, &format!("report s --format {format}"))
        );
    }
}

#[test]
fn a_recode_and_its_comparison() {
    let sandbox = tickets();
    sandbox.ok("recode s --out r --coders cy --seed 2");
    code(&sandbox, "r", "cy", 2);
    insta::assert_snapshot!("recode_text", output(&sandbox, "report r"));
    for format in ["text", "csv"] {
        insta::assert_snapshot!(
            format!("compare_{format}"),
            output(&sandbox, &format!("compare s r --format {format}"))
        );
    }
}
