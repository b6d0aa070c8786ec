//! What every other part uses: problems, safe text and English wording.

pub mod english;
pub mod problem;
pub mod text;
