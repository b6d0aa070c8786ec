//! The mark on each exported item, by which an import knows it again and sees what another program has changed.

use chrono::NaiveDateTime;

use super::draft::Echo;
use super::item::CalendarItem;
use super::value::TimeValue;
use crate::base::text::{fingerprint, lines};
use crate::reminder::Details;
use crate::schedule::Rule;

/// The digest of the message and the note.
pub(super) fn of_texts(details: &Details) -> String {
    let message = lines(&details.message);
    let note = lines(details.note.as_deref().unwrap_or_default());
    fingerprint(format!("{}\n{}", message.trim(), note.trim()).as_bytes())
}

/// The digest of a rule and of `times`, which are the start, the added dates and the excluded ones, as they are
/// written.
pub(super) fn of_times(rule: Option<&Rule>, times: impl Iterator<Item = NaiveDateTime>) -> String {
    let times: String = times.map(|time| time.and_utc().timestamp().to_string()).collect();
    fingerprint(format!("{}{times}", rule.map(ToString::to_string).unwrap_or_default()).as_bytes())
}

impl Echo {
    /// Compares the items under one UID with their marks. It is `None` unless nudj exported them.
    pub(super) fn of(items: &[CalendarItem]) -> Option<Self> {
        if !items[0].is_from_nudj {
            return None;
        }
        let mut echo = Self::default();
        for item in items {
            let written = item.start.iter().chain(&item.extra).chain(&item.excluded).map(TimeValue::written);
            let is_replaced = item.is_override || item.ended.is_some();
            match item.mark.split(' ').collect::<Vec<_>>()[..] {
                [store, texts, times] => {
                    echo.store = Some(store.to_owned());
                    echo.has_other_texts |= texts != of_texts(&item.details);
                    echo.has_other_times |= is_replaced || times != of_times(item.rules.first(), written);
                }
                // Release 0.1.0 wrote no mark, but a program that changes an item raises SEQUENCE or sets
                // LAST-MODIFIED.
                _ => echo.has_other_times |= is_replaced || item.sequence > 0 || item.modified.is_some(),
            }
        }
        Some(echo)
    }
}
