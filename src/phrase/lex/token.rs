//! Splits a phrase into words, numbers and signs, evening out what pasting from a calendar brings.

use std::ops::Range;

use super::words;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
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
pub struct Token {
    pub kind: Kind,
    /// The grammar's spelling of a word or sign.
    pub word: String,
    pub bytes: Range<usize>,
    /// No space comes before it.
    pub glued: bool,
}

const AREAS: &str = "africa america antarctica arctic asia atlantic australia brazil canada chile etc europe indian \
    mexico pacific us";

pub fn tokens(text: &str) -> Vec<Token> {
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
    at: usize,
    glued: bool,
    tokens: Vec<Token>,
}

/// Whether a word starts a zone's name, even if it is a little misspelt.
fn is_area(word: &str) -> bool {
    crate::base::english::nearest(word, AREAS.split_whitespace()).is_some_and(|area| area == word || word.len() > 3)
}

fn is_apostrophe(c: char) -> bool {
    matches!(c, '\'' | '’' | '‘' | '`' | '´')
}

impl<'a> Lexer<'a> {
    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    fn take(&mut self, keep: impl Fn(char) -> bool) -> &'a str {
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
        let digits = self.take(|c| c.is_ascii_digit());
        let value = digits.parse().unwrap_or(u32::MAX);
        let end = self.at;
        let kind = if matches!(self.take(char::is_alphabetic).to_lowercase().as_str(), "st" | "nd" | "rd" | "th") {
            Kind::Ordinal(value)
        } else {
            self.at = end;
            Kind::Number { value, digits: digits.len() }
        };
        self.push(kind, "", start);
    }

    fn word(&mut self) {
        let start = self.at;
        let mut word = self.take(|c| c.is_alphabetic() || is_apostrophe(c)).replace(is_apostrophe, "").to_lowercase();
        if self.rest().starts_with('/') && is_area(&word) {
            self.take(|c| c.is_alphanumeric() || "/_-+".contains(c));
            return self.push(Kind::ZoneName, "", start);
        }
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
            '.' if after_word || !before_digit => self.glued = false,
            '!' | '?' if at_end => {}
            '-' | '‐'..='―' | '−' => self.push(Kind::Sign, "-", start),
            ',' | '(' | ')' | '·' | '⋅' | '•' | '|' => self.push(Kind::Sign, ",", start),
            ':' if !before_digit => self.push(Kind::Sign, ",", start),
            '@' => self.push(Kind::Word, "at", start),
            '&' => self.push(Kind::Word, "and", start),
            '×' => self.push(Kind::Word, "x", start),
            '~' => self.push(Kind::Word, "about", start),
            '½' | '¼' | '¾' => {
                let (top, bottom) = match c {
                    '½' => (1, 2),
                    '¼' => (1, 4),
                    _ => (3, 4),
                };
                self.glued = false;
                self.push(Kind::Number { value: top, digits: 1 }, "", start);
                self.push(Kind::Sign, "/", start);
                self.push(Kind::Number { value: bottom, digits: 1 }, "", start);
            }
            _ => self.push(Kind::Sign, c.encode_utf8(&mut [0; 4]), start),
        }
    }
}

/// Removes the hyphens of `second-to-last` and `half-hourly`, and keeps those that make a range, like `mon-fri`.
fn drop_hyphens(tokens: Vec<Token>) -> Vec<Token> {
    let bounds_a_range = |word: &str| {
        words::weekday(word).is_some()
            || words::month(word).is_some()
            || matches!(word, "am" | "pm" | "noon" | "midnight" | "h" | "m" | "f" | "today" | "tomorrow")
    };
    let joins = |index: usize| {
        let (Some(left), Some(right)) = (index.checked_sub(1).map(|left| &tokens[left]), tokens.get(index + 1)) else {
            return false;
        };
        let is_word = |token: &Token| token.kind != Kind::Sign && !token.word.is_empty();
        let joined = tokens[index].word == "-" && tokens[index].glued && right.glued && is_word(right);
        joined && if is_word(left) { !bounds_a_range(&left.word) } else { !bounds_a_range(&right.word) }
    };
    (0..tokens.len()).filter(|index| !joins(*index)).map(|index| tokens[index].clone()).collect()
}

/// Makes one token of `twenty five` and of `twenty first`.
fn join_numbers(tokens: Vec<Token>) -> Vec<Token> {
    let mut joined: Vec<Token> = Vec::new();
    for token in tokens {
        if let Some(last) = joined.last_mut()
            && let Kind::Number { value: tens @ 20.., digits: 0 } = last.kind
            && tens % 10 == 0
            && let Some(kind) = match token.kind {
                Kind::Number { value: units @ 1..=9, digits: 0 } => {
                    Some(Kind::Number { value: tens + units, digits: 0 })
                }
                Kind::Ordinal(units @ 1..=9) if !token.word.is_empty() => Some(Kind::Ordinal(tens + units)),
                _ => None,
            }
        {
            last.kind = kind;
            last.bytes.end = token.bytes.end;
        } else {
            joined.push(token);
        }
    }
    joined
}
