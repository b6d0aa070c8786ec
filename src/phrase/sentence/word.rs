//! The words of a sentence as they were typed, with what the grammar makes of each.

use crate::phrase::lex::token::{Kind, Token, tokens};

/// After a schedule in the middle of a sentence, one of these shows that the message goes on.
const PREPOSITIONS: &str = "about after as at before by for from in on re regarding to towards via w/ with";

const DETERMINERS: &str = "a an the my our your their some";

#[derive(Clone)]
pub struct Word<'a> {
    pub typed: &'a str,
    /// In lower case, and without the punctuation around it.
    pub plain: String,
    pub tokens: Vec<Token>,
}

pub fn words_of(text: &str) -> Vec<Word<'_>> {
    text.split_whitespace().map(Word::new).collect()
}

pub fn joined(words: &[Word]) -> String {
    words.iter().map(|word| word.typed).collect::<Vec<_>>().join(" ")
}

impl<'a> Word<'a> {
    pub fn new(typed: &'a str) -> Self {
        let plain = typed.trim_matches([',', ':', ';', '.', '!', '?', '(', ')']).to_lowercase().replace('’', "'");
        Self { typed, plain, tokens: tokens(typed) }
    }

    /// `list` has spaces between its words.
    pub fn is_one_of(&self, list: &str) -> bool {
        list.split_whitespace().any(|word| word == self.plain)
    }

    /// The grammar's spelling of its start, like "tomorrow" for "tmrw".
    pub fn spelling(&self) -> &str {
        self.tokens.first().map_or("", |token| &token.word)
    }

    /// Its value, if it is a number and no more.
    pub fn number(&self) -> Option<u32> {
        match self.tokens[..] {
            [Token { kind: Kind::Number { value, .. }, .. }] => Some(value),
            _ => None,
        }
    }

    pub fn starts_with_a_number(&self) -> bool {
        self.tokens.first().is_some_and(|token| matches!(token.kind, Kind::Number { .. } | Kind::Ordinal(_)))
    }

    pub fn is_a_preposition(&self) -> bool {
        self.is_one_of(PREPOSITIONS)
    }

    /// A capital letter is a name, as in "vitamin A".
    pub fn is_a_determiner(&self) -> bool {
        self.is_one_of(DETERMINERS) && self.typed != "A"
    }

    pub fn is_possessive(&self) -> bool {
        self.plain.ends_with("'s")
    }

    /// Whether punctuation parts it from the next word.
    pub fn is_set_off(&self) -> bool {
        self.typed.ends_with([',', ':', ';', '-', '–', '—'])
    }
}

/// How many words the longest matching choice covers at the start. `|` separates choices, which may be several words.
pub fn starting(words: &[Word], choices: &str) -> Option<usize> {
    let first = &words.first()?.plain;
    let mut longest = None;
    for choice in choices.split('|').map(str::trim).filter(|choice| choice.starts_with(first)) {
        let wanted: Vec<&str> = choice.split(' ').collect();
        if wanted.len() <= words.len() && wanted.iter().zip(words).all(|(wanted, word)| word.plain == *wanted) {
            longest = longest.max(Some(wanted.len()));
        }
    }
    longest
}
