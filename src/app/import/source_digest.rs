//! The digest of its item that an imported reminder keeps in `Origin::source`. The next import compares it, to tell
//! what has changed in the item from what the user has edited.
//!
//! It has the form `item+link+location+open`, without empty parts at the end. The link and the location have digests
//! of their own since release 0.2 did not read them, and an item that it imported must not seem to have changed.

use anyhow::Result;

use crate::app::backup::digest;
use crate::base::text::fingerprint;
use crate::ical::{Incoming, Nature};
use crate::schedule::Schedule;
use crate::zone::Instant;

/// The start of the digest of an item that some nudj had exported.
pub(super) const FROM_NUDJ: &str = "nudj:";

/// A digest that matches no item, so that the next import of the item updates the reminder.
pub(super) const OUTDATED: &str = "outdated";

const SEPARATOR: char = '+';

/// The parts of a digest. One that the item lacks is empty.
pub(super) struct DigestParts<'a> {
    pub item: &'a str,
    pub url: &'a str,
    pub location: &'a str,
    /// The first occurrence of a repeating task that was not completed.
    pub open: Option<Instant>,
}

impl<'a> DigestParts<'a> {
    pub(super) fn of(source: &'a str) -> Self {
        let mut parts = source.split(SEPARATOR);
        let item = parts.next().unwrap_or_default();
        let url = parts.next().unwrap_or_default();
        let location = parts.next().unwrap_or_default();
        let open = parts.next().and_then(|seconds| Instant::from_timestamp_secs(seconds.parse().ok()?));
        Self { item, url, location, open }
    }
}

/// A digest of all that an item says.
pub(super) fn source_of(draft: &Incoming) -> Result<String> {
    let timing = draft.timing.as_ref().map(|(schedule, _)| schedule);
    let prefix = if draft.nature == Nature::Exported { FROM_NUDJ } else { "" };
    let mut source = format!("{prefix}{}", digest(&draft.details, timing)?);
    if let Ok(schedule) = timing
        && let Some(year) = schedule.since
    {
        source.push_str(&format!("-{year}"));
    }
    for text in [&draft.details.url, &draft.details.location] {
        source.push(SEPARATOR);
        if let Some(text) = text {
            source.push_str(&fingerprint(text.as_bytes()));
        }
    }
    if let Nature::Task { open: Some(open), .. } = draft.nature
        && timing.is_ok_and(Schedule::is_series)
    {
        source.push_str(&format!("{SEPARATOR}{}", open.at.timestamp()));
    }
    Ok(source.trim_end_matches(SEPARATOR).to_owned())
}
