//! Steps through a phrase's tokens, with backtracking and marked errors.

use std::ops::Range;

use super::token::{Kind, Token, tokens};
use super::words;
use crate::base::english;
use crate::base::problem::{Problem, refuse};
use crate::schedule::DateOrder;
use crate::zone::names;

/// The hint for a word that belongs to no clause and is near none that does.
pub const EXAMPLES: &str = "a schedule looks like: tomorrow 9am, in 20 minutes, every friday at 5pm";

/// `Ok(None)` means "not this kind of clause"; `Err` means "this kind, and wrong".
pub type Parsed<T> = Result<Option<T>, Problem>;

/// Unwraps an option, or gives up on the clause being tried.
macro_rules! need {
    ($option:expr) => {
        match $option {
            Some(value) => value,
            None => return Ok(None),
        }
    };
}
pub(super) use need;

pub struct Cursor<'a> {
    pub text: &'a str,
    pub date_order: Option<DateOrder>,
    pub at: usize,
    tokens: Vec<Token>,
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a str, date_order: Option<DateOrder>) -> Self {
        Self { text, date_order, at: 0, tokens: tokens(text) }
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

    /// The bytes from token `start` to the last one eaten, or of that one token.
    pub fn since(&self, start: usize) -> Range<usize> {
        let end = self.text.len();
        let Some(first) = self.tokens.get(start) else { return end..end };
        first.bytes.start..self.tokens[self.at.max(start + 1).min(self.tokens.len()) - 1].bytes.end
    }

    pub fn wrong(&self, start: usize, cause: impl Into<String>) -> Problem {
        refuse(cause).mark(self.text, self.since(start))
    }

    /// Refuses words that can be read in several ways, and spells each reading as a whole phrase.
    pub fn ambiguous(&self, start: usize, readings: &[String]) -> Problem {
        ambiguous(self.text, self.since(start), readings)
    }

    /// The error for a token that no clause takes.
    pub fn unexpected(&self) -> Problem {
        let bytes = self.since(self.at);
        let typed = &self.text[bytes.clone()];
        let Some(token) = self.ahead(0) else {
            return self.wrong(self.at, "the schedule is incomplete").hint(EXAMPLES);
        };
        if token.kind == Kind::Word && !words::vocabulary().any(|known| known == token.word) {
            let near = english::nearest(typed, words::vocabulary().filter(|word| word.len() > 2));
            let hint = near.or_else(|| names::nearest(typed)).map(|near| respell(self.text, bytes.clone(), near));
            return self
                .wrong(self.at, format!("unknown word \"{typed}\""))
                .hint(hint.map_or(EXAMPLES.into(), |phrase| format!("did you mean: {phrase}")));
        }
        let cause = if self.ahead(1).is_none() && matches!(token.kind, Kind::Word | Kind::Sign) {
            format!("the schedule cannot end with \"{typed}\"")
        } else {
            format!("\"{typed}\" does not fit here")
        };
        self.wrong(self.at, cause).hint(EXAMPLES)
    }
}

/// The phrase with some of its bytes replaced.
pub fn respell(text: &str, bytes: Range<usize>, with: &str) -> String {
    format!("{}{with}{}", &text[..bytes.start], &text[bytes.end..]).trim().to_owned()
}

pub fn ambiguous(text: &str, bytes: Range<usize>, readings: &[String]) -> Problem {
    let problem = refuse(format!("\"{}\" can be read in more than one way", &text[bytes.clone()]));
    readings.iter().enumerate().fold(problem.mark(text, bytes.clone()), |problem, (index, reading)| {
        problem.hint(format!("{}: {}", if index == 0 { "type" } else { "or" }, respell(text, bytes.clone(), reading)))
    })
}
