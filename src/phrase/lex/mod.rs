//! The words of a phrase, and a cursor over them.

pub mod cursor;
pub mod token;
pub mod words;
