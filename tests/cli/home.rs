//! A private home, zone folder, bus address, crontab and systemctl for one test.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use rustix::process::{Pid, Signal, kill_process};
use serde_json::Value;
use tempfile::TempDir;

use crate::deadline::Running;
use crate::zones::{RULES, tzif};

pub const NUDJ: &str = env!("CARGO_BIN_EXE_nudj");

const CRONTAB: &str = r#"
if [ -e "$HOME/crontab-broken" ]; then echo "crontab: permission denied" >&2; exit 1; fi
if [ "$1" = - ]; then cat >"$HOME/crontab"; elif [ -e "$HOME/crontab" ]; then cat "$HOME/crontab"
else echo "no crontab for test" >&2; exit 1; fi"#;

const SYSTEMCTL: &str = r#"
[ -e "$HOME/manager" ] || exit 1
echo "$*" >>"$HOME/manager"
case $2 in show) cat "$HOME/unit-path" ;; show-environment) cat "$HOME/manager-environment" 2>/dev/null || : ;;
enable) : >"$HOME/enabled" ;; disable) rm "$HOME/enabled" ;; is-*) [ -e "$HOME/enabled" ] ;; esac"#;

pub struct Home {
    folder: TempDir,
    variables: RefCell<BTreeMap<&'static str, String>>,
}

#[derive(Debug)]
pub struct Ran {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Ran {
    /// The code of a process that `kill -9` ended, as a shell gives it.
    pub const KILLED: i32 = 137;

    #[track_caller]
    pub fn of(command: &mut Command) -> Self {
        Running::start(command).finish()
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, code, "{self:#?}");
        self
    }

    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(self.stderr.contains(text) || self.stdout.contains(text), "no {text:?} in {self:#?}");
        self
    }

    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|_| panic!("{self:#?}"))
    }
}

impl Home {
    /// It is Wednesday 13 January 2027 at 10:00, on a machine in New York.
    pub fn new() -> Self {
        let home = Self { folder: TempDir::new().unwrap(), variables: RefCell::default() };
        for (name, rule) in RULES {
            home.zone(name, rule);
        }
        home.script("bin/crontab", CRONTAB);
        home.script("bin/systemctl", SYSTEMCTL);
        let root = home.folder.path().display();
        home.set("HOME", &root).set("TMPDIR", &root).set("TZDIR", format!("{root}/zones"));
        home.set("PATH", format!("{root}/bin:/usr/bin:/bin"));
        home.set("DBUS_SESSION_BUS_ADDRESS", format!("unix:path={root}/bus"));
        home.set("NUDJ_MACHINE_ZONE", "America/New_York").at("01-13 10:00");
        home
    }

    /// A new home with a reminder for each line of arguments to `add`.
    pub fn with(lines: &[&str]) -> Self {
        let home = Self::new();
        for line in lines {
            home.ok(&format!("add {line}"));
        }
        home
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn db(&self) -> PathBuf {
        self.path(".local/share/nudj/reminders.db")
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap();
        path
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap_or_default()
    }

    /// Written by another process: one that this process still had open could not be run.
    pub fn script(&self, name: &str, body: &str) -> PathBuf {
        let (source, path) = (self.write(&format!("{name}.source"), format!("#!/bin/sh\n{body}\n")), self.path(name));
        Ran::of(Command::new("cp").arg(source).arg(&path)).exits(0);
        set_mode(&path, 0o755);
        path
    }

    pub fn zone(&self, name: &str, rule: &str) {
        self.write(&format!("zones/{name}"), tzif(name, rule));
    }

    pub fn config(&self, text: &str) {
        self.write(".config/nudj/config.toml", text);
    }

    /// Makes a script the only channel.
    pub fn channel(&self, body: &str, more_config: &str) {
        let script = self.script("channel", body);
        self.config(&format!("via = [\"command\"]\ncommand = [{script:?}]\n{more_config}"));
    }

    /// Makes the desktop and a script the channels, with no summary.
    pub fn both_channels(&self, body: &str) {
        self.config(&format!(
            "summary = false\nvia = [\"desktop\", \"command\"]\ncommand_timeout = 120\ncommand = [{:?}]",
            self.script("channel", body)
        ));
    }

    pub fn set(&self, name: &'static str, value: impl ToString) -> &Self {
        self.variables.borrow_mut().insert(name, value.to_string());
        self
    }

    /// Sets the clock to RFC 3339, or to a winter time of 2027 in New York like `01-15 17:00`.
    pub fn at(&self, time: &str) -> &Self {
        self.set("NUDJ_NOW", if time.contains('T') { time.into() } else { winter(time) })
    }

    pub fn program(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = Command::new(program);
        command.env_clear().envs(self.variables.borrow().clone()).current_dir(self.folder.path());
        command
    }

    pub fn command(&self, line: &str) -> Command {
        let mut command = self.program(NUDJ);
        command.args(shlex::split(line).unwrap());
        command
    }

    #[track_caller]
    pub fn start(&self, line: &str) -> Running {
        Running::start(&mut self.command(line))
    }

    #[track_caller]
    pub fn run(&self, line: &str) -> Ran {
        Ran::of(&mut self.command(line))
    }

    /// Runs a shell script in which `$0` is the binary.
    #[track_caller]
    pub fn shell(&self, script: &str) -> Ran {
        Ran::of(self.program("sh").args(["-c", script, NUDJ]))
    }

    #[track_caller]
    pub fn ok(&self, line: &str) -> Ran {
        self.run(line).exits(0)
    }

    #[track_caller]
    pub fn json(&self, line: &str) -> Value {
        self.ok(&format!("--json {line}")).json()
    }

    /// Checks that a command is refused, and changes nothing.
    #[track_caller]
    pub fn refuses(&self, line: &str) -> Ran {
        let before = fs::read(self.db()).ok();
        let ran = self.run(line).exits(2);
        assert!(ran.stdout.is_empty() && fs::read(self.db()).ok() == before, "{line} changed something");
        ran
    }

    /// Ticks at a time, and gives `id kind missed` for each occurrence delivered, but for those of the summary.
    #[track_caller]
    pub fn tick(&self, time: &str) -> Vec<String> {
        self.whole_tick(time).into_iter().filter(|item| !item.contains("summary")).collect()
    }

    #[track_caller]
    pub fn whole_tick(&self, time: &str) -> Vec<String> {
        let report = self.at(time).json("tick --via stdout");
        let fired = report["fired"].as_array().unwrap().iter();
        fired.map(|item| format!("{} {} {}", item["id"], item["kind"].as_str().unwrap(), item["missed"])).collect()
    }

    #[track_caller]
    pub fn next(&self, id: u32) -> Value {
        self.json(&format!("show {id}"))["next"].clone()
    }

    #[track_caller]
    pub fn waiting(&self, id: u32) -> Value {
        self.json(&format!("show {id}"))["waiting"].clone()
    }

    /// One field of each element of the array that a command prints.
    #[track_caller]
    pub fn column(&self, line: &str, field: &str) -> Vec<Value> {
        self.json(line).as_array().unwrap().iter().map(|row| row[field].clone()).collect()
    }

    /// Adds this many reminders for each day at 11:00.
    pub fn add_many(&self, count: usize) {
        let event =
            |n| format!("BEGIN:VEVENT\nUID:{n}\nSUMMARY:r{n}\nDTSTART:20270113T110000\nRRULE:FREQ=DAILY\nEND:VEVENT\n");
        self.write(
            "many.ics",
            format!("BEGIN:VCALENDAR\n{}END:VCALENDAR\n", (1..=count).map(event).collect::<String>()),
        );
        self.ok("import many.ics");
    }

    /// How many processes of this home's are running with a word on their command line.
    pub fn processes(&self, word: &str) -> usize {
        let lines = fs::read_dir("/proc")
            .unwrap()
            .filter_map(|entry| fs::read_to_string(entry.ok()?.path().join("cmdline")).ok());
        lines.filter(|line| line.contains(self.folder.path().to_str().unwrap()) && line.contains(word)).count()
    }

    pub fn sql(&self) -> rusqlite::Connection {
        rusqlite::Connection::open(self.db()).unwrap()
    }
}

/// Kills what the test has left running, such as a channel's script or a detached popup. Those are in process groups of
/// their own, but all of them work in the home's folder.
impl Drop for Home {
    fn drop(&mut self) {
        let Ok(folder) = self.folder.path().canonicalize() else { return };
        for entry in fs::read_dir("/proc").unwrap().flatten() {
            let is_ours = fs::read_link(entry.path().join("cwd")).is_ok_and(|cwd| cwd.starts_with(&folder));
            if is_ours && let Some(id) = entry.file_name().to_string_lossy().parse().ok().and_then(Pid::from_raw) {
                let _ = kill_process(id, Signal::KILL);
            }
        }
    }
}

pub const NOTHING: [&str; 0] = [];

pub fn winter(time: &str) -> String {
    format!("2027-{}:00-05:00", time.replace(' ', "T"))
}

pub fn set_mode(path: &Path, mode: u32) {
    fs::set_permissions(path, fs::Permissions::from_mode(mode)).unwrap();
}
