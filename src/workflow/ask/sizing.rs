//! Fitting a prompt to the models' windows, and saying what it would cost.

use std::fmt;

use anyhow::{Result, ensure};
use futures_util::future::join_all;
use serde::Serialize;

use crate::llm::{Chat, Client, Composer, Count, Fitted, Prompt, dollars};
use crate::progress::Progress;
use crate::text::grouped;
use crate::workflow::{Context, models};

/// Each round corrects the budget by how the models count the last prompt. Two nearly always do.
const ROUNDS: usize = 8;

/// What sending a chat to one model would take.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Quote {
    pub model: String,
    pub host: String,
    pub counted: Count,
    /// What the window leaves for the prompt, if it is known.
    pub room: Option<usize>,
    /// In US dollars, if the model has prices.
    pub highest_cost: Option<f64>,
    /// Why the chat would be refused.
    pub refusal: Option<String>,
}

impl Quote {
    /// Contacts nobody.
    pub fn new(client: &Client, chat: &Chat) -> Self {
        Self::counted(client, client.count_here(chat))
    }

    /// By the servers' own windows and, where they offer it, their counts.
    pub fn exact(
        context: &Context,
        clients: &[Client],
        chat: &Chat,
        progress: &Progress,
    ) -> Result<Vec<Self>> {
        models::learn_windows(context, clients, progress)?;
        let quote = async |client| Self::counted(client, Client::count(client, chat).await);
        context.http.run(progress, join_all(clients.iter().map(quote)))
    }

    fn counted(client: &Client, counted: Count) -> Self {
        Self {
            model: client.name().into(),
            host: client.host(),
            room: client.room(),
            highest_cost: client.highest_cost(&counted),
            refusal: client.check_fit(&counted).err().map(|refusal| refusal.to_string()),
            counted,
        }
    }
}

impl fmt::Display for Quote {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} at {}: {}", self.model, self.host, self.counted)?;
        match self.room {
            Some(room) => write!(f, "; room for {}", grouped(room))?,
            None => f.write_str("; window unknown")?,
        }
        match self.highest_cost {
            Some(cost) => write!(f, "; at most {}", dollars(cost)),
            None => f.write_str("; no price set"),
        }
    }
}

/// The largest prompt of at most `budget` tokens.
pub fn within(context: &Context, composer: &Composer, budget: usize) -> Result<Prompt> {
    let Fitted { prompt, tokens } =
        composer.fit(usize::MAX, budget, context.config.sampling.encoding)?;
    ensure!(
        tokens <= budget,
        "the smallest prompt (the task, the seed and any pins) takes {} tokens, over the budget of {}",
        grouped(tokens),
        grouped(budget)
    );
    Ok(prompt)
}

/// The largest prompt, with graphs of at most `nodes`, that suits the windows known so far.
pub fn fit(
    context: &Context,
    composer: &Composer,
    nodes: usize,
    clients: &[Client],
) -> Result<Prompt> {
    let quotes = |chat: &Chat| Ok(clients.iter().map(|client| Quote::new(client, chat)).collect());
    shrink(context, composer, nodes, quotes)
}

/// As [`fit`], by [`Quote::exact`].
pub fn fit_exactly(
    context: &Context,
    composer: &Composer,
    nodes: usize,
    clients: &[Client],
    progress: &Progress,
) -> Result<Prompt> {
    shrink(context, composer, nodes, |chat| Quote::exact(context, clients, chat, progress))
}

/// All models get the same prompt. One that cannot take even the smallest is left to refuse it.
fn shrink(
    context: &Context,
    composer: &Composer,
    nodes: usize,
    quotes: impl Fn(&Chat) -> Result<Vec<Quote>>,
) -> Result<Prompt> {
    let encoding = context.config.sampling.encoding;
    let hopes = quotes(&composer.fit(1, 0, encoding)?.prompt.chat())?;
    let rooms: Vec<_> =
        hopes.iter().map(|quote| quote.room.filter(|_| quote.refusal.is_none())).collect();
    let Some(mut budget) = rooms.iter().flatten().copied().min() else {
        return composer.compose(nodes);
    };
    let mut fitted = composer.fit(nodes, budget, encoding)?;
    for _ in 0..ROUNDS {
        let quotes = quotes(&fitted.prompt.chat())?;
        let share = |(quote, room): (&Quote, &Option<usize>)| {
            Some((*room)? as f64 / quote.counted.at_most as f64)
        };
        let share = quotes.iter().zip(&rooms).filter_map(share).fold(1.0, f64::min);
        if share >= 1.0 || fitted.tokens > budget {
            break;
        }
        budget = (fitted.tokens as f64 * share) as usize;
        fitted = composer.fit(nodes, budget, encoding)?;
    }
    Ok(fitted.prompt)
}
