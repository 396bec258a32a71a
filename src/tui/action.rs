//! What a key can do. An action's doc comment is its text in help and the palette, and its keys
//! are in `config.toml` under `[keys.SCOPE]`.

use strum::{EnumMessage, IntoStaticStr, VariantArray};

/// An enum of actions. Derive `Clone, Copy, VariantArray, IntoStaticStr, EnumMessage`, with
/// `#[strum(serialize_all = "snake_case")]`.
pub trait Actions: Copy + VariantArray + Into<&'static str> + EnumMessage {
    const SCOPE: &'static str;

    fn id(self) -> ActionId {
        let description = self.get_documentation().unwrap_or_default();
        ActionId { scope: Self::SCOPE, name: self.into(), description }
    }

    fn ids() -> Vec<ActionId> {
        Self::VARIANTS.iter().map(|action| action.id()).collect()
    }

    fn from_id(id: ActionId) -> Option<Self> {
        Self::VARIANTS.iter().copied().find(|action| action.id() == id)
    }
}

/// Any action, whichever enum it is from.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct ActionId {
    pub scope: &'static str,
    pub name: &'static str,
    pub description: &'static str,
}

/// One entry of the footer: the first key of each action, then a word or two.
#[derive(Debug, Clone)]
pub struct Hint {
    pub actions: Vec<ActionId>,
    pub text: String,
}

impl Hint {
    pub fn new(action: impl Actions, text: impl Into<String>) -> Self {
        Self { actions: vec![action.id()], text: text.into() }
    }

    /// Reads `+/- size`.
    pub fn pair<A: Actions>(first: A, second: A, text: impl Into<String>) -> Self {
        Self { actions: vec![first.id(), second.id()], text: text.into() }
    }
}

/// The same on every screen; the shell carries them out.
#[derive(Debug, Clone, Copy, PartialEq, Eq, VariantArray, IntoStaticStr, EnumMessage)]
#[strum(serialize_all = "snake_case")]
pub enum Global {
    /// Go to the start screen, to open another address, file or case
    Start,
    /// Go to Layers
    Layers,
    /// Go to Ask
    Ask,
    /// Go to Communities
    Communities,
    /// Go to Trace
    Trace,
    /// Go to Queue
    Queue,
    /// Show what the case holds, and save a copy to hand over
    Case,
    /// Write the case as one HTML report
    Report,
    /// List what the data lacks
    Gaps,
    /// Show the keys of this screen
    Help,
    /// Find any action by name
    Palette,
    /// Turn the mouse on or off
    Mouse,
    /// Suspend to the shell
    Suspend,
    /// Cancel running work, or else quit
    Interrupt,
    /// Quit
    Quit,
}

impl Actions for Global {
    const SCOPE: &'static str = "global";
}

/// The same keys everywhere; each screen gives them its meaning.
#[derive(Debug, Clone, Copy, PartialEq, Eq, VariantArray, IntoStaticStr, EnumMessage)]
#[strum(serialize_all = "snake_case")]
pub enum Common {
    /// Move up
    Up,
    /// Move down
    Down,
    /// Move left
    Left,
    /// Move right
    Right,
    /// Go to the top
    Top,
    /// Go to the bottom
    Bottom,
    /// Move a page up
    PageUp,
    /// Move a page down
    PageDown,
    /// Move half a page up
    HalfPageUp,
    /// Move half a page down
    HalfPageDown,
    /// Go to the next pane
    NextPane,
    /// Go to the previous pane
    PreviousPane,
    /// Open what is chosen
    Open,
    /// Cancel or go back
    Back,
    /// Search
    Search,
    /// Go to the next match
    NextMatch,
    /// Go to the previous match
    PreviousMatch,
    /// Copy what is chosen, in full
    Copy,
    /// Export to a file
    Export,
}

impl Actions for Common {
    const SCOPE: &'static str = "common";
}
