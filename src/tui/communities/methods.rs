//! Finding the communities again: by another method, or under other wallet rules.

use std::sync::Arc;

use anyhow::Result;
use ratatui::text::{Line, Span};

use super::Communities;
use crate::community::{Analysis, Estimate, Method, Options, UserGraph};
use crate::label::Labels;
use crate::tui::analysis::ANALYSING;
use crate::tui::jobs::Worker;
use crate::tui::modal::{Pager, Picker};
use crate::tui::shell::Shell;
use crate::tui::theme;
use crate::workflow::communities;

pub fn pick(shell: &mut Shell) {
    let rows = Method::ALL.iter().map(|&method| {
        let name = format!("{:<18}{:<12}", method.to_string(), method.kind().to_string());
        (Line::from(vec![name.into(), Span::styled(gist(method), theme::MUTED)]), method)
    });
    let shown = Method::ALL.iter().position(|&method| method == current(shell));
    let picker =
        Picker::new("Method", rows, |_: &mut Communities, shell, method| run(method, shell));
    shell.show(picker.starting_at(shown.unwrap_or(0)));
}

fn gist(method: Method) -> &'static str {
    match method {
        Method::Louvain => "modularity; the paper's choice",
        Method::Leiden => "modularity, refined",
        Method::LabelPropagation => "quick, with smaller communities",
        Method::Spectral => "eigenvectors and k-means",
        Method::Node2vec => "random walks and DBSCAN",
        Method::Cpm => "chains of cliques",
        Method::Demon => "merged neighbourhoods",
        Method::Bigclam => "matrix factorisation",
        Method::Ppr => "PageRank around the seed",
        Method::HeatKernel => "diffusion around the seed",
    }
}

fn current(shell: &Shell) -> Method {
    let shown = shell.session.analysis.as_ref().map(|analysis| analysis.options.method);
    shown.unwrap_or(shell.context.config.communities.method)
}

/// After the wallet rules changed. The old communities go at once, as they no longer follow them.
pub fn run_again(shell: &mut Shell) {
    let method = current(shell);
    shell.session.analysis = None;
    run(method, shell);
}

/// Asks first if the method would take long or need much memory.
fn run(method: Method, shell: &mut Shell) {
    let Some(exploration) = shell.session.exploration.clone() else { return };
    let Some(ledger) = exploration.ledger.clone() else { return };
    let excluded = shell.session.annotations.excluded_merges.iter().copied();
    let rules = shell.context.config.wallet_rules(excluded);
    let users = shell.session.analysis.as_ref().map(|analysis| analysis.users.clone());
    let plan = move |worker: &Worker| {
        let users =
            users.map_or_else(|| communities::user_graph(ledger, &rules, &worker.progress), Ok)?;
        let options =
            communities::options(&worker.context, &users, method, exploration.seed.as_deref())?;
        let notice = Estimate::of(&users.graph, &options).notice();
        worker.progress.check()?;
        Ok((Run { users, labels: exploration.labels.clone(), options }, notice))
    };
    shell.try_spawn(ANALYSING, plan, |_: &mut Communities, shell, (run, notice)| match notice {
        // A slow method is not kept, since it would then start unasked.
        None => {
            shell.context.config.communities.method = run.options.method;
            shell.save_settings();
            run.start(shell);
        }
        Some(notice) => {
            let agreed = |_: &mut Communities, shell: &mut Shell| run.start(shell);
            shell.show(Pager::new("Before it starts", notice).confirm("run", agreed));
        }
    });
}

struct Run {
    users: Arc<UserGraph>,
    labels: Arc<Labels>,
    options: Options,
}

impl Run {
    fn start(self, shell: &mut Shell) {
        // More can have been loaded while the question was open.
        let ledger = shell.session.exploration.as_ref().and_then(|it| it.ledger.as_ref());
        if !ledger.is_some_and(|ledger| Arc::ptr_eq(ledger, &self.users.ledger)) {
            return run(self.options.method, shell);
        }
        let detect = move |worker: &Worker| -> Result<Arc<Analysis>> {
            let Self { users, labels, options } = self;
            communities::detect(&worker.context, users, labels, options, &worker.progress)
        };
        shell.try_spawn(ANALYSING, detect, |_: &mut Communities, shell, analysis| {
            shell.session.analysis = Some(analysis);
        });
    }
}
