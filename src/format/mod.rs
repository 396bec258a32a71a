//! Graph texts and their token counts.
