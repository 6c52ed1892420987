//! `steps` on the corners of Claude Code's format, on Codex rollouts and on chat logs.

use serde_json::{Value, json};

use crate::draw::lines;
use crate::steps::steps;
use crate::support::{Sandbox, assert_says, data};

fn columns(rows: &[Value], names: &[&str]) -> Value {
    rows.iter().map(|row| names.iter().map(|name| row[name].clone()).collect::<Value>()).collect()
}

fn fixture(arguments: &str) -> (Vec<Value>, String) {
    steps(&Sandbox::with_fixtures("transcripts"), arguments)
}

#[test]
fn what_came_in_mid_turn_is_in_the_next_trigger() {
    let (rows, _) = fixture("queued.jsonl");
    assert_says(rows[1]["trigger"].as_str().unwrap(), &["a b", "worker 7 FAILED", "stop and restart it"]);
    assert_eq!(rows[1]["task"], "start");
}

#[test]
fn a_sub_agents_replay_leaves_the_parent_its_steps() {
    assert_eq!(columns(&fixture("fork").0, &["id", "run"]), json!([["m9", "s/f"], ["m1", "s"], ["m2", "s"]]));
    let (sessions, _) = fixture("fork --unit run");
    // Each step has 10 tokens in and 10 out.
    assert_eq!(columns(&sessions, &["id", "steps", "units"]), json!([["s", 3, 180.0]]));
    let said = |messages: &Value| columns(messages.as_array().unwrap(), &["content"]);
    assert_eq!(said(&sessions[0]["messages"]), json!([["hi"], ["parent step"], ["more"], ["parent step 2"]]));
    assert_eq!(said(&sessions[0]["subagents"][0]["messages"]), json!([["aside"], ["fork step"]]));
}

#[test]
fn an_advisors_tokens_count_at_its_own_tier() {
    // 0.6 * (10 + 5 * 100) + 1 * (100,000 + 5 * 5,000)
    assert_eq!(fixture("advisor.jsonl").0[0]["units"], 125_306.0);
}

#[test]
fn a_count_that_was_never_finished_is_marked() {
    let (rows, said) = fixture("snapshot.jsonl");
    assert_eq!(rows[0]["tokens_partial"], true);
    assert_says(&said, &["never written for 1 of 1 step"]);
}

#[test]
fn a_damaged_line_is_named_and_the_rest_is_read() {
    let (rows, said) = fixture("spliced");
    assert_eq!(columns(&rows, &["id"]), json!([["m0"], ["m1"], ["m4"]]));
    assert_says(&said, &["1 damaged line", "b.jsonl:2"]);
}

fn rollout(id: &str, model: &str) -> Vec<Value> {
    let line = |kind, payload| json!({"timestamp": "2026-02-23T12:00:00Z", "type": kind, "payload": payload});
    let item = |payload| line("response_item", payload);
    let say = |role, text| {
        item(json!({"type": "message", "role": role, "content": [{"type": "input_text", "text": text}]}))
    };
    let usage = |[input, cached, output]: [u64; 3]| json!({"input_tokens": input, "cached_input_tokens": cached, "output_tokens": output});
    let count = |total, last| {
        line(
            "event_msg",
            json!({"type": "token_count", "info": {"total_token_usage": usage(total), "last_token_usage": usage(last)}}),
        )
    };
    vec![
        line("session_meta", json!({"id": id})),
        say("user", "<environment_context>sh</environment_context>"),
        say("user", "Fix it."),
        line("turn_context", json!({"model": model})),
        item(json!({"type": "reasoning", "summary": [{"type": "summary_text", "text": "Look first."}]})),
        item(
            json!({"type": "function_call", "name": "shell", "arguments": "{\"cmd\": \"ls\"}", "call_id": "c1"}),
        ),
        count([100, 40, 10], [100, 40, 10]),
        item(json!({"type": "function_call_output", "call_id": "c1", "output": "a.rs"})),
        count([100, 40, 10], [100, 40, 10]),
        say("assistant", "Done."),
        count([300, 140, 12], [200, 100, 2]),
    ]
}

#[test]
fn a_codex_rollout_gives_the_same_fields() {
    let sandbox = Sandbox::new();
    sandbox.write("t/r.jsonl", lines(&rollout("s", "gpt-5")));
    let (rows, _) = steps(&sandbox, "t");
    let expected = json!([
        // 60 + 5 * 10 + 0.1 * 40, and 100 + 5 * 2 + 0.1 * 100
        ["s:1", "gpt-5", 114.0, "Fix it.", "Look first.", "", [{"name": "shell", "input": {"cmd": "ls"}}], ["a.rs"]],
        ["s:2", "gpt-5", 120.0, "Fix it.", "", "Done.", [], []],
    ]);
    assert_eq!(
        columns(&rows, &["id", "model", "units", "task", "thinking", "text", "tools", "results"]),
        expected
    );

    let mut early = rollout("s", "gpt-5");
    early[4..7].rotate_right(1);
    early.swap(9, 10);
    sandbox.write("early.jsonl", lines(&early));
    assert_eq!(steps(&sandbox, "early.jsonl").0, rows);

    let fork = json!({"type": "session_meta", "payload": {"id": "f", "forked_from_id": "s"}});
    sandbox.write("t/a-fork.jsonl", lines(&[&[fork], &rollout("s", "gpt-5")[..]].concat()));
    assert_eq!(steps(&sandbox, "t").0, rows);
}

#[test]
fn unlisted_models_are_named_at_once_and_can_have_factors_of_their_own() {
    let sandbox = Sandbox::new();
    sandbox.write("t/a.jsonl", lines(&rollout("a", "big-1")));
    sandbox.write("t/b.jsonl", lines(&rollout("b", "small-1")));
    sandbox.fails("steps t", &["`big-1` and `small-1` have no tier"]);
    sandbox.write(
        "w.toml",
        sandbox.ok("steps --print-weights").stdout + "small = 0.5\n[models.big]\noutput = 8\n",
    );
    assert_eq!(
        columns(&steps(&sandbox, "t --weights w.toml").0, &["units"]),
        json!([[144.0], [126.0], [57.0], [60.0]])
    );
}

#[test]
fn chats_in_either_shape_give_the_same_steps_and_a_length_to_draw_by() {
    let ask = json!({"role": "user", "content": "Weather?"});
    let answer = json!({"role": "assistant", "content": "Rain."});
    let openai = json!({"id": "c", "reward": 1, "messages": [
        {"role": "system", "content": "Help."}, ask,
        {"role": "assistant", "content": null, "tool_calls": [{"id": "1", "function": {"name": "sky", "arguments": "{\"at\": 9}"}}]},
        {"role": "tool", "tool_call_id": "1", "content": "wet"}, answer,
    ]});
    let anthropic = json!({"id": "c", "reward": 1, "system": "Help.", "messages": [
        ask,
        {"role": "assistant", "content": [{"type": "tool_use", "id": "1", "name": "sky", "input": {"at": 9}}]},
        {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "1", "content": "wet"}]}, answer,
    ]});
    let sandbox = Sandbox::new();
    sandbox.write("c.jsonl", lines(&[openai, anthropic]));
    let (rows, said) = steps(&sandbox, "c.jsonl");
    assert_says(&said, &["no token counts", "4 of 4 steps", "--weight length"]);
    assert_eq!(columns(&rows, &["id"]), json!([["c:1"], ["c:2"], ["c#2:1"], ["c#2:2"]]));
    let fields = ["trigger", "text", "results", "units", "length", "meta"];
    let expected = json!([
        ["Help.\n\nWeather?", "", ["wet"], null, 15 + 5, {"reward": 1}],
        ["Result of sky:\nwet", "Rain.", [], null, 18 + 5, {"reward": 1}],
    ]);
    assert_eq!([columns(&rows[..2], &fields), columns(&rows[2..], &fields)], [expected.clone(), expected]);
    let drawn = sandbox.run_with_input("draw - --codebook steps --weight length -n 2 --out s", lines(&rows));
    assert_eq!(drawn.code, Some(0), "{}", drawn.stderr);
}

#[test]
#[ignore = "needs BLINDCODE_DATA"]
fn real_chats_give_a_step_for_each_assistant_message() {
    let file = shlex::split(&data("chats.jsonl.gz")).unwrap().remove(0);
    let text =
        std::io::read_to_string(flate2::read::GzDecoder::new(std::fs::File::open(file).unwrap())).unwrap();
    let chats: Vec<Value> = text.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let replies = |chat: &Value| {
        json!([chat["messages"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|message| message["role"] == "assistant")
            .count()])
    };
    let (sessions, _) = steps(&Sandbox::new(), &format!("{} --unit run", data("chats.jsonl.gz")));
    assert_eq!(columns(&sessions, &["steps"]), chats.iter().map(replies).collect::<Value>());
    assert!(!json!(sessions).to_string().contains("(no result)"));
}
