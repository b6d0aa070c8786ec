//! Tells by its content whether a document is a calendar, contacts or tasks, and reads it.

use super::files::{Document, KINDS};
use crate::base::problem::{Problem, refuse};
use crate::ical::{Budget, Calendars, ItemFamily, is_calendar};
use crate::schedule::Setting;
use crate::sources::{taskwarrior, vcard};

pub(crate) struct Reader<'a> {
    setting: &'a Setting,
    budget: Budget,
    /// The items of one event can be in several files, so these become events only once every file is read.
    calendars: Calendars<'a>,
    events: Vec<ItemFamily>,
}

impl<'a> Reader<'a> {
    pub(crate) fn new(setting: &'a Setting) -> Self {
        Self { setting, budget: Budget::default(), calendars: Calendars::new(setting), events: Vec::new() }
    }

    /// `progress` is called with the number of items of a calendar that have been read.
    pub(crate) fn read(&mut self, Document { name, bytes }: Document, progress: impl Fn(usize)) -> Result<(), Problem> {
        let result = self.read_bytes(bytes, progress);
        if name.is_empty() { result } else { result.map_err(|problem| problem.about(name)) }
    }

    fn read_bytes(&mut self, bytes: Vec<u8>, progress: impl Fn(usize)) -> Result<(), Problem> {
        let start = bytes.trim_ascii_start();
        if vcard::is_vcard(start) {
            self.events.extend(vcard::read(bytes, self.setting, &mut self.budget)?);
        } else if is_calendar(start) {
            self.calendars.read(bytes, &mut self.budget, progress)?;
        } else if taskwarrior::is_export(start) {
            self.events.extend(taskwarrior::read(&bytes, self.setting, &mut self.budget)?);
        } else if start.is_empty() {
            return Err(refuse("it is empty").hint(KINDS));
        } else if start.starts_with(b"<") {
            return Err(refuse("it is a web page, like that of a login, and no calendar").hint(KINDS));
        } else {
            return Err(refuse("it is neither a calendar, contacts, tasks nor a backup").hint(KINDS));
        }
        Ok(())
    }

    /// All the events, and a line of the report for each kind of thing in the calendars that a reminder cannot hold.
    pub(crate) fn finish(mut self) -> Result<(Vec<ItemFamily>, Vec<String>), Problem> {
        let (events, unused) = self.calendars.into_events();
        // Each item is dropped as its event is made, so the events have the whole budget again.
        let mut budget = Budget::default();
        for event in events {
            budget.take_event(&event)?;
            self.events.push(event);
        }
        Ok((self.events, unused))
    }
}
