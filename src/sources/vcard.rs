//! The birthdays, anniversaries and other dates in a file of contacts.
//!
//! calcard reads the names. The dates are read here, since it drops the day of `--02-03` and accepts 31 February.

use std::collections::HashMap;

use calcard::vcard::{VCard, VCardProperty, VCardValue};
use calcard::{Entry, Parser};
use chrono::{Datelike, NaiveDate};

use crate::base::problem::{Problem, refuse};
use crate::base::text::{fingerprint, one_line, shorten};
use crate::ical::{Budget, FAMILY, Incoming, ItemFamily, Nature, NoTimes, name, unfold};
use crate::reminder::Details;
use crate::schedule::{Frequency, Rule, Schedule, Setting};
use crate::zone::{DAY, Zone};

/// Stands in for a year that is not known. It has a 29 February.
const ANY_YEAR: i32 = 2000;

/// Apple writes 1604 for a year that is not known, and others 0, 1 or 1900.
const FIRST_REAL_YEAR: i32 = 1901;

/// A longer line is a photo, and holds no name or date.
const LONGEST_LINE: usize = 4096;
const MOST_LINES: usize = 2000;

const BIRTHDAY: &str = "Birthday";
const ANNIVERSARY: &str = "Anniversary";
const ANDROID_EVENT: &str = "vnd.android.cursor.item/contact_event";

/// One line of a card: `item1.X-ABDATE;type=pref:2010-06-14`.
struct CardLine<'a> {
    group: &'a str,
    /// The name and the parameters are in capitals.
    name: String,
    parameters: String,
    value: String,
}

/// One date of a card.
struct Occasion {
    /// Like `Birthday`, or what the user has called it.
    label: String,
    /// It is not in the property that vCard has for it.
    is_custom: bool,
    written: String,
    /// It is `None` if `written` is not a date of our calendar.
    date: Option<CardDate>,
}

#[derive(Clone, Copy)]
struct CardDate {
    /// It is in [`ANY_YEAR`] if the year is not known.
    day: NaiveDate,
    has_year: bool,
}

pub fn is_vcard(start: &[u8]) -> bool {
    start.get(..11).is_some_and(|opening| opening.eq_ignore_ascii_case(b"BEGIN:VCARD"))
}

pub fn read(bytes: Vec<u8>, setting: &Setting, budget: &mut Budget) -> Result<Vec<ItemFamily>, Problem> {
    let text = unfold(bytes)?;
    let mut contacts = Vec::new();
    let mut lines = Vec::new();
    let mut depth = 0;
    for line in text.lines() {
        if line.len() > LONGEST_LINE {
            continue;
        }
        if line.trim().eq_ignore_ascii_case("BEGIN:VCARD") {
            depth += 1;
        }
        // In version 2.1 a card can hold that of the person's agent, whose lines are left out.
        if depth == 1 && lines.len() < MOST_LINES {
            lines.push(line);
        }
        if depth > 0 && line.trim().eq_ignore_ascii_case("END:VCARD") {
            depth -= 1;
        }
        if depth == 0 && !lines.is_empty() {
            budget.take_items(1)?;
            contacts.push(contact(&std::mem::take(&mut lines), setting));
        }
    }
    if depth > 0 {
        return Err(refuse("it is truncated: a VCARD is never closed").hint("export the contacts again"));
    }
    contacts.retain(|family| !family.drafts.is_empty() || !family.problems.is_empty());
    tell_namesakes_apart(&mut contacts);
    Ok(contacts)
}

/// A yearly reminder for each date on one card.
fn contact(text: &[&str], setting: &Setting) -> ItemFamily {
    let person = name_on(&parse(text));
    // In quoted-printable, a line that ends in = goes on in the next.
    let is_continued =
        |line: &&str, _: &&str| line.ends_with('=') && (!line.contains(':') || is_quoted_printable(line));
    let lines: Vec<CardLine> = text.chunk_by(is_continued).filter_map(CardLine::read).collect();
    let uid = match lines.iter().find(|line| line.name == "UID" && !line.value.is_empty()) {
        Some(line) => line.value.clone(),
        None => fingerprint(person.as_bytes()),
    };
    let mut family = ItemFamily { uid, is_whole: true, keeps_warnings: true, ..ItemFamily::default() };
    let mut occasions: Vec<Occasion> = lines.iter().filter_map(|line| line.occasion(&lines)).collect();
    // The card's own birthday comes before a date with that label, so that it has the plain uid.
    occasions.sort_by_key(|occasion| (occasion.is_custom, occasion.label != BIRTHDAY));
    let mut taken = Vec::new();
    for Occasion { label, written, date, .. } in &occasions {
        // ALTID gives one date in several ways, of which one may be words.
        let is_given_otherwise = date.is_none() && occasions.iter().any(|it| it.label == *label && it.date.is_some());
        let day = date.map(|date| date.day.format("-%m%d").to_string()).unwrap_or_default();
        let key = label.to_lowercase();
        if is_given_otherwise || taken.contains(&(key.clone(), day.clone())) {
            continue;
        }
        // A second date with the same label has its day in its uid too.
        let suffix = if taken.iter().any(|(other, _)| *other == key) { format!("{key}{day}") } else { key.clone() };
        taken.push((key, day));
        let details = Details { message: format!("{label}: {person}"), ..Details::default() };
        if date.is_none() {
            let name = name(&details);
            let written = shorten(written, 40);
            family.problems.push(format!("{name}: left out, as \"{written}\" is no day of the year in our calendar"));
        }
        family.drafts.push(Incoming {
            uid: format!("{}{FAMILY}{suffix}", family.uid),
            nature: Nature::Event { length: DAY },
            is_all_day: true,
            timing: date.map(|date| yearly(date, setting)).ok_or(NoTimes::Unreadable),
            replaces: None,
            details,
            losses: Vec::new(),
        });
    }
    family
}

fn parse(lines: &[&str]) -> VCard {
    match Parser::new(&(lines.join("\r\n") + "\r\n")).entry() {
        Entry::VCard(card) => card,
        _ => VCard::default(),
    }
}

/// The first that a card has of its full name, its given and family names, its nickname and its organisation.
fn name_on(card: &VCard) -> String {
    // N has the family name first, and then the given and the middle names.
    let mut structured = parts_of(card, &VCardProperty::N);
    structured.resize(3, String::new());
    structured.rotate_left(1);
    let full = parts_of(card, &VCardProperty::Fn);
    for parts in [full, structured, parts_of(card, &VCardProperty::Nickname), parts_of(card, &VCardProperty::Org)] {
        let name = one_line(&parts.join(" ")).split_whitespace().collect::<Vec<_>>().join(" ");
        if !name.is_empty() {
            return shorten(&name, 200).into_owned();
        }
    }
    "(no name)".into()
}

fn parts_of(card: &VCard, property: &VCardProperty) -> Vec<String> {
    let Some(entry) = card.property(property) else { return Vec::new() };
    let mut parts = Vec::new();
    for value in &entry.values {
        parts.push(match value {
            VCardValue::Component(words) => words.join(" "),
            other => other.as_text().unwrap_or_default().to_owned(),
        });
    }
    parts
}

fn is_quoted_printable(line: &str) -> bool {
    line.split(':').next().is_some_and(|head| head.to_ascii_uppercase().contains("QUOTED-PRINTABLE"))
}

impl<'a> CardLine<'a> {
    /// Reads a property from its line, and from those that continue it in quoted-printable.
    fn read(parts: &[&'a str]) -> Option<Self> {
        let (head, value) = parts[0].split_once(':')?;
        let (name, parameters) = head.split_once(';').unwrap_or((head, ""));
        let (group, name) = name.split_once('.').unwrap_or(("", name));
        let mut value = value.trim().to_owned();
        if is_quoted_printable(parts[0]) {
            // The value is handed to calcard as a note, so that calcard decodes it.
            let first = format!("NOTE;{parameters}:{value}");
            let card = parse(&[&["BEGIN:VCARD", &first], &parts[1..], &["END:VCARD"]].concat());
            let values = card.entries.iter().flat_map(|entry| &entry.values);
            value = values.filter_map(VCardValue::as_text).collect::<Vec<_>>().join(";");
        }
        Some(Self { group, name: name.trim().to_uppercase(), parameters: parameters.to_uppercase(), value })
    }

    /// The date that the line gives, in vCard's own form or in Apple's or Android's. Apple puts the label on another of
    /// the card's lines.
    fn occasion(&self, all: &[CardLine]) -> Option<Occasion> {
        let (label, written) = match self.name.as_str() {
            "BDAY" => (BIRTHDAY, self.value.as_str()),
            name if name.ends_with("ANNIVERSARY") => (ANNIVERSARY, self.value.as_str()),
            "X-ABDATE" => {
                let label = all.iter().find(|other| other.group == self.group && other.name == "X-ABLABEL");
                (label.map_or("", |label| &label.value), self.value.as_str())
            }
            "X-ANDROID-CUSTOM" => match self.value.split(';').chain([""; 2]).collect::<Vec<_>>()[..] {
                [ANDROID_EVENT, date, "1", ..] => (ANNIVERSARY, date),
                [ANDROID_EVENT, date, "3", ..] => (BIRTHDAY, date),
                [ANDROID_EVENT, date, _, label, ..] => (label, date),
                _ => return None,
            },
            _ => return None,
        };
        if written.is_empty() {
            return None;
        }
        Some(Occasion {
            label: plain_label(label),
            is_custom: self.name == "X-ABDATE" || self.name == "X-ANDROID-CUSTOM",
            written: written.to_owned(),
            date: date(written, &self.parameters),
        })
    }
}

/// Apple writes its own labels like `_$!<Anniversary>!$_`.
fn plain_label(written: &str) -> String {
    let label = one_line(written.trim_start_matches("_$!<").trim_end_matches(">!$_")).replace('\\', "");
    match label.trim().to_lowercase().as_str() {
        "birthday" => BIRTHDAY.into(),
        "anniversary" => ANNIVERSARY.into(),
        "" | "other" => "Date".into(),
        _ => shorten(label.trim(), 200).into_owned(),
    }
}

/// Reads `1961-03-03`, `19610303`, `--03-03` or `--0303`, with any time after it.
fn date(text: &str, parameters: &str) -> Option<CardDate> {
    let day = text.split(['T', ' ']).next()?;
    let (year, rest) = match day.strip_prefix("--") {
        Some(rest) => (0, rest),
        None => (day.get(..4)?.parse().ok()?, &day[4..]),
    };
    let has_year = year >= FIRST_REAL_YEAR && !parameters.contains("X-APPLE-OMIT-YEAR");
    let full = format!("{}{}", if has_year { year } else { ANY_YEAR }, rest.replace('-', ""));
    let is_gregorian = !parameters.contains("CALSCALE=") || parameters.contains("GREGORIAN");
    if !is_gregorian || full.len() != 8 {
        return None;
    }
    Some(CardDate { day: NaiveDate::parse_from_str(&full, "%Y%m%d").ok()?, has_year })
}

fn yearly(date: CardDate, setting: &Setting) -> (Schedule, Zone) {
    let rule = Rule::new(Frequency::Yearly, 1).with_days_of(date.day).into_owned();
    let (mut schedule, zone) = super::timing(date.day.and_time(setting.defaults.time), Some(rule), setting);
    if date.has_year {
        schedule.since = Some(date.day.year());
    }
    (schedule, zone)
}

/// Two cards with one UID, or with none and one name, are two people unless their dates are the same too. The later one
/// then has its dates added to its UID.
fn tell_namesakes_apart(contacts: &mut [ItemFamily]) {
    let mut first_dates: HashMap<String, String> = HashMap::new();
    for family in contacts {
        let mut dates = String::new();
        for draft in &family.drafts {
            if let Ok((schedule, _)) = &draft.timing {
                dates += &schedule.anchor().naive().date().to_string();
            }
        }
        if *first_dates.entry(family.uid.clone()).or_insert_with(|| dates.clone()) != dates {
            let uid = format!("{}-{dates}", family.uid);
            for draft in &mut family.drafts {
                draft.uid = draft.uid.replacen(&family.uid, &uid, 1);
            }
            family.uid = uid;
        }
    }
}
