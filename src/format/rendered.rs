use crate::subgraph::NodeId;

/// What a line is about.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Subject {
    /// The header of this layer.
    Layer(u32),
    Node(NodeId),
    /// The compact format's legend, or any line of a format that has no line for each node.
    Other,
}

/// A graph's text, in lines that know their subjects.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Rendered {
    pub(super) text: String,
    /// Where each line ends, after its newline.
    ends: Vec<(usize, Subject)>,
}

impl Rendered {
    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn into_text(self) -> String {
        self.text
    }

    pub fn line_count(&self) -> usize {
        self.ends.len()
    }

    /// A line without its newline, counted from 0.
    pub fn line(&self, number: usize) -> Option<(&str, Subject)> {
        let &(end, subject) = self.ends.get(number)?;
        let start = number.checked_sub(1).map_or(0, |before| self.ends[before].0);
        Some((&self.text[start..end - 1], subject))
    }

    pub fn lines(&self) -> impl Iterator<Item = (&str, Subject)> {
        (0..self.line_count()).filter_map(|number| self.line(number))
    }

    pub fn line_of(&self, subject: Subject) -> Option<usize> {
        self.ends.iter().position(|&(_, other)| other == subject)
    }

    pub(super) fn put(&mut self, text: &str) -> &mut Self {
        self.text.push_str(text);
        self
    }

    pub(super) fn number(&mut self, number: impl itoa::Integer) -> &mut Self {
        self.put(itoa::Buffer::new().format(number))
    }

    pub(super) fn end_line(&mut self, subject: Subject) {
        self.text.push('\n');
        self.ends.push((self.text.len(), subject));
    }

    pub(super) fn put_lines(&mut self, text: &str) {
        for line in text.lines() {
            self.put(line).end_line(Subject::Other);
        }
    }
}
