//! `sync --setup`: finds the task lists of a server, and puts one in the config file.

use anyhow::{Context as _, Result};
use toml_edit::Array;
use url::Url;

use crate::dav::{Found, List};
use crate::system::config::ConfigEditor;
use crate::system::context::Context;

pub(crate) struct Setup<'a> {
    context: &'a Context,
    draft: ConfigEditor,
    server: List,
}

impl<'a> Setup<'a> {
    /// Asks for the password, and makes no request yet.
    pub(crate) fn new(
        url: &str,
        user: &str,
        password_command: &[String],
        ca_file: Option<&str>,
        context: &'a Context,
    ) -> Result<Self> {
        let mut draft = ConfigEditor::of(&context.config_path)?;
        draft.set(&["sync"], "url", url);
        draft.set(&["sync"], "user", user);
        draft.set(&["sync"], "password_command", Array::from_iter(password_command));
        if let Some(path) = ca_file {
            draft.set(&["sync"], "ca_file", path);
        }
        let config = draft.config()?.sync.context("sync in the config file is not a table")?;
        Ok(Self { server: super::connect(&config, context, None)?, context, draft })
    }

    /// The address that was given, if that is itself a task list.
    pub(crate) fn named_list(&self) -> Result<Option<Url>> {
        let is_one = self.server.is_a_task_list().map_err(|outage| outage.problem)?;
        Ok(if is_one { Some(self.server.url.clone()) } else { None })
    }

    /// Finds the user's task lists on the server.
    pub(crate) fn find(&self) -> Result<Found> {
        Ok(self.server.discover().map_err(|outage| outage.problem)?)
    }

    /// Makes a new task list, and returns its address.
    pub(crate) fn make(&self, found: &Found, title: &str) -> Result<Url> {
        Ok(self.server.make(&found.home, title).map_err(|outage| outage.problem)?)
    }

    /// Writes the `[sync]` table for a list.
    pub(crate) fn save(mut self, list: &Url) -> Result<()> {
        self.draft.set(&["sync"], "url", list.as_str());
        self.draft.save(&self.context.config_path)
    }
}
