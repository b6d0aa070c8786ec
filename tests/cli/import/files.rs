//! Folders, archives and encodings, and what an import says of today and of doubles.

use std::io::{Cursor, Write};

use serde_json::json;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::{calendar, event, import, task};
use crate::home::{Home, NOTHING};

fn card(lines: &str) -> String {
    format!("BEGIN:VCARD\r\nVERSION:2.1\r\n{}\r\nEND:VCARD\r\n", lines.replace('|', "\r\n"))
}

fn messages(content: impl AsRef<[u8]>) -> Vec<String> {
    let home = Home::new();
    import(&home, content);
    let mut all: Vec<String> = home.column("list", "message").iter().map(|it| it.as_str().unwrap().into()).collect();
    all.sort();
    all
}

#[test]
fn what_is_dated_today_or_is_under_way_rings_once_though_its_time_has_passed() {
    let by_the_end_of_the_day =
        json!({ "uuid": "a", "status": "pending", "description": "x", "due": "20270114T045959Z" });
    let from_midnight = json!({ "uuid": "a", "status": "pending", "description": "x", "due": "20270113T050000Z" });
    for content in [
        card("FN:Pat|BDAY:1980-01-13"),
        event("DTSTART;VALUE=DATE:20270113"),
        event("DTSTART;VALUE=DATE:20260113|RRULE:FREQ=DAILY"),
        event("DTSTART:20270113T090000|DTEND:20270113T110000"),
        task("DUE;VALUE=DATE:20270113"),
        serde_json::to_string_pretty(&by_the_end_of_the_day).unwrap(),
        from_midnight.to_string(),
    ] {
        let home = Home::new();
        import(&home, &content);
        assert_eq!(home.tick("01-13 10:01"), ["1 due 0"], "{content}");
        import(&home, &content);
        assert_eq!(home.tick("01-13 10:02"), NOTHING);
    }
    assert_eq!(messages(event("DTSTART:20270113T080000|DTEND:20270113T090000")), NOTHING);
}

#[test]
fn each_labelled_date_keeps_its_label_and_displaces_no_other() {
    let apple = "FN:Pat|item1.X-ABDATE:2015-06-13|item1.X-ABLabel:Robin's birthday|BDAY:1980-03-04|\
        item2.X-ABDATE:2010-07-01|item2.X-ABLabel:_$!<Anniversary>!$_|item3.X-ABDATE:2012-08-01|item3.X-ABLabel:Anniversary";
    assert_eq!(
        messages(card(apple)),
        ["Anniversary: Pat", "Anniversary: Pat", "Birthday: Pat", "Robin's birthday: Pat"]
    );
    let android = "FN:Lee|X-ANDROID-CUSTOM:vnd.android.cursor.item/contact_event;2017-05-27;0;Name day;;;|\
        X-ANDROID-CUSTOM:vnd.android.cursor.item/contact_event;--06-01;2;;;;|\
        X-ANDROID-CUSTOM;CHARSET=UTF-8;ENCODING=QUOTED-PRINTABLE:vnd.android.cursor.item/contact_event;=32=30=31=37=2D=\
        |=30=37=2D=32=37;=30;=46=C3=AA=74=65;;;";
    assert_eq!(messages(card(android)), ["Date: Lee", "Fête: Lee", "Name day: Lee"]);
}

#[test]
fn a_byte_order_mark_or_a_charset_is_decoded_and_other_bytes_are_named_by_their_line() {
    let text = card("FN:Zoë|BDAY:19910704");
    let utf_16: Vec<u8> = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(messages(utf_16), ["Birthday: Zoë"]);
    let latin = |text: &str| text.chars().map(|c| c as u8).collect::<Vec<u8>>();
    assert_eq!(messages(latin(&text.replace("FN:", "FN;CHARSET=Windows-1252:"))), ["Birthday: Zoë"]);
    assert_eq!(
        messages(card("FN;CHARSET=SHIFT_JIS;ENCODING=QUOTED-PRINTABLE:=8E=52=93=63|BDAY:19910704")),
        ["Birthday: 山田"]
    );
    let home = Home::new();
    home.write("in", latin(&text));
    home.refuses("import in").says("line 3 is not UTF-8");
}

#[test]
fn a_folder_and_a_zip_give_their_calendars_and_contacts() {
    let files = [
        ("work/a.ics", event("DTSTART:20270120T100000")),
        ("people/b.VCF", card("FN:Pat|BDAY:19800304")),
        (".cache/c.ics", "half-written".into()),
        ("work/color", "#00ff00".into()),
    ];
    let home = Home::new();
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in &files {
        home.write(&format!("folder/{name}"), content);
        zip.start_file(name, SimpleFileOptions::default()).unwrap();
        zip.write_all(content.as_bytes()).unwrap();
    }
    assert_eq!(messages(zip.finish().unwrap().into_inner()), ["Birthday: Pat", "x"]);
    home.ok("import --dry-run folder").says("Would add:").says("\"x\": once on 20 Jan 2027 at 10:00");
    assert_eq!(home.json("import folder")["added"], 2);
    home.write("folder/work/cut.ics", "BEGIN:VCALENDAR\n");
    home.refuses("import folder").says("work/cut.ics: it is truncated");
}

#[test]
fn an_item_with_the_message_and_time_of_a_reminder_is_named_as_its_double() {
    let home = Home::with(&["'paper bin' 20 Jan", "Other 20 Jan"]);
    let bins = ["20270120", "20270127"]
        .map(|day| format!("BEGIN:VEVENT|UID:{day}|SUMMARY:Paper bin|DTSTART:{day}|END:VEVENT"));
    let report = import(&home, calendar(&bins.join("|")));
    assert_eq!(report["doubles"], json!(["\"Paper bin\" has the message and the time of #1"]));
}

#[test]
fn a_childs_own_due_date_counts_but_not_its_drift_in_summer() {
    let child = |place: u32, status: &str, due: &str| json!({ "uuid": format!("{place}{status}"), "parent": "a", "imask": place, "status": status, "description": "x", "due": due });
    let tasks = json!([
        { "uuid": "a", "status": "recurring", "description": "x", "due": "20270120T050000Z", "recur": "monthly", "mask": "X--" },
        child(0, "deleted", "20270120T050000Z"),
        child(0, "pending", "20270120T050000Z"),
        child(1, "pending", "20270225T200000Z"),
        child(2, "pending", "20270320T050000Z"),
    ]);
    let home = Home::new();
    import(&home, tasks.to_string());
    let times: Vec<String> =
        home.column("agenda --to april", "due").iter().map(|it| it.as_str().unwrap()[5..16].into()).collect();
    assert_eq!(times, ["01-20T09:00", "02-25T15:00", "03-20T09:00", "04-20T09:00"]);
}

#[test]
fn a_control_character_costs_no_text_and_an_unknown_status_is_refused() {
    assert_eq!(messages(event("DTSTART:20270120").replace("SUMMARY:x", "SUMMARY:\x1b[1mTax\x07")), ["[1mTax"]);
    let home = Home::new();
    home.write("in", json!([{ "uuid": "a", "status": "Pending", "description": "x" }]).to_string());
    home.refuses("import in").says("Pending");
}

#[test]
fn a_task_that_is_done_stays_done_after_a_flight_west() {
    let home = Home::new();
    let tasks =
        json!([{ "uuid": "a", "status": "pending", "description": "x", "due": "20270113T160000Z" }]).to_string();
    import(&home, &tasks);
    assert_eq!(home.tick("01-13 11:00"), ["1 due 0"]);
    home.ok("done 1");
    import(home.set("NUDJ_MACHINE_ZONE", "America/Los_Angeles").at("01-15 10:00"), &tasks);
    assert_eq!(home.json("list"), json!([]));
}
