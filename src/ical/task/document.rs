//! A calendar kept as the lines that were read, so that a patch leaves what it does not know exactly as it was.

use chrono::NaiveDateTime;

use crate::ical::lines::UTC_TIME;
use crate::zone::Instant;

/// RFC 5545's longest line, less the space that starts a continued one.
const LINE_BYTES: usize = 74;

/// A component with its properties, each on one unfolded line, and the components inside it.
#[derive(Clone, Debug, Default)]
pub(super) struct Component {
    pub name: String,
    pub lines: Vec<String>,
    pub inner: Vec<Component>,
}

fn name_of(line: &str) -> String {
    line.split([';', ':']).next().unwrap_or_default().trim().to_ascii_uppercase()
}

fn value_of(line: &str) -> &str {
    line.rsplit_once(':').map_or("", |(_, value)| value.trim())
}

impl Component {
    /// The first component of unfolded text, whose nesting has been checked.
    pub(super) fn read(text: &str) -> Self {
        let mut open: Vec<Self> = Vec::new();
        for line in text.lines() {
            match name_of(line).as_str() {
                "BEGIN" => open.push(Self { name: value_of(line).to_ascii_uppercase(), ..Self::default() }),
                "END" => match (open.pop(), open.last_mut()) {
                    (Some(closed), Some(outer)) => outer.inner.push(closed),
                    (closed, _) => return closed.unwrap_or_default(),
                },
                _ => {
                    if let Some(own) = open.last_mut() {
                        own.lines.push(line.to_owned());
                    }
                }
            }
        }
        Self::default()
    }

    /// Whether it is a VTODO that changes one instance of a series.
    pub(super) fn is_instance(&self) -> bool {
        self.name == "VTODO" && self.value("RECURRENCE-ID").is_some()
    }

    /// The index of the VTODO that is the task itself. An instance that has come without its series stands in for that.
    fn place_of_the_task(&self) -> Option<usize> {
        let series = self.inner.iter().position(|inner| inner.name == "VTODO" && !inner.is_instance());
        series.or_else(|| self.inner.iter().position(Self::is_instance))
    }

    pub(super) fn task(&self) -> Option<&Self> {
        self.inner.get(self.place_of_the_task()?)
    }

    pub(super) fn task_mut(&mut self) -> Option<&mut Self> {
        let place = self.place_of_the_task()?;
        self.inner.get_mut(place)
    }

    /// Whether it is a real alarm. Apple's programs write one with `ACTION:NONE` to mean that there is none.
    pub(super) fn is_alarm(&self) -> bool {
        self.name == "VALARM" && !self.value("ACTION").is_some_and(|action| action.eq_ignore_ascii_case("NONE"))
    }

    pub(super) fn line(&self, name: &str) -> Option<&str> {
        self.lines.iter().map(String::as_str).find(|line| name_of(line) == name)
    }

    /// The value of a property that holds no colon.
    pub(super) fn value(&self, name: &str) -> Option<&str> {
        self.line(name).map(value_of)
    }

    /// The UTC times of the properties whose names start with a prefix.
    pub(super) fn times_from(&self, prefix: &str) -> Vec<Instant> {
        let mut times = Vec::new();
        for line in &self.lines {
            if name_of(line).starts_with(prefix)
                && let Ok(time) = NaiveDateTime::parse_from_str(value_of(line), UTC_TIME)
            {
                times.push(time.and_utc());
            }
        }
        times
    }

    /// The first of [`Self::times_from`].
    pub(super) fn first_time(&self, prefix: &str) -> Option<Instant> {
        self.times_from(prefix).first().copied()
    }

    pub(super) fn remove(&mut self, names: &[&str]) {
        self.lines.retain(|line| !names.contains(&name_of(line).as_str()));
    }

    /// Removes the properties whose names start with a prefix.
    pub(super) fn remove_prefixed(&mut self, prefix: &str) {
        self.lines.retain(|line| !name_of(line).starts_with(prefix));
    }

    /// Replaces its properties of these names by those of another component.
    pub(super) fn copy(&mut self, names: &[&str], from: &Self) {
        self.remove(names);
        for line in &from.lines {
            if names.contains(&name_of(line).as_str()) {
                self.lines.push(line.clone());
            }
        }
    }

    pub(super) fn set(&mut self, name: &str, value: &str) {
        self.remove(&[name]);
        self.lines.push(format!("{name}:{value}"));
    }

    pub(super) fn text(&self) -> String {
        let mut text = String::new();
        self.write(&mut text);
        text
    }

    fn write(&self, out: &mut String) {
        *out += &format!("BEGIN:{}\r\n", self.name);
        for mut rest in self.lines.iter().map(String::as_str) {
            while rest.len() > LINE_BYTES {
                let (start, end) = rest.split_at(rest.floor_char_boundary(LINE_BYTES));
                out.extend([start, "\r\n "]);
                rest = end;
            }
            out.extend([rest, "\r\n"]);
        }
        for inner in &self.inner {
            inner.write(out);
        }
        *out += &format!("END:{}\r\n", self.name);
    }
}
