use std::ops::Range;

/// A search with smart case: exact only if it has a capital. An empty one matches nothing.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Pattern(String);

impl Pattern {
    pub fn new(text: &str) -> Self {
        Self(text.into())
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn matches(&self, text: &str) -> bool {
        self.find(text).is_some()
    }

    /// The bytes of the first match.
    pub fn find(&self, text: &str) -> Option<Range<usize>> {
        let start = match self.0.chars().any(char::is_uppercase) {
            _ if self.is_empty() => None,
            true => text.find(&self.0),
            false => text.to_ascii_lowercase().find(&self.0),
        };
        start.map(|start| start..start + self.0.len())
    }
}
