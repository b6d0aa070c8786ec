//! What a sync remembers of a reminder's task.

use anyhow::{Context as _, Result};
use serde::{Deserialize, Serialize};

use super::payload::Payload;
use super::released::LinkV1;
use crate::base::text::fingerprint;
use crate::ical::Task;
use crate::reminder::{Origin, Reminder, Serial};
use crate::schedule::Setting;
use crate::system::context::Context;

#[derive(Clone)]
pub(super) struct TaskLink {
    /// The reminder that the server's copy stands for, even after that copy is deleted. It is `None` if the server has
    /// never had one.
    pub theirs: Option<Payload>,
    pub copy: ServerCopy,
    /// The reminder just after its last sync, if that was under release 0.2.
    pub released: Option<Reminder>,
    /// The copy that was just read is older than one that the server has had. This is not saved.
    pub has_gone_back: bool,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct ServerCopy {
    /// The task's text, or `None` if it is not on the server.
    pub body: Option<String>,
    /// A digest of the payload that it was last seen with. A task that no nudj has written has none.
    pub digest: Option<String>,
    /// That payload is of release 0.2.
    pub is_from_before_0_3: bool,
    /// It has to be written again, whether or not the reminder changes.
    pub is_stale: bool,
    /// The edits that this machine knew of at its last merge. If the reminder is removed here, only an edit that is not
    /// among them brings it back.
    pub known_edits: Vec<Serial>,
}

#[derive(Serialize, Deserialize)]
struct WrittenLink {
    theirs: Option<String>,
    copy: ServerCopy,
}

impl TaskLink {
    /// The link of a reminder that the server has never had.
    pub(super) fn unsent() -> Self {
        Self { theirs: None, copy: ServerCopy::default(), released: None, has_gone_back: false }
    }

    pub(super) fn read(text: &str, setting: &Setting, context: &Context) -> Result<Self> {
        let Ok(WrittenLink { theirs, copy }) = serde_json::from_str(text) else {
            return Self::read_version_1(text, setting, context);
        };
        let theirs = match theirs {
            Some(text) => Some(Payload::read(&text, context)?.context("the copy of a task cannot be read")?),
            None => None,
        };
        Ok(Self { theirs, copy, released: None, has_gone_back: false })
    }

    /// Converts a link that release 0.2 wrote. That has neither the origin nor the snapshot, so they are read from the
    /// task.
    fn read_version_1(text: &str, setting: &Setting, context: &Context) -> Result<Self> {
        let LinkV1 { body, theirs, seen, is_stale } = serde_json::from_str(text)?;
        let Some(body) = body else { return Ok(Self::unsent()) };
        let Some(task) = Task::read(&body, setting)? else { return Ok(Self::unsent()) };
        let payload_text = task.payload.as_deref().unwrap_or_default();
        let origin = match Payload::read(payload_text, context)? {
            Some(payload) => payload.reminder.origin,
            None => Origin::new(task.uid.clone(), setting.now),
        };
        let written_at = task.snapshot.stamped_at.unwrap_or(origin.created_at);
        let digest = if theirs.writes.is_empty() { None } else { Some(fingerprint(payload_text.as_bytes())) };
        let reminder = theirs.shared.restore(origin.clone(), written_at, context)?;
        Ok(Self {
            theirs: Some(Payload { reminder, snapshot: task.snapshot }),
            copy: ServerCopy { body: Some(body), digest, is_from_before_0_3: true, is_stale, known_edits: Vec::new() },
            released: Some(seen.restore(origin, written_at, context)?),
            has_gone_back: false,
        })
    }

    /// The link as the store keeps it.
    pub(super) fn text(&self) -> Result<String> {
        let theirs = self.theirs.as_ref().map(Payload::whole_text).transpose()?;
        Ok(serde_json::to_string(&WrittenLink { theirs, copy: self.copy.clone() })?)
    }

    /// The text to store once the server has accepted a task with this payload.
    pub(super) fn text_once_sent(payload: String, copy: ServerCopy) -> Result<String> {
        Ok(serde_json::to_string(&WrittenLink { theirs: Some(payload), copy })?)
    }

    /// The text to store once the task is gone from the server.
    pub(super) fn text_once_deleted(&self) -> Result<String> {
        Self { copy: ServerCopy { body: None, ..self.copy.clone() }, ..self.clone() }.text()
    }

    pub(super) fn their_reminder(&self) -> Option<&Reminder> {
        self.theirs.as_ref().map(|payload| &payload.reminder)
    }

    /// The server's reminder, if release 0.2 wrote it, so that its fields have no versions yet.
    pub(super) fn their_released_reminder(&self) -> Option<&Reminder> {
        if self.copy.is_from_before_0_3 { self.their_reminder() } else { None }
    }

    pub(super) fn their_edits(&self) -> Vec<Serial> {
        self.their_reminder().map(Reminder::edits).unwrap_or_default()
    }

    /// Whether no nudj has ever written the task.
    pub(super) fn is_foreign(&self) -> bool {
        self.copy.digest.is_none()
    }
}
