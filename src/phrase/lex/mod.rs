//! The words of a phrase, and a cursor over them.

pub(crate) mod cursor;
pub(crate) mod token;
pub(crate) mod words;
