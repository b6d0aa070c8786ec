//! The options that `add`, `edit`, `when` and `import` share, and what they do to a schedule and to details.

use crate::base::problem::{Problem, refuse};
use crate::holidays::Region;
use crate::phrase::{self, Previous, Reading};
use crate::reminder::{Details, Reminder, Via};
use crate::schedule::{DstGap, Setting, ShortMonth};
use crate::system::config::Config;
use crate::zone::{self, Viewpoint};

const NO_WORKING_DAYS: &str =
    "--holidays changes nothing here; the schedule has to say \"working day\" or \"except holidays\"";

#[derive(Default, PartialEq)]
pub(crate) struct ScheduleOptions {
    pub rrule: Option<String>,
    pub tz: Option<String>,
    pub dst_gap: Option<DstGap>,
    pub short_month: Option<ShortMonth>,
    pub holidays: Option<String>,
}

#[derive(Default, PartialEq)]
pub(crate) struct DetailOptions {
    pub note: Option<String>,
    pub url: Option<String>,
    pub tag: Vec<String>,
    pub urgent: bool,
    pub warn: Vec<String>,
    pub nag: Option<String>,
    pub no_nag: bool,
    pub nag_limit: Option<u32>,
    pub expire: Option<String>,
    pub via: Vec<Via>,
}

/// The code of the region that is `given`, or the default if none is.
pub(crate) fn region_or(given: Option<&str>, default: Option<String>) -> Result<Option<String>, Problem> {
    match given {
        None => Ok(default),
        Some(none) if none.eq_ignore_ascii_case("none") => Ok(None),
        Some(text) => Ok(Some(text.parse::<Region>()?.code.to_owned())),
    }
}

/// The tags and warnings that an import or a followed source gives to each of its items.
pub(crate) fn extra_details(tags: &[String], warn: &[String], config: &Config) -> Result<Details, Problem> {
    let options = DetailOptions { tag: tags.to_vec(), warn: warn.to_vec(), ..DetailOptions::default() };
    // The message is there only to pass `Details::check`.
    options.apply(Details { message: "any".into(), ..Details::default() }, config)
}

/// A repeat after done counts from its last answer. If an occurrence expired, it would never ring again.
pub(crate) fn refuse_expiry_after_done(reminder: &Reminder) -> Result<(), Problem> {
    if reminder.details.expire.is_none() || reminder.schedule().after_done().is_none() {
        return Ok(());
    }
    Err(refuse("a repeat after done waits for its answer, so it cannot expire")
        .hint("leave out --expire, or in an edit add --no-expire"))
}

impl ScheduleOptions {
    /// Puts the flags in place of the defaults.
    pub(crate) fn apply(&self, mut setting: Setting) -> Result<Setting, Problem> {
        if let Some(text) = &self.tz {
            let name = phrase::read_zone(text, &setting)?;
            setting.zone = (setting.load_zone)(&name)?;
            setting.pinned = true;
        }
        setting.defaults.dst_gap = self.dst_gap.unwrap_or(setting.defaults.dst_gap);
        setting.defaults.short_month = self.short_month.unwrap_or(setting.defaults.short_month);
        setting.region = region_or(self.holidays.as_deref(), setting.region)?;
        Ok(setting)
    }

    /// Reads a schedule, with notes on all that it will pass over.
    pub(crate) fn read(&self, words: &str, setting: Setting, previous: Option<Previous>) -> Result<Reading, Problem> {
        let setting = self.apply(setting)?;
        let mut reading = match &self.rrule {
            Some(rule) => phrase::read_rule(rule, words, &setting, previous)?,
            None => phrase::read(words, &setting, previous)?,
        };
        if self.tz.is_some() && !reading.zone.same_rules(&setting.zone) {
            let named = zone::label(reading.zone.name());
            let given = zone::label(setting.zone.name());
            return Err(refuse(format!("the schedule says {named}, but --tz says {given}")).hint("keep one of them"));
        }
        match (&self.holidays, &reading.workdays) {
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
                let Some(first) = reading.schedule.after(setting.now, &reading.zone).next() else {
                    return Err(refuse("with that --short-month it never occurs").hint("leave it out"));
                };
                reading.first = first;
            }
        }
        let view =
            Viewpoint { now: setting.now, zone: reading.zone.clone(), clock_format: setting.defaults.clock_format };
        reading.notes.extend(phrase::advise(&reading.schedule, &view));
        Ok(reading)
    }
}

impl DetailOptions {
    pub(crate) fn apply(&self, mut details: Details, config: &Config) -> Result<Details, Problem> {
        if let Some(note) = &self.note {
            details.note = if note.trim().is_empty() { None } else { Some(note.clone()) };
        }
        if let Some(url) = &self.url {
            details.url = Some(url.trim().to_owned());
        }
        details.add_tags(&self.tag);
        details.urgent |= self.urgent;
        if !self.warn.is_empty() {
            let mut leads = Vec::new();
            for lead in &self.warn {
                leads.push(phrase::read_span(lead)?);
            }
            details.set_warnings(leads);
        }
        if self.no_nag {
            details.nag = None;
            details.nag_limit = None;
        }
        if let Some(nag) = &self.nag {
            details.nag = Some(phrase::read_span(nag)?);
        }
        if let Some(expiry) = &self.expire {
            details.expire = Some(phrase::read_span(expiry)?);
        }
        details.nag_limit = self.nag_limit.or(details.nag_limit);
        if self.via.contains(&Via::Command) && config.command().is_empty() {
            return Err(refuse("the command channel has no command")
                .hint("set one in the config file first, like: command = [\"/home/you/bin/nudj-mail\"]"));
        }
        if self.via.contains(&Via::Ntfy) && config.ntfy.is_none() {
            return Err(refuse("the ntfy channel is not set up").hint("set it up first with: nudj phone"));
        }
        if !self.via.is_empty() {
            details.via = Via::ALL.into_iter().filter(|via| self.via.contains(via)).collect();
        }
        details.check()?;
        Ok(details)
    }
}
