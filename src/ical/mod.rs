//! iCalendar files, in and out. calcard reads and writes the text; the times come from our own engine.

mod alarm;
mod days_off;
mod draft;
mod event;
mod frame;
mod item;
mod mark;
mod parts;
mod task;
mod timing;
mod versions;
mod vtimezone;
mod write;

use std::collections::{BTreeMap, HashMap};

use calcard::icalendar::ICalendarComponentType as Type;

pub use days_off::days_off;
pub use draft::{Budget, Incoming, ItemFamily, MOST_ITEMS, Nature, NoTimes, name};
pub use frame::{is_calendar, unfold};
pub use mark::Echo;
pub use task::{Earlier, Patch, Patched, Snapshot, Task, TaskChange, TaskStatus, marker};
pub use timing::Instance;
pub use write::Writer;

use crate::base::english::count;
use crate::base::problem::Problem;
use crate::base::text::shorten;
use crate::schedule::Setting;
use item::Item;
use vtimezone::ZoneIds;

/// Joins a UID to a suffix, where one calendar item needs several reminders or one reminder several items.
pub const FAMILY: &str = "#nudj-";

/// Numbers the second and later items of one exported reminder.
pub const PART: &str = "#nudj-part";

/// The items of one or more files, grouped by UID in the order in which they first came.
pub struct Calendars<'a> {
    setting: &'a Setting,
    groups: Vec<Vec<Item>>,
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
                let item = Item::read(block, &components, calendar.cancels, &mut zone_ids, &mut self.unused);
                let item = Item { file: self.files, ..item };
                budget.take_bytes(item.weight())?;
                let family = item.uid.split(FAMILY).next().unwrap_or_default().to_owned();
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
        let unused = self
            .unused
            .iter()
            .map(|(name, times)| format!("{name}, which reminders do not have ({})", count(*times, "time")));
        let unused = unused.collect();
        (self.groups.into_iter().map(move |items| event::read(items, self.setting)), unused)
    }
}
