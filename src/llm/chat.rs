use serde::{Deserialize, Serialize};
use serde_json::Value;

/// What a model is sent: a conversation that ends with the user's turn.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Chat {
    pub messages: Vec<Message>,
    /// The JSON Schema that the reply must follow.
    pub schema: Option<Value>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Message {
    pub role: Role,
    pub content: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    User,
    Assistant,
}

impl Chat {
    pub fn new(prompt: impl Into<String>, schema: Option<Value>) -> Self {
        Self { messages: vec![Message { role: Role::User, content: prompt.into() }], schema }
    }

    /// This conversation, its reply and one more question, which is answered in prose.
    pub fn followed_by(mut self, reply: &str, question: &str) -> Self {
        self.messages.push(Message { role: Role::Assistant, content: reply.into() });
        self.messages.push(Message { role: Role::User, content: question.into() });
        Self { schema: None, ..self }
    }
}
