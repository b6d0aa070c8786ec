//! Values as the text and numbers of one column.

use std::fmt::{Display, Write};
use std::str::FromStr;

use anyhow::{Context, Result, anyhow, bail};
use rusqlite::types::{Value, ValueRef};

use crate::reminder::{Delay, Fate, Skipped, Slot};
use crate::schedule::in_range;
use crate::zone::Instant;

/// One column of a row that is being read.
#[derive(Clone, Copy)]
pub struct Field<'a>(pub ValueRef<'a>);

impl Field<'_> {
    pub fn number(self) -> Result<Option<i64>> {
        Ok(self.0.as_i64_or_null()?)
    }

    pub fn flag(self) -> Result<bool> {
        Ok(self.0.as_i64()? != 0)
    }

    pub fn instant(self) -> Result<Option<Instant>> {
        self.number()?.map(instant).transpose()
    }

    pub fn text<T: FromStr<Err: Display>>(self) -> Result<Option<T>> {
        self.0.as_str_or_null()?.map(parse).transpose()
    }

    pub fn lines<T: FromStr<Err: Display>>(self) -> Result<Vec<T>> {
        self.0.as_str()?.lines().map(parse).collect()
    }

    pub fn list<T, C: FromIterator<T> + Default>(self, read: impl Fn(&str) -> Result<T>) -> Result<C> {
        self.0.as_str_or_null()?.map_or_else(|| Ok(C::default()), |text| text.split(',').map(read).collect())
    }
}

pub fn given<T>(field: Result<Option<T>>) -> Result<T> {
    field?.context("a field is missing")
}

pub fn parse<T: FromStr<Err: Display>>(text: &str) -> Result<T> {
    text.parse().map_err(|error| anyhow!("{error}"))
}

pub fn instant(seconds: i64) -> Result<Instant> {
    Instant::from_timestamp_secs(seconds).filter(in_range).context("a time is out of range")
}

pub fn text(value: Option<impl Display>) -> Value {
    // Sized for a time, so that the string is not grown several times over.
    let mut text = String::with_capacity(if value.is_some() { 24 } else { 0 });
    value.and_then(|value| write!(text, "{value}").ok()).map(|()| text).into()
}

pub fn list(items: impl IntoIterator<Item: Display>) -> Value {
    joined(items, ",")
}

pub fn lines(items: impl IntoIterator<Item: Display>) -> Value {
    joined(items, "\n")
}

fn joined(items: impl IntoIterator<Item: Display>, separator: &str) -> Value {
    let items: Vec<String> = items.into_iter().map(|item| item.to_string()).collect();
    (!items.is_empty()).then(|| items.join(separator)).into()
}

pub fn seconds(at: Option<Instant>) -> Value {
    at.map(|at| at.timestamp()).into()
}

pub fn write_skip(skip: &Skipped) -> String {
    format!("{}/{}", skip.first, skip.last)
}

pub fn read_skip(text: &str) -> Result<Skipped> {
    let (first, last) = text.split_once('/').context("a skip has no end")?;
    Ok(Skipped { first: parse(first)?, last: parse(last)? })
}

const FATES: [(&str, Fate); 4] =
    [("open", Fate::Open), ("passed", Fate::Passed), ("done", Fate::Done), ("skipped", Fate::Skipped)];

pub fn write_slot(Slot { key, due, delay, missed, fate }: &Slot) -> String {
    let fate = FATES.iter().find(|(_, known)| known == fate).map_or("", |(name, _)| name);
    let delay = match delay {
        None => String::new(),
        Some(Delay::Snoozed(until)) => format!("/snoozed/{until}"),
        Some(Delay::Held(until)) => format!("/held/{until}"),
    };
    format!("{key}/{due}/{fate}/{missed}{delay}")
}

pub fn read_slot(text: &str) -> Result<Slot> {
    let unreadable = || anyhow!("\"{text}\" is not an occurrence");
    let fields: Vec<&str> = text.split('/').collect();
    let [key, due, fate, missed, delay @ ..] = &fields[..] else { bail!(unreadable()) };
    let delay = match delay {
        [] => None,
        ["snoozed", until] => Some(Delay::Snoozed(parse(until)?)),
        ["held", until] => Some(Delay::Held(parse(until)?)),
        _ => bail!(unreadable()),
    };
    let (_, fate) = *FATES.iter().find(|(name, _)| name == fate).ok_or_else(unreadable)?;
    Ok(Slot { key: parse(key)?, due: parse(due)?, delay, missed: parse(missed)?, fate })
}
