//! Whether a sentence could be split in another way than the one that was found.

use std::ops::Range;

use super::passage::{Passage, PassageRole, are_too_many};
use super::says::Says;
use super::word::Word;
use super::{Analysis, Sentence, edge, is_schedule, leftover, unclear};
use crate::phrase::lex::words::weekday;
use crate::phrase::only_meaning;
use crate::schedule::Schedule;

impl Analysis<'_> {
    /// Returns the reason why the sentence may mean something else, if there is one.
    pub(super) fn doubt(&self, schedule: &[&Passage], sentence: &Sentence, message: &[Word]) -> Option<String> {
        if are_too_many(&self.passages) || !self.go_together(schedule) {
            let first = schedule.first().copied().unwrap_or(&self.passages[0]);
            return Some(unclear(&self.text(&first.words)));
        }
        for passage in schedule {
            if let Some(cause) = self.doubt_about_its_ends(passage) {
                return Some(cause);
            }
        }
        let says = self.says(sentence);
        for passage in &self.passages {
            if passage.role != PassageRole::Schedule && !self.is_harmless(passage, says) {
                return Some(unclear(&self.text(&passage.words)));
            }
        }
        if self.lead_in.repeat.is_some() && !matches!(says, Some(Says { repeat: true, .. })) {
            return Some("it asks for a repeat, and does not say how often".into());
        }
        let fragment = leftover::fragment(message, says)?;
        Some(unclear(fragment.typed))
    }

    /// Returns the reason why a passage of the schedule may begin or end elsewhere, if there is one.
    fn doubt_about_its_ends(&self, passage: &Passage) -> Option<String> {
        let words = &passage.words;
        let before = &self.words[..words.start];
        let after = &self.words[words.end..];
        if let Some(next) = after.first() {
            // After a repeat, "if" may limit its days. In the middle of a sentence, a noun may be what the passage
            // describes.
            let is_unclear =
                if next.is_one_of("if") { passage.says.repeat } else { !before.is_empty() && !next.is_a_preposition() };
            if is_unclear {
                return Some(unclear(&self.text(words)));
            }
        }
        if leftover::is_cut_short(before, &self.words[words.clone()]) {
            return Some(unclear(before[before.len() - 1].typed));
        }
        if leftover::continues_a_schedule(after) {
            return Some(unclear(after[0].typed));
        }
        if self.changes_the_meaning(passage) {
            return Some("it is not clear where the message ends and the schedule begins".into());
        }
        None
    }

    /// Two passages are one schedule if one has the day and the other the time: "tomorrow call mum at 5pm".
    fn go_together(&self, schedule: &[&Passage]) -> bool {
        let [first, second] = schedule else { return schedule.len() < 2 };
        // "Sunday roast at 1pm" may be today's.
        let is_a_lone_weekday = first.words.len() == 1 && weekday(self.words[first.words.start].spelling()).is_some();
        let is_around_the_message =
            first.words.start == 0 && !is_a_lone_weekday || self.words[first.words.end].is_one_of("with");
        let are_halves = first.says.is_only_a_time() && second.says.is_only_days()
            || first.says.is_only_days() && second.says.is_only_a_time();
        are_halves && is_around_the_message && second.words.end == self.words.len()
    }

    /// Whether the words in doubt beside a schedule would give it another meaning.
    fn changes_the_meaning(&self, passage: &Passage) -> bool {
        let Passage { words, widest, .. } = passage;
        // Even where "tom" or "9" would change nothing in the schedule, the message is not known.
        let first = &self.words[widest.start];
        let has_a_name = widest.start + 1 == words.start && (first.is_one_of(edge::NAMES) || first.number().is_some())
            || widest.start < words.start && first.is_one_of("for");
        for wider in passage.wider() {
            if wider != *words
                && is_schedule(&self.text(&wider), self.setting)
                && (has_a_name || self.meaning(&wider) != self.meaning(words))
            {
                return true;
            }
        }
        false
    }

    fn meaning(&self, words: &Range<usize>) -> Option<Schedule> {
        Some(only_meaning(&self.text(words), self.setting, None).ok()?.schedule)
    }

    /// Whether a passage has to be considered as a schedule. One that is in doubt has to only if it reads as one and
    /// stands where one could: at the start, at the end, or before a preposition.
    pub(super) fn matters(&self, passage: &Passage) -> bool {
        let is_at_the_end = self.words.get(passage.words.end).is_none_or(Word::is_a_preposition);
        let is_at_an_edge = (passage.words.start == 0 || is_at_the_end) && self.words.len() > 1;
        passage.role != PassageRole::InDoubt || is_at_an_edge && is_schedule(&self.text(&passage.words), self.setting)
    }

    /// Whether a passage can stay in the message, because the schedule already says all that it could add.
    fn is_harmless(&self, passage: &Passage, schedule: Option<Says>) -> bool {
        let Passage { words, says, role, .. } = passage;
        let is_described = words.start > 0 && self.words[words.start - 1].is_a_determiner();
        let starts_with_a_count = self.words[words.start].starts_with_a_number() && words.end < self.words.len();
        let Some(schedule) = schedule else {
            return match role {
                PassageRole::InDoubt => {
                    let is_a_verb = self.words[words.start].is_one_of("may march") && words.end < self.words.len();
                    !self.matters(passage) || starts_with_a_count && words.start > 0 || is_a_verb
                }
                PassageRole::Possessive => true,
                _ => *role == PassageRole::Attribute && says.repeat && is_described,
            };
        };
        let has_a_day = schedule.day || schedule.repeat;
        match role {
            PassageRole::InDoubt => !self.matters(passage) || !says.day || has_a_day || starts_with_a_count,
            PassageRole::Possessive if self.words[words.start].is_one_of("today's todays tonight's tonights") => true,
            // A one-off on a named day can be about a weekly report, but "weekly timesheet" sounds like a repeat.
            _ if says.repeat => schedule.repeat || *role == PassageRole::Attribute && words.start > 0 && schedule.day,
            _ => *says != Says::default() && has_a_day && (schedule.time || !says.time),
        }
    }
}
