//! Queues, model replies and the log of requests, as the template reads them.

use itertools::Itertools;
use serde_json::{Value, json};

use crate::http::Sent;
use crate::llm::{Answer, Baseline, Conversation, Turn};
use crate::store::case::{Original, Saved};
use crate::text::{counted, date_time, grouped};
use crate::triage::{Listing, Queue, Row, Work};

const UNDECIDED_ROWS: usize = 1_000;
const LISTED_REQUESTS: usize = 2_000;

/// Every decided row, and the gravest of the others.
pub(super) fn queue(queue: &Queue, work: &Work) -> Value {
    let rows = Listing::new(queue, work).rows.into_iter().sorted_by_key(|row| row.rank);
    let (decided, open): (Vec<Row>, Vec<Row>) =
        rows.partition(|row| row.decision.is_some() || row.note.is_some());
    let row = |row: &Row| {
        let columns = row.columns.iter().filter_map(|(heading, cell)| {
            cell.as_str().filter(|cell| !cell.is_empty()).map(|cell| format!("{heading}: {cell}"))
        });
        json!({
            "row": row.row, "address": row.address, "outcome": row.outcome.to_string(),
            "reason": row.reason, "columns": columns.collect_vec(), "decision": row.decision,
            "decided_at": row.decided_at, "reopened": row.reopened, "note": row.note,
            "opinion": row.model_opinion,
            "implicates": row.class.is_some_and(|class| class.implicates()),
        })
    };
    let verdicts = decided.iter().filter_map(|row| row.decision.map(|verdict| verdict.to_string()));
    let verdicts = verdicts
        .counts()
        .into_iter()
        .sorted()
        .map(|(verdict, count)| format!("{} {verdict}", grouped(count)));
    json!({
        "name": queue.alerts.name,
        "sha256": queue.alerts.sha256,
        "count": counted(queue.alerts.rows.len(), "row"),
        "tally": queue.tally().to_string(),
        "verdicts": verdicts.format(", ").to_string(),
        "rows": decided.iter().chain(open.iter().take(UNDECIDED_ROWS)).map(row).collect_vec(),
        "more": super::more(open.len(), UNDECIDED_ROWS, "undecided row"),
    })
}

pub(super) fn conversation(conversation: &Conversation) -> Value {
    let answer = |turn: &Turn, answer: &Answer| {
        let Answer { reply, reading } = answer;
        json!({
            "model": reply.model, "host": reply.host, "status": reply.status,
            "text": reading.marked(), "checks": reading.tally(),
            "warnings": conversation.warnings(turn, answer),
        })
    };
    let turn = |turn: &Turn| {
        let question = turn.follow_up.as_ref().map(|follow_up| &follow_up.question);
        json!({ "question": question, "answers": turn.answers.iter().map(|one| answer(turn, one)).collect_vec() })
    };
    let said = |answer: &Answer| answer.reading.text.clone();
    let said = conversation.turns.iter().flat_map(|turn| &turn.answers).map(said).join(" ");
    let words: Vec<&str> = said.split(|c: char| !c.is_alphanumeric()).unique().collect();
    let cited = conversation.identifiers.iter().map(|(id, name)| (id.to_string(), name));
    json!({
        "target": conversation.target,
        "began": date_time(conversation.began.as_second()),
        "task": conversation.task,
        "consensus": conversation.consensus().map(|consensus| consensus.to_string()),
        "classifier": conversation.baseline.as_ref().map(Baseline::in_full),
        "turns": conversation.turns.iter().map(turn).collect_vec(),
        "cited": cited.filter(|(id, _)| words.contains(&id.as_str())).collect_vec(),
        "prompt": conversation.prompt(),
    })
}

pub(super) fn requests(sent: &[Sent]) -> Value {
    let by_host = sent
        .iter()
        .into_group_map_by(|request| &request.host)
        .into_iter()
        .sorted_by_key(|(host, _)| *host);
    let hosts = by_host.map(|(host, requests)| {
        let times = requests.iter().map(|request| request.time).minmax().into_option();
        let times = times.map(|(first, last)| [first, last].map(date_time));
        json!({ "host": host, "count": counted(requests.len(), "request"), "times": times })
    });
    let listed = sent.iter().take(LISTED_REQUESTS);
    let listed = listed.map(|request| json!({ "time": date_time(request.time), "host": request.host, "what": request.what }));
    json!({
        "hosts": hosts.collect_vec(),
        "listed": listed.collect_vec(),
        "more": super::more(sent.len(), LISTED_REQUESTS, "request"),
    })
}

pub(super) fn originals(originals: &[Saved<Original>]) -> Value {
    let listed = originals.iter().take(LISTED_REQUESTS).map(|Saved { value: original, .. }| {
        json!({
            "time": date_time(original.time),
            "what": format!("{}: {}", original.origin, original.what),
            "sha256": original.sha256,
            "kept": if original.copied { "in the case" } else { "hash only" },
        })
    });
    json!({
        "listed": listed.collect_vec(),
        "more": super::more(originals.len(), LISTED_REQUESTS, "original"),
    })
}
