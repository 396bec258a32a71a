//! A case as one HTML file.
