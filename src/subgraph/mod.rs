//! The hop layers around a seed, and their CETraS samples.
