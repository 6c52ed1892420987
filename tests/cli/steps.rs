//! `steps`: transcripts to a population.

use serde_json::{Value, json};

use crate::draw::lines;
use crate::support::{Sandbox, assert_says, data};

fn said(id: &str, model: &str, block: Value, output: u64) -> Value {
    let usage = json!({
        "input_tokens": 10, "output_tokens": output, "cache_read_input_tokens": 1000,
        "cache_creation_input_tokens": 300, "cache_creation": {"ephemeral_1h_input_tokens": 100},
    });
    json!({"type": "assistant", "timestamp": "2026-01-01T00:00:00Z", "message": {"id": id, "model": model, "content": [block], "usage": usage}})
}

fn heard(content: Value) -> Value {
    json!({"type": "user", "message": {"content": content}})
}

fn text(text: &str) -> Value {
    json!({"type": "text", "text": text})
}

fn session() -> Vec<Value> {
    let call = |id| json!({"type": "tool_use", "id": id, "name": "Bash", "input": {"command": id}});
    let result = |id, content| heard(json!([{"type": "tool_result", "tool_use_id": id, "content": content}]));
    vec![
        heard(json!("Check both.")),
        said("m1", "claude-sonnet-4", text("Checking."), 1),
        said("m1", "claude-sonnet-4", call("a"), 40),
        json!({"type": "progress", "message": 5}),
        said("m1", "claude-sonnet-4", call("b"), 2),
        result("b", json!([text("B")])),
        result("a", json!("A")),
        said("x", "<synthetic>", text("No response."), 0),
        said("m2", "claude-opus-4", text("Done."), 3),
    ]
}

pub fn steps(sandbox: &Sandbox, arguments: &str) -> (Vec<Value>, String) {
    let run = sandbox.ok(&format!("steps {arguments}"));
    (run.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect(), run.stderr)
}

#[test]
fn a_step_merges_its_lines_and_takes_its_results_by_id() {
    let sandbox = Sandbox::new();
    sandbox.write("one.jsonl", lines(&session()));
    let (rows, summary) = steps(&sandbox, "one.jsonl");
    let expected = json!({
        "id": "m1", "run": "one", "position": 1, "time": "2026-01-01T00:00:00Z", "model": "claude-sonnet-4",
        // 0.6 * (10 + 5 * 40 + 0.1 * 1000 + 2 * 100 + 1.25 * 200)
        "subagent": false, "units": 456.0,
        "tokens": {"input": 10, "output": 40, "cache_read": 1000, "cache_write_1h": 100, "cache_write_other": 200},
        // 11 characters came in, and the text and two inputs of `command: a` make 29.
        "tokens_partial": false, "length": 40, "task": "Check both.",
        "trigger": "Check both.", "thinking": "", "text": "Checking.",
        "tools": [{"name": "Bash", "input": {"command": "a"}}, {"name": "Bash", "input": {"command": "b"}}],
        "results": ["A", "B"],
    });
    assert_eq!((rows.len(), &rows[0]), (2, &expected));
    assert_eq!(rows[1]["trigger"], "Result of Bash:\nB\n\nResult of Bash:\nA");
    assert_says(&summary, &["2 steps", "1 <synthetic>", "1 progress"]);

    let drawn = sandbox.run_with_input("draw - --codebook steps --weight units -n 2 --out s", lines(&rows));
    assert!(drawn.code == Some(0) && !drawn.stderr.contains("warning"), "{}", drawn.stderr);
}

#[test]
fn a_forks_repeats_count_once_and_sub_agents_are_marked() {
    let sandbox = Sandbox::new();
    let mut helper = said("m4", "claude-haiku-4", text("Found it."), 1);
    (helper["isSidechain"], helper["agentId"], helper["sessionId"]) =
        (json!(true), json!("a1"), json!("one"));
    sandbox.write(
        "t/a-fork.jsonl",
        lines(&[&session()[..2], &[said("m3", "claude-opus-4", text("Else."), 1)]].concat()),
    );
    sandbox.write("t/one.jsonl", lines(&session()));
    sandbox.write("t/one/subagents/agent-a1.jsonl", lines(&[helper]));
    sandbox.write("t/notes.txt", "not a transcript");
    let (rows, summary) = steps(&sandbox, "t");
    let row = |id: &str| rows.iter().find(|row| row["id"] == id).unwrap();
    assert_eq!(
        (rows.len(), &row("m1")["units"], &row("m1")["results"]),
        (4, &json!(456.0), &json!(["A", "B"]))
    );
    assert_eq!((&row("m4")["run"], &row("m4")["subagent"]), (&json!("one/a1"), &json!(true)));
    assert_says(&summary, &["1 step that forked runs repeat"]);
}

#[test]
fn an_unknown_model_stops_the_run_until_it_has_a_tier() {
    let sandbox = Sandbox::new();
    sandbox.write("t.jsonl", lines(&[session(), vec![said("m9", "other-1", text("Hi."), 2)]].concat()));
    let run = sandbox.run("steps t.jsonl");
    assert_eq!((run.code, &*run.stdout), (Some(1), ""));
    assert_says(&run.stderr, &["`other-1` has no tier", "t.jsonl:10", "--weights"]);
    sandbox.write(
        "w.toml",
        sandbox.ok("steps --print-weights").stdout.replace("output = 5", "output = 0") + "other = 2\n",
    );
    assert_eq!(steps(&sandbox, "t.jsonl --weights w.toml").0[2]["units"], json!(1120.0));
}

#[test]
#[ignore = "needs BLINDCODE_DATA"]
fn a_real_transcript_gives_its_known_totals() {
    let (rows, _) = steps(&Sandbox::new(), &data("transcripts"));
    for (run, count, tokens) in [
        ("87158ebd9f20", 143, [2481, 40_320, 15_740_561, 260_451, 0]),
        ("/a7be2f0", 13, [94, 33, 299_487, 13_554, 0]),
        ("/acompact-f46190", 1, [3, 6, 167_093, 2814, 0]),
    ] {
        let rows: Vec<_> = rows.iter().filter(|row| row["run"].as_str().unwrap().ends_with(run)).collect();
        let total = |kind: &str| rows.iter().map(|row| row["tokens"][kind].as_u64().unwrap()).sum::<u64>();
        let kinds = ["input", "output", "cache_read", "cache_write_1h", "cache_write_other"];
        assert_eq!((rows.len(), kinds.map(total)), (count, tokens), "{run}");
    }
}
