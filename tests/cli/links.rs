//! A reminder's link and location.

use serde_json::json;

use crate::deadline::wait_for;
use crate::home::Home;
use crate::import::calendar;

/// Has `xdg-open` write its arguments to the file `opened`.
pub fn with_a_browser(home: &Home) {
    home.script(
        "bin/xdg-open",
        "printf '%s\\n' \"$DISPLAY\" \"$@\" >\"$HOME/opening\" && mv \"$HOME/opening\" \"$HOME/opened\"",
    );
}

pub fn opened(home: &Home) -> String {
    wait_for(|| home.path("opened").exists());
    home.read("opened")
}

#[test]
fn the_link_is_the_url_or_the_first_in_the_message_and_reaches_the_browser_as_one_argument() {
    let home =
        Home::with(&["'Pay (at https://bank.example/pay?a=1&b=2), then rest' noon", "'Mail ftp://x.example' noon"]);
    with_a_browser(&home);
    assert_eq!(home.json("show 1")["url"], "https://bank.example/pay?a=1&b=2");
    home.ok("edit 1 --url 'https://a.example/$(id);`id`'");
    home.ok("open 1");
    assert_eq!(opened(&home), "\nhttps://a.example/$(id);`id`\n");
    home.ok("undo");
    assert_eq!(home.json("show 1")["url"], "https://bank.example/pay?a=1&b=2");
    home.refuses("open 2").says("has no link");
    for url in ["file:///etc/passwd", "javascript:alert(1)", "-x", "example.org", "https://a.example/ b"] {
        home.refuses(&format!("edit 2 '--url={url}'")).says("http or https");
    }
}

#[test]
fn a_url_outlasts_a_removal_and_a_backup_until_it_is_taken_away() {
    let home = Home::with(&["Pay noon --url https://bank.example/"]);
    home.ok("rm 1");
    home.ok("undo");
    home.write("backup.json", home.json("export").to_string());
    home.ok("--db new.db import backup.json");
    assert_eq!(home.json("--db new.db show 1")["url"], "https://bank.example/");
    assert_eq!(home.json("edit 1 --no-url")["url"], json!(null));
}

#[test]
fn an_events_link_and_location_are_kept_shown_and_exported() {
    for (lines, url) in [
        ("URL:https://a.example/1|CONFERENCE;VALUE=URI:https://b.example", json!("https://a.example/1")),
        ("CONFERENCE;VALUE=URI:tel:+1555|CONFERENCE;VALUE=URI:https://b.example/j", json!("https://b.example/j")),
        ("X-GOOGLE-CONFERENCE:https://c.example/x", json!("https://c.example/x")),
        ("LOCATION:Room 4\\, or https://d.example/j?pwd=x.", json!("https://d.example/j?pwd=x")),
        ("LOCATION:Room 4\\n\\nor the hall", json!(null)),
        ("URL:file:///etc/passwd", json!(null)),
    ] {
        let (home, copy) = (Home::new(), Home::new());
        home.write("in", calendar(&format!("BEGIN:VEVENT|UID:a|SUMMARY:x|DTSTART:20270113T110000|{lines}|END:VEVENT")));
        home.ok("import in");
        copy.write("in", home.ok("export").stdout);
        copy.ok("import in");
        assert_eq!([&home.json("show 1")["url"], &copy.json("show 1")["url"]], [&url; 2], "{lines}");
        assert_eq!(home.json("show 1")["location"], copy.json("show 1")["location"]);
        home.channel("echo \"$NUDJ_BODY\" >\"$HOME/body\"", "");
        home.at("01-13 11:00").ok("tick");
        assert_eq!(home.read("body").starts_with("Room 4, or"), lines.starts_with("LOCATION"));
    }
}
