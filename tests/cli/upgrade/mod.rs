//! What earlier releases stored opens whole.

mod from_0_1;
pub mod from_0_2;
