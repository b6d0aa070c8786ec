//! The ways to take apart a sentence that is refused, for the user to choose from.

use std::collections::HashMap;
use std::ops::Range;

use super::passage::{Passage, Role, passages, possessor};
use super::word::{Word, words_of};
use super::{Parts, Sentence, leftover};
use crate::phrase::lex::words;
use crate::phrase::only_meaning;

const MOST_WAYS: usize = 6;

/// More passages than this make too many ways to be of help.
const MOST_COMBINED: usize = 3;

/// What one way does with a passage.
#[derive(Clone)]
struct Use {
    /// The words that leave the message.
    taken: Option<Range<usize>>,
    /// What it gives to the schedule.
    text: Option<String>,
    gives_a_day: bool,
}

impl Parts<'_> {
    /// Each would be accepted, and none has a time left in its message.
    pub(super) fn ways(&self) -> Vec<Sentence> {
        let passages: Vec<&Passage> = self.passages.iter().filter(|passage| self.matters(passage)).collect();
        // The time in "the 5:40 train" cannot be taken out, and it cannot be left in an offer.
        let is_stuck = |passage: &&Passage| passage.role == Role::Attribute && !self.is_a_plain_word(passage);
        let has_another = passages.iter().any(|passage| passage.role == Role::Schedule);
        if passages.len() > MOST_COMBINED || has_another && passages.iter().any(is_stuck) {
            return Vec::new();
        }
        let mut choices: Vec<Vec<Use>> = vec![Vec::new()];
        for passage in passages {
            let uses = self.uses(passage, has_another);
            choices = choices
                .iter()
                .flat_map(|so_far| uses.iter().map(|next| [so_far, std::slice::from_ref(next)].concat()))
                .collect();
        }
        let mut ways = Vec::new();
        // Many ways have one message, and searching that is the slow part.
        let mut has_a_time = HashMap::new();
        for choice in choices.into_iter().filter(|choice| choice.iter().filter(|each| each.gives_a_day).count() < 2) {
            let taken: Vec<Range<usize>> = choice.iter().filter_map(|each| each.taken.clone()).collect();
            let texts: Vec<String> = choice.into_iter().filter_map(|each| each.text).collect();
            let way = self.sentence(&taken, &texts);
            let accepted = self.accepted(way.clone());
            if accepted.is_empty()
                || *has_a_time.entry(way.message).or_insert_with_key(|message| self.has_a_time(message))
            {
                continue;
            }
            for way in accepted {
                let is_cut_short =
                    |schedule: &String| leftover::is_cut_short(&words_of(&way.message), &words_of(schedule));
                if !ways.contains(&way) && !way.schedule.as_ref().is_some_and(is_cut_short) {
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

    fn uses(&self, passage: &Passage, has_another: bool) -> Vec<Use> {
        let Passage { words, widest, says, .. } = passage;
        let take = |words: &Range<usize>| Use {
            taken: Some(words.clone()),
            text: Some(self.text(words)),
            gives_a_day: says.day,
        };
        let kept = Use { taken: None, text: None, gives_a_day: false };
        let copied = Use { taken: None, ..take(words) };
        let mut uses = match passage.role {
            Role::Possessive => {
                vec![Use { text: possessor(&self.words[words.start]).map(str::to_owned), ..copied }, kept]
            }
            Role::Topic if self.words[words.start - 1].is_a_preposition() => {
                vec![Use { taken: Some(words.start - 1..words.end), ..copied }, kept]
            }
            Role::Topic => vec![kept],
            Role::Attribute if has_another && words.start > 0 => vec![kept, copied, take(words)],
            Role::InDoubt => vec![kept, take(words)],
            _ if self.is_a_plain_word(passage) => vec![take(words), copied, kept],
            _ => vec![take(words)],
        };
        for wider in [widest.start..words.end, words.start..widest.end, widest.clone()] {
            if wider != *words {
                uses.push(take(&wider));
            }
        }
        uses
    }

    /// Whether it is one word that can be a part of a name, as in "Sunday roast" and "weekly report".
    fn is_a_plain_word(&self, passage: &Passage) -> bool {
        passage.words.len() == 1 && is_plain(&self.words[passage.words.start])
    }

    fn has_a_time(&self, message: &str) -> bool {
        let message = words_of(message);
        let is_a_time = |passage: &Passage| match passage.role {
            Role::Possessive | Role::InDoubt => false,
            _ => passage.words.len() > 1 || !is_plain(&message[passage.words.start]),
        };
        let is_vague =
            |word: &Word| word.is_one_of("every") || word.plain.ends_with("ish") && word.starts_with_a_number();
        message.is_empty()
            || passages(&message, self.setting).iter().any(is_a_time)
            || !leftover::offsets(&message).is_empty()
            || message.iter().any(is_vague)
    }

    /// The way itself or, if its schedule can be read in several ways, one for each.
    fn accepted(&self, way: Sentence) -> Vec<Sentence> {
        let Some(schedule) = &way.schedule else { return vec![way] };
        let Err(refusal) = only_meaning(schedule, self.setting, None) else { return vec![way] };
        let mut others = refusal.respellings(schedule);
        // A repeat that the sentence does not have is no way to read it.
        let adds_a_repeat = |other: &String| other.contains("daily") && !schedule.contains("daily");
        others.retain(|other| !adds_a_repeat(other) && only_meaning(other, self.setting, None).is_ok());
        others.into_iter().map(|schedule| Sentence { schedule: Some(schedule), ..way.clone() }).collect()
    }
}

fn is_plain(word: &Word) -> bool {
    words::weekday(word.spelling()).is_some() || word.plain.ends_with("ly") || word.is_one_of("annual weekday weekend")
}
