//! `status`, for prompts and bars.

use serde_json::json;

use crate::home::Home;

#[test]
fn it_says_what_is_waiting_overdue_and_next() {
    let home = Home::new();
    assert_eq!(home.ok("status").stdout, "");
    assert_eq!(home.json("status"), json!({ "waiting": 0, "overdue": 0, "next": null, "problem": null }));
    assert!(!home.path(".local").exists());
    for line in ["Pills daily at 11am", "'<b>Rent & co' friday 5pm --warn 2d", "Tea at noon"] {
        home.ok(&format!("add {line}"));
    }
    assert_eq!(home.ok("status").stdout, "next: Pills, 11:00\n");
    home.tick("01-13 11:00");
    assert_eq!(
        home.at("01-13 12:05").ok("status").stdout,
        "1 waiting: Pills · 1 overdue: Tea · next: Pills, Thu 11:00\n"
    );
    home.ok("stop 1 3");
    assert_eq!(home.json("status")["next"]["id"], 2);
    let (text, tooltip) =
        ("next: &lt;b&gt;Rent &amp; co, Fri 17:00", "Next: #2 &lt;b&gt;Rent &amp; co, Fri 15 Jan 17:00");
    assert_eq!(
        home.ok("status --format waybar").json(),
        json!({ "text": text, "tooltip": tooltip, "class": "upcoming" })
    );
}

#[test]
fn it_never_writes_waits_or_warns() {
    let home = Home::with(&["Pills daily at 11am"]);
    home.config("not toml");
    let (before, writer) = (std::fs::read(home.db()).unwrap(), home.sql());
    writer.execute_batch("BEGIN EXCLUSIVE").unwrap();
    let ran = home.ok("status");
    assert_eq!((ran.stdout.as_str(), ran.stderr.as_str()), ("next: Pills, 11:00\n", ""));
    drop(writer);
    assert_eq!(std::fs::read(home.db()).unwrap(), before);
    std::fs::write(home.db(), "something else").unwrap();
    let ran = home.run("status").exits(1);
    assert_eq!(ran.stdout + &ran.stderr, "nudj has a problem: the database cannot be read\n");
}
