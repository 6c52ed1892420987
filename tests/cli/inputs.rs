//! Populations as users have them.

use std::io::Write;

use serde_json::json;

use crate::draw::{ASK, drawn, hits, lines, population, refused, rows, sample};
use crate::support::{Sandbox, assert_says};

fn with(name: &str, text: impl AsRef<[u8]>) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write(name, text);
    sandbox
}

#[test]
fn ids_are_text_digit_for_digit() {
    let ids = ["7", "07", "007", "9007199254740992", "9007199254740993"];
    let row = |id: &str| {
        format!(
            "{{\"id\": {}, \"text\": \"x\"}}\n",
            if id.starts_with('0') { format!("\"{id}\"") } else { id.into() }
        )
    };
    assert_eq!(drawn(&with("p.jsonl", ids.map(row).concat()), "p.jsonl --design census"), ids);
}

#[test]
fn a_repeated_or_absent_id_is_refused_with_its_lines() {
    let sandbox = with("p.csv", "id,run,text\na,1,\"two\nlines\"\nb,1,x\na,2,x\n");
    refused(&sandbox, "p.csv -n 1", &["the id `a` is here and at p.csv:2", "--> p.csv:5"]);
    assert_eq!(drawn(&sandbox, "p.csv --design census --id run,id"), ["1:a", "1:b", "2:a"]);
    refused(&with("p.csv", "id,text\na,x\n,y\n"), "p.csv -n 1", &["p.csv:3", "no value for its id"]);
}

#[test]
fn a_bad_weight_is_refused_with_its_line() {
    for (weight, cause) in
        [("-1", "negative"), ("", "no value"), ("NA", "not a number"), ("1e16", "too large")]
    {
        let sandbox = with("p.csv", format!("id,w,text\na,1,x\nb,{weight},x\n"));
        refused(&sandbox, "p.csv --weight w -n 1", &["p.csv:3", cause]);
    }
    refused(&population(5), "p.jsonl --weight unit -n 1", &["did you mean `units`"]);
}

#[test]
fn the_first_malformed_line_is_named_though_it_would_not_be_drawn() {
    let sandbox = population(9000);
    sandbox.edit("p.jsonl", "\"text 8000\"", "\"text 8000");
    sandbox.edit("p.jsonl", "\"text 4000\"", "[1,]");
    refused(&sandbox, "p.jsonl -n 1 --where n=0", &["p.jsonl:4001", "not valid JSON"]);
}

#[test]
fn half_an_emoji_is_shown_as_a_replacement_character() {
    let sandbox = with("p.jsonl", r#"{"id": "\ud83d", "text": "cut \ud83d"}"#);
    sandbox.ok(&format!("draw p.jsonl -n 1 {ASK} --out s"));
    assert_eq!(sandbox.cards("s", "ann")[0].1, "cut \u{fffd}");
}

#[test]
fn one_decimal_comma_settles_its_column_and_doubt_needs_the_flag() {
    let weight_of_a = |text: &str, flags: &str| {
        let sandbox = with("p.csv", text);
        sandbox.ok(&format!("draw p.csv --design census --weight w --where id=a {ASK} --out s {flags}"));
        sample(&sandbox, "s")[0]["weight"].as_f64().unwrap()
    };
    assert_eq!(weight_of_a("id;w;text\na;1.200;x\nb;2,5;x\n", ""), 1200.0);
    assert_eq!(weight_of_a("id,w,text\na,\"1,200\",x\nb,2.5,x\n", ""), 1200.0);
    for doubtful in ["id;w;text\na;1.200;x\n", "id,w,text\na,\"1,200\",x\n"] {
        refused(&with("p.csv", doubtful), "p.csv --weight w -n 1", &["p.csv:2", "--decimal"]);
    }
    assert_eq!(weight_of_a("id;w;text\na;1.200;x\n", "--decimal point"), 1.2);
}

#[test]
fn doubtful_dates_need_their_order() {
    let sandbox = with("p.csv", "id,day,text\na,01/02/2024,x\nb,02/01/2024,x\n");
    let arguments = "p.csv --design census --where 'day>2024-01-15'";
    refused(&sandbox, arguments, &["p.csv:2", "--date-order"]);
    assert_eq!(drawn(&sandbox, &format!("{arguments} --date-order mdy")), ["b"]);
}

#[test]
fn a_row_of_totals_is_not_drawn_as_a_row() {
    let sandbox = with("p.csv", "id,w,text\na,1,x\nb,2,x\nTotal,3,\n");
    refused(&sandbox, "p.csv --weight w -n 1", &["p.csv:4", "totals", "id!=Total"]);
    assert_eq!(drawn(&sandbox, "p.csv --design census --where id!=Total"), ["a", "b"]);
}

#[test]
fn a_cell_broken_over_two_lines_stops_the_draw() {
    let sandbox = with("p.csv", "id,text\na,one\nb,two and\nmore\nc,three\n");
    let line = format!("draw p.csv -n 1 {ASK} --out s");
    sandbox.fails(&line, &["has 1 cell", "p.csv:4", "--short-rows"]);
    assert_says(&sandbox.ok(&format!("{line} --short-rows")).stderr, &["4 rows read"]);
}

#[test]
fn compressed_files_and_standard_input_give_the_same_cards() {
    let (sandbox, text) = (population(5000), lines(&rows(5000)));
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    gzip.write_all(text.as_bytes()).unwrap();
    sandbox.write("p.jsonl.zst", zstd::encode_all(text.as_bytes(), 1).unwrap());
    let cards = |file: &str, stdin: Vec<u8>| {
        let run = sandbox.run_with_input(&format!("draw {file} -n 9 --seed 1 {ASK} --out s{file}"), stdin);
        assert_eq!(run.code, Some(0), "{}", run.stderr);
        sandbox.cards(&format!("s{file}"), "ann")
    };
    let plain = cards("p.jsonl", Vec::new());
    assert_eq!(cards("p.jsonl.zst", Vec::new()), plain);
    assert_eq!(cards("-", gzip.finish().unwrap()), plain);

    let whole = std::fs::read(sandbox.path("p.jsonl.zst")).unwrap();
    sandbox.write("cut.zst", &whole[..whole.len() - 9]);
    refused(&sandbox, "cut.zst -n 1", &["cannot read cut.zst"]);
}

#[test]
fn a_folder_is_one_card_a_file() {
    let sandbox = with("logs/one.txt", "first");
    sandbox.write("logs/old/two.log", "second");
    assert_eq!(drawn(&sandbox, "logs --design census"), ["one", "old/two"]);
    sandbox.write("logs/part.jsonl", "{}\n{}\n");
    assert_says(
        &sandbox.ok(&format!("draw logs -n 1 {ASK} --out s")).stderr,
        &["each file in logs is one row"],
    );
}

#[test]
fn several_sheets_need_a_choice() {
    let mut workbook = rust_xlsxwriter::Workbook::new();
    for name in ["March", "April"] {
        workbook
            .add_worksheet()
            .set_name(name)
            .unwrap()
            .write_row_matrix(0, 0, [["id", "text"], [name, "x"]])
            .unwrap();
    }
    let sandbox = with("p.xlsx", workbook.save_to_buffer().unwrap());
    refused(&sandbox, "p.xlsx -n 1", &["`March` or `April` with --sheet"]);
    assert_eq!(drawn(&sandbox, "p.xlsx -n 1 --sheet april"), ["April"]);
}

#[test]
fn joined_fields_serve_as_any_other_and_unmatched_rows_are_counted() {
    let sandbox = population(4);
    sandbox.write("runs.csv", "id,run\nr0,x\nr1,y\nr2,y\nr9,y\n");
    sandbox
        .write("hosts.jsonl", lines(&[json!({"run": "x", "host": "h1"}), json!({"run": "y", "host": "h2"})]));
    let draw =
        "draw p.jsonl --join runs.csv --join run=hosts.jsonl --ask v=yes,no --show host --design census";
    let said = sandbox.ok(&format!("{draw} --where host!=h1 --out s")).stderr;
    assert_says(&said, &["runs.csv has no match for 1 of 4 rows", "no match for 1 row of runs.csv"]);
    assert_eq!(hits(&sandbox, "s"), ["r1", "r2", "r3"]);
    assert_eq!(sandbox.cards("s", "ann").iter().filter(|(_, text)| text == "h2").count(), 2);
    sandbox.ok("verify s");

    refused(&sandbox, "p.jsonl -n 1 --join run=runs.csv", &["the key `y` is here and at runs.csv:3"]);
    sandbox.write("rule.csv", "id,rule\nr0,no\n");
    refused(
        &sandbox,
        "p.jsonl -n 1 --join rule.csv --rule v=rule",
        &["one value here and another at rule.csv:2"],
    );
}

#[test]
fn a_second_source_in_one_file_is_pointed_out_and_makes_its_own_stratum() {
    let mut rows = rows(1475);
    rows[700..800].iter_mut().for_each(|row| row["engine"] = "v2".into());
    rows.iter_mut().step_by(7).for_each(|row| row["optional"] = "x".into());
    let sandbox = with("p.jsonl", lines(&rows));
    let said = sandbox.ok(&format!("draw p.jsonl -n 9 {ASK} --out s")).stderr;
    assert_says(&said, &["only 100 of 1,475 rows have `engine`", "p.jsonl:701", "--strata engine"]);
    assert!(!said.contains("optional"), "{said}");
    let said = sandbox.ok(&format!("draw p.jsonl -n 9 {ASK} --out t --strata engine")).stderr;
    assert_says(&said, &["(absent) 1,375"]);
    assert!(!said.contains("warning"), "{said}");
}

#[test]
fn github_listings_are_read_as_they_come() {
    let issue = |number, label| {
        let comments = [json!({"author": {"login": "b"}, "body": "Same\nhere"})];
        json!({"number": number, "author": {"login": "a"}, "labels": [{"name": label}, {"name": "ui"}], "comments": comments})
    };
    let sandbox = with("issues.json", json!([issue(1, "bug"), issue(2, "docs")]).to_string());
    let show = "--ask v=yes,no --show author.login,labels.name,comments";
    sandbox
        .ok(&format!("draw issues.json --id number --where labels.name=bug --design census {show} --out s"));
    let [(_, text)] = &sandbox.cards("s", "ann")[..] else { panic!("one card") };
    assert_eq!(text, "a\n- bug\n- ui\n- author:\n    login: b\n  body:\n    Same\n    here");

    let page = |id| json!({"total_count": 4, "workflow_runs": [{"id": id, "text": "x"}, {"id": id + 1, "text": "x"}]});
    sandbox.write("runs.json", format!("{}{}", page(1), page(3)));
    refused(&sandbox, "runs.json -n 1", &["--rows workflow_runs"]);
    assert_eq!(drawn(&sandbox, "runs.json --rows workflow_runs --design census"), ["1", "2", "3", "4"]);
}

#[test]
fn a_jira_export_is_filtered_by_its_dates_and_repeated_labels() {
    let export = "Text,Issue key,Created,Labels,Labels\nx,A-1,02/Mar/24 9:00 AM,ui,bug\nx,A-2,28/Feb/24 1:00 PM,bug,\nx,A-3,05/Mar/24 9:00 AM,ui,\n";
    let flags = "--id issue_key --where 'created>=2024-03-01' --where labels=bug --design census";
    assert_eq!(drawn(&with("jira.csv", export), &format!("jira.csv {flags}")), ["A-1"]);
}

#[test]
fn a_row_past_the_limit_is_refused() {
    let packed =
        zstd::encode_all(&[b"id,text\na,b\nc,".to_vec(), vec![b'x'; 65 << 20]].concat()[..], 1).unwrap();
    refused(&with("p.csv.zst", packed), "p.csv.zst -n 1", &["p.csv.zst:3", "longer than 64 MiB"]);
}
