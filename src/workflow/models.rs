//! Picking, listing and adding language models.

use std::io::ErrorKind;

use anyhow::{Context as _, Result, anyhow, bail};
use futures_util::future::join_all;
use itertools::Itertools;
use toml_edit::{ArrayOfTables, DocumentMut, Item, Table, value};

use super::{Context, save};
use crate::config::{Config, Model, Server};
use crate::llm::{Client, Connection, Offered};
use crate::progress::Progress;

/// The configured models of these names. Contacts nobody.
pub fn clients(context: &Context, names: &[String]) -> Result<Vec<Client>> {
    let Context { config, http, spending, .. } = context;
    let client = |name: &String| match config.models.iter().find(|model| model.name == *name) {
        Some(model) => Ok(Client::new(model, config, http, spending)),
        None => bail!("no model is named `{name}`; {}", choices(context)),
    };
    names.iter().unique().map(client).collect()
}

/// Names the configured models, or says how to add one.
pub fn choices(context: &Context) -> String {
    match &context.config.models[..] {
        [] => format!(
            "none is set up: add one on the workbench's Ask screen, or under [[models]] in {}",
            context.paths.config_file.display()
        ),
        models => format!("yours are {}", models.iter().map(|model| &model.name).join(", ")),
    }
}

/// Asks each server for its model's window. One that does not answer fails when it is sent a prompt.
pub fn learn_windows(context: &Context, clients: &[Client], progress: &Progress) -> Result<()> {
    progress.stage("Asking for the models' windows", 0);
    context.http.run(progress, join_all(clients.iter().map(Client::learn))).map(drop)
}

/// The models that a server offers.
pub fn offered(context: &Context, server: &Server, progress: &Progress) -> Result<Vec<Offered>> {
    let connection = Connection::new(server.clone(), &context.http);
    context.http.run(progress, connection.models())?
}

/// Adds a model to the user's config, whose comments stay, and returns all models.
pub fn add(context: &Context, model: &Model) -> Result<Vec<Model>> {
    let path = &context.paths.config_file;
    let added = || {
        let old = match std::fs::read_to_string(path) {
            Err(error) if error.kind() == ErrorKind::NotFound => String::new(),
            old => old?,
        };
        Config::parse(&old)?;
        let new = with_model(old.parse()?, model)?;
        anyhow::Ok((Config::parse(&new)?.models, new))
    };
    let (models, text) = added().with_context(|| path.display().to_string())?;
    save::write(path, text.as_bytes())?;
    Ok(models)
}

fn with_model(mut document: DocumentMut, model: &Model) -> Result<String> {
    let tokens = |tokens: usize| value(i64::try_from(tokens).unwrap_or(i64::MAX));
    let fields = [
        ("name", Some(value(&model.name))),
        ("provider", Some(value(model.provider.to_string()))),
        ("base_url", Some(value(model.base_url.as_str()))),
        ("model", Some(value(&model.model))),
        ("context_tokens", model.context_tokens.map(|window| tokens(window.get()))),
        ("api_key_env", model.api_key_env.as_ref().map(value)),
        ("input_price", model.input_price.map(value)),
        ("output_price", model.output_price.map(value)),
    ];
    let mut models = match document.remove("models").map(Item::into_array_of_tables) {
        Some(Ok(models)) => models,
        Some(Err(item)) if !item.as_array().is_some_and(|list| list.is_empty()) => {
            return Err(anyhow!("`models` is not a list of tables"));
        }
        _ => ArrayOfTables::new(),
    };
    models.push(Table::from_iter(fields.into_iter().filter_map(|(key, item)| Some((key, item?)))));
    document.insert("models", Item::ArrayOfTables(models));
    Ok(document.to_string())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::Paths;

    const MODEL: &str = "[[models]]\nname = 'a'\nprovider = 'llama-cpp'\nbase_url = 'http://127.0.0.1:1/'\nmodel = 'm\"'\ninput_price = 1.5\noutput_price = 2.0\n";

    #[test]
    fn adding_keeps_the_users_settings_and_comments_and_refuses_a_taken_name() {
        let model = Config::parse(MODEL).unwrap().models.remove(0);
        let other = MODEL.replace("'a'", "'b' # mine");
        for before in ["rng_seed = 7 # mine\nmodels = []\n[ask]\ntemperature = 1\n", &other] {
            let home = tempfile::tempdir().unwrap();
            let context = Context::new(Config::default(), Paths::under(home.path()));
            let file = &context.paths.config_file;
            std::fs::write(file, before).unwrap();
            let mut expected = Config::parse(before).unwrap();
            expected.models.push(model.clone());

            assert_eq!(add(&context, &model).unwrap(), expected.models);
            let after = std::fs::read_to_string(file).unwrap();
            assert!(after.contains("# mine") && Config::parse(&after).unwrap().ask == expected.ask);
            assert!(format!("{:#}", add(&context, &model).unwrap_err()).contains("two models"));
            assert_eq!(std::fs::read_to_string(file).unwrap(), after);
        }
    }
}
