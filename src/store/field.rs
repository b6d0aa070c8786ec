//! Values as the text and numbers of one column.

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

    pub fn json<T: DeserializeOwned>(self) -> Result<Option<T>> {
        Ok(self.0.as_str_or_null()?.map(serde_json::from_str).transpose()?)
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

pub fn json(value: Option<&impl Serialize>) -> Result<Value> {
    Ok(value.map(serde_json::to_string).transpose()?.into())
}
