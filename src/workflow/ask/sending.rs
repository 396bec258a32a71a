//! Sending to several models at once.

use anyhow::{Result, ensure};
use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use itertools::Itertools;

use crate::llm::{Answer, Chat, Client, Conversation, FollowUp, Prompt, Reading, Reply, Turn};
use crate::progress::Progress;
use crate::workflow::Context;

pub enum Event<'a> {
    /// A turn has begun, or an answer was added to it. Save it now, and no paid reply is lost.
    Changed(&'a Conversation),
    /// More of a model's reply.
    Text { model: &'a str, text: &'a str },
}

/// Sends the prompt to all `clients`. A failure or a cancellation is an answer like any other.
pub fn start(
    context: &Context,
    target: String,
    prompt: &Prompt,
    clients: &[Client],
    progress: &Progress,
    on_event: impl Fn(Event),
) -> Result<Conversation> {
    let models = clients.iter().map(|client| client.name().into()).collect();
    let conversation = Conversation::new(target, prompt, models);
    take_turn(context, conversation, clients, |reply| prompt.read(reply), progress, on_event)
}

/// Asks one more question of those `clients` that answered the prompt.
pub fn follow_up(
    context: &Context,
    mut conversation: Conversation,
    question: &str,
    clients: &[Client],
    progress: &Progress,
    on_event: impl Fn(Event),
) -> Result<Conversation> {
    ensure!(!question.trim().is_empty(), "the question is empty");
    let question = conversation.anonymous(question);
    let sent = super::templates(context)?.follow_up(&question)?;
    conversation
        .turns
        .push(Turn { follow_up: Some(FollowUp { question, sent }), answers: Vec::new() });
    let (subgraph, features) = (conversation.subgraph()?, conversation.features.clone());
    let read = |reply: &Reply| Reading::of_reply(reply, &subgraph, &features);
    take_turn(context, conversation, clients, read, progress, on_event)
}

fn take_turn(
    context: &Context,
    mut conversation: Conversation,
    clients: &[Client],
    read: impl Fn(&Reply) -> Reading,
    progress: &Progress,
    on_event: impl Fn(Event),
) -> Result<Conversation> {
    let chats =
        clients.iter().filter_map(|client| Some((client, conversation.chat_for(client.name())?)));
    let chats = chats.collect_vec();
    ensure!(!chats.is_empty(), "no model has a reply to follow up");
    let names = chats.iter().map(|(client, _)| client.name()).join(", ");
    progress.stage(format!("Asking {names}"), 0);
    on_event(Event::Changed(&conversation));
    let on_text = |at: usize, text: &str| on_event(Event::Text { model: chats[at].0.name(), text });
    send_all(context, &chats, progress, on_text, |_, reply| {
        conversation.add(Answer { reading: read(&reply), reply });
        on_event(Event::Changed(&conversation));
    })?;
    Ok(conversation)
}

/// Sends all chats at once. Each gets one reply, cancelled or not, with its place in `chats`.
pub fn send_all(
    context: &Context,
    chats: &[(&Client, Chat)],
    progress: &Progress,
    on_text: impl Fn(usize, &str),
    mut on_reply: impl FnMut(usize, Reply),
) -> Result<()> {
    let send = async |at: usize| {
        let (client, chat) = &chats[at];
        (at, client.send(chat, progress, |text| on_text(at, text)).await)
    };
    // Each exchange watches for cancellation itself, so that it can keep what it has.
    context.http.run(&Progress::default(), async {
        let mut running: FuturesUnordered<_> = (0..chats.len()).map(send).collect();
        while let Some((at, reply)) = running.next().await {
            on_reply(at, reply);
        }
    })
}
