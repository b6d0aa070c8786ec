//! Splits a phrase into words, numbers and signs. The quotes, dashes and invisible characters of pasted text are
//! dropped or made plain.

use std::ops::Range;

use super::words;
use crate::base::english;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Word,
    Sign,
    /// `digits` is 0 for a number in words.
    Number {
        value: u32,
        digits: usize,
    },
    Ordinal(u32),
    /// Like `Europe/Berlin`.
    ZoneName,
}

#[derive(Clone, Debug)]
pub(crate) struct Token {
    pub kind: Kind,
    /// The grammar's spelling of a word or sign. It is empty for digits and for a zone's name.
    pub word: String,
    pub bytes: Range<usize>,
    /// No space comes before it.
    pub glued: bool,
}

impl Token {
    pub(crate) fn is_ordinal(&self) -> bool {
        matches!(self.kind, Kind::Ordinal(_))
    }
}

/// The words that come before the slash in the name of a zone.
const AREAS: &str = "africa america antarctica arctic asia atlantic australia brazil canada chile etc europe indian \
    mexico pacific us";

pub(crate) fn tokens(text: &str) -> Vec<Token> {
    let mut lexer = Lexer { text, at: 0, glued: false, tokens: Vec::new() };
    while let Some(c) = lexer.rest().chars().next() {
        if c.is_ascii_digit() {
            lexer.number();
        } else if c.is_alphabetic() {
            lexer.word();
        } else {
            lexer.sign(c);
        }
    }
    join_numbers(drop_hyphens(lexer.tokens))
}

struct Lexer<'a> {
    text: &'a str,
    /// The byte offset of the next character.
    at: usize,
    /// No space has come since the last token.
    glued: bool,
    tokens: Vec<Token>,
}

/// Whether a word starts a zone's name, even if it is a little misspelt.
fn is_area(word: &str) -> bool {
    let Some(area) = english::nearest(word, AREAS.split_whitespace()) else { return false };
    area == word || word.len() > 3
}

fn is_apostrophe(c: char) -> bool {
    matches!(c, '\'' | '’' | '‘' | '`' | '´')
}

impl<'a> Lexer<'a> {
    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    fn take_while(&mut self, keep: impl Fn(char) -> bool) -> &'a str {
        let rest = self.rest();
        let length = rest.find(|c| !keep(c)).unwrap_or(rest.len());
        self.at += length;
        &rest[..length]
    }

    fn push(&mut self, kind: Kind, word: &str, start: usize) {
        self.tokens.push(Token { kind, word: word.to_owned(), bytes: start..self.at, glued: self.glued });
        self.glued = true;
    }

    fn number(&mut self) {
        let start = self.at;
        // A few short forms of words begin with a digit.
        let letters = self.rest()[1..].chars().take_while(char::is_ascii_alphabetic).count();
        let short_for: &[&str] = match self.rest()[..=letters].to_lowercase().as_str() {
            "2moro" | "2morrow" | "2mrw" | "2mro" => &["tomorrow"],
            "2nite" | "2night" => &["this", "night"],
            _ => &[],
        };
        if !short_for.is_empty() {
            self.at += letters + 1;
            for word in short_for {
                self.push(Kind::Word, word, start);
            }
            return;
        }
        let digits = self.take_while(|c| c.is_ascii_digit());
        let value = digits.parse().unwrap_or(u32::MAX);
        let end = self.at;
        let ending = self.take_while(char::is_alphabetic).to_lowercase();
        let kind = if matches!(ending.as_str(), "st" | "nd" | "rd" | "th") {
            Kind::Ordinal(value)
        } else {
            self.at = end;
            Kind::Number { value, digits: digits.len() }
        };
        self.push(kind, "", start);
    }

    fn word(&mut self) {
        let start = self.at;
        let typed = self.take_while(|c| c.is_alphabetic() || is_apostrophe(c));
        let mut word = typed.replace(is_apostrophe, "").to_lowercase();
        if self.rest().starts_with('/') && is_area(&word) {
            self.take_while(|c| c.is_alphanumeric() || "/_-+".contains(c));
            return self.push(Kind::ZoneName, "", start);
        }
        // "a.m." and "p.m." are one word each.
        let dotted_m = self.rest().get(..2).is_some_and(|next| next.eq_ignore_ascii_case(".m"));
        if dotted_m && matches!(word.as_str(), "a" | "p") {
            self.at += 2;
            word.push('m');
        }
        for word in words::canonical(&word).split(' ') {
            let kind = match (words::cardinal(word), words::ordinal(word)) {
                (Some(value), _) => Kind::Number { value, digits: 0 },
                (_, Some(value)) => Kind::Ordinal(value),
                _ => Kind::Word,
            };
            self.push(kind, word, start);
        }
    }

    fn sign(&mut self, c: char) {
        let start = self.at;
        self.at += c.len_utf8();
        let after_word = self.glued && self.tokens.last().is_some_and(|last| last.kind == Kind::Word);
        let before_digit = self.rest().starts_with(|c: char| c.is_ascii_digit());
        let at_end = self.rest().trim_start_matches(['!', '?', '.', ' ']).is_empty();
        let invisible =
            matches!(c, '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{2069}' | '\u{feff}');
        match c {
            _ if c.is_whitespace() || invisible || is_apostrophe(c) => self.glued = false,
            '"' | '“' | '”' | '„' | '«' | '»' => self.glued = false,
            // A full stop is a token only where it may be part of a number, as in 1.5 or 12.03.
            '.' if after_word || !before_digit => self.glued = false,
            '!' | '?' if at_end => {}
            '-' | '‐'..='―' | '−' => self.push(Kind::Sign, "-", start),
            ',' | '(' | ')' | '·' | '⋅' | '•' | '|' => self.push(Kind::Sign, ",", start),
            ':' if !before_digit => self.push(Kind::Sign, ",", start),
            '@' => self.push(Kind::Word, "at", start),
            '&' => self.push(Kind::Word, "and", start),
            '×' => self.push(Kind::Word, "x", start),
            '~' => self.push(Kind::Word, "about", start),
            '½' => self.fraction(1, 2, start),
            '¼' => self.fraction(1, 4, start),
            '¾' => self.fraction(3, 4, start),
            _ => self.push(Kind::Sign, c.encode_utf8(&mut [0; 4]), start),
        }
    }

    /// Adds the tokens of `1/2` for `½`.
    fn fraction(&mut self, top: u32, bottom: u32, start: usize) {
        self.glued = false;
        self.push(Kind::Number { value: top, digits: 1 }, "", start);
        self.push(Kind::Sign, "/", start);
        self.push(Kind::Number { value: bottom, digits: 1 }, "", start);
    }
}

/// Removes the hyphens of `second-to-last` and `half-hourly`, and keeps those that make a range, like `mon-fri`.
fn drop_hyphens(tokens: Vec<Token>) -> Vec<Token> {
    let mut kept = Vec::with_capacity(tokens.len());
    for (index, token) in tokens.iter().enumerate() {
        let is_inner = index > 0 && index + 1 < tokens.len();
        if !(is_inner && is_joining_hyphen(&tokens[index - 1], token, &tokens[index + 1])) {
            kept.push(token.clone());
        }
    }
    kept
}

fn is_joining_hyphen(left: &Token, middle: &Token, right: &Token) -> bool {
    if middle.word != "-" || !middle.glued || !right.glued || !is_in_letters(right) {
        return false;
    }
    // The word before the hyphen decides. In `9-noon` and `2-week` there is none, so the word after it does.
    let deciding = if is_in_letters(left) { left } else { right };
    !can_bound_a_range(&deciding.word)
}

fn is_in_letters(token: &Token) -> bool {
    token.kind != Kind::Sign && !token.word.is_empty()
}

fn can_bound_a_range(word: &str) -> bool {
    words::weekday(word).is_some()
        || words::month(word).is_some()
        || matches!(word, "am" | "pm" | "noon" | "midnight" | "h" | "m" | "f" | "today" | "tomorrow")
}

/// Makes one token of `twenty five` and of `twenty first`.
fn join_numbers(tokens: Vec<Token>) -> Vec<Token> {
    let mut joined: Vec<Token> = Vec::new();
    for token in tokens {
        if let Some(last) = joined.last_mut()
            && let Some(kind) = tens_and_units(last, &token)
        {
            last.kind = kind;
            last.bytes.end = token.bytes.end;
        } else {
            joined.push(token);
        }
    }
    joined
}

/// The number that two words make together, if they make one.
fn tens_and_units(first: &Token, second: &Token) -> Option<Kind> {
    let Kind::Number { value: tens @ 20.., digits: 0 } = first.kind else { return None };
    if tens % 10 != 0 {
        return None;
    }
    match second.kind {
        Kind::Number { value: units @ 1..=9, digits: 0 } => Some(Kind::Number { value: tens + units, digits: 0 }),
        Kind::Ordinal(units @ 1..=9) if is_in_letters(second) => Some(Kind::Ordinal(tens + units)),
        _ => None,
    }
}
