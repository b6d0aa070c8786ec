//! A calendar as its own lines, so that a patch leaves what it does not know exactly as it was.

use chrono::NaiveDateTime;

use crate::zone::Instant;

/// RFC 5545's longest line, less the space that starts a continued one.
const LINE_BYTES: usize = 74;

#[derive(Clone, Debug, Default)]
pub struct Component {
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
    pub fn read(text: &str) -> Self {
        let mut open: Vec<Self> = Vec::new();
        for line in text.lines() {
            match name_of(line).as_str() {
                "BEGIN" => open.push(Self { name: value_of(line).to_ascii_uppercase(), ..Self::default() }),
                "END" => match (open.pop(), open.last_mut()) {
                    (Some(closed), Some(outer)) => outer.inner.push(closed),
                    (closed, _) => return closed.unwrap_or_default(),
                },
                _ => open.last_mut().into_iter().for_each(|own| own.lines.push(line.to_owned())),
            }
        }
        Self::default()
    }

    pub fn is_instance(&self) -> bool {
        self.name == "VTODO" && self.value("RECURRENCE-ID").is_some()
    }

    /// An instance that has come without its series stands in for that.
    fn place_of_the_task(&self) -> Option<usize> {
        let tasks = || self.inner.iter().enumerate().filter(|(_, inner)| inner.name == "VTODO");
        tasks().find(|(_, task)| !task.is_instance()).or_else(|| tasks().next()).map(|(place, _)| place)
    }

    pub fn task(&self) -> Option<&Self> {
        self.inner.get(self.place_of_the_task()?)
    }

    pub fn task_mut(&mut self) -> Option<&mut Self> {
        self.place_of_the_task().map(|place| &mut self.inner[place])
    }

    /// Apple's programs write one with `ACTION:NONE` to mean that there is none.
    pub fn is_alarm(&self) -> bool {
        self.name == "VALARM" && !self.value("ACTION").is_some_and(|action| action.eq_ignore_ascii_case("NONE"))
    }

    pub fn line(&self, name: &str) -> Option<&str> {
        self.lines.iter().map(String::as_str).find(|line| name_of(line) == name)
    }

    /// The value of a property that holds no colon.
    pub fn value(&self, name: &str) -> Option<&str> {
        self.line(name).map(value_of)
    }

    /// The UTC times of the properties whose names start so.
    pub fn times_from(&self, start: &str) -> impl Iterator<Item = Instant> {
        let lines = self.lines.iter().filter(move |line| name_of(line).starts_with(start));
        lines.filter_map(|line| Some(NaiveDateTime::parse_from_str(value_of(line), "%Y%m%dT%H%M%SZ").ok()?.and_utc()))
    }

    pub fn remove(&mut self, is_named: impl Fn(&str) -> bool) {
        self.lines.retain(|line| !is_named(&name_of(line)));
    }

    /// Puts another's lines of these names in place of its own.
    pub fn take(&mut self, names: &[&str], from: &Self) {
        self.remove(|name| names.contains(&name));
        self.lines.extend(from.lines.iter().filter(|line| names.contains(&name_of(line).as_str())).cloned());
    }

    pub fn set(&mut self, name: &str, value: &str) {
        self.remove(|own| own == name);
        self.lines.push(format!("{name}:{value}"));
    }

    pub fn text(&self) -> String {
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
        self.inner.iter().for_each(|inner| inner.write(out));
        *out += &format!("END:{}\r\n", self.name);
    }
}
