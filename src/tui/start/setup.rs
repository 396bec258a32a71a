//! The state of the source, labels, models and references, and the dialogs that set them up.

use anyhow::Result;
use itertools::Itertools;
use ratatui::text::{Line, Span, Text};

use super::{Action, Start};
use crate::config::Api;
use crate::text::counted;
use crate::tui::jobs::Worker;
use crate::tui::layers::Layers;
use crate::tui::modal::{Pager, Picker, Prompt};
use crate::tui::opening::Opening;
use crate::tui::shell::Shell;
use crate::tui::theme;
use crate::tui::widgets::typed_path;
use crate::workflow::Context;
use crate::workflow::ask::sets;
use crate::workflow::labels::{self, Import, Status};
use crate::workflow::source::{self, Options};

pub(super) struct Installed {
    labels: Result<Vec<Status>>,
    references: Vec<String>,
}

impl Installed {
    pub fn read(context: &Context) -> Self {
        let references = context.references.iter().cloned().chain(sets::installed(context));
        Self { labels: labels::installed(context), references: references.unique().collect() }
    }

    fn describe_labels(&self, context: &Context) -> Line<'static> {
        let lists = match &self.labels {
            Ok(lists) => lists,
            Err(error) => return theme::warning(format!("{error:#}")),
        };
        let (given, stale) =
            (context.label_files.len(), lists.iter().filter(|list| list.stale).count());
        let parts = [
            (!lists.is_empty()).then(|| format!("{} installed", counted(lists.len(), "list"))),
            (given > 0).then(|| format!("{} for this run", counted(given, "file"))),
            (stale > 0).then(|| format!("{stale} out of date")),
        ];
        match parts.into_iter().flatten().join(", ") {
            text if text.is_empty() => theme::warning("none: no address can be screened"),
            text if stale > 0 => theme::warning(text),
            text => text.into(),
        }
    }
}

pub(super) fn status(item: Action, installed: Option<&Installed>, shell: &Shell) -> Line<'static> {
    let models = &shell.context.config.models;
    match (item, &shell.session.source) {
        (Action::Source, Some(source)) if source.is_live() => {
            format!("{}, which learns what you look up", source.name()).into()
        }
        (Action::Source, Some(source)) => source.name().to_owned().into(),
        (Action::Source, None) => {
            theme::warning("none chosen: files, your own node or an explorer")
        }
        (Action::Model, _) if !models.is_empty() => {
            models.iter().map(|model| &model.name).join(", ").into()
        }
        (Action::Model, _) => theme::warning("none: prompts can be copied, but not sent"),
        (Action::Labels, _) => {
            installed.map(|it| it.describe_labels(&shell.context)).unwrap_or_default()
        }
        (Action::References, _) => match installed.map(|installed| installed.references.join(", "))
        {
            Some(names) if names.is_empty() => theme::warning("none: prompts are zero-shot"),
            names => names.unwrap_or_default().into(),
        },
        _ => Line::default(),
    }
}

/// Names the hosts before anything is downloaded.
pub(super) fn labels(shell: &mut Shell) {
    let hosts = labels::update_hosts(&shell.context, &[]).unwrap_or_default().join(", ");
    let choices =
        [(format!("Download from {hosts}"), true), ("Add a list from a file…".into(), false)];
    shell.show(Picker::new("Labels", choices, move |_: &mut Start, shell, downloads| {
        let download = |shell: &mut Shell| install(shell, |worker| labels::update(&worker.context, &[], &worker.progress));
        let add = |shell: &mut Shell, text: String| {
            let path = typed_path(&text);
            install(shell, move |worker| labels::add(&worker.context, &[path], None, &Default::default(), &worker.progress));
        };
        match downloads {
            true => {
                let text = format!("This downloads public label lists from {hosts}, or from where they redirect to. They learn your IP address, and none of the addresses that you look at.");
                shell.show(Pager::new("Download labels", text).confirm_on_shell("download", download));
            }
            false => shell.show(Prompt::on_shell("Label file", add)),
        }
    }));
}

fn install(shell: &mut Shell, import: impl FnOnce(&Worker) -> Result<Import> + Send + 'static) {
    shell.try_spawn("Installing labels", import, |start: &mut Start, shell, import| {
        start.look_again();
        let mut text = Text::from_iter(import.lines());
        text.extend(theme::gap_list(&import.gaps));
        shell.show(Pager::new("Labels", text));
        shell.tell(|layers: &mut Layers, shell| layers.reload(shell));
    });
}

impl Start {
    /// Asks where transactions should come from, then goes on with `opening`.
    pub(in crate::tui) fn pick_source(&mut self, opening: Opening, shell: &mut Shell) {
        let row = |name: &str, what: String| {
            Line::from(vec![format!("{name:<18}").into(), Span::styled(what, theme::MUTED)])
        };
        let offers = source::offers(&shell.context.config)
            .into_iter()
            .filter(|offer| offer.api != Api::Core);
        let servers = offers.map(|offer| {
            (row(&offer.name, format!("{} learns what you look up", offer.host)), Some(offer.name))
        });
        // First, so that a hasty Enter sends nothing.
        let typed =
            (row("Files or a URL…", "a file, a folder, or your own Esplora server".into()), None);
        let choices = [typed].into_iter().chain(servers);
        shell.show(Picker::new("Source", choices, |_: &mut Self, shell, choice| match choice {
            Some(name) => begin_from(name, opening, shell),
            None => ask_for_source(opening, shell),
        }));
    }
}

fn ask_for_source(opening: Opening, shell: &mut Shell) {
    let spelled = |text: &str| typed_path(text).display().to_string();
    let config = shell.context.config.clone();
    let prompt = Prompt::on_shell("File, folder or Esplora URL", move |shell, text| {
        begin_from(spelled(&text), opening, shell);
    });
    shell.show(prompt.checked(move |text| source::check(&config, &Options::of(spelled(text)))));
}

fn begin_from(from: String, mut opening: Opening, shell: &mut Shell) {
    (opening.source.from, opening.at_launch) = (vec![from], false);
    opening.begin(shell);
}
