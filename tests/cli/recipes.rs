//! `--jq`, and each recipe of the docs as it stands there.

use blindcode::text::shell_word;
use serde_json::{Value, json};

use crate::codings::kappa;
use crate::docs::{blocks, calls, root};
use crate::draw::{ASK, drawn, hits, lines, population, refused, sample};
use crate::support::{Sandbox, assert_says};

/// Runs the recipe that reads this file, with `text` in it unless it is a fixture.
fn follow(file: &str, text: Option<String>) -> Sandbox {
    let sandbox = Sandbox::with_fixtures("files");
    text.into_iter().for_each(|text| sandbox.write(file, text));
    let recipes = calls(&blocks(&root().join("docs/reshaping.md"), "console").concat());
    let words = recipes.iter().find(|words| words[2] == file).unwrap();
    sandbox.ok(&words[1..].iter().map(shell_word).collect::<Vec<_>>().join(" "));
    sandbox
}

fn column(sandbox: &Sandbox, name: &str) -> Value {
    let mut cards = sample(sandbox, "study");
    cards.sort_by_key(|card| card["id"].to_string());
    cards.iter().map(|card| card[name].clone()).collect()
}

#[test]
fn a_month_from_a_date() {
    let sandbox =
        follow("issues.csv", Some("id,created,title\n1,2026-03-14T15:05Z,a\n2,2026-04-01,b\n".into()));
    assert_eq!(column(&sandbox, "stratum"), json!(["2026-03", "2026-04"]));
    sandbox.write("us.csv", "id,created,text\n1,3/14/2026,a\n2,4/1/2026,b\n");
    let filter = r#"'.month = (.created | strptime("%m/%d/%Y") | strftime("%Y-%m"))'"#;
    assert_eq!(
        drawn(&sandbox, &format!("us.csv --jq {filter} --where month==2026-04 --design census")),
        ["2"]
    );
}

#[test]
fn a_sum_of_two_columns_is_a_sum_and_codes_stay_as_written() {
    let sandbox =
        follow("calls.csv", Some("id,input,output,prompt\n007,1200,30,a\n12e3,1000.5,,検 e\n".into()));
    assert_eq!(column(&sandbox, "id"), json!(["007", "12e3"]));
    assert_eq!(column(&sandbox, "weight"), json!([1230.0, 1000.5]));
}

#[test]
fn a_label_studio_export() {
    assert_eq!(kappa(&follow("label-studio.json", None), "study", "tone"), 0.5);
}

#[test]
fn a_matrix_either_way_round() {
    // Four of five agree, and chance gives 0.6 * 0.4 + 0.4 * 0.6.
    let expected = (0.8 - 0.48) / (1.0 - 0.48);
    let by_rater = "rater,i1,i2,i3,i4,i5\nann,1,0,1,0,1\nbob,1,0,0,0,1\n";
    for sandbox in [follow("raters.csv", Some(by_rater.into())), follow("matrix-no-header.csv", None)] {
        assert!((kappa(&sandbox, "study", "q") - expected).abs() < 1e-12);
    }
}

#[test]
fn a_swe_agent_trajectory() {
    let step = |action| json!({"thought": "Look.", "action": action, "observation": "ok", "state": {}});
    let run = json!({"trajectory": [step("ls"), step("submit")], "info": {"exit_status": "submitted"}});
    let sandbox = follow("run.traj", Some(format!("{run:#}")));
    let mut texts: Vec<String> = sandbox.cards("study", "ann").into_iter().map(|(_, text)| text).collect();
    texts.sort();
    assert_eq!(texts, ["Look.\nls\nok", "Look.\nsubmit\nok"]);
}

#[test]
fn open_telemetry_spans() {
    let chat = json!({"traceId": "t", "spanId": "1", "name": "chat", "attributes": [
        {"key": "gen_ai.operation.name", "value": {"stringValue": "chat"}},
        {"key": "gen_ai.usage.input_tokens", "value": {"intValue": "52"}},
        {"key": "gen_ai.input.messages", "value": {"stringValue": "Hello"}},
    ]});
    let spans = [chat, json!({"traceId": "t", "spanId": "2", "name": "GET"})];
    let sandbox =
        follow("spans.jsonl", Some(lines(&[json!({"resourceSpans": [{"scopeSpans": [{"spans": spans}]}]})])));
    assert_eq!([column(&sandbox, "id"), column(&sandbox, "weight")], [json!(["t:1"]), json!([52.0])]);
}

#[test]
fn a_filter_is_replayed() {
    let sandbox = population(60);
    sandbox.ok(&format!("draw p.jsonl --jq 'select(.n < 20) | (., .id += \"b\")' -n 8 {ASK} --out s"));
    assert_says(&sandbox.ok("recode s --out r").stderr, &["40 rows read", "8 excluded"]);
    sandbox.ok("extend s --times 5");
    sandbox.ok("verify s");
    assert_eq!(hits(&sandbox, "s").iter().filter(|id| id.ends_with('b')).count(), 20);
}

#[test]
fn a_filter_sees_only_its_row_and_its_faults_name_the_line() {
    let sandbox = population(9);
    for filter in ["env", "$ENV", "now", "input", "0 | localtime", "import \"x\" as x; ."] {
        refused(&sandbox, &format!("p.jsonl -n 1 --jq {}", shell_word(filter)), &["--jq is not valid"]);
    }
    refused(&sandbox, "p.jsonl -n 1 --jq '.a = ('", &["expected"]);
    refused(&sandbox, "p.jsonl -n 1 --jq 'select(.n == 4) | .text'", &["p.jsonl:5", "a row is an object"]);
    refused(&sandbox, "p.jsonl -n 1 --jq 'select(.n > 6) | .x = .text - 1'", &["p.jsonl:8", "--jq fails"]);
    refused(&sandbox, "p.jsonl -n 1 --jq 'select(.n == 2) | (., .)'", &["`r2` is here and at p.jsonl:3"]);
    refused(&sandbox, "p.jsonl -n 1 --jq halt", &["halted"]);
}
