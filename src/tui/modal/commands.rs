//! Help and the palette: two lists from the one table of actions.

use itertools::Itertools;
use ratatui::text::{Line, Span};

use super::Picker;
use crate::tui::action::{ActionId, Actions, Common, Global};
use crate::tui::app::{App, all_actions};
use crate::tui::theme;

pub(in crate::tui) fn help(app: &App) -> Picker {
    let actions = [app.shown().actions(), Common::ids(), Global::ids()].concat();
    list(app, format!("Keys of {:?}", app.shown().tab()), actions)
}

pub(in crate::tui) fn palette(app: &App) -> Picker {
    let mut actions = all_actions();
    actions.sort_by_key(|action| action.scope != app.shown().scope());
    list(app, "All actions".into(), actions)
}

fn list(app: &App, title: String, actions: Vec<ActionId>) -> Picker {
    let row = |action: ActionId| {
        let keys = app.shell.keys.keys(action).join(" ");
        let mut line = Line::from(Span::styled(format!("{keys:<11} "), theme::KEY));
        let elsewhere = app.screens.iter().find(|screen| screen.scope() == action.scope);
        if let Some(screen) = elsewhere.filter(|screen| screen.tab() != app.shown().tab()) {
            line.push_span(Span::styled(format!("{:?}: ", screen.tab()), theme::MUTED));
        }
        line.push_span(action.description);
        (line, action)
    };
    Picker::build(title, actions.into_iter().map(row), |action| {
        Box::new(move |app| app.perform(action))
    })
}
