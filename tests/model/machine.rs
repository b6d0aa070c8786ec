//! One store, with its own zone and clock. Its commands run inside the test's process.

use std::cell::RefCell;
use std::fs;
use std::io::Write;
use std::rc::Rc;

use chrono::{DateTime, TimeDelta, Utc};
use chrono_tz::Tz;
use nudj::cli::Invocation;
use nudj::system::context::Environment;
use serde_json::Value;
use tempfile::TempDir;

use crate::server::Server;
use crate::zones::tzif;

pub type Instant = DateTime<Utc>;

/// No two have the same minutes, so a time on the hour shows in which zone it was on the hour.
pub const ZONES: [(Tz, &str); 3] = [
    (chrono_tz::America::New_York, "EST5EDT,M3.2.0,M11.1.0"),
    (chrono_tz::America::St_Johns, "NST3:30NDT,M3.2.0,M11.1.0"),
    (chrono_tz::Asia::Kathmandu, "<+0545>-5:45"),
];

const CONFIG: &str = r#"
via = ["stdout"]
[sync]
url = "https://example.org/tasks/"
user = "me"
password_command = ["false"]
"#;

pub struct Machine {
    folder: TempDir,
    pub zone: Tz,
    /// How far its clock is ahead.
    pub skew: TimeDelta,
}

pub struct Ran {
    pub status: u8,
    pub json: Value,
    pub errors: String,
}

#[derive(Clone, Default)]
struct Captured(Rc<RefCell<Vec<u8>>>);

impl Write for Captured {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        self.0.borrow_mut().write(bytes)
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}

impl Machine {
    pub fn new() -> Self {
        let folder = TempDir::new().unwrap();
        for (zone, rule) in ZONES {
            let path = folder.path().join(zone.name());
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, tzif(zone.name(), rule)).unwrap();
        }
        fs::write(folder.path().join("config.toml"), CONFIG).unwrap();
        Self { folder, zone: ZONES[0].0, skew: TimeDelta::zero() }
    }

    pub fn copy(&self) -> Self {
        let mut copy = Self::new();
        copy.zone = self.zone;
        copy.skew = self.skew;
        fs::copy(self.folder.path().join("reminders.db"), copy.folder.path().join("reminders.db")).unwrap();
        copy
    }

    pub fn run(&self, line: &str, true_time: Instant, server: &Server) -> Ran {
        let folder = self.folder.path();
        let environment = Environment {
            now: Some(true_time + self.skew),
            db: Some(folder.join("reminders.db")),
            config: Some(folder.join("config.toml")),
            zone_folder: Some(folder.to_owned()),
            machine_zone: Some(self.zone.name().to_owned()),
            display_zone: None,
        };
        let arguments = shlex::split(&format!("--json {line}")).unwrap();
        let (out, errors) = (Captured::default(), Captured::default());
        let invocation = Invocation {
            arguments: &arguments,
            environment,
            list: server,
            out: Box::new(out.clone()),
            errors: Box::new(errors.clone()),
        };
        let status = invocation.run().unwrap_or_else(|error| panic!("{line}: {error}"));
        let json = serde_json::from_slice(&out.0.take()).unwrap_or_default();
        Ran { status, json, errors: String::from_utf8(errors.0.take()).unwrap() }
    }
}

pub fn instant(value: &Value) -> Option<Instant> {
    value.as_str().map(|text| text.parse().unwrap())
}

pub fn rows(value: &Value) -> &[Value] {
    value.as_array().unwrap_or_else(|| panic!("{value} is no array"))
}
