//! Whether the words at the edge of a schedule are its own, or belong to the message beside it.
//!
//! The grammar knows many words that are also names, nouns and numbers. Such a word goes to the message if the words
//! around it say so, and is otherwise in doubt. It never goes to the schedule on a guess. The rules for the two edges
//! are in `opening` and `closing`, and this file has what they share.

use super::word::{Word, follows, has_any, has_at, joined};
use crate::phrase::syntax::{Clause, Item};
use crate::phrase::tree::{Clock, Day, Form};

/// People's names that the grammar reads as "tomorrow", "today" and "evening".
pub(super) const NAMES: &str = "tom tomo tod eve";

/// Months that are also people's names or ordinary words.
pub(super) const MONTH_NAMES: &str = "jan april may june august mar march";

/// The word after one of these is someone's name.
const BEFORE_A_NAME: &str = "call ring phone text txt email mail message msg dm ping ask tell meet see visit pay thank \
    invite remind chase facetime help get give send drive collect fetch drop wake up with w/ to for from and & about re \
    uncle aunt auntie cousin dr mr mrs ms";

/// The number after one of these says which one.
const NUMBERED: &str = "chapter chapters ch chap room rm episode ep eps page pages pg gate platform table level floor flat \
    apt apartment unit lesson lecture module season series part step phase stage sprint homework hw assignment problem \
    problems pset set sheet worksheet question exercise issue ticket pr mr bug version no number nr line route section \
    grade year week day form lab quiz round volume vol book invoice order bay desk locker seat suite terminal ward \
    zone building block lot slide slides figure draft item task tier size windows ios python node java act track \
    bed rack plot pitch court lane cabin iphone channel pump box bin shelf group team project paper port server cycle milestone release dose";

/// "Sun" and "sat" are no days before these.
pub(super) const COMPOUNDS: &str =
    "cream screen block hat lotion lounger glasses salutation salutations nav prep practice exam test";

/// These verbs need an object, so the words after one may be a title, like "28 Days Later".
pub(super) const BEFORE_A_TITLE: &str = "watch borrow buy order stream download record rewatch";

/// These mark the words after them as a time or a day.
const LEADS: &str = "at @ on in by the this next coming every each within after over during around";

/// Whether some words belong to the schedule or to the message.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Side {
    Schedule,
    Message,
    InDoubt,
}

/// Some words in a row that may be a schedule, with their clauses and the words around them.
pub(super) struct WordRun<'a> {
    pub before: &'a [Word<'a>],
    pub words: &'a [Word<'a>],
    pub after: &'a [Word<'a>],
    /// This is empty if the grammar refuses the words.
    pub items: &'a [Item],
}

/// Whether the words start with something like "at" or "every", which marks them as a time or a day.
pub(super) fn is_led(words: &[Word]) -> bool {
    words[0].is_one_of(LEADS) || words[0].typed.starts_with(['@', '+', '~'])
}

/// Whether a clause is still a schedule after "the". "The 15th" and "the day after" are days, but "the weekly report"
/// and "the March photos" are things.
pub(super) fn takes_an_article(clause: &Clause, words: &[Word]) -> bool {
    let (Clause::Days(days) | Clause::Within(days)) = clause else {
        return matches!(clause, Clause::Range { .. } | Clause::Offset(_) | Clause::End(_));
    };
    match days.value {
        Day::In(_) | Day::Months(..) | Day::Weekdays(..) | Day::Years(_) | Day::Kind(_) => false,
        Day::Shifted(..) => !has_at(words, 2, "on day today tomorrow") || words[1].is_one_of("working business"),
        Day::Picks(_) | Day::Dates(_) => {
            words.get(1).is_some_and(|next| next.number().is_none() && !next.is_one_of(MONTH_NAMES))
        }
        _ => true,
    }
}

/// Whether the second word may be someone's name, as in "ask May".
pub(super) fn is_a_name_after(verb: &Word, word: &Word) -> bool {
    verb.is_one_of(BEFORE_A_NAME)
        && (word.is_one_of(NAMES) || word.is_one_of(MONTH_NAMES))
        && !word.is_one_of("mar march")
}

impl WordRun<'_> {
    /// The word before it, unless punctuation separates the two.
    pub(super) fn previous(&self) -> Option<&Word<'_>> {
        self.before.last().filter(|word| !word.is_set_off())
    }

    pub(super) fn has(&self, list: &str) -> bool {
        has_any(self.words, list)
    }

    pub(super) fn follows(&self, list: &str) -> bool {
        follows(self.before, list)
    }

    /// Whether it follows a word like "chapter" or "rooms", so that a number at its start may say which one.
    pub(super) fn follows_a_numbered_thing(&self) -> bool {
        let Some(previous) = self.previous() else { return false };
        let singular = previous.plain.strip_suffix('s');
        previous.is_one_of(NUMBERED)
            || singular.is_some_and(|word| Word::new(word).is_one_of(NUMBERED) && word != "day")
    }

    /// Whether a word follows that is no preposition, and so may be a noun that the run describes.
    pub(super) fn is_before_a_noun(&self) -> bool {
        self.after.first().is_some_and(|next| !next.is_a_preposition())
    }

    pub(super) fn is_one_clause(&self) -> bool {
        self.items.iter().all(|item| item.bytes == self.items[0].bytes)
    }

    pub(super) fn is_a_bare_number(&self, clock: &Clock) -> bool {
        let typed = &joined(self.words)[clock.bytes.clone()];
        matches!(clock.form, Form::Bare | Form::TwentyFour) && !typed.contains([':', ' '])
    }
}
