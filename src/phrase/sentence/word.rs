//! The words of a sentence as they were typed, with what the grammar makes of each.

use crate::phrase::lex::token::{Kind, Token, tokens};

/// The words for units of time.
pub(super) const UNITS: &str = "sec secs second seconds m min mins minute minutes h hr hrs hour hours d day days night nights \
    wk wks week weeks fortnight month months yr yrs year years";
/// After a schedule in the middle of a sentence, one of these shows that the message goes on.
const PREPOSITIONS: &str = "about after as at before by for from in on re regarding to towards via w/ with";

const DETERMINERS: &str = "a an the my our your their some";

#[derive(Clone)]
pub(super) struct Word<'a> {
    pub typed: &'a str,
    /// In lower case, and without the punctuation around it.
    pub plain: String,
    pub tokens: Vec<Token>,
}

pub(super) fn words_of(text: &str) -> Vec<Word<'_>> {
    text.split_whitespace().map(Word::new).collect()
}

pub(super) fn joined(words: &[Word]) -> String {
    words.iter().map(|word| word.typed).collect::<Vec<_>>().join(" ")
}

/// Whether there is a word at `index`, and it is in a list of words that are separated by spaces.
pub(super) fn has_at(words: &[Word], index: usize, list: &str) -> bool {
    words.get(index).is_some_and(|word| word.is_one_of(list))
}

/// Whether the last of the words is in a list, with no punctuation to separate it from what comes next.
pub(super) fn follows(before: &[Word], list: &str) -> bool {
    before.last().is_some_and(|word| !word.is_set_off() && word.is_one_of(list))
}
/// Whether any of the words is in a list of words that are separated by spaces.
pub(super) fn has_any(words: &[Word], list: &str) -> bool {
    words.iter().any(|word| word.is_one_of(list))
}
impl<'a> Word<'a> {
    pub(super) fn new(typed: &'a str) -> Self {
        let plain = typed.trim_matches([',', ':', ';', '.', '!', '?', '(', ')']).to_lowercase().replace('’', "'");
        Self { typed, plain, tokens: tokens(typed) }
    }

    /// Whether it is in a list of words that are separated by spaces.
    pub(super) fn is_one_of(&self, list: &str) -> bool {
        list.split_whitespace().any(|word| word == self.plain)
    }

    /// The grammar's spelling of its start, like "tomorrow" for "tmrw".
    pub(super) fn spelling(&self) -> &str {
        self.tokens.first().map_or("", |token| &token.word)
    }

    /// Its value, if it is a number and no more.
    pub(super) fn number(&self) -> Option<u32> {
        match self.tokens[..] {
            [Token { kind: Kind::Number { value, .. }, .. }] => Some(value),
            _ => None,
        }
    }

    pub(super) fn starts_with_a_number(&self) -> bool {
        self.tokens.first().is_some_and(|token| matches!(token.kind, Kind::Number { .. } | Kind::Ordinal(_)))
    }

    pub(super) fn is_a_preposition(&self) -> bool {
        self.is_one_of(PREPOSITIONS)
    }

    /// A capital "A" is no determiner but a name, as in "vitamin A".
    pub(super) fn is_a_determiner(&self) -> bool {
        self.is_one_of(DETERMINERS) && self.typed != "A"
    }

    pub(super) fn is_possessive(&self) -> bool {
        self.plain.ends_with("'s")
    }

    /// Whether punctuation separates it from the next word.
    pub(super) fn is_set_off(&self) -> bool {
        self.typed.ends_with([',', ':', ';', '-', '–', '—'])
    }
}

/// Returns the length in words of the longest choice that the words start with. Choices are separated by `|`.
pub(super) fn starting(words: &[Word], choices: &str) -> Option<usize> {
    let first = &words.first()?.plain;
    let mut longest = None;
    for choice in choices.split('|') {
        let choice = choice.trim();
        if !choice.starts_with(first) {
            continue;
        }
        let wanted: Vec<&str> = choice.split(' ').collect();
        if wanted.len() <= words.len() && wanted.iter().zip(words).all(|(wanted, word)| word.plain == *wanted) {
            longest = longest.max(Some(wanted.len()));
        }
    }
    longest
}
