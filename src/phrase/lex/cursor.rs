//! Steps through a phrase's tokens, with backtracking and marked errors.

use std::collections::BTreeMap;

use super::token::{Kind, Token, tokens};
use super::words;
use crate::phrase::refusal::{Fault, Refusal, ambiguous, refusal};
use crate::phrase::tree::{Bytes, Said};
use crate::schedule::{DateOrder, Setting};
use crate::zone::names;

/// `Ok(None)` means "not this kind of clause"; `Err` means "this kind, and wrong".
pub type Parsed<T> = Result<Option<T>, Refusal>;

/// Unwraps an option or checks `that` something holds, or else gives up on the clause being tried.
macro_rules! need {
    (that $condition:expr) => {
        need!($condition.then_some(()))
    };
    ($option:expr) => {
        match $option {
            Some(value) => value,
            None => return Ok(None),
        }
    };
}
pub(crate) use need;

pub struct Cursor<'a> {
    pub text: &'a str,
    setting: Option<&'a Setting>,
    pub at: usize,
    /// The offsets of the ISO 8601 times that have been read.
    pub offsets: Vec<Said<String>>,
    /// The codes of the regions that have been named.
    pub regions: Vec<Said<String>>,
    tokens: Vec<Token>,
    /// Where each word first stands.
    firsts: BTreeMap<String, usize>,
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a str, setting: Option<&'a Setting>) -> Self {
        let tokens = tokens(text);
        let firsts = tokens.iter().enumerate().rev().map(|(index, token)| (token.word.clone(), index)).collect();
        Self { text, setting, at: 0, offsets: Vec::new(), regions: Vec::new(), tokens, firsts }
    }

    pub fn date_order(&self) -> Option<DateOrder> {
        self.setting?.defaults.date_order
    }

    /// The name of the user's zone, if its clocks go by this abbreviation.
    pub fn own_zone_called(&self, abbreviation: &str) -> Option<String> {
        let Setting { zone, now, .. } = self.setting?;
        let is_own = zone.abbreviations(*now).iter().any(|own| own.eq_ignore_ascii_case(abbreviation));
        is_own.then(|| zone.name().to_owned())
    }

    /// Whether one of these words is anywhere in the phrase.
    pub fn has(&self, choices: &str) -> bool {
        choices.split('|').any(|choice| self.firsts.contains_key(choice))
    }

    /// Whether one of these words comes before the cursor.
    pub fn has_passed(&self, choices: &str) -> bool {
        choices.split('|').any(|choice| self.firsts.get(choice).is_some_and(|first| *first < self.at))
    }

    pub fn tokens(&self) -> &[Token] {
        &self.tokens
    }

    pub fn ahead(&self, distance: usize) -> Option<&Token> {
        self.tokens.get(self.at + distance)
    }

    pub fn at_end(&self) -> bool {
        self.at >= self.tokens.len()
    }

    pub fn word(&self) -> &str {
        self.ahead(0).map_or("", |token| &token.word)
    }

    pub fn glued(&self) -> bool {
        self.ahead(0).is_some_and(|token| token.glued)
    }

    /// How many tokens the first matching choice covers. `|` separates choices, and a choice may be several words.
    fn matching(&self, choices: &str) -> Option<usize> {
        // Nearly every call finds nothing, and this is the quick way to that.
        self.ahead(0).filter(|token| !token.word.is_empty() && choices.contains(&token.word))?;
        choices.split('|').find_map(|choice| {
            let matches = |(index, word)| self.ahead(index).is_some_and(|token| token.word == word);
            choice.split(' ').enumerate().all(matches).then(|| choice.split(' ').count())
        })
    }

    pub fn sees(&self, choices: &str) -> bool {
        self.matching(choices).is_some()
    }

    /// Whether the word before token `at` is one of the choices.
    pub fn follows(&self, at: usize, choices: &str) -> bool {
        self.tokens[..at].last().is_some_and(|before| choices.split('|').any(|choice| before.word == choice))
    }

    /// Whether what a reader finds, or finds fault with, comes next.
    pub fn is_at<T>(&mut self, read: impl FnOnce(&mut Self) -> Parsed<T>) -> bool {
        !matches!(self.peek(read), Ok(None))
    }

    pub fn eat(&mut self, choices: &str) -> bool {
        self.matching(choices).inspect(|length| self.at += length).is_some()
    }

    pub fn expect(&mut self, choices: &str) -> Option<()> {
        self.eat(choices).then_some(())
    }

    /// Eats any run of the choices, and says whether there was one.
    pub fn skip(&mut self, choices: &str) -> bool {
        let start = self.at;
        while self.eat(choices) {}
        self.at > start
    }

    /// Eats a sign or letter that has no space before it.
    pub fn eat_glued(&mut self, choices: &str) -> bool {
        self.glued() && self.eat(choices)
    }

    /// The value paired with the first choices that match.
    pub fn choose<T: Copy>(&mut self, table: &[(&str, T)]) -> Option<T> {
        table.iter().find(|(choices, _)| self.eat(choices)).map(|(_, value)| *value)
    }

    pub fn take<T>(&mut self, read: impl FnOnce(&Token) -> Option<T>) -> Option<T> {
        self.ahead(0).and_then(read).inspect(|_| self.at += 1)
    }

    /// A number and how many digits it was written with; 0 for words.
    pub fn digits(&mut self) -> Option<(u32, usize)> {
        self.take(|token| if let Kind::Number { value, digits } = token.kind { Some((value, digits)) } else { None })
    }

    pub fn number(&mut self) -> Option<u32> {
        self.digits().map(|(value, _)| value)
    }

    /// A sign and a number with no space around the sign, like the `:30` of `5:30`.
    pub fn joined(&mut self, signs: &str) -> Option<(u32, usize)> {
        self.maybe(|c| if c.eat_glued(signs) && c.glued() { c.digits() } else { None })
    }

    pub fn ordinal(&mut self) -> Option<u32> {
        self.take(|token| if let Kind::Ordinal(value) = token.kind { Some(value) } else { None })
    }

    pub fn month(&mut self) -> Option<u32> {
        self.take(|token| words::month(&token.word))
    }

    /// Runs a reader, going back if it finds nothing.
    pub fn maybe<T>(&mut self, read: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let start = self.at;
        let found = read(self);
        if found.is_none() {
            self.at = start;
        }
        found
    }

    pub fn attempt<T>(&mut self, read: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.maybe(|c| read(c).transpose()).transpose()
    }

    /// Runs a reader and goes back whatever it finds.
    pub fn peek<T>(&mut self, read: impl FnOnce(&mut Self) -> T) -> T {
        let start = self.at;
        let found = read(self);
        self.at = start;
        found
    }

    /// One or more items, with any of the separators between them.
    pub fn list<T>(&mut self, separators: &str, mut item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = vec![need!(self.attempt(&mut item)?)];
        while let Some(next) = self.attempt(|c| if c.skip(separators) { item(c) } else { Ok(None) })? {
            items.push(next);
        }
        Ok(Some(items))
    }

    /// A value with the bytes that it was read from.
    pub fn said<T>(&self, start: usize, value: T) -> Said<T> {
        Said { value, bytes: self.since(start) }
    }

    /// The bytes from token `start` to the last one eaten, or of that one token.
    pub fn since(&self, start: usize) -> Bytes {
        let end = self.text.len();
        let Some(first) = self.tokens.get(start) else { return end..end };
        first.bytes.start..self.tokens[self.at.max(start + 1).min(self.tokens.len()) - 1].bytes.end
    }

    pub fn wrong(&self, start: usize, cause: impl Into<String>) -> Refusal {
        refusal(cause).at(&self.since(start))
    }

    /// Refuses words that can be read in several ways.
    pub fn ambiguous(&self, start: usize, readings: &[String]) -> Refusal {
        ambiguous(self.text, self.since(start), readings)
    }

    /// The error for a token that no clause takes.
    pub fn unexpected(&self) -> Refusal {
        let bytes = self.since(self.at);
        let typed = &self.text[bytes.clone()];
        let stray = |cause: String| self.wrong(self.at, cause).because(Fault::Stray);
        match self.ahead(0) {
            None => stray("the schedule is incomplete".into()),
            Some(_) if self.sees("if|unless") => stray(format!("\"{typed}\" does not fit here")).hint(
                "a day is moved like: mondays, or the next day if it is a holiday; or: monthly on the 1st or the next working day",
            ),
            Some(_) if self.sees("off|cycle") => {
                stray(format!("\"{typed}\" does not fit here")).hint("a cycle looks like: 21 days on, 7 days off, since 4 Jan")
            }
            Some(token) if token.kind == Kind::Word && !words::is_known(&token.word) => {
                let unknown = stray(format!("unknown word \"{typed}\""));
                let city = || typed.starts_with(char::is_uppercase).then(|| names::nearest(typed)).flatten();
                match words::meant_by(typed).or_else(city) {
                    Some(meant) => unknown.did_you_mean(bytes, meant),
                    None => unknown,
                }
            }
            Some(token) if self.ahead(1).is_none() && matches!(token.kind, Kind::Word | Kind::Sign) => {
                stray(format!("the schedule cannot end with \"{typed}\""))
            }
            Some(_) => stray(format!("\"{typed}\" does not fit here")),
        }
    }
}
