//! The flags that `add`, `edit` and `when` share.

use std::str::FromStr;

use anyhow::Result;
use clap::builder::{PossibleValuesParser, TypedValueParser};

use crate::base::problem::{Problem, refuse};
use crate::holidays::Region;
use crate::phrase::{self, Note, Previous, Reading};
use crate::reminder::{Details, Kind, Reminder, Via};
use crate::schedule::{DstGap, Setting, ShortMonth};
use crate::system::config::Config;
use crate::system::context::Context;
use crate::system::heartbeat::Stamp;
use crate::ui::Ui;
use crate::zone::{self, Viewpoint};

const NO_WORKING_DAYS: &str =
    "--holidays changes nothing here; the schedule has to say \"working day\" or \"except holidays\"";

/// Reads one of some words as a type of the pure half, which does not know clap.
fn one_of<T>(words: &'static [&'static str]) -> impl TypedValueParser<Value = T>
where
    T: FromStr<Err = serde_plain::Error> + Clone + Send + Sync + 'static,
{
    PossibleValuesParser::new(words).try_map(|word| word.parse())
}

pub fn channel() -> impl TypedValueParser<Value = Via> {
    one_of(&["desktop", "stdout", "command"])
}

#[derive(clap::Args, Default, PartialEq)]
pub struct ScheduleFlags {
    /// Repeat by an RFC 5545 rule; the schedule words then give only the start
    #[arg(long, value_name = "RULE")]
    pub rrule: Option<String>,

    /// Pin the schedule to a zone instead of following the machine's
    #[arg(long, value_name = "ZONE", allow_hyphen_values = true)]
    pub tz: Option<String>,

    /// For a time that a clock change jumps over: tell you and skip it, skip it silently, or shift it to after the change
    #[arg(long, value_name = "POLICY", value_parser = one_of::<DstGap>(&["tell", "skip", "shift"]))]
    pub dst_gap: Option<DstGap>,

    /// For a month without the day named: tell you and skip it, skip it silently, or use its last day
    #[arg(long, value_name = "POLICY", value_parser = one_of::<ShortMonth>(&["tell", "skip", "last-day"]))]
    pub short_month: Option<ShortMonth>,

    #[command(flatten)]
    pub region: RegionFlag,
}

#[derive(clap::Args, Default, PartialEq)]
pub struct RegionFlag {
    /// Whose weekend and public holidays to go by, like US or GB-ENG, or none [default: `holidays` in the config file]
    #[arg(long, value_name = "REGION")]
    pub holidays: Option<String>,
}

impl RegionFlag {
    /// The code of the region given, or the default if the flag is not.
    pub fn code_or(&self, default: Option<String>) -> Result<Option<String>, Problem> {
        match &self.holidays {
            None => Ok(default),
            Some(none) if none.eq_ignore_ascii_case("none") => Ok(None),
            Some(text) => Ok(Some(text.parse::<Region>()?.code.to_owned())),
        }
    }
}

impl ScheduleFlags {
    /// Puts the flags in place of the defaults.
    pub fn apply(&self, mut setting: Setting) -> Result<Setting, Problem> {
        if let Some(text) = &self.tz {
            (setting.zone, setting.pinned) = ((setting.load_zone)(&phrase::read_zone(text, &setting)?)?, true);
        }
        setting.defaults.dst_gap = self.dst_gap.unwrap_or(setting.defaults.dst_gap);
        setting.defaults.short_month = self.short_month.unwrap_or(setting.defaults.short_month);
        setting.region = self.region.code_or(setting.region)?;
        Ok(setting)
    }

    /// Reads a schedule, with notes on all that it will pass over.
    pub fn read(&self, words: &str, setting: Setting, previous: Option<Previous>) -> Result<Reading, Problem> {
        let setting = self.apply(setting)?;
        let mut reading = match &self.rrule {
            Some(rule) => phrase::read_rule(rule, words, &setting, previous)?,
            None => phrase::read(words, &setting, previous)?,
        };
        if self.tz.is_some() && !reading.zone.same_rules(&setting.zone) {
            let (named, given) = (zone::label(reading.zone.name()), zone::label(setting.zone.name()));
            return Err(refuse(format!("the schedule says {named}, but --tz says {given}")).hint("keep one of them"));
        }
        match (&self.region.holidays, &reading.workdays) {
            (Some(given), Some(used)) if used.code() != setting.region.as_deref() => {
                let named = used.code().unwrap_or_default();
                return Err(
                    refuse(format!("the schedule says {named}, but --holidays says {given}")).hint("keep one of them")
                );
            }
            (Some(_), None) if setting.region.is_some() && reading.schedule.workdays().is_none() => {
                reading.notes.push(NO_WORKING_DAYS.to_owned().into());
            }
            _ => {}
        }
        if let Some(policy) = self.short_month {
            // A rule that the phrase kept or spelt out may have another policy.
            let before = reading.schedule.clone();
            reading.schedule.set_short_month(policy, &reading.zone);
            if reading.schedule != before {
                let first = reading.schedule.after(setting.now, &reading.zone).next();
                reading.first =
                    first.ok_or_else(|| refuse("with that --short-month it never occurs").hint("leave it out"))?;
            }
        }
        let view = Viewpoint { now: setting.now, zone: reading.zone.clone(), dial: setting.defaults.dial };
        reading.notes.extend(phrase::advise(&reading.schedule, &view));
        Ok(reading)
    }
}

#[derive(clap::Args, Default, PartialEq)]
pub struct DetailFlags {
    /// Text to show under the message
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    pub note: Option<String>,

    /// Add a tag, for `list --tag` and `pause --tag`; repeat it for more
    #[arg(long, value_name = "TAG", value_delimiter = ',')]
    pub tag: Vec<String>,

    /// Show it as critical, also in quiet hours and do-not-disturb, and ahead of any digest
    #[arg(long)]
    pub urgent: bool,

    /// Give notice this long before each occurrence, like 7d,1h
    #[arg(long, value_name = "LEADS", value_delimiter = ',')]
    pub warn: Vec<String>,

    /// Repeat the notification this often until `nudj done`, like 10m
    #[arg(long, value_name = "DURATION")]
    pub nag: Option<String>,

    /// Nag at most this many times for one occurrence
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=100_000))]
    pub nag_limit: Option<u32>,

    /// Send it through these channels, in place of the configured ones
    #[arg(long, value_name = "CHANNEL", value_delimiter = ',', value_parser = channel())]
    pub via: Vec<Via>,
}

impl DetailFlags {
    pub fn apply(&self, mut details: Details, config: &Config) -> Result<Details, Problem> {
        if let Some(note) = &self.note {
            details.note = Some(note.clone()).filter(|note| !note.trim().is_empty());
        }
        details.add_tags(&self.tag);
        details.urgent |= self.urgent;
        if !self.warn.is_empty() {
            details.set_warnings(self.warn.iter().map(|lead| phrase::read_span(lead)).collect::<Result<_, _>>()?);
        }
        details.nag = self.nag.as_deref().map(phrase::read_span).transpose()?.or(details.nag);
        details.nag_limit = self.nag_limit.or(details.nag_limit);
        if self.via.contains(&Via::Command) && config.command().is_empty() {
            return Err(refuse("the command channel has no command")
                .hint("set one in the config file first, like: command = [\"/home/you/bin/nudj-mail\"]"));
        }
        if !self.via.is_empty() {
            details.via = Via::ALL.into_iter().filter(|via| self.via.contains(via)).collect();
        }
        details.check()?;
        Ok(details)
    }
}

/// Prints notes, each with the command that changes what it is about.
pub fn print_notes(notes: &[Note], reminder: &Reminder, view: &Viewpoint, ui: &mut Ui) {
    for note in notes {
        ui.note(&note.text);
        if let Some((purpose, option)) = &note.remedy {
            ui.hint(format!("{purpose}: nudj edit {} {option}", reminder.id));
        }
    }
    // Warnings are given for the next occurrence only, so one that reaches back past the one before never comes.
    let times: Vec<_> = reminder.forecast(view.now).take(13).collect();
    let widest = times.windows(2).map(|pair| (pair[1] - pair[0]).num_seconds()).max();
    for lead in reminder.details.warn.iter().filter(|lead| widest.is_some_and(|gap| lead.rough_seconds() >= gap)) {
        ui.note(format!("it repeats within {}, so that warning can come only before the first time", lead.english()));
    }
}

/// Says which warnings of the first occurrence are not given, because their time has passed.
pub fn note_past_warnings(reminder: &Reminder, view: &Viewpoint, ui: &mut Ui) {
    let Some(first) = reminder.forecast(view.now).next() else { return };
    for lead in &reminder.details.warn {
        if let Some(at) = lead.before(first, reminder.zone()).filter(|at| *at <= view.now) {
            let (lead, at) = (lead.english(), view.instant(at));
            ui.note(format!("the warning {lead} before is already past ({at}), so it is not given this time"));
        }
    }
}

/// Says when quiet hours will hold back an occurrence or a warning.
pub fn note_quiet_hours(reminder: &Reminder, context: &Context, view: &Viewpoint, ui: &mut Ui) -> Result<(), Problem> {
    let Some(quiet) = context.config()?.quiet else { return Ok(()) };
    if let Some((kind, at)) = reminder.first_held_by(quiet, &context.zones.machine()?, view.now) {
        let (at, end) = (view.instant(at), view.dial.time(quiet.to));
        ui.note(match kind {
            Kind::Warning => {
                format!("the warning of {at} is in quiet hours: it comes at {end}, if that is before it is due")
            }
            _ => format!("times like {at} are in quiet hours, and wait until {end}"),
        });
        ui.hint(format!("to have it on time: nudj edit {} --urgent", reminder.id));
    }
    Ok(())
}

/// Says in one line when reminders are not being delivered.
pub fn note_silence(context: &Context, view: &Viewpoint, ui: &mut Ui) {
    let heartbeat = context.heartbeat();
    if !heartbeat.is_stale(view.now) {
        return;
    }
    ui.note(match (heartbeat.last_tick(), heartbeat.stamp(Stamp::Installed)) {
        (None, None) => "no tick has run yet, so nothing will be shown; set it up with: nudj install".into(),
        (None, Some(_)) => "no tick has run since `nudj install`; see why with: nudj doctor".into(),
        (Some(last), _) => {
            format!("the last tick ran {}, so nothing is being shown; see why with: nudj doctor", view.relative(last))
        }
    });
}
