//! Changes the config file, and keeps its comments and its order.

use std::fs;
use std::io::{ErrorKind, Write};
use std::path::Path;

use anyhow::{Context as _, Result};
use toml_edit::{DocumentMut, Item, Table, Value};

use super::{Config, read_text, stray};
use crate::base::problem::refuse;

/// The config file while it is being changed.
pub struct ConfigEditor(DocumentMut);

impl ConfigEditor {
    pub fn of(path: &Path) -> Result<Self> {
        let text = match read_text(path) {
            Err(error) if error.kind() == ErrorKind::NotFound => String::new(),
            text => text.with_context(|| format!("cannot read {}", path.display()))?,
        };
        let mut document = text.parse().with_context(|| format!("cannot read {}", path.display()))?;
        stray::move_to_the_top(&mut document);
        Ok(Self(document))
    }

    /// Sets a key of a table, which is given by its path from the top.
    pub fn set(&mut self, table: &[&str], key: &str, value: impl Into<Value>) {
        let mut place = self.0.as_item_mut();
        for name in table {
            // An implicit table has no heading until it has a key of its own.
            let mut new = Table::new();
            new.set_implicit(true);
            place = place[name].or_insert(Item::Table(new));
        }
        let mut value = value.into();
        // The comment beside the old value is kept.
        if let Some(old) = place.get(key).and_then(Item::as_value) {
            *value.decor_mut() = old.decor().clone();
        }
        place[key] = Item::Value(value);
    }

    pub fn remove(&mut self, table: &str, keys: &[&str]) {
        if let Some(table) = self.0.get_mut(table).and_then(Item::as_table_like_mut) {
            for key in keys {
                table.remove(key);
            }
        }
    }

    /// The config as it stands with the changes, or its first fault.
    pub fn config(&self) -> Result<Config> {
        Ok(Config::parse(&self.0.to_string()).map_err(|fault| refuse(fault.cause))?)
    }

    /// Replaces the file in one step, unless the changes have made it faulty.
    pub fn save(&self, path: &Path) -> Result<()> {
        self.config()?;
        replace_file(path, &self.0.to_string()).with_context(|| format!("cannot write {}", path.display()))
    }
}

/// A symbolic link is followed and stays a link. Only its owner can read the new file, since it may hold a secret
/// address.
fn replace_file(path: &Path, text: &str) -> Result<()> {
    let path = fs::canonicalize(path).unwrap_or(path.to_owned());
    let folder = path.parent().context("it is no file")?;
    fs::create_dir_all(folder)?;
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    file.write_all(text.as_bytes())?;
    file.as_file().sync_all()?;
    file.persist(&path)?;
    Ok(())
}
