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
        pinned.map_or_else(|| self.machine(), |name| self.get(name))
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
        let inside_folder = !name.starts_with('/') && !name.contains("..");
        let file = inside_folder.then(|| self.read_named_file(name)).flatten();
        file.or_else(|| Zone::from_rule(name)).ok_or_else(|| match names::canonical(name) {
            Some(known) if known == name => fail(format!("no rules for the zone {name} in {}", self.folder.display()))
                .hint("install the tzdata package, or set TZDIR to the folder that holds the zone files"),
            _ => names::unknown(name),
        })
    }

    /// Some systems package the older names, like `US/Eastern`, apart. `tzdata.zi` still says what each stands for.
    fn read_named_file(&self, name: &str) -> Option<Zone> {
        read_file(name, &self.folder.join(name)).or_else(|| {
            let source = fs::read_to_string(self.folder.join("tzdata.zi")).ok()?;
            let mut links = source.lines().filter_map(|line| line.strip_prefix("L ")?.split_once(' '));
            let (target, _) = links.find(|(_, link)| *link == name)?;
            read_file(name, &self.folder.join(target))
        })
    }

    pub fn machine(&self) -> Result<Zone, Problem> {
        self.machine.get_or_init(|| self.read_machine()).clone()
    }

    fn read_machine(&self) -> Result<Zone, Problem> {
        if let Some(name) = &self.machine_name {
            return self.get(name);
        }
        let named = iana_time_zone::get_timezone().ok().map(|name| self.get(&name));
        let path = Path::new(LOCALTIME);
        match named {
            Some(Ok(zone)) if self.links_to(path, &zone) => Ok(zone),
            // The file is what the system goes by: a name kept in /etc/timezone may be stale.
            _ => match (read_file("localtime", path), named) {
                (Some(file), Some(Ok(zone))) if zone.same_rules(&file) => Ok(zone),
                (Some(file), _) => Ok(file),
                (None, named) => named.unwrap_or_else(|| Ok(Zone::default())),
            },
        }
    }

    fn links_to(&self, link: &Path, zone: &Zone) -> bool {
        fs::read_link(link).is_ok_and(|target| target.ends_with(zone.name()))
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

    /// The zone in a file anywhere. What is pinned to it must be readable without that file, so it gets the name of the
    /// system's zone that the path leads to, or else that of the rule at the file's end.
    fn at_path(&self, path: &Path) -> Result<Zone, Problem> {
        let unreadable =
            || refuse(format!("{} is not a zone file", path.display())).hint("use a name like Europe/Berlin");
        let target = fs::canonicalize(path).unwrap_or_else(|_| path.into());
        let named =
            [path, &target].into_iter().find_map(|path| self.get(path.to_str()?.rsplit_once("zoneinfo/")?.1).ok());
        if let Some(zone) = named {
            return Ok(zone);
        }
        let bytes = target.is_file().then(|| fs::read(&target).ok()).flatten().ok_or_else(unreadable)?;
        let rule =
            bytes.trim_ascii_end().rsplit(|byte| *byte == b'\n').next().and_then(|line| str::from_utf8(line).ok());
        let rule = rule.filter(|rule| Zone::from_rule(rule).is_some());
        rule.and_then(|rule| Zone::from_tzif(rule, &bytes)).ok_or_else(unreadable)
    }

    /// The release of the zone database, like `2026a`, if the folder says.
    pub fn version(&self) -> Option<String> {
        let first_line = |file| Some(fs::read_to_string(self.folder.join(file)).ok()?.lines().next()?.to_owned());
        let line = first_line("tzdata.zi").or_else(|| first_line("+VERSION"))?;
        Some(line.trim_start_matches("# version ").to_owned())
    }
}

fn read_file(name: &str, path: &Path) -> Option<Zone> {
    Zone::from_tzif(name, &fs::read(path).ok()?)
}
