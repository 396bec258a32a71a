//! The dialogs that add a model: its server, its key, the model, its name, window and prices.

use std::num::NonZeroUsize;

use anyhow::{Context, Result, anyhow, ensure};
use itertools::Itertools;
use ratatui::text::Text;

use super::Ask;
use super::choosing::{explained, not_empty};
use crate::config::{Model, Provider, Server, host_of, is_loopback, parse_base_url};
use crate::llm::{Offered, is_variable_name};
use crate::progress::Cancelled;
use crate::text::{counted, plain, plain_line};
use crate::tui::jobs::Worker;
use crate::tui::layers::Layers;
use crate::tui::modal::{Pager, Picker, Prompt};
use crate::tui::shell::Shell;
use crate::tui::theme;
use crate::tui::widgets::typed_number;
use crate::workflow::models;

pub fn add_model(shell: &mut Shell) {
    let servers = shell.context.config.model_servers.clone().into_iter();
    let rows = servers.map(|server| (explained(&server.name, host_of(&server.base_url)), server));
    shell.show(Picker::new("Add a model: its server", rows, |_: &mut Ask, shell, server| {
        type_url(server, shell)
    }));
}

fn type_url(server: Server, shell: &mut Shell) {
    let usual = server.base_url.to_string();
    let prompt = Prompt::on_shell("Add a model: the server's URL", move |shell, text| {
        let Ok(base_url) = parse_base_url(&text) else { return };
        // One vendor's key is never proposed for another host.
        let api_key_env =
            server.api_key_env.filter(|_| base_url.origin() == server.base_url.origin());
        type_key_variable(Server { base_url, api_key_env, ..server }, shell);
    });
    shell.show(
        prompt
            .filled(&usual)
            .checked(|text| parse_base_url(text).map(drop).map_err(|cause| anyhow!(cause))),
    );
}

fn type_key_variable(server: Server, shell: &mut Shell) {
    let usual = server.api_key_env.clone().unwrap_or_default();
    let explanation = format!(
        "The name of the environment variable, not the key; empty if none is needed. Next, {} is asked which models it has.",
        host_of(&server.base_url)
    );
    let prompt = Prompt::on_shell("Add a model: where its API key is", move |shell, name| {
        list(Server { api_key_env: Some(name).filter(|name| !name.is_empty()), ..server }, shell);
    });
    shell.show(prompt.explained(explanation).filled(&usual).checked(|name| {
        ensure!(is_variable_name(name), "a variable's name has only capitals, digits and _");
        Ok(())
    }));
}

fn list(server: Server, shell: &mut Shell) {
    let asked = server.clone();
    shell.spawn(
        "Listing the server's models",
        move |worker| models::offered(&worker.context, &asked, &worker.progress),
        |_: &mut Ask, shell, offered| match offered {
            Ok(offered) => pick(server, offered, shell),
            Err(error) if error.is::<Cancelled>() => shell.fail(&error),
            Err(error) => {
                let text = Text::from(theme::warning(plain(&format!("{error:#}"))));
                let pager = Pager::new("No list of models", text);
                shell
                    .show(pager.confirm_on_shell("type a name", |shell| type_model(server, shell)));
            }
        },
    );
}

fn pick(server: Server, offered: Vec<Offered>, shell: &mut Shell) {
    let row = |offered: Offered| {
        let window = offered.context_tokens.map(|tokens| counted(tokens, "token"));
        (explained(plain_line(&offered.model), window.unwrap_or_default()), Some(offered))
    };
    let rows = offered.into_iter().map(row).chain([("Type a name…".into(), None)]);
    let title = format!("Models at {}", host_of(&server.base_url));
    shell.show(Picker::new(title, rows, |_: &mut Ask, shell, offered| match offered {
        Some(offered) => type_name(server, offered, shell),
        None => type_model(server, shell),
    }));
}

fn type_model(server: Server, shell: &mut Shell) {
    let prompt = Prompt::on_shell("Add a model: what the server calls it", |shell, model| {
        type_name(server, Offered { model, context_tokens: None }, shell);
    });
    shell.show(prompt.checked(not_empty));
}

fn type_name(server: Server, offered: Offered, shell: &mut Shell) {
    let taken = shell.context.config.models.iter().map(|model| model.name.clone()).collect_vec();
    let usual =
        offered.model.rsplit('/').next().unwrap_or_default().trim_end_matches(":latest").to_owned();
    let prompt = Prompt::on_shell("Add a model: your name for it", move |shell, name| {
        let proposed = server.context_tokens;
        let model = Model::new(name, server, offered.model);
        let tells_window = offered.context_tokens.is_some() || model.provider != Provider::Openai;
        let is_known = tells_window || shell.context.config.window_of(&model).is_some();
        match is_known && proposed.is_none() {
            true => type_prices(model, shell),
            false => type_window(model, proposed, shell),
        }
    });
    shell.show(prompt.filled(&usual).checked(move |name| {
        ensure!(!taken.iter().any(|taken| taken == name), "you already have a model of this name");
        not_empty(name)
    }));
}

fn type_window(model: Model, proposed: Option<NonZeroUsize>, shell: &mut Shell) {
    let prompt =
        Prompt::on_shell("Add a model: its context window, in tokens", move |shell, text| {
            let context_tokens = typed_number(&text).ok().and_then(NonZeroUsize::new);
            type_prices(Model { context_tokens, ..model }, shell);
        });
    let prompt = match proposed {
        Some(tokens) => prompt
            .filled(&tokens.to_string())
            .explained("A larger one needs more memory. Empty allows the model's whole window."),
        None => prompt.explained(
            "The server does not tell it. If you leave it empty, prompts are sent unchecked.",
        ),
    };
    shell.show(
        prompt.checked(|text| if text.is_empty() { Ok(()) } else { typed_number(text).map(drop) }),
    );
}

fn type_prices(model: Model, shell: &mut Shell) {
    if is_loopback(&model.base_url) && model.api_key_env.is_none() {
        return save(model, shell);
    }
    let prompt = Prompt::on_shell("Add a model: its prices", move |shell, text| {
        let (input_price, output_price) = prices(&text).ok().flatten().unzip();
        save(Model { input_price, output_price, ..model }, shell);
    });
    let explanation = "US dollars per million tokens, in and then out, such as 2.5 10. If you leave it empty, no cost is shown and the spending cap does not apply.";
    shell.show(prompt.explained(explanation).checked(|text| prices(text).map(drop)));
}

fn prices(text: &str) -> Result<Option<(f64, f64)>> {
    let price = |word: &str| {
        word.trim_matches(['$', ',']).parse().ok().filter(|price| (0.0..1e6).contains(price))
    };
    let words = text.split([' ', '/']).filter(|word| !word.is_empty());
    match words.map(price).collect_vec()[..] {
        [] => Ok(None),
        [Some(input), Some(output)] => Ok(Some((input, output))),
        _ => None.context("give two prices, such as 2.5 10"),
    }
}

fn save(model: Model, shell: &mut Shell) {
    let name = model.name.clone();
    let add = move |worker: &Worker| models::add(&worker.context, &model);
    shell.try_spawn("Adding the model", add, move |_: &mut Ask, shell, models| {
        shell.context.config.models = models;
        shell.say(format!("Added {name} to {}", shell.context.paths.config_file.display()));
        shell.tell(|layers: &mut Layers, shell| layers.show_anew(shell));
    });
}

#[cfg(test)]
mod tests {
    use super::prices;

    #[test]
    fn prices_are_read_as_people_type_them_or_not_at_all() {
        for text in ["2.5 10", "$2.50 / $10", "2.5, 10"] {
            assert_eq!(prices(text).unwrap(), Some((2.5, 10.0)));
        }
        assert!(["2,5", "2,5 10", "-1 2", "nan 1"].iter().all(|text| prices(text).is_err()));
    }
}
