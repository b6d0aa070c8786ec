//! What a sync remembers of a reminder and its item, and the `X-NUDJ` payload in which an item holds a whole reminder.

use anyhow::Result;
use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use serde::{Deserialize, Serialize};

use crate::app::backup::{WrittenOrigin, WrittenShared};
use crate::base::problem::{Problem, fail};
use crate::ical::Face;
use crate::reminder::{Origin, Shared};
use crate::system::context::Context;

/// A payload is this number, a dot, and JSON in base64url, which no server has been seen to alter.
const PAYLOAD_VERSION: u32 = 1;

/// How many of an item's latest writes it names.
const WRITES_KEPT: usize = 16;

/// A reminder as the server has it.
#[derive(Clone, Serialize, Deserialize)]
pub struct Version<S = Shared> {
    pub shared: S,
    /// A random name for each write that led to it, oldest first. Empty for a task that no nudj has written.
    pub writes: Vec<String>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Link<S = Shared> {
    /// The server's copy. `None` if it has none.
    pub body: Option<String>,
    /// What that copy means.
    pub theirs: Version<S>,
    /// What the last merge gave.
    pub agreed: S,
    /// The reminder just after that merge. What has changed here is the difference from this.
    pub seen: S,
    /// A write that the server may or may not have taken.
    pub sending: Option<Version<S>>,
    /// The copy has to be written again, whether or not the reminder changes.
    pub is_stale: bool,
}

pub struct Payload {
    pub origin: Origin,
    pub version: Version,
    /// What other programs were shown beside it, so that any machine can tell what they have changed.
    pub face: Face,
}

#[derive(Serialize, Deserialize)]
struct WrittenPayload {
    origin: WrittenOrigin,
    version: Version<WrittenShared>,
    face: Face,
}

impl Version {
    pub fn next(&self, shared: Shared) -> Self {
        let mut writes = self.writes[self.writes.len().saturating_sub(WRITES_KEPT - 1)..].to_vec();
        writes.push(uuid::Uuid::new_v4().simple().to_string()[..12].to_owned());
        Self { shared, writes }
    }

    /// Whether the write that made another version is one that led to this.
    pub fn follows(&self, other: &Self) -> bool {
        other.writes.last().is_some_and(|write| self.writes.contains(write))
    }

    fn written(&self) -> Version<WrittenShared> {
        Version { shared: (&self.shared).into(), writes: self.writes.clone() }
    }
}

impl Version<WrittenShared> {
    fn restore(self, context: &Context) -> Result<Version, Problem> {
        Ok(Version { shared: self.shared.restore(context)?, writes: self.writes })
    }
}

impl Link {
    pub fn read(text: &str, context: &Context) -> Result<Self> {
        let Link::<WrittenShared> { body, theirs, agreed, seen, sending, is_stale } = serde_json::from_str(text)?;
        let (theirs, sending) = (theirs.restore(context)?, sending.map(|it| it.restore(context)).transpose()?);
        Ok(Self { body, theirs, agreed: agreed.restore(context)?, seen: seen.restore(context)?, sending, is_stale })
    }

    pub fn text(&self) -> Result<String> {
        let (theirs, sending) = (self.theirs.written(), self.sending.as_ref().map(Version::written));
        let (agreed, seen) = ((&self.agreed).into(), (&self.seen).into());
        Ok(serde_json::to_string(&Link {
            body: self.body.clone(),
            theirs,
            agreed,
            seen,
            sending,
            is_stale: self.is_stale,
        })?)
    }
}

impl Payload {
    /// `None` if another program has mangled it, which is the same as stripping it.
    pub fn read(text: &str, context: &Context) -> Result<Option<Self>, Problem> {
        let (version, encoded) = text.split_once('.').unwrap_or_default();
        if version.parse().is_ok_and(|version: u32| version > PAYLOAD_VERSION) {
            return Err(fail("it was written by a newer nudj").hint("upgrade nudj"));
        }
        let json = BASE64_URL_SAFE_NO_PAD.decode(encoded).unwrap_or_default();
        let Ok(WrittenPayload { origin, version, face }) = serde_json::from_slice(&json) else { return Ok(None) };
        Ok(Some(Self { origin: origin.restore()?, version: version.restore(context)?, face }))
    }

    pub fn text(&self) -> Result<String> {
        let written =
            WrittenPayload { origin: (&self.origin).into(), version: self.version.written(), face: self.face.clone() };
        Ok(format!("{PAYLOAD_VERSION}.{}", BASE64_URL_SAFE_NO_PAD.encode(serde_json::to_vec(&written)?)))
    }
}
