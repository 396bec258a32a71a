//! The keys of the config, checked and looked up.

use std::collections::{BTreeMap, HashMap};

use anyhow::{Context, Result, bail};
use crokey::{KeyCombination, KeyCombinationFormat};
use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

use super::action::{ActionId, Actions, Common, Global};

pub struct Keymap {
    keys: HashMap<ActionId, Vec<KeyCombination>>,
    actions: HashMap<(&'static str, KeyCombination), ActionId>,
}

const EVERYWHERE: [&str; 2] = [Global::SCOPE, Common::SCOPE];

impl Keymap {
    pub fn new(
        configured: &BTreeMap<String, BTreeMap<String, Vec<String>>>,
        known: &[ActionId],
    ) -> Result<Self> {
        let mut map = Self { keys: HashMap::new(), actions: HashMap::new() };
        for (scope, bindings) in configured {
            for (name, keys) in bindings {
                let action = known.iter().find(|id| id.scope == scope && id.name == name);
                let action = *action.with_context(|| {
                    format!("keys.{scope}.{name} in the config is not an action")
                })?;
                for key in keys {
                    map.bind(action, key).with_context(|| format!("keys.{scope}.{name}"))?;
                }
            }
        }
        Ok(map)
    }

    fn bind(&mut self, action: ActionId, spelled: &str) -> Result<()> {
        let key = parse(spelled)?;
        let meets = |scope: &str| {
            scope == action.scope
                || EVERYWHERE.contains(&scope)
                || EVERYWHERE.contains(&action.scope)
        };
        let rivals =
            self.actions.iter().filter(|((scope, bound), _)| *bound == key && meets(scope));
        if let Some((scope, name)) = rivals.map(|(_, rival)| (rival.scope, rival.name)).min() {
            bail!("{spelled:?} is also bound to keys.{scope}.{name}: give one of them another key");
        }
        self.actions.insert((action.scope, key), action);
        self.keys.entry(action).or_default().push(key);
        Ok(())
    }

    /// What a key does on the screen with this scope.
    pub fn action(&self, scope: &'static str, key: KeyEvent) -> Option<ActionId> {
        let key = combination(key);
        EVERYWHERE
            .iter()
            .chain([&scope])
            .find_map(|&scope| self.actions.get(&(scope, key)))
            .copied()
    }

    pub fn common(&self, key: KeyEvent) -> Option<Common> {
        self.action(Common::SCOPE, key).and_then(Common::from_id)
    }

    pub fn keys(&self, action: ActionId) -> impl Iterator<Item = String> {
        self.keys.get(&action).into_iter().flatten().map(|&key| spell(key))
    }

    /// The key to name in a message; the palette's if the action has none.
    pub fn key(&self, action: impl Actions) -> String {
        self.keys(action.id()).chain(self.keys(Global::Palette.id())).next().unwrap_or_default()
    }
}

fn parse(spelled: &str) -> Result<KeyCombination> {
    // crokey lowers the case of letters, which would make "G" mean "g".
    match spelled.parse::<char>() {
        Ok(letter) => Ok(combination(KeyCode::Char(letter).into())),
        Err(_) => Ok(combination(crokey::parse(spelled)?.into())),
    }
}

/// Terminals disagree on whether `?` or `+` comes with Shift.
fn combination(mut key: KeyEvent) -> KeyCombination {
    if matches!(key.code, KeyCode::Char(c) if !c.is_alphabetic()) {
        key.modifiers.remove(KeyModifiers::SHIFT);
    }
    KeyCombination::new(key.code, key.modifiers).normalized()
}

fn spell(key: KeyCombination) -> String {
    let event: KeyEvent = key.into();
    match event.code {
        KeyCode::Char('-') if event.modifiers.is_empty() => "-".into(),
        KeyCode::BackTab => "Shift-Tab".into(),
        KeyCode::Up | KeyCode::Down | KeyCode::Left | KeyCode::Right
            if !event.modifiers.is_empty() =>
        {
            key.to_string()
        }
        KeyCode::Up => "↑".into(),
        KeyCode::Down => "↓".into(),
        KeyCode::Left => "←".into(),
        KeyCode::Right => "→".into(),
        _ => KeyCombinationFormat::default().with_implicit_shift().to_string(key),
    }
}

/// The key event that a spelling such as `ctrl-d` stands for.
pub fn key_event(spelled: &str) -> Result<KeyEvent> {
    Ok(parse(spelled)?.into())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::Config;
    use crate::tui::app::all_actions;

    fn keymap(user: &str) -> Result<Keymap> {
        Keymap::new(&Config::parse(user).unwrap().keys, &all_actions())
    }

    #[test]
    fn every_action_is_described_and_has_a_line_in_the_default_config() {
        let keys = Config::default().keys;
        for action in all_actions() {
            assert!(!action.description.is_empty(), "{action:?}");
            assert!(keys[action.scope].contains_key(action.name), "{action:?}");
        }
    }

    #[test]
    fn arrows_and_vim_keys_both_work_and_capitals_differ() {
        let keys = keymap("").unwrap();
        let common = |key| keys.common(key_event(key).unwrap());
        assert_eq!([common("j"), common("down")], [Some(Common::Down); 2]);
        assert_eq!([common("g"), common("G")], [Some(Common::Top), Some(Common::Bottom)]);
    }

    #[test]
    fn a_rebound_key_replaces_the_default() {
        let keys = keymap("keys.global.quit = ['ctrl-q']").unwrap();
        assert_eq!(keys.action("layers", key_event("q").unwrap()), None);
        assert_eq!(keys.key(Global::Quit), "Ctrl-q");
    }

    #[test]
    fn mistakes_name_the_setting() {
        let error = |user| format!("{:#}", keymap(user).err().unwrap());
        assert!(error("keys.global.quit = ['j']").contains("also bound to keys.common.down"));
        assert!(error("keys.global.leave = ['x']").contains("keys.global.leave"));
        assert!(error("keys.global.quit = ['hyper-x']").contains("keys.global.quit"));
    }
}
