//! Plays Tasks.org, after its source of August 2026: `iCalendar.kt`, `RepeatTaskHelper.kt` and `AlarmService.kt`.
//! It shares no code with the program.

use chrono::{DateTime, Datelike, Months, NaiveDateTime, TimeDelta, TimeZone, Timelike, Utc};
use chrono_tz::Tz;

const WALL: &str = "%Y%m%dT%H%M%S";
const UTC: &str = "%Y%m%dT%H%M%SZ";

type Instant = DateTime<Utc>;

/// One task as the app has it.
#[derive(Clone)]
pub struct Phone {
    zone: Tz,
    /// Unfolded, and only those of the VTODO.
    lines: Vec<String>,
    alarms: Vec<Vec<String>>,
}

fn name_of(line: &str) -> &str {
    line.split([';', ':']).next().unwrap()
}

fn value_of(line: &str) -> &str {
    line.rsplit(':').next().unwrap()
}

/// Like `-P1DT30M`.
fn length(text: &str) -> TimeDelta {
    let (mut seconds, mut number) = (0, 0);
    for letter in text.chars() {
        if let Some(digit) = letter.to_digit(10) {
            number = number * 10 + i64::from(digit);
        } else {
            let units = [('W', 604_800), ('D', 86_400), ('H', 3600), ('M', 60), ('S', 1)];
            seconds += number * units.iter().find(|(unit, _)| *unit == letter).map_or(0, |(_, size)| *size);
            number = 0;
        }
    }
    TimeDelta::seconds(if text.starts_with('-') { -seconds } else { seconds })
}

impl Phone {
    pub fn read(body: &str, zone: Tz) -> Self {
        let body = body.replace("\r\n", "\n").replace("\n ", "");
        assert_eq!(body.matches("BEGIN:VTODO").count(), 1, "the app reads no other: {body}");
        let mut phone = Self { zone, lines: Vec::new(), alarms: Vec::new() };
        let mut alarm: Option<Vec<String>> = None;
        for line in
            body.lines().skip_while(|line| *line != "BEGIN:VTODO").skip(1).take_while(|line| *line != "END:VTODO")
        {
            match (line, &mut alarm) {
                ("BEGIN:VALARM", _) => alarm = Some(Vec::new()),
                ("END:VALARM", _) => phone.alarms.extend(alarm.take()),
                (_, Some(alarm)) => alarm.push(line.to_owned()),
                (_, None) => phone.lines.push(line.to_owned()),
            }
        }
        phone
    }

    fn line(&self, name: &str) -> Option<&str> {
        self.lines.iter().map(String::as_str).find(|line| name_of(line) == name)
    }

    fn remove(&mut self, name: &str) {
        self.lines.retain(|line| name_of(line) != name);
    }

    pub fn set(&mut self, name: &str, value: impl std::fmt::Display) {
        self.remove(name);
        self.lines.push(format!("{name}:{value}"));
    }

    fn instant(&self, wall: NaiveDateTime, zone: Tz) -> Instant {
        let local = zone.from_local_datetime(&wall).earliest();
        local.unwrap_or_else(|| zone.from_local_datetime(&(wall + TimeDelta::hours(1))).unwrap()).to_utc()
    }

    fn time_in(&self, line: &str) -> Instant {
        if let Ok(time) = NaiveDateTime::parse_from_str(value_of(line), UTC) {
            return time.and_utc();
        }
        let zone = line
            .split_once("TZID=")
            .map(|(_, rest)| rest.split(':').next().unwrap().trim_matches('"').parse().unwrap());
        self.instant(NaiveDateTime::parse_from_str(value_of(line), WALL).unwrap(), zone.unwrap_or(self.zone))
    }

    /// The app keeps no seconds.
    fn time(&self, name: &str) -> Option<Instant> {
        self.time_in(self.line(name)?).with_second(0)
    }

    fn set_time(&mut self, name: &str, at: Instant) {
        self.remove(name);
        self.lines.push(format!("{name};TZID={}:{}", self.zone, at.with_timezone(&self.zone).format(WALL)));
    }

    pub fn due(&self) -> Option<Instant> {
        self.time("DUE")
    }

    /// A cancelled task is an open one to the app.
    pub fn is_open(&self) -> bool {
        self.line("COMPLETED").is_none() && self.line("STATUS") != Some("STATUS:COMPLETED")
    }

    /// The first time of each alarm that is still to ring. A snooze holds back all the others.
    pub fn rings(&self, now: Instant) -> Vec<Instant> {
        if !self.is_open() {
            return Vec::new();
        }
        if let Some(until) = self.line("X-MOZ-SNOOZE-TIME").map(|line| self.time_in(line)).filter(|until| *until > now)
        {
            return vec![until];
        }
        let mut times = Vec::new();
        for trigger in self.alarms.iter().flatten().filter(|line| name_of(line) == "TRIGGER") {
            times.extend(match value_of(trigger) {
                fixed if fixed.ends_with('Z') => Some(self.time_in(trigger)),
                offset if trigger.contains("RELATED=END") => self.due().map(|due| due + length(offset)),
                offset => self.time("DTSTART").map(|start| start + length(offset)),
            });
        }
        times.retain(|at| *at > now);
        times.sort();
        times
    }

    /// What the rule gives after a time. It knows the rules that the tests use.
    fn next(rule: &str, due: NaiveDateTime) -> NaiveDateTime {
        let part = |name: &str| rule.split(';').find_map(|part| part.strip_prefix(name)?.strip_prefix('='));
        let interval: u32 = part("INTERVAL").map_or(1, |number| number.parse().unwrap());
        let mut later_days = (1..).map(|days| due + TimeDelta::days(days));
        let is_a_last_day = |day: &NaiveDateTime| (*day + TimeDelta::days(1)).day() == 1;
        match (part("FREQ").unwrap(), part("BYDAY")) {
            ("HOURLY", _) => due + TimeDelta::hours(interval.into()),
            ("DAILY", _) => due + TimeDelta::days(interval.into()),
            ("WEEKLY", Some(days)) if interval == 1 => {
                later_days.find(|day| days.contains(&day.weekday().to_string()[..2].to_uppercase())).unwrap()
            }
            ("MONTHLY", None) if interval == 1 && is_a_last_day(&due) => later_days.find(is_a_last_day).unwrap(),
            ("MONTHLY", None) if interval == 1 => {
                let wanted = part("BYMONTHDAY").map_or(due.day(), |day| day.parse().unwrap());
                later_days.find(|day| day.day() == wanted).unwrap()
            }
            ("YEARLY", _) => due + Months::new(12 * interval),
            _ => panic!("{rule}"),
        }
    }

    /// A task that repeats stays open, and has its times advanced.
    pub fn tick(&mut self, now: Instant) {
        let rule = self.line("RRULE").map(|line| value_of(line).to_owned()).unwrap_or_default();
        let count: Option<u32> = rule.split(';').find_map(|part| part.strip_prefix("COUNT=")?.parse().ok());
        let Some(due) = self.due().filter(|_| !rule.is_empty() && count != Some(1)) else {
            self.set("COMPLETED", now.format(UTC));
            self.set("STATUS", "COMPLETED");
            return self.set("PERCENT-COMPLETE", 100);
        };
        if let Some(count) = count {
            let keeps_weekdays = rule.contains("WEEKLY") || rule.contains("MONTHLY");
            let parts = rule
                .split(';')
                .filter(|part| !part.starts_with("COUNT") && (keeps_weekdays || !part.starts_with("BYDAY")));
            self.set("RRULE", format!("{};COUNT={}", parts.collect::<Vec<_>>().join(";"), count - 1));
        }
        let wall = due.with_timezone(&self.zone).naive_local();
        let next = Self::next(&rule, wall);
        let step = if rule.contains("HOURLY") { next - wall } else { self.instant(next, self.zone) - due };
        for name in ["DTSTART", "DUE"] {
            if let Some(time) = self.time(name) {
                self.set_time(name, time + step);
            }
        }
        self.remove("X-MOZ-SNOOZE-TIME");
        for line in self.alarms.iter_mut().flatten().filter(|line| name_of(line) == "TRIGGER") {
            if let Ok(fixed) = NaiveDateTime::parse_from_str(value_of(line), UTC) {
                *line = format!("TRIGGER;VALUE=DATE-TIME:{}", (fixed + step).format(UTC));
            }
        }
    }

    pub fn snooze(&mut self, until: Instant, now: Instant) {
        self.set("X-MOZ-SNOOZE-TIME", until.format(UTC));
        self.set("X-MOZ-LASTACK", now.format(UTC));
    }

    pub fn drop_alarms(&mut self) {
        self.alarms.clear();
    }

    /// What it sends for a change made at this time. Every time has the phone's zone, and DUE has the second 01.
    pub fn write(mut self, changed_at: Instant) -> String {
        let due = self.due();
        if let Some(start) = self.time("DTSTART") {
            self.set_time("DTSTART", due.map_or(start, |due| start.min(due)));
        }
        if let Some(due) = due {
            self.set_time("DUE", due + TimeDelta::seconds(1));
        }
        self.set("DTSTAMP", changed_at.format(UTC));
        self.set("LAST-MODIFIED", changed_at.format(UTC));
        let mut lines =
            vec!["BEGIN:VCALENDAR".into(), "VERSION:2.0".into(), "PRODID:+//IDN tasks.org//android//EN".into()];
        lines.push("BEGIN:VTODO".into());
        lines.extend(self.lines);
        for mut alarm in self.alarms {
            alarm.retain(|line| name_of(line) != "DESCRIPTION");
            lines.extend(["BEGIN:VALARM".into(), "DESCRIPTION:Default Tasks.org description".into()]);
            lines.extend(alarm);
            lines.push("END:VALARM".into());
        }
        lines.extend(["END:VTODO".into(), "END:VCALENDAR".into(), String::new()]);
        lines.join("\r\n")
    }
}
