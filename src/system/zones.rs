//! Reads zone rules from the system's database, which is kept up to date where a compiled-in table is not.

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use crate::base::problem::{Problem, fail, refuse};
use crate::zone::{Zone, names};

const LOCALTIME: &str = "/etc/localtime";

/// The system's zones, each read once.
#[derive(Debug)]
pub struct Zones {
    folder: PathBuf,
    machine_name: Option<String>,
    machine: OnceCell<Result<Zone, Problem>>,
    loaded: RefCell<BTreeMap<String, Zone>>,
}

impl Zones {
    /// `machine_name` stands in for the zone that the machine is set to.
    pub fn new(folder: Option<PathBuf>, machine_name: Option<String>) -> Self {
        let folder = folder.unwrap_or_else(|| "/usr/share/zoneinfo".into());
        Self { folder, machine_name, machine: OnceCell::new(), loaded: RefCell::default() }
    }

    /// The zone of a schedule: the pinned one, or else the machine's.
    pub fn of(&self, pinned: Option<&str>) -> Result<Zone, Problem> {
        match pinned {
            Some(name) => self.get(name),
            None => self.machine(),
        }
    }

    /// A zone by its exact name or rule.
    pub fn get(&self, name: &str) -> Result<Zone, Problem> {
        if let Some(zone) = self.loaded.borrow().get(name) {
            return Ok(zone.clone());
        }
        let zone = self.read(name)?;
        self.loaded.borrow_mut().insert(name.to_owned(), zone.clone());
        Ok(zone)
    }

    fn read(&self, name: &str) -> Result<Zone, Problem> {
        if matches!(name, "UTC" | "Etc/UTC") {
            return Ok(Zone::default());
        }
        let is_inside_the_folder = !name.starts_with('/') && !name.contains("..");
        if is_inside_the_folder && let Some(zone) = self.read_named_file(name) {
            return Ok(zone);
        }
        if let Some(zone) = Zone::from_rule(name) {
            return Ok(zone);
        }
        match names::canonical(name) {
            Some(known) if known == name => {
                Err(fail(format!("no rules for the zone {name} in {}", self.folder.display()))
                    .hint("install the tzdata package, or set TZDIR to the folder that holds the zone files"))
            }
            _ => Err(names::unknown(name)),
        }
    }

    fn read_named_file(&self, name: &str) -> Option<Zone> {
        if let Some(zone) = read_file(name, &self.folder.join(name)) {
            return Some(zone);
        }
        // Some systems have the older names in a package of their own. `tzdata.zi` still says what each stands for, in
        // a line like `L America/New_York US/Eastern`.
        let source = fs::read_to_string(self.folder.join("tzdata.zi")).ok()?;
        for line in source.lines() {
            if let Some(link) = line.strip_prefix("L ")
                && let Some((target, old_name)) = link.split_once(' ')
                && old_name == name
            {
                return read_file(name, &self.folder.join(target));
            }
        }
        None
    }

    pub fn machine(&self) -> Result<Zone, Problem> {
        self.machine.get_or_init(|| self.read_machine()).clone()
    }

    /// The system gives both a name and the file `/etc/localtime`. The named zone is preferred, because it can be shown
    /// and loaded again. But a name from `/etc/timezone` may be stale, so if the two disagree, the file wins.
    fn read_machine(&self) -> Result<Zone, Problem> {
        if let Some(name) = &self.machine_name {
            return self.get(name);
        }
        let named = iana_time_zone::get_timezone().ok().map(|name| self.get(&name));
        let path = Path::new(LOCALTIME);
        if let Some(Ok(zone)) = &named
            && links_to(path, zone)
        {
            return Ok(zone.clone());
        }
        match (read_file("localtime", path), named) {
            (Some(file), Some(Ok(zone))) if zone.same_rules(&file) => Ok(zone),
            (Some(file), _) => Ok(file),
            (None, Some(named)) => named,
            (None, None) => Ok(Zone::default()),
        }
    }

    /// The zone that a `TZ` variable names. Unlike the C library, a misspelt name is an error and not UTC.
    pub fn of_variable(&self, value: &str) -> Result<Zone, Problem> {
        let name = value.strip_prefix(':').unwrap_or(value);
        let found = match name {
            "" => Ok(Zone::default()),
            LOCALTIME | "localtime" => self.machine(),
            path if path.starts_with('/') => self.at_path(Path::new(path)),
            name => self.get(name),
        };
        found.map_err(|problem| Problem { hints: problem.hints, ..refuse(format!("TZ: {}", problem.cause)) })
    }

    /// The zone in a file that can be anywhere. A schedule that is pinned to it must be readable without that file. So
    /// the zone gets the name of the system's zone that the path leads to, or else the rule at the file's end as its
    /// name.
    fn at_path(&self, path: &Path) -> Result<Zone, Problem> {
        let target = fs::canonicalize(path).unwrap_or_else(|_| path.into());
        for candidate in [path, &target] {
            if let Some(text) = candidate.to_str()
                && let Some((_, name)) = text.rsplit_once("zoneinfo/")
                && let Ok(zone) = self.get(name)
            {
                return Ok(zone);
            }
        }
        read_file_named_by_rule(&target).ok_or_else(|| {
            refuse(format!("{} is not a zone file", path.display())).hint("use a name like Europe/Berlin")
        })
    }

    /// The release of the zone database, like `2026a`, if the folder says.
    pub fn version(&self) -> Option<String> {
        for file in ["tzdata.zi", "+VERSION"] {
            if let Ok(text) = fs::read_to_string(self.folder.join(file))
                && let Some(first_line) = text.lines().next()
            {
                return Some(first_line.trim_start_matches("# version ").to_owned());
            }
        }
        None
    }
}

fn links_to(link: &Path, zone: &Zone) -> bool {
    fs::read_link(link).is_ok_and(|target| target.ends_with(zone.name()))
}

/// Reads a zone file, and names the zone by its last line, which is a rule like `CET-1CEST,M3.5.0,M10.5.0/3`.
fn read_file_named_by_rule(path: &Path) -> Option<Zone> {
    if !path.is_file() {
        return None;
    }
    let bytes = fs::read(path).ok()?;
    let last_line = bytes.trim_ascii_end().rsplit(|byte| *byte == b'\n').next()?;
    let rule = str::from_utf8(last_line).ok()?;
    if Zone::from_rule(rule).is_some() { Zone::from_tzif(rule, &bytes) } else { None }
}

fn read_file(name: &str, path: &Path) -> Option<Zone> {
    Zone::from_tzif(name, &fs::read(path).ok()?)
}
