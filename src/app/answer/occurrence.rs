//! Reads the words that name one occurrence of a reminder, and asks which is meant when they name several.

use chrono::TimeDelta;

use crate::app::command_words::{AnswerCommand, spelt};
use crate::base::problem::{Offer, Problem, refuse};
use crate::phrase;
use crate::reminder::{Aim, ReminderId, Stretch};
use crate::schedule::{Moment, Occurrence, Setting};
use crate::zone::{Instant, Viewpoint, Zone};

/// A date with no year means the past one if that is less than `JUST_PAST` ago and the coming one is over `FAR_AHEAD`
/// away.
const JUST_PAST: TimeDelta = TimeDelta::days(62);
const FAR_AHEAD: TimeDelta = TimeDelta::days(300);

/// What the words after the names say of the occurrence.
#[derive(Clone, PartialEq)]
pub(super) enum NamedOccurrence {
    Unsaid,
    Next,
    Within(Stretch),
}

impl NamedOccurrence {
    pub(super) fn read(text: &str, setting: &Setting) -> Result<Self, Problem> {
        match text.to_lowercase().as_str() {
            "" => Ok(Self::Unsaid),
            "next" => Ok(Self::Next),
            _ => phrase::read_stretch(text, setting).map(Self::Within),
        }
    }

    /// Like `read`, but the occurrence may be in the past. On 10 January, "Jan 3" means last week and not next year.
    pub(super) fn read_past_or_coming(text: &str, setting: &Setting) -> Result<Self, Problem> {
        let coming = Self::read(text, setting);
        let Ok(past) = phrase::read_past(text, setting) else { return coming };
        let is_past_meant = match &coming {
            Ok(Self::Within(days)) => *days.start() - setting.now > FAR_AHEAD && setting.now - *past.end() < JUST_PAST,
            Ok(_) => false,
            // A length like "2 days" is not taken for two days ago.
            Err(_) => phrase::read_span(text).is_err(),
        };
        if is_past_meant { Ok(Self::Within(past)) } else { coming }
    }
}

/// Turns a time that was typed in the user's zone into the same instant in a reminder's zone.
pub(super) fn in_zone(typed: Occurrence, zone: &Zone) -> Occurrence {
    if typed.moment.instant(zone) == typed.at { typed } else { Moment::Instant(typed.at).resolve(zone) }
}

/// Aims at the occurrence on a day or at a time that was typed. A time stands for its whole minute.
pub(super) fn aim_within(typed: &Stretch) -> Aim {
    let from = *typed.start();
    let through = *typed.end();
    Aim::Within(from, if from == through { from + TimeDelta::seconds(59) } else { through })
}

/// An offer to run the command again with the words that name this one occurrence.
pub(super) fn offer_of(id: ReminderId, due: Instant, view: &Viewpoint) -> Offer {
    Offer { label: format!("#{id}"), at: Some(due), typed: None, arguments: vec![id.to_string(), spelt(due, view)] }
}

/// The refusal of a time that has several occurrences. `flags` go at the end of each command that it suggests.
pub(super) fn more_than_one(
    dues: [Instant; 2],
    command: AnswerCommand,
    id: ReminderId,
    flags: &str,
    view: &Viewpoint,
) -> Problem {
    let mut problem = refuse("more than one occurrence is in that time; say which");
    for due in dues {
        let hint = format!("for {}: nudj {command} {id} {}{flags}", view.instant(due), spelt(due, view));
        problem = problem.hint(hint).offer(offer_of(id, due, view));
    }
    problem
}
