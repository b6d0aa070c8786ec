//! Puts a region's holidays together with the user's own days off, each read once and only when it is needed.

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeMap;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use crate::base::problem::{Problem, refuse};
use crate::base::text::fingerprint;
use crate::holidays::{self, DaysOff, Workdays};
use crate::ical;
use crate::schedule::Setting;
use crate::system::config::{Config, DayOff};
use crate::system::context::folders;
use crate::system::zones::Zones;

const MAX_BYTES: u64 = 4 * 1024 * 1024;

pub struct Holidays {
    config_path: PathBuf,
    zones: Rc<Zones>,
    /// The days that could be read, and the first fault.
    own: OnceCell<(DaysOff, Option<Problem>)>,
    loaded: RefCell<BTreeMap<Option<String>, Workdays>>,
}

impl Holidays {
    pub fn new(config_path: PathBuf, zones: Rc<Zones>) -> Self {
        Self { config_path, zones, own: OnceCell::new(), loaded: RefCell::default() }
    }

    /// The days of a region, or of none. Days off that cannot be read are left out, so that nothing is silenced.
    pub fn of(&self, region: Option<&str>) -> Workdays {
        let mut loaded = self.loaded.borrow_mut();
        loaded.entry(region.map(str::to_owned)).or_insert_with(|| Workdays::new(region, &self.own().0)).clone()
    }

    /// The same, but only if all the days off can be read.
    pub fn whole(&self, region: Option<&str>) -> Result<Workdays, Problem> {
        self.own().1.clone().map_or_else(|| Ok(self.of(region)), Err)
    }

    /// What is wrong with the days off, if anything has asked for them.
    pub fn fault(&self) -> Option<Problem> {
        self.own.get()?.1.clone()
    }

    /// It changes when the table or a day off does.
    pub fn fingerprint(&self) -> String {
        let days: String = self.own().0.keys().map(ToString::to_string).collect();
        fingerprint(format!("{}{days}", holidays::version()).as_bytes())
    }

    fn own(&self) -> &(DaysOff, Option<Problem>) {
        self.own.get_or_init(|| {
            let (config, _) = Config::load(&self.config_path);
            let (mut days, mut fault) = (DaysOff::new(), None);
            for entry in config.days_off {
                match entry {
                    DayOff::Dates(dates) => days.extend(dates.into_iter().map(|day| (day, String::new()))),
                    DayOff::File(file) => match self.read(&file) {
                        Ok(more) => days.extend(more),
                        Err(problem) => fault = fault.or(Some(problem)),
                    },
                }
            }
            (days, fault)
        })
    }

    /// A relative path is from the config file's folder.
    fn read(&self, written: &Path) -> Result<DaysOff, Problem> {
        let at_home = written.strip_prefix("~").ok().zip(folders().ok()).map(|(rest, dirs)| dirs.home_dir().join(rest));
        let path = at_home.unwrap_or_else(|| self.config_path.with_file_name("").join(written));
        let days = read_bytes(&path).and_then(|bytes| ical::days_off(bytes, &self.setting()));
        days.map_err(|problem| {
            refuse(format!("days_off: {}: {problem}", path.display()))
                .hint(format!("mend it, or take it out of {}", self.config_path.display()))
        })
    }

    fn setting(&self) -> Setting {
        let zones = self.zones.clone();
        Setting { load_zone: Rc::new(move |name| zones.get(name)), ..Setting::neutral() }
    }
}

fn read_bytes(path: &Path) -> Result<Vec<u8>, Problem> {
    let mut bytes = Vec::new();
    // Opening a pipe would hold up every tick.
    if path.exists() && !path.is_file() {
        return Err(refuse("it is not a file"));
    }
    match File::open(path).and_then(|file| file.take(MAX_BYTES + 1).read_to_end(&mut bytes)) {
        Ok(length) if length as u64 > MAX_BYTES => Err(refuse("it is over 4 MiB")),
        Ok(_) => Ok(bytes),
        Err(error) => Err(refuse(format!("it cannot be read: {error}"))),
    }
}
