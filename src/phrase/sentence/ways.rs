//! The ways to take apart a sentence that is refused, for the user to choose from.

use std::collections::HashMap;
use std::ops::Range;

use super::passage::{Passage, PassageRole, passages, possessor};
use super::word::{Word, words_of};
use super::{Analysis, Sentence, leftover};
use crate::phrase::lex::words;
use crate::phrase::only_meaning;

const MOST_WAYS: usize = 6;

/// More passages than this make too many ways to be of help.
const MOST_COMBINED: usize = 3;

/// What one way does with a passage.
#[derive(Clone)]
struct Treatment {
    /// The words that leave the message.
    taken: Option<Range<usize>>,
    /// What it gives to the schedule.
    text: Option<String>,
    gives_a_day: bool,
}

impl Analysis<'_> {
    /// Lists the ways to split the sentence, by trying each treatment of each passage with those of the others. Every
    /// way that is returned would be accepted, and has no time left in its message.
    pub(super) fn ways(&self) -> Vec<Sentence> {
        let passages: Vec<&Passage> = self.passages.iter().filter(|passage| self.matters(passage)).collect();
        // The time in "the 5:40 train" cannot be taken out, and it cannot be left in an offer.
        let is_stuck = |passage: &&Passage| passage.role == PassageRole::Attribute && !self.is_a_plain_word(passage);
        if passages.len() > MOST_COMBINED || self.has_a_schedule() && passages.iter().any(is_stuck) {
            return Vec::new();
        }
        let mut choices: Vec<Vec<Treatment>> = vec![Vec::new()];
        for passage in passages {
            let treatments = self.treatments(passage);
            choices = combined(&choices, &treatments);
        }
        let mut ways = Vec::new();
        // Many ways have one message, and searching that is the slow part.
        let mut has_a_time = HashMap::new();
        for choice in choices {
            if choice.iter().filter(|each| each.gives_a_day).count() > 1 {
                continue;
            }
            let mut taken = Vec::new();
            let mut texts = Vec::new();
            for each in choice {
                if let Some(words) = each.taken {
                    taken.push(words);
                }
                if let Some(text) = each.text {
                    texts.push(text);
                }
            }
            let way = self.sentence(&taken, &texts);
            let accepted = self.accepted(way.clone());
            if accepted.is_empty()
                || *has_a_time.entry(way.message).or_insert_with_key(|message| self.has_a_time(message))
            {
                continue;
            }
            for way in accepted {
                if !ways.contains(&way) && !is_cut_short(&way) {
                    ways.push(way);
                }
            }
            if ways.len() >= MOST_WAYS {
                break;
            }
        }
        ways.truncate(MOST_WAYS);
        ways
    }

    fn has_a_schedule(&self) -> bool {
        self.passages.iter().any(|passage| passage.role == PassageRole::Schedule)
    }

    /// Lists what can be done with a passage, the likeliest first. It can be kept in the message, taken out of it for
    /// the schedule, or copied to the schedule and kept as well.
    fn treatments(&self, passage: &Passage) -> Vec<Treatment> {
        let Passage { words, says, .. } = passage;
        let take = |words: &Range<usize>| Treatment {
            taken: Some(words.clone()),
            text: Some(self.text(words)),
            gives_a_day: says.day,
        };
        let kept = Treatment { taken: None, text: None, gives_a_day: false };
        let copied = Treatment { taken: None, ..take(words) };
        let mut treatments = match passage.role {
            PassageRole::Possessive => {
                vec![Treatment { text: possessor(&self.words[words.start]).map(str::to_owned), ..copied }, kept]
            }
            PassageRole::Topic if self.words[words.start - 1].is_a_preposition() => {
                vec![Treatment { taken: Some(words.start - 1..words.end), ..copied }, kept]
            }
            PassageRole::Topic => vec![kept],
            PassageRole::Attribute if self.has_a_schedule() && words.start > 0 => vec![kept, copied, take(words)],
            PassageRole::InDoubt => vec![kept, take(words)],
            _ if self.is_a_plain_word(passage) => vec![take(words), copied, kept],
            _ => vec![take(words)],
        };
        for wider in passage.wider() {
            if wider != *words {
                treatments.push(take(&wider));
            }
        }
        treatments
    }

    /// Whether it is one word that can be a part of a name, as in "Sunday roast" and "weekly report".
    fn is_a_plain_word(&self, passage: &Passage) -> bool {
        passage.words.len() == 1 && is_plain(&self.words[passage.words.start])
    }

    /// Whether a message cannot be offered, because it is empty or still says when.
    fn has_a_time(&self, message: &str) -> bool {
        let message = words_of(message);
        let is_a_time = |passage: &Passage| match passage.role {
            PassageRole::Possessive | PassageRole::InDoubt => false,
            _ => passage.words.len() > 1 || !is_plain(&message[passage.words.start]),
        };
        let is_vague =
            |word: &Word| word.is_one_of("every") || word.plain.ends_with("ish") && word.starts_with_a_number();
        message.is_empty()
            || passages(&message, self.setting).iter().any(is_a_time)
            || !leftover::offsets(&message).is_empty()
            || message.iter().any(is_vague)
    }

    /// Returns the way itself if its schedule can be read, and otherwise a way for each respelling of it that can.
    fn accepted(&self, way: Sentence) -> Vec<Sentence> {
        let Some(schedule) = &way.schedule else { return vec![way] };
        let Err(refusal) = only_meaning(schedule, self.setting, None) else { return vec![way] };
        let mut ways = Vec::new();
        for other in refusal.respellings(schedule) {
            // A respelling must not add a repeat that the sentence does not have.
            let adds_a_repeat = other.contains("daily") && !schedule.contains("daily");
            if !adds_a_repeat && only_meaning(&other, self.setting, None).is_ok() {
                ways.push(Sentence { schedule: Some(other), ..way.clone() });
            }
        }
        ways
    }
}

/// Extends each choice so far with each treatment of one more passage.
fn combined(choices: &[Vec<Treatment>], treatments: &[Treatment]) -> Vec<Vec<Treatment>> {
    let mut longer = Vec::new();
    for so_far in choices {
        for next in treatments {
            let mut choice = so_far.clone();
            choice.push(next.clone());
            longer.push(choice);
        }
    }
    longer
}

fn is_cut_short(way: &Sentence) -> bool {
    let Some(schedule) = &way.schedule else { return false };
    leftover::is_cut_short(&words_of(&way.message), &words_of(schedule))
}
fn is_plain(word: &Word) -> bool {
    words::weekday(word.spelling()).is_some() || word.plain.ends_with("ly") || word.is_one_of("annual weekday weekend")
}
