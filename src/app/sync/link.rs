//! What a sync remembers of a reminder's task.

use anyhow::{Context as _, Result};
use serde::{Deserialize, Serialize};

use super::payload::Payload;
use super::released;
use crate::reminder::{Reminder, Serial};
use crate::schedule::Setting;
use crate::system::context::Context;

#[derive(Clone)]
pub struct Link {
    /// What the server's copy means, or what it last did. `None` if the server has never had one.
    pub theirs: Option<Payload>,
    pub copy: ServerCopy,
    /// The reminder just after its last sync, if that was under release 0.2.
    pub released: Option<Reminder>,
    /// The copy that was just read is older than one that the server has had. This is not saved.
    pub has_gone_back: bool,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct ServerCopy {
    /// `None` if the server has none.
    pub body: Option<String>,
    /// A digest of the payload that it was last seen with. A task that no nudj has written has none.
    pub digest: Option<String>,
    /// That payload is of release 0.2.
    pub is_released: bool,
    /// It has to be written again, whether or not the reminder changes.
    pub is_stale: bool,
    /// The edits that this machine knew of at its last merge. Any other brings back a reminder that was removed here.
    pub known_edits: Vec<Serial>,
}

#[derive(Serialize, Deserialize)]
struct Written {
    theirs: Option<String>,
    copy: ServerCopy,
}

impl Link {
    /// Of a reminder that the server has never had.
    pub fn unsent() -> Self {
        Self { theirs: None, copy: ServerCopy::default(), released: None, has_gone_back: false }
    }

    pub fn read(text: &str, setting: &Setting, context: &Context) -> Result<Self> {
        let Ok(Written { theirs, copy }) = serde_json::from_str(text) else {
            return released::link(text, setting, context);
        };
        let theirs = match theirs {
            Some(text) => Some(Payload::read(&text, context)?.context("the copy of a task cannot be read")?),
            None => None,
        };
        Ok(Self { theirs, copy, released: None, has_gone_back: false })
    }

    pub fn text(&self) -> Result<String> {
        let theirs = self.theirs.as_ref().map(Payload::whole_text).transpose()?;
        Ok(serde_json::to_string(&Written { theirs, copy: self.copy.clone() })?)
    }

    /// That of a task which has just been written.
    pub fn text_once_sent(payload: String, copy: ServerCopy) -> Result<String> {
        Ok(serde_json::to_string(&Written { theirs: Some(payload), copy })?)
    }

    pub fn text_once_deleted(&self) -> Result<String> {
        Self { copy: ServerCopy { body: None, ..self.copy.clone() }, ..self.clone() }.text()
    }

    pub fn their_reminder(&self) -> Option<&Reminder> {
        self.theirs.as_ref().map(|payload| &payload.reminder)
    }

    /// Whether no nudj has ever written the task.
    pub fn is_foreign(&self) -> bool {
        self.copy.digest.is_none()
    }
}
