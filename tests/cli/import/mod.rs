//! Other programs' files in, and calendars out.

mod again;
mod calendars;
mod contacts;
mod files;
mod limits;
mod tasks;
mod taskwarrior;

use serde_json::Value;

use crate::home::Home;

fn import(home: &Home, content: impl AsRef<[u8]>) -> Value {
    home.write("in", content);
    home.json("import in")
}

/// Its lines are separated by `|`.
pub fn calendar(body: &str) -> String {
    format!("BEGIN:VCALENDAR\n{}\nEND:VCALENDAR\n", body.split('|').map(str::trim).collect::<Vec<_>>().join("\n"))
}

fn event(lines: &str) -> String {
    calendar(&format!("BEGIN:VEVENT|UID:a|SUMMARY:x|{lines}|END:VEVENT"))
}

fn task(lines: &str) -> String {
    calendar(&format!("BEGIN:VTODO|UID:a|SUMMARY:x|{lines}|END:VTODO"))
}

/// The times through February of a file.
fn times_of(content: String) -> Vec<Value> {
    let home = Home::new();
    import(&home, content);
    home.column("agenda --to february", "due")
}
