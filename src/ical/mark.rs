//! The mark on each exported item, by which an import knows it again and sees what another program has changed.

use chrono::NaiveDateTime;

use super::item::{Item, Stamp};
use crate::base::text::{fingerprint, lines};
use crate::reminder::Details;
use crate::schedule::Rule;

/// Its value is the store's id, the digest of the texts and the digest of the times, with a space between.
pub const MARK: &str = "X-NUDJ-EXPORT";

/// What has become of an exported reminder.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Echo {
    /// The store that it came from. Release 0.1.0 did not say.
    pub store: Option<String>,
    pub has_other_texts: bool,
    pub has_other_times: bool,
}

pub fn of_texts(details: &Details) -> String {
    let texts = [Some(&details.message), details.note.as_ref()].map(|text| lines(text.map_or("", |text| text)));
    fingerprint(format!("{}\n{}", texts[0].trim(), texts[1].trim()).as_bytes())
}

/// `times` are the start, the added dates and the excluded ones, as they are written.
pub fn of_times(rule: Option<&Rule>, times: impl Iterator<Item = NaiveDateTime>) -> String {
    let times: String = times.map(|time| time.and_utc().timestamp().to_string()).collect();
    fingerprint(format!("{}{times}", rule.map(ToString::to_string).unwrap_or_default()).as_bytes())
}

impl Echo {
    /// Of all the items under one UID.
    pub(super) fn of(items: &[Item]) -> Option<Self> {
        items[0].is_from_nudj.then_some(())?;
        let mut echo = Self::default();
        for item in items {
            let stamps = item.start.iter().chain(&item.extra).chain(&item.excluded).map(Stamp::written);
            let is_replaced = item.is_override || item.ended.is_some();
            match item.mark.split(' ').collect::<Vec<_>>()[..] {
                [store, texts, times] => {
                    echo.store = Some(store.to_owned());
                    echo.has_other_texts |= texts != of_texts(&item.details);
                    echo.has_other_times |= is_replaced || times != of_times(item.rules.first(), stamps);
                }
                // A program that changes an item says so in one of these.
                _ => echo.has_other_times |= is_replaced || item.sequence > 0 || item.modified.is_some(),
            }
        }
        Some(echo)
    }
}
