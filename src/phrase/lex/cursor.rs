//! Steps through a phrase's tokens, and goes back when a guess turns out wrong.
//!
//! The grammar is made of *readers*: functions that take the cursor, always called `c`, move it over the words that
//! they understand, and return what those mean. A reader that finds nothing may leave the cursor anywhere. So a caller
//! that wants to try something else afterwards runs it through one of these:
//!
//! | Call | The reader returns | The cursor goes back |
//! |---|---|---|
//! | `c.accept(reader)` | `bool` | On `false` |
//! | `c.maybe(reader)` | `Option` | On `None` |
//! | `c.attempt(reader)` | [`Parsed`] | On `Ok(None)` |
//! | `c.peek(reader)` | Anything | Always |
//!
//! For example, `c.maybe(|c| { c.eat("of"); c.month() })` reads "of March" or "March", and leaves "of course" unread.
//!
//! Words are matched against *choices*: `"prior to|before"` is either "prior to" or "before". The first choice that
//! matches wins, so a longer one is written before any that it begins with. Choices are in the spelling of `words.rs`,
//! in which "day" also stands for "days". `sees` only looks. `eat`, `expect` and `choose` move on if they match, so the
//! order of the terms in a condition like `c.eat("for") && c.sees("a")` matters.

use std::collections::BTreeMap;

use chrono::Weekday;

use super::token::{Kind, Token, tokens};
use super::words;
use crate::phrase::refusal::{Refusal, RefusalKind, ambiguous, refusal};
use crate::phrase::tree::{Bytes, Said};
use crate::schedule::{DateOrder, Setting};
use crate::zone::names;

/// What a reader returns. `Ok(None)` means that the words are not of its kind, and `Err` that they are but are wrong.
pub(crate) type Parsed<T> = Result<Option<T>, Refusal>;

/// Makes the reader return `Ok(None)` unless it has what it needs. `need!(option)` gives the option's value, and
/// `need!(that condition)` checks a condition.
macro_rules! need {
    (that $condition:expr) => {
        let holds: bool = $condition;
        if !holds {
            return Ok(None);
        }
    };
    ($option:expr) => {
        match $option {
            Some(value) => value,
            None => return Ok(None),
        }
    };
}
pub(crate) use need;

pub(crate) struct TokenCursor<'a> {
    pub text: &'a str,
    setting: Option<&'a Setting>,
    /// The index of the next token.
    pub at: usize,
    /// The offsets from UTC of the ISO 8601 times that have been read. Going back does not remove them.
    pub offsets: Vec<Said<String>>,
    /// The codes of the regions that have been named.
    pub regions: Vec<Said<String>>,
    /// The phrase amends a schedule that repeats by hours or minutes.
    pub is_beside_a_step: bool,
    tokens: Vec<Token>,
    /// For each word of the phrase, the index of its first token.
    firsts: BTreeMap<String, usize>,
}

impl<'a> TokenCursor<'a> {
    pub(crate) fn new(text: &'a str, setting: Option<&'a Setting>) -> Self {
        let tokens = tokens(text);
        let mut firsts = BTreeMap::new();
        for (index, token) in tokens.iter().enumerate() {
            firsts.entry(token.word.clone()).or_insert(index);
        }
        Self { text, setting, at: 0, offsets: Vec::new(), regions: Vec::new(), is_beside_a_step: false, tokens, firsts }
    }

    pub(crate) fn date_order(&self) -> Option<DateOrder> {
        self.setting?.defaults.date_order
    }

    /// The name of the user's zone, if its clocks go by this abbreviation.
    pub(crate) fn own_zone_called(&self, abbreviation: &str) -> Option<String> {
        let Setting { zone, now, .. } = self.setting?;
        let is_own = zone.abbreviations(*now).iter().any(|own| own.eq_ignore_ascii_case(abbreviation));
        if is_own { Some(zone.name().to_owned()) } else { None }
    }

    /// Whether one of these words is anywhere in the phrase.
    pub(crate) fn has(&self, choices: &str) -> bool {
        choices.split('|').any(|choice| self.firsts.contains_key(choice))
    }

    /// Whether one of these words comes before the cursor.
    pub(crate) fn has_passed(&self, choices: &str) -> bool {
        choices.split('|').any(|choice| self.firsts.get(choice).is_some_and(|first| *first < self.at))
    }

    pub(crate) fn tokens(&self) -> &[Token] {
        &self.tokens
    }

    /// The tokens before the cursor.
    pub(crate) fn passed(&self) -> &[Token] {
        &self.tokens[..self.at]
    }

    /// The token so many places after the next one.
    pub(crate) fn ahead(&self, distance: usize) -> Option<&Token> {
        self.tokens.get(self.at + distance)
    }

    pub(crate) fn at_end(&self) -> bool {
        self.at >= self.tokens.len()
    }

    /// The next word. It is empty at the end, and for a number in digits.
    pub(crate) fn word(&self) -> &str {
        self.word_ahead(0)
    }

    pub(crate) fn word_ahead(&self, distance: usize) -> &str {
        self.ahead(distance).map_or("", |token| &token.word)
    }

    /// Whether the next token has no space before it.
    pub(crate) fn glued(&self) -> bool {
        self.glued_ahead(0)
    }

    pub(crate) fn glued_ahead(&self, distance: usize) -> bool {
        self.ahead(distance).is_some_and(|token| token.glued)
    }

    /// How many tokens the first matching choice covers.
    fn matching(&self, choices: &str) -> Option<usize> {
        // Nearly every call finds nothing, and one search of the whole text shows that quickly.
        let next = self.word();
        if next.is_empty() || !choices.contains(next) {
            return None;
        }
        for choice in choices.split('|') {
            if choice.split(' ').enumerate().all(|(index, word)| self.word_ahead(index) == word) {
                return Some(choice.split(' ').count());
            }
        }
        None
    }

    /// Whether one of the choices comes next.
    pub(crate) fn sees(&self, choices: &str) -> bool {
        self.matching(choices).is_some()
    }

    pub(crate) fn sees_number(&self) -> bool {
        matches!(self.ahead(0), Some(Token { kind: Kind::Number { .. }, .. }))
    }

    pub(crate) fn sees_weekday(&self) -> bool {
        words::weekday(self.word()).is_some()
    }

    pub(crate) fn sees_plural_weekday(&self) -> bool {
        matches!(words::weekday(self.word()), Some((_, true)))
    }

    /// Whether the next token is one character long, as it was typed.
    pub(crate) fn sees_single_letter(&self) -> bool {
        self.ahead(0).is_some_and(|token| token.bytes.len() == 1)
    }

    /// Whether the word before token `at` is one of the choices.
    pub(crate) fn follows(&self, at: usize, choices: &str) -> bool {
        let Some(before) = self.tokens[..at].last() else { return false };
        choices.split('|').any(|choice| before.word == choice)
    }

    /// Whether the next words are of a reader's kind, be they right or wrong.
    pub(crate) fn is_at<T>(&mut self, read: impl FnOnce(&mut Self) -> Parsed<T>) -> bool {
        !matches!(self.peek(read), Ok(None))
    }

    /// Moves past one of the choices, and says whether there was one.
    pub(crate) fn eat(&mut self, choices: &str) -> bool {
        let Some(length) = self.matching(choices) else { return false };
        self.at += length;
        true
    }

    /// Like `eat`, for use with `?` in a reader that returns an option.
    pub(crate) fn expect(&mut self, choices: &str) -> Option<()> {
        if self.eat(choices) { Some(()) } else { None }
    }

    /// Eats any run of the choices, and says whether there was one.
    pub(crate) fn skip(&mut self, choices: &str) -> bool {
        let start = self.at;
        while self.eat(choices) {}
        self.at > start
    }

    /// Eats a sign or letter that has no space before it.
    pub(crate) fn eat_glued(&mut self, choices: &str) -> bool {
        self.glued() && self.eat(choices)
    }

    /// Eats the first row of the table that matches, and gives its value.
    pub(crate) fn choose<T: Copy>(&mut self, table: &[(&str, T)]) -> Option<T> {
        for (choices, value) in table {
            if self.eat(choices) {
                return Some(*value);
            }
        }
        None
    }

    /// Eats a number. Gives its value and how many digits it was written with, which is 0 for a number in words.
    pub(crate) fn digits(&mut self) -> Option<(u32, usize)> {
        let Kind::Number { value, digits } = self.ahead(0)?.kind else { return None };
        self.at += 1;
        Some((value, digits))
    }

    pub(crate) fn number(&mut self) -> Option<u32> {
        self.digits().map(|(value, _)| value)
    }

    /// Eats a number only if one of the choices comes after it.
    pub(crate) fn number_before(&mut self, choices: &str) -> Option<u32> {
        self.maybe(|c| {
            let number = c.number()?;
            c.sees(choices).then_some(number)
        })
    }

    /// A sign and a number with no space around the sign, like the `:30` of `5:30`.
    pub(crate) fn joined(&mut self, signs: &str) -> Option<(u32, usize)> {
        self.maybe(|c| if c.eat_glued(signs) && c.glued() { c.digits() } else { None })
    }

    /// Like `joined`, for a number of exactly two digits.
    pub(crate) fn joined_two_digits(&mut self, signs: &str) -> Option<u32> {
        self.maybe(|c| match c.joined(signs) {
            Some((value, 2)) => Some(value),
            _ => None,
        })
    }

    pub(crate) fn ordinal(&mut self) -> Option<u32> {
        let Kind::Ordinal(value) = self.ahead(0)?.kind else { return None };
        self.at += 1;
        Some(value)
    }

    pub(crate) fn month(&mut self) -> Option<u32> {
        let month = words::month(self.word())?;
        self.at += 1;
        Some(month)
    }

    /// Eats the name of a weekday. Gives the day and whether it is in the plural.
    pub(crate) fn weekday(&mut self) -> Option<(Weekday, bool)> {
        let weekday = words::weekday(self.word())?;
        self.at += 1;
        Some(weekday)
    }

    pub(crate) fn singular_weekday(&mut self) -> Option<Weekday> {
        if self.sees_plural_weekday() {
            return None;
        }
        Some(self.weekday()?.0)
    }

    /// Runs a reader of words that have no value, going back if it says that they are not there.
    pub(crate) fn accept(&mut self, read: impl FnOnce(&mut Self) -> bool) -> bool {
        let start = self.at;
        let is_found = read(self);
        if !is_found {
            self.at = start;
        }
        is_found
    }

    /// Runs a reader, going back if it finds nothing.
    pub(crate) fn maybe<T>(&mut self, read: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let start = self.at;
        let found = read(self);
        if found.is_none() {
            self.at = start;
        }
        found
    }

    /// Like `maybe`, for a reader that can refuse.
    pub(crate) fn attempt<T>(&mut self, read: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let start = self.at;
        let found = read(self)?;
        if found.is_none() {
            self.at = start;
        }
        Ok(found)
    }

    /// Runs a reader and goes back whatever it finds.
    pub(crate) fn peek<T>(&mut self, read: impl FnOnce(&mut Self) -> T) -> T {
        let start = self.at;
        let found = read(self);
        self.at = start;
        found
    }

    /// One or more items, with any of the separators between them.
    pub(crate) fn list<T>(&mut self, separators: &str, mut item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = vec![need!(self.attempt(&mut item)?)];
        while let Some(next) = self.attempt(|c| if c.skip(separators) { item(c) } else { Ok(None) })? {
            items.push(next);
        }
        Ok(Some(items))
    }

    /// A value with the bytes that it was read from.
    pub(crate) fn said<T>(&self, start: usize, value: T) -> Said<T> {
        Said { value, bytes: self.since(start) }
    }

    /// The bytes from token `start` to the last one eaten. If `start` has not been eaten, they are its own bytes.
    pub(crate) fn since(&self, start: usize) -> Bytes {
        let Some(first) = self.tokens.get(start) else { return self.text.len()..self.text.len() };
        let end = self.at.clamp(start + 1, self.tokens.len());
        first.bytes.start..self.tokens[end - 1].bytes.end
    }

    /// The text of `since`, as the user spelt it.
    pub(crate) fn typed(&self, start: usize) -> &'a str {
        &self.text[self.since(start)]
    }

    /// Whether the user typed this very word, in any case, and not a synonym of it. `at` is the last token eaten or a
    /// later one.
    pub(crate) fn is_typed_as(&self, at: usize, word: &str) -> bool {
        self.typed(at).eq_ignore_ascii_case(word)
    }

    /// Refuses the words from token `start` on.
    pub(crate) fn wrong(&self, start: usize, cause: impl Into<String>) -> Refusal {
        refusal(cause).at(&self.since(start))
    }

    /// Refuses words that can be read in several ways.
    pub(crate) fn ambiguous(&self, start: usize, readings: &[String]) -> Refusal {
        ambiguous(self.text, self.since(start), readings)
    }

    /// The error for a token that no clause takes.
    pub(crate) fn unexpected(&self) -> Refusal {
        let Some(token) = self.ahead(0) else { return self.stray("the schedule is incomplete") };
        let typed = self.typed(self.at);
        let does_not_fit = format!("\"{typed}\" does not fit here");
        if self.sees("if|unless") {
            self.stray(does_not_fit).hint(
                "a day is moved like: mondays, or the next day if it is a holiday; or: monthly on the 1st or the next working day",
            )
        } else if self.sees("off|cycle") {
            self.stray(does_not_fit).hint("a cycle looks like: 21 days on, 7 days off, since 4 Jan")
        } else if token.kind == Kind::Word && !words::is_known(&token.word) {
            let unknown = self.stray(format!("unknown word \"{typed}\""));
            match correction(typed) {
                Some(meant) => unknown.did_you_mean(self.since(self.at), meant),
                None => unknown,
            }
        } else if self.ahead(1).is_none() && matches!(token.kind, Kind::Word | Kind::Sign) {
            self.stray(format!("the schedule cannot end with \"{typed}\""))
        } else {
            self.stray(does_not_fit)
        }
    }

    fn stray(&self, cause: impl Into<String>) -> Refusal {
        self.wrong(self.at, cause).because(RefusalKind::Stray)
    }
}

/// What an unknown word may be a misspelling of: a word of the grammar or, if it has a capital, the name of a zone.
fn correction(typed: &str) -> Option<&'static str> {
    let word = words::meant_by(typed);
    if word.is_none() && typed.starts_with(char::is_uppercase) { names::nearest(typed) } else { word }
}
