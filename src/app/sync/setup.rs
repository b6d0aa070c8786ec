//! `sync --setup`: finds the task lists of a server, and puts one in the config file.

use anyhow::{Context as _, Result};
use toml_edit::Array;
use url::Url;

use crate::dav::{Found, List};
use crate::system::config::ConfigEditor;
use crate::system::context::Context;

pub struct Setup<'a> {
    context: &'a Context,
    draft: ConfigEditor,
    server: List,
}

impl<'a> Setup<'a> {
    /// Asks for the password, and makes no request yet.
    pub fn new(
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
    pub fn named_list(&self) -> Result<Option<Url>> {
        let is_one = self.server.is_a_task_list().map_err(|outage| outage.problem)?;
        Ok(is_one.then(|| self.server.url.clone()))
    }

    pub fn find(&self) -> Result<Found> {
        Ok(self.server.discover().map_err(|outage| outage.problem)?)
    }

    pub fn make(&self, found: &Found, title: &str) -> Result<Url> {
        Ok(self.server.make(&found.home, title).map_err(|outage| outage.problem)?)
    }

    pub fn save(mut self, list: &Url) -> Result<()> {
        self.draft.set(&["sync"], "url", list.as_str());
        self.draft.save(&self.context.config_path)
    }
}
