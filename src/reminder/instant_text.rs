//! An instant in a reminder's JSON, written and read as a [`Moment`] is.
//!
//! The text is the same as chrono's own, but chrono's parser is three times slower, and `list` reads several a row.

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::schedule::Moment;
use crate::zone::Instant;

pub(super) fn serialize<S: Serializer>(at: &Instant, serializer: S) -> Result<S::Ok, S::Error> {
    Moment::Instant(*at).serialize(serializer)
}

pub(super) fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Instant, D::Error> {
    match Moment::deserialize(deserializer)? {
        Moment::Instant(at) => Ok(at),
        Moment::Wall(wall) => Err(de::Error::custom(format!("{wall} lacks the Z of an instant"))),
    }
}
