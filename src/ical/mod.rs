//! Reads and writes iCalendar files. calcard handles the text, and the times come from our own engine.
//!
//! An import goes through `unfold`, `frame` (which cuts out the components), `item` (which reads one) and `event`
//! (which turns those of one UID into drafts of reminders). An export goes through `parts` (which finds RRULEs for a
//! reminder's times) and `write`. `task` reads and patches the tasks of a CalDAV list with the same pieces.

mod alarm;
mod budget;
mod days_off;
mod draft;
mod event;
mod frame;
mod item;
mod lines;
mod mark;
mod parts;
mod plain_rules;
mod task;
mod timing;
mod unfold;
mod value;
mod versions;
mod vtimezone;
mod warnings;
mod write;
mod write_zone;

use std::collections::{BTreeMap, HashMap};

use calcard::icalendar::ICalendarComponentType as Type;

pub use budget::{Budget, MOST_ITEMS};
pub use days_off::days_off;
pub use draft::{Echo, Incoming, Instance, ItemFamily, Nature, NoTimes, name};
pub use frame::is_calendar;
pub use task::{Earlier, Patch, Patched, Snapshot, Task, TaskChange, TaskStatus, marker};
pub use unfold::unfold;
pub use write::Writer;

use crate::base::english::count;
use crate::base::problem::Problem;
use crate::base::text::shorten;
use crate::schedule::Setting;
use item::CalendarItem;
use vtimezone::ZoneIds;

/// Joins a UID to a suffix, where one calendar item needs several reminders or one reminder several items.
pub const FAMILY: &str = "#nudj-";

/// Numbers the second and later items of one exported reminder.
pub const PART: &str = "#nudj-part";

/// A UID without any suffix that follows [`FAMILY`].
pub fn family_of(uid: &str) -> &str {
    uid.split(FAMILY).next().unwrap_or_default()
}

/// The items of one or more files, grouped by UID in the order in which they first came.
pub struct Calendars<'a> {
    setting: &'a Setting,
    groups: Vec<Vec<CalendarItem>>,
    by_uid: HashMap<String, usize>,
    /// How often each property or component came that a reminder has no place for.
    unused: BTreeMap<String, usize>,
    files: usize,
}

impl<'a> Calendars<'a> {
    pub fn new(setting: &'a Setting) -> Self {
        Self { setting, groups: Vec::new(), by_uid: HashMap::new(), unused: BTreeMap::new(), files: 0 }
    }

    /// Reads a whole file, or refuses it. `progress` is told how many items have been read.
    pub fn read(&mut self, bytes: Vec<u8>, budget: &mut Budget, progress: impl Fn(usize)) -> Result<(), Problem> {
        let text = unfold(bytes)?;
        self.files += 1;
        for calendar in frame::calendars(&text, budget)? {
            let (zones, others): (Vec<_>, Vec<_>) = calendar.blocks.iter().partition(|block| block.is("VTIMEZONE"));
            let mut zone_ids = ZoneIds::new(zones.into_iter().map(frame::Block::parse), self.setting);
            for (done, block) in others.into_iter().enumerate() {
                progress(done);
                let components = block.parse();
                if !components.first().is_some_and(|own| matches!(own.component_type, Type::VEvent | Type::VTodo)) {
                    *self.unused.entry(shorten(block.name, 40).to_ascii_uppercase()).or_default() += 1;
                    continue;
                }
                let item = CalendarItem::read(block, &components, calendar.method, &mut zone_ids, &mut self.unused);
                let item = CalendarItem { file: self.files, ..item };
                budget.take_bytes(item.weight())?;
                let family = family_of(&item.uid).to_owned();
                let index = *self.by_uid.entry(family).or_insert(self.groups.len());
                match self.groups.get_mut(index) {
                    Some(group) => group.push(item),
                    None => self.groups.push(vec![item]),
                }
            }
        }
        Ok(())
    }

    /// The events, and a line for each kind of thing that none of them has a place for.
    pub fn into_events(self) -> (impl Iterator<Item = ItemFamily>, Vec<String>) {
        let mut unused = Vec::new();
        for (name, times) in &self.unused {
            unused.push(format!("{name}, which reminders do not have ({})", count(*times, "time")));
        }
        (self.groups.into_iter().map(move |items| event::read(items, self.setting)), unused)
    }
}
