//! Sending a chat, and judging what came back.

use std::sync::PoisonError;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, bail};
use futures_util::TryStreamExt;
use futures_util::stream::BoxStream;
use serde_json::Value;
use tokio::time::timeout_at;

use super::connection::explained;
use super::protocol::{Draft, Settings, Stop, error_message};
use super::{Chat, Client, Count, Reply, Status, Usage};
use crate::config::Provider;
use crate::http::{Cause, HttpError};
use crate::progress::Progress;
use crate::text::{grouped, plain, plain_line};

/// Request fields that a server may turn down, with what it means to go without.
const OPTIONAL_FIELDS: [(&str, &str); 5] = [
    ("temperature", "sent without a temperature, which this model refuses"),
    ("stream_options", "sent without asking for usage, which this server refuses"),
    ("response_format", "sent without the JSON schema, which this model refuses"),
    ("output_config", "sent without the JSON schema, which this model refuses"),
    ("max_completion_tokens", "sent with max_tokens, since max_completion_tokens was refused"),
];
/// Far more than any reply averages: past it, the server is ignoring the limit on tokens.
const BYTES_PER_TOKEN: usize = 64;
const LONGEST_PROBLEM: usize = 400;

/// How far an exchange has come.
struct Exchange {
    counted: Count,
    reserved: f64,
    /// The server may charge for it.
    under_way: bool,
    draft: Draft,
}

impl Client {
    /// Streams the reply's text to `on_text`. Whatever goes wrong, and on cancellation, the reply
    /// holds what had arrived, so run this to its end.
    pub async fn send(&self, chat: &Chat, progress: &Progress, on_text: impl Fn(&str)) -> Reply {
        let started = Instant::now();
        let counted = self.count_here(chat);
        let mut exchange =
            Exchange { counted, reserved: 0.0, under_way: false, draft: Draft::default() };
        let result = tokio::select! {
            biased;
            () = progress.cancelled() => Err(anyhow!("cancelled")),
            result = self.exchange(chat, &mut exchange, on_text) => result,
        };
        self.judge(exchange, result, started.elapsed())
    }

    async fn exchange(
        &self,
        chat: &Chat,
        state: &mut Exchange,
        on_text: impl Fn(&str),
    ) -> Result<()> {
        self.admit(chat, state).await.context("not sent")?;
        state.under_way = true;
        let events = self.open(chat, &state.counted).await;
        let mut events = events.inspect_err(|_| state.under_way = false).map_err(explained)?;
        let (draft, patience) = (&mut state.draft, self.patience());
        let mut deadline = Instant::now() + patience;
        // Keep-alive events don't move the deadline, or a server could ping for ever.
        let silent = |_| anyhow!("the model was silent for {} s", patience.as_secs());
        while !draft.is_over {
            let next = timeout_at(deadline.into(), events.try_next()).await.map_err(silent)?;
            let Some(data) = next? else { break };
            let (shown, reasoned) = (draft.text.len(), draft.reasoning_bytes);
            self.read(data.trim(), draft)?;
            if draft.text.len() > shown || draft.reasoning_bytes > reasoned {
                deadline = Instant::now() + patience;
            }
            let limit = self.reply_tokens().saturating_mul(BYTES_PER_TOKEN);
            if draft.text.len() + draft.reasoning_bytes > limit {
                draft.text.truncate(draft.text.floor_char_boundary(limit));
                bail!("cut off: the server sent more than {} bytes of reply", grouped(limit));
            }
            if draft.text.len() > shown {
                on_text(&plain(&self.connection.without_key(&draft.text[shown..])));
            }
        }
        Ok(())
    }

    /// All that can be refused before sending.
    async fn admit(&self, chat: &Chat, state: &mut Exchange) -> Result<()> {
        self.connection.key()?;
        // A server that is in trouble says so again below, where requests are retried.
        self.learn().await.ok();
        if let Some(host) = self.description.get().and_then(|told| told.forwards_to.as_ref())
            && !self.is_named_cloud()
        {
            bail!(
                "the server would pass the prompt on to {host}; to allow that, use the model's -cloud name"
            );
        }
        state.counted = self.count(chat).await;
        // A prompt may have been fitted to the window, so a follow-up can take from the reply's room.
        let share = if chat.messages.len() > 1 { 4 } else { 1 };
        self.check_room(state.counted.tokens, self.reply_tokens().div_ceil(share))?;
        let most = self.highest_cost(&state.counted).unwrap_or(0.0);
        self.spending.reserve(most, self.settings.spending_cap)?;
        state.reserved = most;
        Ok(())
    }

    /// Asks again without each optional field that the server names in a refusal.
    async fn open(&self, chat: &Chat, count: &Count) -> Result<BoxStream<'static, Result<String>>> {
        let left = self.window().map_or(usize::MAX, |window| window.saturating_sub(count.tokens));
        let settings = Settings {
            model: &self.model.model,
            temperature: self.settings.temperature,
            reply_tokens: self.reply_tokens().min(left),
            context_tokens: self.window_to_ask_for(count),
        };
        let what = format!("a prompt of {} tokens for {}", grouped(count.tokens), self.model.model);
        let refused = || self.refused_fields.lock().unwrap_or_else(PoisonError::into_inner);
        loop {
            let mut call = self.connection.protocol().chat(self.connection.base(), chat, &settings);
            if let Some(body) = call.body.as_mut().and_then(Value::as_object_mut) {
                for &field in refused().iter() {
                    if let (Some(limit), "max_completion_tokens") = (body.remove(field), field) {
                        body.insert("max_tokens".into(), limit);
                    }
                }
            }
            match self.connection.events(&call, &what, self.patience()).await {
                Ok(events) => return Ok(events),
                Err(error) => {
                    refused().insert(refused_field(&error, call.body.as_ref()).ok_or(error)?)
                }
            };
        }
    }

    /// A model's whole window can need more memory than the machine has, so unless the user has
    /// set one it is just large enough. Doubling spares the server most reloads.
    fn window_to_ask_for(&self, count: &Count) -> usize {
        let needed = count.at_most.saturating_add(self.reply_tokens());
        let enough = needed.checked_next_power_of_two().unwrap_or(needed);
        let wanted = self.model.context_tokens.map_or(enough, Into::into);
        wanted.min(self.window().unwrap_or(wanted))
    }

    fn read(&self, data: &str, draft: &mut Draft) -> Result<()> {
        match data {
            "" => {}
            "[DONE]" => draft.is_over = true,
            _ => {
                let event = serde_json::from_str(data);
                let event =
                    event.map_err(|_| anyhow!("the server sent an event that is not JSON"))?;
                if let Some(message) = error_message(&event) {
                    bail!("the server reported: {message}");
                }
                self.connection.protocol().read(&event, draft);
            }
        }
        Ok(())
    }

    fn patience(&self) -> Duration {
        Duration::from_secs(self.settings.patience_seconds.get().into())
    }

    fn judge(&self, exchange: Exchange, result: Result<()>, took: Duration) -> Reply {
        let Exchange { counted, reserved, under_way, draft } = exchange;
        let usage = draft.input_tokens.zip(draft.output_tokens);
        let usage =
            usage.map(|(input_tokens, output_tokens)| Usage { input_tokens, output_tokens });
        let input = draft.input_tokens.unwrap_or(counted.tokens);
        let output = draft.output_tokens.unwrap_or_else(|| self.tokens_of(&draft.text));
        let cost = self.cost(input, output).filter(|_| under_way);
        self.spending.settle(reserved, cost.unwrap_or(0.0));

        let mut notes = if under_way { self.notes() } else { Vec::new() };
        let mut problem = self.problem(&draft, result);
        if input > 0 && input < counted.tokens * 2 / 3 {
            let counts = format!("the server counted {} tokens of {counted}", grouped(input));
            // Servers cut a prompt to no less than half a window, and no window is under 2,000.
            match input >= 1000 || self.model.provider == Provider::Ollama {
                true => {
                    problem =
                        problem.or(Some(format!("suspect, as if the prompt was cut: {counts}")))
                }
                false => notes.push(counts),
            }
        }
        let text = plain(&self.connection.without_key(&draft.text)).into_owned();
        let status = match problem {
            None => Status::Complete,
            Some(_) if text.trim().is_empty() => Status::Failed,
            Some(_) => Status::Incomplete,
        };
        let one_line = |problem: String| {
            plain_line(&self.connection.without_key(&problem))
                .chars()
                .take(LONGEST_PROBLEM)
                .collect()
        };
        let (model, host, problem) = (self.name().into(), self.host(), problem.map(one_line));
        Reply {
            model,
            host,
            status,
            text,
            problem,
            notes,
            seconds: took.as_secs_f64(),
            counted,
            usage,
            cost,
        }
    }

    fn problem(&self, draft: &Draft, result: Result<()>) -> Option<String> {
        let is_empty = plain(&draft.text).trim().is_empty();
        Some(match (&draft.stop, result) {
            (Some(Stop::Refused(reason)), _) => format!("the model refused ({reason})"),
            (Some(Stop::Other(reason)), _) => format!("the model stopped early ({reason})"),
            (Some(Stop::Length), _) => {
                let limit = grouped(self.reply_tokens());
                format!("cut off for length; this model's reply_tokens is {limit}")
            }
            (None, Err(error)) => format!("{error:#}"),
            (None, Ok(())) if !draft.is_over && is_empty => {
                format!("the server sent no reply in the {} protocol", self.model.provider)
            }
            (None, Ok(())) if !draft.is_over => "cut off: the stream ended before the reply".into(),
            _ if is_empty => "the reply is empty".into(),
            // Once the model has finished, a broken stream loses only the usage.
            _ => return None,
        })
    }

    fn notes(&self) -> Vec<String> {
        let refused = self.refused_fields.lock().unwrap_or_else(PoisonError::into_inner);
        let notes = OPTIONAL_FIELDS.iter().filter(|(field, _)| refused.contains(field));
        let unchecked =
            "its window is unknown, so the prompt's length was not checked: set context_tokens";
        let unchecked = self.window().is_none().then_some(unchecked);
        notes.map(|(_, note)| *note).chain(unchecked).map(Into::into).collect()
    }
}

/// The optional field of `request` that a refusal names.
fn refused_field(error: &anyhow::Error, request: Option<&Value>) -> Option<&'static str> {
    let Cause::Status { status, body, .. } = &error.downcast_ref::<HttpError>()?.cause else {
        return None;
    };
    let request = request.filter(|_| matches!(status.as_u16(), 400 | 422))?;
    let fields = OPTIONAL_FIELDS.into_iter().map(|(field, _)| field);
    fields.filter(|field| request.get(field).is_some()).find(|field| body.contains(field))
}
