//! A seeded simulation of a small economy.
