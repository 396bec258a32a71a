//! The dialogs that choose, import and build reference sets.

use anyhow::Result;
use ratatui::text::Text;

use super::Ask;
use super::choosing::{explained, not_empty};
use super::drafting::Change;
use crate::llm::references::ReferenceSet;
use crate::text::{counted, plain};
use crate::tui::jobs::Worker;
use crate::tui::modal::{Pager, Picker, Prompt};
use crate::tui::opening::Opening;
use crate::tui::shell::Shell;
use crate::tui::start::Start;
use crate::tui::theme;
use crate::tui::widgets::typed_path;
use crate::workflow::ask::sets;
use crate::workflow::references::{self, Summary};

enum Pick {
    Set(String),
    Folder,
    Import,
    Build,
}

/// For the start screen, where there is no prompt to choose a set for.
pub fn set_up_references(shell: &mut Shell) {
    offer(Vec::new(), shell);
}

pub(super) fn choose(shell: &mut Shell) {
    let list = |worker: &Worker| references::list(&worker.context).sets;
    shell.spawn("Listing reference sets", list, |_: &mut Ask, shell, installed| {
        let simulated = shell.session.is_simulated();
        let usable = installed.iter().filter(|set| simulated || !set.record.simulated);
        let demo = simulated.then(|| (ReferenceSet::DEMO.into(), "the simulated actors".into()));
        let named = demo.into_iter().chain(usable.map(|set| (set.name.clone(), size(set))));
        let named = named.chain([(sets::NONE.into(), "zero-shot".into())]);
        let rows =
            named.map(|(name, meaning): (String, String)| (name.clone(), meaning, Pick::Set(name)));
        let folder = ("A folder…".into(), "of labelled graphs, used as it is".into(), Pick::Folder);
        offer(rows.chain([folder]).collect(), shell);
    });
}

fn offer(mut rows: Vec<(String, String, Pick)>, shell: &mut Shell) {
    rows.extend([
        (
            "Build a set…".into(),
            "from your labels; says first what it will fetch".into(),
            Pick::Build,
        ),
        (
            "Import a set…".into(),
            "a BASD folder or a BABD CSV, kept for later".into(),
            Pick::Import,
        ),
    ]);
    let rows =
        rows.into_iter().map(|(name, meaning, pick)| (explained(plain(&name), meaning), pick));
    shell.show(Picker::new("References", rows, |this: &mut Ask, shell, pick| match pick {
        Pick::Set(name) => this.use_set(name, shell),
        Pick::Build => build(shell),
        Pick::Folder => {
            let prompt = Prompt::new(
                "A folder with a folder for each class",
                |this: &mut Ask, shell, text| {
                    this.use_set(typed_path(&text).display().to_string(), shell);
                },
            );
            shell.show(prompt.checked(|text| {
                anyhow::ensure!(typed_path(text).is_dir(), "there is no such folder");
                Ok(())
            }));
        }
        Pick::Import => {
            let prompt = Prompt::on_shell("A BASD folder or a BABD CSV", |shell, text| {
                let paths = [typed_path(&text)];
                install(shell, move |worker| {
                    references::import(&worker.context, &paths, None, &worker.progress)
                });
            });
            shell.show(prompt.checked(not_empty));
        }
    }));
}

/// Fetches nothing until the user has read the plan.
pub(super) fn build(shell: &mut Shell) {
    let Some(source) = shell.session.source.clone() else {
        shell.say("References are built through a source: choose one, then ask again");
        return shell.tell(|start: &mut Start, shell| start.pick_source(Opening::default(), shell));
    };
    let plan = move |Worker { context, progress, .. }: &Worker| {
        Ok((references::plan(context, &source, None, None, progress)?, source))
    };
    shell.try_spawn("Planning references", plan, |_: &mut Ask, shell, (plan, source)| {
        let mut text = Text::from(plain(&plan.to_string()).into_owned());
        text.extend(theme::gap_list(&plan.gaps));
        shell.show(Pager::new("Build references", text).confirm_on_shell("build", move |shell| {
            install(shell, move |worker| {
                references::build(&worker.context, &source, &plan, &worker.progress)
            });
        }));
    });
}

fn install(shell: &mut Shell, make: impl FnOnce(&Worker) -> Result<Summary> + Send + 'static) {
    shell.try_spawn("Making references", make, |this: &mut Ask, shell, set| {
        let mut text = Text::from(format!("The set `{}` is kept, with {}.", set.name, size(&set)));
        text.extend(theme::gap_list(&set.record.gaps));
        shell.show(Pager::new("References", text));
        shell.tell(|start: &mut Start, _| start.look_again());
        let suits = set.record.simulated == shell.session.is_simulated();
        if suits && (set.graphs > 0 || this.drafting.wanted.from_features) {
            this.use_set(set.name, shell);
        }
    });
}

fn size(set: &Summary) -> String {
    format!("{} and {} of features", counted(set.graphs, "graph"), counted(set.feature_rows, "row"))
}

impl Ask {
    fn use_set(&mut self, name: String, shell: &mut Shell) {
        self.drafting.opened = None;
        self.change(Change::Content, shell, |wanted| wanted.set = Some(name));
    }
}
