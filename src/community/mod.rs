//! Communities of the user graph: detection, quality and evidence.
