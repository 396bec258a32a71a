//! Prompts, model providers and replies.
