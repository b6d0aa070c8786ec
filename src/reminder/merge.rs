//! The versions of a definition's fields, and the two operations on them: a merge, and the reversal of a change.

use serde::{Deserialize, Serialize};

use super::{Act, Answer, Gap, Reminder, Serial};
use crate::zone::Instant;

/// How many of its earlier versions a field names.
const VERSIONS_KEPT: usize = 8;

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
    /// With its timing.
    Schedule,
    /// Whether it has this tag, which is in lower case.
    Tag(String),
    /// It has no value. Its version says that the user has had its deleted task put back on the list.
    PutBack,
}

impl Field {
    /// Those that every reminder has.
    pub const PLAIN: [Self; 10] = [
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

/// For each field that has been edited, its latest versions, oldest first. The highest last one wins a merge, and the
/// others tell an edit that knew of a version from one that overrules it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Versions(Vec<(Field, Vec<Serial>)>);

#[derive(Debug, Default)]
pub struct Merged {
    pub has_changed: bool,
    /// The fields that both sides had edited, in which ours gave way, and in which theirs did.
    pub ours_overruled: Vec<Field>,
    pub theirs_overruled: Vec<Field>,
}

impl Versions {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    fn of(&self, field: &Field) -> &[Serial] {
        self.0.iter().find(|(each, _)| each == field).map_or(&[], |(_, serials)| serials)
    }

    fn set(&mut self, field: &Field, serials: Vec<Serial>) {
        self.0.retain(|(each, _)| each != field);
        if !serials.is_empty() {
            self.0.push((field.clone(), serials));
            self.0.sort();
        }
    }
}

/// Whether a field with these versions was edited without knowing of the last of some others.
fn overrules(winner: &[Serial], loser: &[Serial]) -> bool {
    let Some(lost) = loser.last() else { return false };
    let is_forgotten = winner.len() == VERSIONS_KEPT && *lost < winner[0];
    !winner.contains(lost) && !is_forgotten
}

impl Reminder {
    /// Every field that either has, or has had.
    fn fields(&self, other: &Self) -> Vec<Field> {
        let mut fields = Field::PLAIN.to_vec();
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

    fn agrees_on(&self, field: &Field, other: &Self) -> bool {
        let (ours, theirs) = (&self.details, &other.details);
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

    fn copy(&mut self, field: &Field, from: &Self, now: Instant) {
        let (ours, theirs) = (&mut self.details, &from.details);
        match field {
            Field::Message => ours.message = theirs.message.clone(),
            Field::Note => ours.note = theirs.note.clone(),
            Field::Url => ours.url = theirs.url.clone(),
            Field::Location => ours.location = theirs.location.clone(),
            Field::Urgent => ours.urgent = theirs.urgent,
            Field::Warnings => {
                ours.warn = theirs.warn.clone();
                self.forgo_warnings(now);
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
        let counter = self.ledger.count(now);
        self.give_the_version(field, counter);
    }

    fn give_the_version(&mut self, field: &Field, counter: i64) {
        let mut serials = self.versions.of(field).to_vec();
        let content = format!("{:?}{:?}{:?}", self.details, self.schedule.due(), self.schedule.anchor());
        let rules: Vec<String> = self.schedule.series().iter().map(ToString::to_string).collect();
        serials.push(Serial::new(counter, &(content, rules, self.timing)));
        serials.drain(..serials.len().saturating_sub(VERSIONS_KEPT));
        self.versions.set(field, serials);
    }

    /// Has every field of a new reminder win over those of an earlier one with its uid, which a server may still have.
    pub fn give_every_field_a_version(&mut self, now: Instant) {
        self.timing.answers_after = self.ledger.count(now) - 1;
        for field in self.fields(&self.clone()) {
            self.give_a_version(&field, now);
        }
    }

    /// A script that adds one key on a second machine would start the series afresh there, in another week and without
    /// what is waiting. So a copy that meets an earlier one for the first time has its schedule give way.
    pub fn defer_to_an_earlier_copy(&mut self, theirs: &Self) {
        if self.origin.key().is_some() && theirs.origin.created_at < self.origin.created_at {
            self.origin.created_at = theirs.origin.created_at;
            self.versions.set(&Field::Schedule, vec![Serial::default()]);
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
                self.give_the_version(&field, counter);
            }
        }
    }

    /// Takes the answers that it lacks, and each field of which `theirs` has the later version. The result does not
    /// depend on the order of merges. The whole ledger has to be loaded.
    pub fn merge(&mut self, theirs: &Self, now: Instant) -> Merged {
        debug_assert!(self.ledger.settled.is_none());
        let mut merged = Merged::default();
        for field in self.fields(theirs) {
            let (own, other) = (self.versions.of(&field).to_vec(), theirs.versions.of(&field));
            let differs = !self.agrees_on(&field, theirs);
            let is_an_edit = differs && (field != Field::Schedule || self.schedule != theirs.schedule);
            let takes_theirs = match own.last().cmp(&other.last()) {
                std::cmp::Ordering::Equal => differs && self.gives_way_in_a_tie(&field, theirs),
                order => order.is_lt(),
            };
            if !takes_theirs {
                if is_an_edit && overrules(&own, other) {
                    merged.theirs_overruled.push(field);
                }
                continue;
            }
            if is_an_edit && (own == other || overrules(other, &own)) && !matches!(field, Field::Tag(_)) {
                merged.ours_overruled.push(field.clone());
            }
            if differs {
                self.copy(&field, theirs, now);
            }
            self.versions.set(&field, other.to_vec());
            merged.has_changed = true;
        }
        let mut tags = std::mem::take(&mut self.details.tags);
        tags.sort_by_key(|tag| self.versions.of(&Field::Tag(tag.to_lowercase())).last().copied());
        self.details.tags = tags;
        merged.has_changed |= self.note_what_is_missing(theirs);
        for answer in theirs.ledger.answers() {
            merged.has_changed |= self.ledger.insert(answer.clone());
        }
        self.ledger.counter = self.ledger.counter.max(theirs.ledger.counter);
        self.settle(now);
        merged
    }

    /// Two values have one version only if neither has any, as after an upgrade or two imports of one item.
    fn gives_way_in_a_tie(&self, field: &Field, theirs: &Self) -> bool {
        match field {
            Field::Tag(tag) => theirs.details.has_tag(tag),
            // The one that has come further knows more.
            Field::Schedule if self.schedule == theirs.schedule => {
                theirs.timing.opens.naive() >= self.timing.opens.naive()
            }
            _ => true,
        }
    }

    /// Whether a merge would give another copy an edit or an answer that it has room for. What nudj adds for its own
    /// books goes along with those.
    pub fn has_news_for(&self, theirs: &Self) -> bool {
        let whole_from = theirs.whole_from();
        let is_news = |answer: &Answer| {
            let is_the_users = answer.entry.is_some() || matches!(answer.act, Act::Retract(_));
            is_the_users && Some(answer.at) > whole_from && theirs.ledger.get(answer.serial).is_none()
        };
        self.versions != theirs.versions
            || self.details != theirs.details
            || self.schedule != theirs.schedule
            || self.ledger.answers().iter().any(is_news)
    }

    /// What names each edit and each `resume` that stands. An answer to an occurrence is no edit.
    pub fn edits(&self) -> Vec<Serial> {
        let versions = self.versions.0.iter().flat_map(|(_, serials)| serials).copied();
        let stops = &self.outlook.effects.stops;
        let ends_a_stop = |resume: &&Answer| stops.iter().any(|stop| stop.serial < resume.serial);
        let resumes = self.ledger.in_force().filter(|answer| answer.act == Act::Resume).filter(ends_a_stop);
        versions.chain(resumes.last().map(|resume| resume.serial)).collect()
    }

    /// The time after which it has every answer, if it lacks some.
    pub fn whole_from(&self) -> Option<Instant> {
        self.delivery.gaps.iter().map(|gap| gap.to).max()
    }

    /// Notes a gap if another copy has had to leave out an answer that this one lacks, and says whether it did.
    fn note_what_is_missing(&mut self, theirs: &Self) -> bool {
        let Some(to) = theirs.whole_from().filter(|to| Some(*to) > self.whole_from()) else { return false };
        let known = self.ledger.answers().iter().map(|answer| answer.at).filter(|at| *at <= to).max();
        if known == Some(to) {
            return false;
        }
        self.delivery.gaps.push(Gap { from: known.unwrap_or(self.origin.created_at), to });
        true
    }

    /// Reverses a change that took a reminder from `before` to `after`, and added some `answers`. A field that has been
    /// edited since stays as it is. The reversal is a change like any other, so it syncs and can itself be reversed.
    pub fn reverse(&mut self, before: &Self, after: &Self, answers: &[Serial], changed_at: Instant, now: Instant) {
        let current = self.clone();
        for field in before.fields(after) {
            if !before.agrees_on(&field, after) && self.agrees_on(&field, after) {
                self.copy(&field, before, now);
            }
        }
        if self.origin == after.origin {
            self.origin = before.origin.clone();
        }
        self.give_versions(&current, now);
        self.retract(answers, now);
        // What has been shown since the change is not shown again at its old time.
        if let Some(waiting) = current.waiting().filter(|waiting| waiting.due > changed_at)
            && self.schedule != current.schedule
            && self.schedule.is_series()
            && current.schedule.is_series()
        {
            self.keep(&current, &waiting.ring.into(), now);
            self.settle(now);
        }
    }
}
