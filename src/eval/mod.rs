//! The three levels of evaluation.
