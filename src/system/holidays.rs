//! Puts a region's holidays together with the user's own days off, each read once and only when it is needed.

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeMap;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use crate::base::problem::{Problem, refuse};
use crate::base::text::fingerprint;
use crate::holidays::{self, DaysOff, Whose, Workdays, WorkdaysKey};
use crate::ical;
use crate::schedule::Setting;
use crate::system::config::{Config, DayOff, path_in};
use crate::system::files::decoded;
use crate::system::zones::Zones;

const MAX_BYTES: u64 = 4 * 1024 * 1024;

pub struct Holidays {
    config_path: PathBuf,
    zones: Rc<Zones>,
    own: OnceCell<OwnDays>,
    loaded: RefCell<BTreeMap<WorkdaysKey, Workdays>>,
}

/// What could be read of the config file's `days_off`.
#[derive(Default)]
struct OwnDays {
    days: DaysOff,
    first_fault: Option<Problem>,
    /// The files that have no day off in them.
    empty_files: Vec<PathBuf>,
}

impl Holidays {
    pub fn new(config_path: PathBuf, zones: Rc<Zones>) -> Self {
        Self { config_path, zones, own: OnceCell::new(), loaded: RefCell::default() }
    }

    /// The working days for a key. Days off that cannot be read count as working days, so that no reminder is silenced.
    pub fn of(&self, key: &WorkdaysKey) -> Workdays {
        let mut loaded = self.loaded.borrow_mut();
        loaded.entry(key.clone()).or_insert_with(|| Workdays::new(key, &self.own().days)).clone()
    }

    /// Like [`of`](Self::of), but it fails if the key counts the user's days off and some of those cannot be read.
    pub fn whole(&self, key: &WorkdaysKey) -> Result<Workdays, Problem> {
        match &self.own().first_fault {
            Some(fault) if key.whose == Whose::Own => Err(fault.clone()),
            _ => Ok(self.of(key)),
        }
    }

    /// What is wrong with the days off. It does not read them, so it is `None` until something has needed them.
    pub fn fault(&self) -> Option<Problem> {
        self.own.get()?.first_fault.clone()
    }

    /// A note for each file that gives no day off. There are none until something has needed the days off.
    pub fn notes(&self) -> Vec<String> {
        let mut notes = Vec::new();
        if let Some(own) = self.own.get() {
            for file in &own.empty_files {
                notes.push(format!("days_off: {} has no event that covers a whole working day", file.display()));
            }
        }
        notes
    }

    /// A hash that changes when the table of holidays or a day off does.
    pub fn fingerprint(&self) -> String {
        let days: String = self.own().days.keys().map(ToString::to_string).collect();
        fingerprint(format!("{}{days}", holidays::version()).as_bytes())
    }

    fn own(&self) -> &OwnDays {
        self.own.get_or_init(|| self.read_own())
    }

    fn read_own(&self) -> OwnDays {
        let (config, _) = Config::load(&self.config_path);
        let mut own = OwnDays::default();
        for entry in config.days_off {
            match entry {
                DayOff::Dates(dates) => own.days.extend(dates.into_iter().map(|day| (day, String::new()))),
                DayOff::File(file) => match self.read_file(&file) {
                    Ok(days) if days.is_empty() => own.empty_files.push(file),
                    Ok(days) => own.days.extend(days),
                    Err(problem) => {
                        own.first_fault.get_or_insert(problem);
                    }
                },
            }
        }
        own
    }

    /// Reads an iCalendar file, whose path is as the config file has it.
    fn read_file(&self, written: &Path) -> Result<DaysOff, Problem> {
        let path = path_in(&self.config_path, written);
        let days = read_bytes(&path).and_then(|bytes| ical::days_off(bytes, &self.setting()));
        days.map_err(|problem| {
            refuse(format!("days_off: {}: {problem}", path.display()))
                .hint(format!("mend it, or take it out of {}", self.config_path.display()))
        })
    }

    fn setting(&self) -> Setting {
        let zones = self.zones.clone();
        let zone = zones.machine().unwrap_or_default();
        Setting { zone, load_zone: Rc::new(move |name| zones.get(name)), ..Setting::neutral() }
    }
}

fn read_bytes(path: &Path) -> Result<Vec<u8>, Problem> {
    let mut bytes = Vec::new();
    // Opening a pipe would hold up every tick.
    if path.exists() && !path.is_file() {
        return Err(refuse("it is not a file"));
    }
    match File::open(path).and_then(|file| decoded(file).take(MAX_BYTES + 1).read_to_end(&mut bytes)) {
        Ok(length) if length as u64 > MAX_BYTES => Err(refuse("it is over 4 MiB")),
        Ok(_) => Ok(bytes),
        Err(error) => Err(refuse(format!("it cannot be read: {error}"))),
    }
}
