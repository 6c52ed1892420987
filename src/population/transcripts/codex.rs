//! Codex's rollouts: a conversation's items, among events that give its model and token counts.

use serde_json::Value;

use super::chat::Conversation;
use super::recorder::Recorder;
use super::step::RunName;
use super::weights::TokenCounts;
use crate::text::Place;

pub struct RolloutLine {
    pub kind: String,
    pub time: Option<String>,
    pub payload: Value,
    pub place: Place,
}

impl RolloutLine {
    /// The session's running total, where this line gives it.
    fn total(&self) -> Option<&Value> {
        self.payload["info"].get("total_token_usage").filter(|total| total.is_object())
    }

    fn is_reply(&self) -> bool {
        let kind = self.payload["type"].as_str().unwrap_or_default();
        self.kind == "response_item"
            && (self.payload["role"] == "assistant" || kind == "reasoning" || kind.ends_with("_call"))
    }
}

/// `file` names the session where the rollout does not.
pub fn record(recorder: &mut Recorder, lines: Vec<RolloutLine>, file: &str) {
    let (run, family) = identify(&lines, file);
    let first_count = lines.iter().position(|line| line.total().is_some());
    // Early versions wrote a reply's count before its items, and later ones write it after them.
    let counts_lead = first_count.is_some_and(|first| !lines[..first].iter().any(RolloutLine::is_reply));
    let mut conversation = Conversation { has_reply_marks: first_count.is_some(), ..Conversation::new(run) };
    let mut steps = Vec::new();
    let mut total = TokenCounts::default();
    let mut unassigned = None::<TokenCounts>;
    for line in lines {
        // The same total is logged again with each update of the rate limits.
        if let Some(new_total) = line.total().map(TokenCounts::read).filter(|new_total| *new_total != total) {
            let last = line.payload["info"].get("last_token_usage").filter(|last| last.is_object());
            let used = last.map_or_else(|| new_total.minus(total), TokenCounts::read);
            unassigned = Some(unassigned.unwrap_or_default().plus(used));
            total = new_total;
            conversation.open_step = None;
        } else if line.kind == "response_item" {
            conversation.add(recorder, line.payload, line.time.as_deref(), &line.place);
        } else if let Some(model) = line.payload["model"].as_str() {
            conversation.model = Some(model.to_owned());
        } else if line.kind != "session_meta" {
            recorder.skip(&line.kind);
        }
        if conversation.last_step != steps.last().copied() {
            steps.extend(conversation.last_step);
        }
        if let Some(step) = if counts_lead { conversation.open_step } else { conversation.last_step } {
            assign(recorder, step, unassigned.take());
        }
    }
    if let Some(&last) = steps.last() {
        assign(recorder, last, unassigned);
    }
    for index in steps {
        let text = serde_json::to_vec(recorder.text_of(index)).expect("JSON values serialise");
        let step = recorder.step(index);
        step.key = format!("{family} {} {}", step.position, blake3::hash(&text));
        // An interrupted reply has no count of its own.
        if step.usage.is_none() && first_count.is_some() {
            step.usage = Some(TokenCounts::default());
            step.is_finished = false;
        }
    }
}

fn assign(recorder: &mut Recorder, step: usize, used: Option<TokenCounts>) {
    if let Some(used) = used {
        let usage = &mut recorder.step(step).usage;
        *usage = Some(usage.unwrap_or_default().plus(used));
    }
}

/// The run, and the session that its history began in. A fork's rollout repeats its parent's lines,
/// the parent's `session_meta` among them.
fn identify(lines: &[RolloutLine], file: &str) -> (RunName, String) {
    let sessions: Vec<&Value> =
        lines.iter().filter(|line| line.kind == "session_meta").map(|line| &line.payload).collect();
    let own = sessions.first().copied().unwrap_or(&Value::Null);
    let id = own["id"].as_str().unwrap_or(file);
    let oldest =
        sessions.last().and_then(|session| session["forked_from_id"].as_str().or(session["id"].as_str()));
    let family = oldest.unwrap_or(id);
    let subagent = &own["source"]["subagent"];
    let parent = subagent["thread_spawn"]["parent_thread_id"].as_str();
    let run = RunName {
        session: parent.unwrap_or(id).to_owned(),
        agent: (!subagent.is_null()).then(|| id.to_owned()),
        source: None,
        is_fork: family != id,
    };
    (run, family.to_owned())
}
