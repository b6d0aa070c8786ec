//! The fields of a definition, and the versions that edits give them.

use serde::{Deserialize, Serialize};

use super::{Reminder, Serial};
use crate::zone::Instant;

/// How many of its latest versions a field remembers.
const VERSIONS_KEPT: usize = 8;

/// A part of the definition that is edited and merged as a whole.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Field {
    Message,
    Note,
    Url,
    Location,
    Urgent,
    Warnings,
    Nag,
    Expiry,
    Channels,
    /// The schedule together with its timing.
    Schedule,
    /// Whether it has this tag, which is in lower case.
    Tag(String),
    /// It has no value. It gets a version when the user goes on with a reminder whose task was deleted, so that this
    /// counts as an edit, which a machine that has removed the reminder takes it back for.
    PutBack,
}

impl Field {
    /// The fields that every reminder has.
    pub const COMMON: [Self; 10] = [
        Self::Message,
        Self::Note,
        Self::Url,
        Self::Location,
        Self::Urgent,
        Self::Warnings,
        Self::Nag,
        Self::Expiry,
        Self::Channels,
        Self::Schedule,
    ];
}

/// For each field that has been edited, its latest versions, oldest first. In a merge, the side whose last version is
/// higher wins. The earlier versions show whether the winning edit was made in knowledge of the losing one.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Versions(Vec<(Field, Vec<Serial>)>);

impl Versions {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn of(&self, field: &Field) -> &[Serial] {
        match self.0.iter().find(|(each, _)| each == field) {
            Some((_, serials)) => serials,
            None => &[],
        }
    }

    /// The versions of all the fields.
    pub(super) fn all(&self) -> Vec<Serial> {
        let mut all = Vec::new();
        for (_, serials) in &self.0 {
            all.extend_from_slice(serials);
        }
        all
    }

    pub(super) fn set(&mut self, field: &Field, serials: Vec<Serial>) {
        self.0.retain(|(each, _)| each != field);
        if !serials.is_empty() {
            self.0.push((field.clone(), serials));
            self.0.sort();
        }
    }
}

/// Whether the edit that wins a merge was made without knowing of the edit that loses. Each is given as its field's
/// versions. A losing version that is older than all that the winner remembers is taken as known.
pub(super) fn overrules(winner: &[Serial], loser: &[Serial]) -> bool {
    let Some(lost) = loser.last() else { return false };
    let is_forgotten = winner.len() == VERSIONS_KEPT && *lost < winner[0];
    !winner.contains(lost) && !is_forgotten
}

impl Reminder {
    /// Every field that either reminder has, or has had.
    pub(super) fn fields(&self, other: &Self) -> Vec<Field> {
        let mut fields = Field::COMMON.to_vec();
        for side in [self, other] {
            let tags = side.details.tags.iter().map(|tag| Field::Tag(tag.to_lowercase()));
            for field in tags.chain(side.versions.0.iter().map(|(field, _)| field.clone())) {
                if !fields.contains(&field) {
                    fields.push(field);
                }
            }
        }
        fields
    }

    pub(super) fn agrees_on(&self, field: &Field, other: &Self) -> bool {
        let ours = &self.details;
        let theirs = &other.details;
        match field {
            Field::Message => ours.message == theirs.message,
            Field::Note => ours.note == theirs.note,
            Field::Url => ours.url == theirs.url,
            Field::Location => ours.location == theirs.location,
            Field::Urgent => ours.urgent == theirs.urgent,
            Field::Warnings => ours.warn == theirs.warn,
            Field::Nag => ours.nag == theirs.nag && ours.nag_limit == theirs.nag_limit,
            Field::Expiry => ours.expire == theirs.expire,
            Field::Channels => ours.via == theirs.via,
            Field::Schedule => self.schedule == other.schedule && self.timing == other.timing,
            Field::Tag(tag) => ours.has_tag(tag) == theirs.has_tag(tag),
            Field::PutBack => true,
        }
    }

    pub(super) fn copy_field(&mut self, field: &Field, from: &Self, now: Instant) {
        let ours = &mut self.details;
        let theirs = &from.details;
        match field {
            Field::Message => ours.message = theirs.message.clone(),
            Field::Note => ours.note = theirs.note.clone(),
            Field::Url => ours.url = theirs.url.clone(),
            Field::Location => ours.location = theirs.location.clone(),
            Field::Urgent => ours.urgent = theirs.urgent,
            Field::Warnings => {
                ours.warn = theirs.warn.clone();
                self.drop_past_warnings(now);
            }
            Field::Nag => {
                ours.nag = theirs.nag;
                ours.nag_limit = theirs.nag_limit;
            }
            Field::Expiry => ours.expire = theirs.expire,
            Field::Channels => ours.via = theirs.via.clone(),
            Field::Schedule => {
                self.schedule = from.schedule.clone();
                self.zone = from.zone.clone();
                self.timing = from.timing;
            }
            Field::Tag(tag) => {
                ours.tags.retain(|own| own.to_lowercase() != *tag);
                ours.tags.extend(theirs.tags.iter().filter(|own| own.to_lowercase() == *tag).cloned());
            }
            Field::PutBack => {}
        }
    }

    /// Gives a field that was just edited its next version.
    pub fn give_a_version(&mut self, field: &Field, now: Instant) {
        let counter = self.ledger.next_counter(now);
        self.push_version(field, counter);
    }

    /// Adds a version to a field. Its digest is of the whole definition, so that two machines that make different edits
    /// in the same second get different versions.
    fn push_version(&mut self, field: &Field, counter: i64) {
        let mut serials = self.versions.of(field).to_vec();
        let content = (&self.details, self.schedule.due(), self.schedule.anchor());
        let rules: Vec<String> = self.schedule.series().iter().map(ToString::to_string).collect();
        serials.push(Serial::new(counter, &(content, rules, self.timing)));
        serials.drain(..serials.len().saturating_sub(VERSIONS_KEPT));
        self.versions.set(field, serials);
    }

    /// Makes every field of a new reminder win over those of an earlier one with its uid, which a server may still
    /// have.
    pub fn give_every_field_a_version(&mut self, now: Instant) {
        self.timing.answers_after = self.ledger.next_counter(now) - 1;
        for field in self.fields(self) {
            self.give_a_version(&field, now);
        }
    }

    /// Gives a version to each field that is not as it was `before` an edit.
    pub(super) fn give_versions(&mut self, before: &Self, now: Instant) {
        for field in self.fields(before) {
            if !self.agrees_on(&field, before) {
                self.give_a_version(&field, now);
            }
        }
    }

    /// Release 0.2 had no versions. This gives one to each field that has changed since the last sync under it, with a
    /// counter that is below that of any later edit.
    pub fn give_versions_since(&mut self, last_synced: &Self, counter: i64) {
        for field in self.fields(last_synced) {
            let is_the_same = match field {
                Field::Schedule => self.schedule == last_synced.schedule,
                _ => self.agrees_on(&field, last_synced),
            };
            if !is_the_same && self.versions.of(&field).is_empty() {
                self.push_version(&field, counter);
            }
        }
    }
}
