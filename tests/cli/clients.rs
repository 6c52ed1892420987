//! What models and their clients print, and how `--with` starts them.

use blindcode::population::{ReadOptions, Source};
use blindcode::text::{Result, shell_word};
use blindcode::workflow::replies::keyed_rows;
use serde_json::{Value, json};

use crate::fixture::{ROWS, study};
use crate::support::Sandbox;

const FINAL: &str = r#"[{"card": "k7f-001", "kind": "other"}]"#;
const DRAFT: &str = r#"[{"card": "k7f-001", "kind": "bug"}]"#;

fn fenced(json: &str) -> String {
    format!("```json\n{json}\n```")
}

fn kinds(reply: &str) -> Result<Vec<String>> {
    let table = keyed_rows(Source::memory("reply", reply), &ReadOptions::default(), "card")?;
    Ok(table.rows.iter().map(|row| row.fields["kind"].as_str().unwrap().to_owned()).collect())
}

#[test]
fn reasoning_is_never_taken_for_the_answer() {
    let drafts = [
        fenced(DRAFT),
        DRAFT.into(),
        "card,kind\nk7f-001,bug\n".into(),
        r#"[{"card": ..., "kind": ...}]"#.into(),
    ];
    let finals = [fenced(FINAL), FINAL.into(), "card,kind\nk7f-001,other\n".into()];
    for (open, close) in
        [("<think>\n", "</think>"), ("", "\n</think>\n\n"), ("Thinking...\n", "...done thinking.\n\n")]
    {
        for (draft, last) in drafts.iter().flat_map(|draft| finals.iter().map(move |last| (draft, last))) {
            let reply = format!("{open}A first try:\n\n{draft}\n\nNo, it is not a bug.\n{close}{last}");
            assert_eq!(kinds(&reply).unwrap(), ["other"], "{reply}");
        }
    }
    assert!(kinds(&format!("<think>\n{}", fenced(DRAFT))).unwrap_err().brief().contains("no final answer"));
}

#[test]
fn an_answer_is_found_in_prose_and_in_each_clients_envelope() {
    let answers: Value = serde_json::from_str(FINAL).unwrap();
    let item = |kind, text| json!({"type": "item.completed", "item": {"type": kind, "text": text}});
    for reply in [
        format!("Here you go: {FINAL}"),
        "Here you go:\n\n| card | kind |\n|---|---|\n| k7f-001 | other |\n\nAnything else, just ask.".into(),
        format!("{FINAL}\n\nSee the guide [section 2]."),
        format!("One text says:\n```\nfoo\n```\n\n{FINAL}"),
        format!("<answer>\n{}\n</answer>", fenced(FINAL)),
        format!("{}\n{}", fenced(r#"{"items": {"properties": {"card": {"type": "string"}}}}"#), fenced(FINAL)),
        fenced(r#"[{"card": "k7f-001", "kind": "other", "note": "It prints </think> and\n<think>"}]"#),
        fenced("[{\"card\": \"k7f-001\", \"kind\": \"oth\x1b[4D\x1b[K\n\"other\"}]"),
        json!({"answers": answers}).to_string(),
        json!({"type": "result", "result": fenced(FINAL)}).to_string(),
        json!({"type": "result", "result": "", "structured_output": {"answers": answers}}).to_string(),
        format!("{}\n{}\n", item("reasoning", DRAFT), item("agent_message", FINAL)),
        json!({"choices": [{"message": {"role": "assistant", "reasoning_content": DRAFT, "content": FINAL}}]}).to_string(),
        json!({"content": [{"type": "thinking", "thinking": DRAFT}, {"type": "text", "text": FINAL}]}).to_string(),
        json!({"candidates": [{"content": {"parts": [{"thought": true, "text": DRAFT}, {"text": FINAL}]}}]}).to_string(),
        json!({"prompt": DRAFT, "response": format!("<think>{DRAFT}</think>{FINAL}")}).to_string(),
    ] {
        assert_eq!(kinds(&reply).unwrap(), ["other"], "{reply}");
    }
}

#[test]
fn of_two_answers_neither_is_chosen() {
    let sandbox = study("");
    let [draft, last] =
        [DRAFT, FINAL].map(|json| json.replace("k7f-001", &sandbox.label("r0")).replace("bug", "idea"));
    for (reply, phrase) in [
        (format!("{}\nOn reflection:\n{last}", fenced(&draft)), "answered twice"),
        (format!("{draft}\nOn reflection:\n{}", fenced(&last)), "answered twice"),
        (format!("{}\nOn reflection:\n{}", fenced(&draft), &last[..last.len() - 4]), "reply.md:5"),
        (
            format!(
                "{}\nOn reflection:\n| card | kind |\n|---|---|\n| {} | other |",
                fenced(&draft),
                sandbox.label("r0")
            ),
            "answered twice",
        ),
        (
            format!("{}\nOn reflection:\n- card: {}\n  kind: other", fenced(&draft), sandbox.label("r0")),
            "not valid JSON",
        ),
        (format!("{}\nOn reflection:\n{}", fenced(&draft), last.replace('"', "'")), "not valid JSON"),
    ] {
        sandbox.write("reply.md", reply);
        sandbox.fails("submit s --coder m reply.md", &[phrase]);
    }
}

/// Holds a schema to the rules that OpenAI and Anthropic publish, and counts its unions.
fn strict_unions(schema: &Value) -> usize {
    let allowed =
        ["type", "properties", "required", "additionalProperties", "items", "enum", "anyOf", "description"];
    assert!(
        schema.as_object().unwrap().keys().all(|keyword| allowed.contains(&keyword.as_str())),
        "{schema}"
    );
    assert_ne!(schema.get("type").is_some(), schema.get("anyOf").is_some(), "{schema}");
    let properties = schema["properties"].as_object();
    if let Some(properties) = properties {
        assert_eq!(schema["required"], json!(Vec::from_iter(properties.keys())));
        assert_eq!(schema["additionalProperties"], false);
    }
    let choices = schema["anyOf"].as_array();
    let inner = properties
        .into_iter()
        .flat_map(|properties| properties.values())
        .chain(schema.get("items"))
        .chain(choices.into_iter().flatten());
    inner.map(strict_unions).sum::<usize>() + usize::from(choices.is_some())
}

#[test]
fn the_schema_suits_structured_outputs_however_many_questions_are_optional() {
    let sandbox = study("");
    let flags: String = (0..30).map(|n| format!("[[question]]\nid = 'f{n}'\ntype = 'flag'\n")).collect();
    sandbox.write("many.toml", sandbox.read("book.toml") + &flags);
    sandbox.ok("draw rows.jsonl --codebook many.toml -n 2 --out many");
    for study in ["s", "many"] {
        let schema = &sandbox.json(&format!("pack {study} --coder m --format json"))["answer_schema"];
        assert_eq!(schema["type"], "object");
        assert!((1..=16).contains(&strict_unions(schema)));
    }
    sandbox.code("s", "m", |_| json!({"kind": "idea", "size": null, "areas": null, "hours": null, "rude": null, "note": null, "flagged": null}));
}

#[cfg(unix)]
mod commands {
    use std::os::unix::fs::PermissionsExt;

    use super::*;
    use crate::docs::{blocks, calls, root};
    use crate::support::assert_says;
    use crate::with::GOOD;

    fn install(sandbox: &Sandbox, name: &str, script: &str) {
        sandbox.write(name, format!("#!/bin/sh\n{script}\n"));
        std::fs::set_permissions(sandbox.path(name), PermissionsExt::from_mode(0o755)).unwrap();
    }

    fn code_with(sandbox: &Sandbox, line: &str) -> std::process::Output {
        let path = format!("{}:{}", sandbox.path("bin").display(), std::env::var("PATH").unwrap());
        let mut command =
            sandbox.command(&format!("code s --coder m --retries 0 --with {}", shell_word(line)));
        command.env("PATH", path).env("TONE", "careful").output().unwrap()
    }

    #[test]
    fn the_line_means_what_it_would_in_a_shell_and_its_programs_see_no_study() {
        let sandbox = study("");
        sandbox.write("prompt.txt", "Be brief.");
        install(
            &sandbox,
            "ask",
            &format!(
                r#"printf '%s\n' "$1" "$2" "$3" "$(cat "$4" "$5")" "$MODE:$(ls -A)" > "$HOME/seen"; {GOOD}"#
            ),
        );
        let line = r#"cat prompt.txt - | MODE=x ./ask "$(cat prompt.txt)" "Be $TONE now" '$TONE' ~/prompt.txt prompt.txt | tee log"#;
        assert!(code_with(&sandbox, line).status.success());
        assert_eq!(sandbox.read("seen"), "Be brief.\nBe careful now\n$TONE\nBe brief.Be brief.\nx:\n");
        assert_eq!((sandbox.answered("m"), sandbox.read("log").lines().count()), (ROWS as u64, ROWS));
    }

    #[test]
    fn a_failing_client_is_quoted_on_both_streams() {
        let sandbox = study("");
        let output = code_with(&sandbox, "echo Not logged in; echo try later >&2; exit 1");
        assert_says(
            &String::from_utf8_lossy(&output.stderr),
            &["stdout: Not logged in", "stderr: try later"],
        );
        let output = code_with(&sandbox, r#"echo '{"is_error": true, "result": "Credit is too low"}'"#);
        assert_says(&String::from_utf8_lossy(&output.stderr), &["Credit is too low"]);
    }

    /// Each mock wants the arguments that its client's manual gives, and answers as the client does.
    #[test]
    fn the_line_for_each_client_in_the_docs_codes_a_study() {
        let answers = format!(r#"{{\"answers\": [$({GOOD} | paste -sd, -)]}}"#);
        let mocks = [
            ("llm", format!(r#"[ "$3" = --schema ] && grep -q answers "$4" && echo "{answers}""#)),
            ("ollama", format!(r#"[ "$1 $3" = 'run --nowordwrap' ] && echo "Sure: {answers}""#)),
            (
                "claude",
                format!(
                    r#"[ "$1 $4:$5:$8" = '-p --tools::--json-schema' ] && [ "${{9%%:*}}" = '{{"type"' ] && echo "{{\"result\": \"\", \"structured_output\": {answers}}}""#
                ),
            ),
            (
                "codex",
                format!(
                    r#"[ "$1 $4 $9" = 'exec --skip-git-repo-check -' ] && grep -q answers "$8" && echo "{answers}""#
                ),
            ),
        ];
        let documented = calls(&blocks(&root().join("docs/model-coders.md"), "console").concat()).concat();
        for (client, script) in mocks {
            let sandbox = study("");
            install(&sandbox, &format!("bin/{client}"), &script);
            let line = documented.iter().find(|word| word.starts_with(&format!("{client} "))).unwrap();
            let output = code_with(&sandbox, line);
            assert_eq!(
                sandbox.answered("m"),
                ROWS as u64,
                "{client}: {}",
                String::from_utf8_lossy(&output.stderr)
            );
        }
    }
}
