//! Converts values to and from the text and numbers of one column. NULL stands for `None` and for an empty list.

use std::fmt::{Display, Write};
use std::str::FromStr;

use anyhow::{Context, Result, anyhow};
use rusqlite::types::{Value, ValueRef};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::schedule::in_range;
use crate::zone::Instant;

/// One column of a row that is being read.
#[derive(Clone, Copy)]
pub(super) struct ColumnValue<'a>(pub ValueRef<'a>);

impl ColumnValue<'_> {
    pub(super) fn number(self) -> Result<Option<i64>> {
        Ok(self.0.as_i64_or_null()?)
    }

    pub(super) fn flag(self) -> Result<bool> {
        Ok(self.0.as_i64()? != 0)
    }

    pub(super) fn instant(self) -> Result<Option<Instant>> {
        self.number()?.map(instant).transpose()
    }

    pub(super) fn text<T: FromStr<Err: Display>>(self) -> Result<Option<T>> {
        self.0.as_str_or_null()?.map(parse).transpose()
    }

    pub(super) fn json<T: DeserializeOwned>(self) -> Result<Option<T>> {
        Ok(self.0.as_str_or_null()?.map(serde_json::from_str).transpose()?)
    }

    pub(super) fn lines<T: FromStr<Err: Display>>(self) -> Result<Vec<T>> {
        self.0.as_str()?.lines().map(parse).collect()
    }

    pub(super) fn list<T, C: FromIterator<T> + Default>(self, read: impl Fn(&str) -> Result<T>) -> Result<C> {
        match self.0.as_str_or_null()? {
            Some(text) => text.split(',').map(read).collect(),
            None => Ok(C::default()),
        }
    }
}

/// Requires a value of a column that must not be NULL.
pub(super) fn required<T>(field: Result<Option<T>>) -> Result<T> {
    field?.context("a field is missing")
}

pub(super) fn parse<T: FromStr<Err: Display>>(text: &str) -> Result<T> {
    text.parse().map_err(|error| anyhow!("{error}"))
}

pub(super) fn instant(seconds: i64) -> Result<Instant> {
    Instant::from_timestamp_secs(seconds).filter(in_range).context("a time is out of range")
}

pub(super) fn text(value: Option<impl Display>) -> Value {
    let Some(value) = value else { return Value::Null };
    // It is sized for a time, so that the string is not grown several times over.
    let mut text = String::with_capacity(24);
    match write!(text, "{value}") {
        Ok(()) => Value::Text(text),
        Err(_) => Value::Null,
    }
}

pub(super) fn list(items: impl IntoIterator<Item: Display>) -> Value {
    joined(items, ",")
}

pub(super) fn lines(items: impl IntoIterator<Item: Display>) -> Value {
    joined(items, "\n")
}

fn joined(items: impl IntoIterator<Item: Display>, separator: &str) -> Value {
    let items: Vec<String> = items.into_iter().map(|item| item.to_string()).collect();
    if items.is_empty() { Value::Null } else { Value::Text(items.join(separator)) }
}

pub(super) fn seconds(at: Option<Instant>) -> Value {
    at.map(|at| at.timestamp()).into()
}

pub(super) fn json(value: Option<&impl Serialize>) -> Result<Value> {
    Ok(value.map(serde_json::to_string).transpose()?.into())
}
