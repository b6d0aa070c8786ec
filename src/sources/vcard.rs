//! The birthdays and anniversaries in a file of contacts.
//!
//! calcard reads the names. The dates are read here, since it drops the day of `--02-03` and accepts 31 February.

use std::collections::HashMap;

use calcard::vcard::{VCard, VCardProperty, VCardValue};
use calcard::{Entry, Parser};
use chrono::{Datelike, NaiveDate};

use crate::base::problem::{Problem, refuse};
use crate::base::text::{fingerprint, one_line, shorten};
use crate::ical::{Budget, Draft, Ended, Event, FAMILY, Nature, name, unfold};
use crate::reminder::Details;
use crate::schedule::{Frequency, Rule, Schedule, Setting};
use crate::zone::Zone;

/// Stands in for a year that is not known. It has a 29 February.
const ANY_YEAR: i32 = 2000;

/// Apple writes 1604 for a year that is not known, and others 0, 1 or 1900.
const FIRST_REAL_YEAR: i32 = 1901;

/// A longer line is a photo, and holds no name or date.
const LONGEST_LINE: usize = 4096;
const MOST_LINES: usize = 2000;

const BIRTHDAY: &str = "Birthday";
const ANNIVERSARY: &str = "Anniversary";

/// One line of a card: `item1.X-ABDATE;type=pref:2010-06-14`.
struct Line<'a> {
    group: &'a str,
    /// Both in capitals.
    name: String,
    parameters: String,
    value: &'a str,
}

pub fn is_vcard(start: &[u8]) -> bool {
    start.get(..11).is_some_and(|opening| opening.eq_ignore_ascii_case(b"BEGIN:VCARD"))
}

pub fn read(bytes: Vec<u8>, setting: &Setting, budget: &mut Budget) -> Result<Vec<Event>, Problem> {
    let text = unfold(bytes)?;
    let (mut events, mut lines, mut depth) = (Vec::new(), Vec::new(), 0);
    for line in text.lines().filter(|line| line.len() <= LONGEST_LINE) {
        depth += i32::from(line.trim().eq_ignore_ascii_case("BEGIN:VCARD"));
        // Version 2.1 can hold another person's card, as an agent.
        lines.extend((depth == 1 && lines.len() < MOST_LINES).then_some(line));
        depth -= i32::from(depth > 0 && line.trim().eq_ignore_ascii_case("END:VCARD"));
        if depth == 0 && !lines.is_empty() {
            budget.take_items(1)?;
            events.push(contact(&std::mem::take(&mut lines), setting));
        }
    }
    if depth > 0 {
        return Err(refuse("it is truncated: a VCARD is never closed").hint("export the contacts again"));
    }
    tell_namesakes_apart(&mut events);
    Ok(events)
}

fn contact(text: &[&str], setting: &Setting) -> Event {
    let card = match Parser::new(&(text.join("\r\n") + "\r\n")).entry() {
        Entry::VCard(card) => card,
        _ => VCard::default(),
    };
    let (person, lines): (_, Vec<Line>) = (name_on(&card), text.iter().filter_map(|line| Line::read(line)).collect());
    let own_uid =
        lines.iter().find(|line| line.name == "UID" && !line.value.is_empty()).map(|line| line.value.to_owned());
    let uid = own_uid.unwrap_or_else(|| fingerprint(person.as_bytes()));
    let mut event = Event { uid, is_whole: true, keeps_warnings: true, ..Event::default() };
    for occasion in [BIRTHDAY, ANNIVERSARY] {
        let written: Vec<_> = lines.iter().filter_map(|line| Some((line, line.date_of(occasion, &lines)?))).collect();
        let Some((_, first)) = written.first() else { continue };
        let details = Details { message: format!("{occasion}: {person}"), ..Details::default() };
        // ALTID gives one date in several ways, of which one may be words.
        let mut dates = written.iter().filter_map(|(line, text)| date(text, &line.parameters));
        let found = dates.next();
        let is_another = |other: &(NaiveDate, bool)| {
            found.is_some_and(|(date, _)| (date.month(), date.day()) != (other.0.month(), other.0.day()))
        };
        let others = dates
            .filter(is_another)
            .map(|(other, _)| format!("{}: its other date, {}", name(&details), other.format("%-d %B")));
        let losses = others.collect();
        if found.is_none() {
            event.problems.push(format!(
                "{}: left out, as \"{}\" is no day of the year in our calendar",
                name(&details),
                shorten(first, 40)
            ));
        }
        event.drafts.push(Draft {
            uid: format!("{}{FAMILY}{}", event.uid, occasion.to_lowercase()),
            nature: Nature::Event { whole_days: 1 },
            timing: found.map(|(date, has_year)| yearly(date, has_year, setting)).ok_or(Ended::Unreadable),
            replaces: None,
            details,
            losses,
        });
    }
    let is_taken =
        |line: &Line| [BIRTHDAY, ANNIVERSARY].iter().any(|occasion| line.date_of(occasion, &lines).is_some());
    for other in lines.iter().filter(|line| line.name == "X-ABDATE" && !is_taken(line)) {
        let date = shorten(other.value, 40);
        event.problems.push(format!("\"{person}\": the date {date}, which is neither a birthday nor an anniversary"));
    }
    event
}

fn name_on(card: &VCard) -> String {
    let part = |value: &VCardValue| match value {
        VCardValue::Component(words) => words.join(" "),
        other => other.as_text().unwrap_or_default().to_owned(),
    };
    let parts = |property| -> Vec<String> {
        card.property(&property).iter().flat_map(|entry| &entry.values).map(part).collect()
    };
    let mut structured = parts(VCardProperty::N);
    structured.resize(3, String::new());
    structured.rotate_left(1);
    let names = [parts(VCardProperty::Fn), structured, parts(VCardProperty::Nickname), parts(VCardProperty::Org)];
    let names = names.map(|parts| one_line(&parts.join(" ")).split_whitespace().collect::<Vec<_>>().join(" "));
    names.iter().find(|name| !name.is_empty()).map_or("(no name)".into(), |name| shorten(name, 200).into_owned())
}

impl<'a> Line<'a> {
    fn read(text: &'a str) -> Option<Self> {
        let (head, value) = text.split_once(':')?;
        let (name, parameters) = head.split_once(';').unwrap_or((head, ""));
        let (group, name) = name.split_once('.').unwrap_or(("", name));
        Some(Self {
            group,
            name: name.trim().to_uppercase(),
            parameters: parameters.to_uppercase(),
            value: value.trim(),
        })
    }

    /// Its value, if it is the date of this occasion in the form of any program.
    fn date_of(&self, occasion: &str, all: &[Line]) -> Option<&'a str> {
        let is_labelled = |other: &Line| {
            other.group == self.group
                && other.name == "X-ABLABEL"
                && other.value.to_lowercase().contains(&occasion.to_lowercase())
        };
        let text = match (self.name.as_str(), occasion) {
            ("BDAY", BIRTHDAY) => Some(self.value),
            (name, ANNIVERSARY) if name.ends_with("ANNIVERSARY") => Some(self.value),
            ("X-ABDATE", _) if all.iter().any(is_labelled) => Some(self.value),
            ("X-ANDROID-CUSTOM", ANNIVERSARY) => match self.value.split(';').collect::<Vec<_>>()[..] {
                ["vnd.android.cursor.item/contact_event", date, "1", ..] => Some(date),
                _ => None,
            },
            _ => None,
        };
        text.filter(|text| !text.is_empty())
    }
}

/// `1961-03-03`, `19610303`, `--03-03` or `--0303`, with any time after it, and whether its year is known.
fn date(text: &str, parameters: &str) -> Option<(NaiveDate, bool)> {
    let day = text.split(['T', ' ']).next()?;
    let (year, rest) = match day.strip_prefix("--") {
        Some(rest) => (0, rest),
        None => (day.get(..4)?.parse().ok()?, &day[4..]),
    };
    let has_year = year >= FIRST_REAL_YEAR && !parameters.contains("X-APPLE-OMIT-YEAR");
    let full = format!("{}{}", if has_year { year } else { ANY_YEAR }, rest.replace('-', ""));
    let is_ours = !parameters.contains("CALSCALE=") || parameters.contains("GREGORIAN");
    NaiveDate::parse_from_str(&full, "%Y%m%d").ok().filter(|_| is_ours && full.len() == 8).map(|date| (date, has_year))
}

fn yearly(date: NaiveDate, has_year: bool, setting: &Setting) -> (Schedule, Zone) {
    let rule = Rule::new(Frequency::Yearly, 1).with_days_of(date).into_owned();
    let (schedule, zone) = super::timing(date.and_time(setting.defaults.time), Some(rule), setting);
    (Schedule { since: has_year.then(|| date.year()), ..schedule }, zone)
}

/// Two cards with one UID, or with none and one name, are two people unless their dates are the same too.
fn tell_namesakes_apart(events: &mut Vec<Event>) {
    let dates = |event: &Event| -> String {
        let anchors = event.drafts.iter().filter_map(|draft| draft.timing.as_ref().ok());
        anchors.map(|(schedule, _)| schedule.anchor().naive().date().to_string()).collect()
    };
    events.retain(|event| !event.drafts.is_empty() || !event.problems.is_empty());
    let mut first_dates: HashMap<String, String> = HashMap::new();
    for event in events {
        let own = dates(event);
        if *first_dates.entry(event.uid.clone()).or_insert_with(|| own.clone()) != own {
            let uid = format!("{}-{own}", event.uid);
            event.drafts.iter_mut().for_each(|draft| draft.uid = draft.uid.replacen(&event.uid, &uid, 1));
            event.uid = uid;
        }
    }
}
