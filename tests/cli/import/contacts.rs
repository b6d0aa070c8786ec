//! Birthdays and anniversaries from vCard.

use serde_json::json;

use super::import;
use crate::home::Home;

const CONTACTS: &str = include_str!("../../fixtures/contacts.vcf");

fn listed(home: &Home) -> Vec<String> {
    let all = home.json("list");
    let line = |each: &serde_json::Value| {
        format!("{} {} {}", &each["next"].as_str().unwrap()[5..16], each["years"], each["message"])
    };
    all.as_array().unwrap().iter().map(line).collect()
}

#[test]
fn each_date_becomes_a_yearly_reminder_that_knows_the_age() {
    let home = Home::new();
    home.write("people", CONTACTS);
    home.ok("import people --dry-run").says("7 added");
    assert!(!home.db().exists());
    home.ok("import people --tag birthday --warn 7d").says("\"Birthday: No Such Day\": left out, as \"1980-02-31\"");
    let wanted = [
        r#"02-03T09:00 null "Birthday: No Year""#,
        r#"02-04T09:00 null "Birthday: Apple Example""#,
        r#"02-28T09:00 27 "Birthday: Leap Å""#,
        r#"03-03T09:00 66 "Birthday: Zoë Example, Jr.""#,
        r#"04-01T09:00 37 "Birthday: Twice Said""#,
        r#"05-01T09:00 12 "Anniversary: Twice Said""#,
        r#"06-14T09:00 17 "Anniversary: Apple Example""#,
    ];
    assert_eq!(listed(&home), wanted);
    assert_eq!(home.column("list --tag birthday", "warn"), vec![json!(["7d"]); 7]);
    home.at("03-03 09:00").ok("tick --via stdout").says("66 years since 1961");
}

#[test]
fn importing_again_follows_a_corrected_year_and_keeps_the_warnings() {
    let home = Home::new();
    home.write("people", CONTACTS);
    home.ok("import people --warn 7d");
    let report = import(&home, CONTACTS.replace("1961", "1962").replace('\n', "\r\n"));
    assert_eq!([&report["updated"], &report["unchanged"], &report["added"]], [1, 6, 0]);
    assert_eq!([&home.json("show 1")["since"], &home.json("show 1")["warn"]], [&json!(1962), &json!(["7d"])]);
}

#[test]
fn namesakes_are_two_people_and_a_truncated_file_is_refused() {
    let card = |date: &str| format!("BEGIN:VCARD\nVERSION:3.0\nFN:Sam\nBDAY:{date}\nEND:VCARD\n");
    let home = Home::new();
    assert_eq!(import(&home, ["1970-01-20", "1985-07-01", "1970-01-20"].map(card).concat())["added"], 2);
    home.write("cut", &CONTACTS[..100]);
    home.refuses("import cut").says("truncated");
}
