use anyhow::Result;
use chrono::{Datelike, NaiveTime, TimeDelta};

use super::act::{self, Said};
use super::names::{self, Among};
use crate::app::change::Outcome;
use crate::base::problem::{Problem, refuse};
use crate::phrase::{self, Note};
use crate::reminder::{Entry, Pause, PauseEffect, Reminder, State};
use crate::schedule::{Moment, Occurrence, Setting};
use crate::system::context::Context;
use crate::ui::Ui;
use crate::zone::Viewpoint;

/// Silence reminders for a while
///
/// It names what it will pass over. When it ends, a one-off fires, and so does the latest passed-over occurrence of a
/// monthly or yearly series, each at its own time of day. Unlike `stop`, a pause can end by itself and stays in `list`.
#[derive(clap::Args)]
#[command(before_help = examples!("nudj pause 4", "nudj pause --tag work --until monday", "nudj pause --all --from 20 Feb --for 2 weeks"))]
#[command(group = clap::ArgGroup::new("which").required(true).args(["ids", "all", "tag"]))]
pub struct Args {
    /// The reminders, by id or by a part of the message
    #[arg(value_name = "ID")]
    ids: Vec<String>,

    /// Every active reminder
    #[arg(long)]
    all: bool,

    /// Every active reminder with this tag
    #[arg(long, value_name = "TAG")]
    tag: Option<String>,

    /// Begin the pause at the start of this day, or at this time [default: now]
    #[arg(long, value_name = "PHRASE", num_args = 1..)]
    from: Vec<String>,

    /// How long the pause lasts
    #[arg(long = "for", value_name = "DURATION", num_args = 1.., conflicts_with = "until")]
    length: Vec<String>,

    /// End the pause at the start of this day, or at this time [default: at `nudj resume`]
    #[arg(long, value_name = "PHRASE", num_args = 1..)]
    until: Vec<String>,
}

impl Args {
    pub fn run(self, context: &Context, ui: &mut Ui) -> Result<()> {
        let ids = names::ids(&self.ids, Among::Live, context)?;
        let (view, setting) = (context.view()?, context.setting()?);
        let from = self.start(&setting)?;
        let (until, notes) = self.end(from, &setting)?.unzip();
        let is_active = |reminder: &Reminder| reminder.state(view.now) == State::Active;
        let group = (&ids[..], self.tag.as_deref());
        let mut replaced = Vec::new();
        let outcomes = act::apply_to_group(context, "pause", group, ("active", &is_active), |reminder, _| {
            let [from, until] = [from, until].map(|end| end.map(|end| act::in_zone(end, reminder.zone()).moment));
            let planned = reminder.pause_ahead(view.now).and_then(|(from, _)| from);
            let entry = reminder.pause(Pause { from, until }, view.now)?;
            replaced.extend(planned.filter(|_| entry.is_some()).map(|planned| (reminder.id, planned)));
            Ok(entry)
        })?;
        if outcomes.is_empty() {
            ui.note("nothing is active, so nothing changed");
        }
        let unchanged = |outcome: &Outcome| format!("#{} is already paused", outcome.reminder.id);
        act::report(&outcomes, &view, ui, "Paused ", |reminder, entry| said(reminder, entry, &view), unchanged)?;
        for (id, planned) in replaced {
            ui.note(format!(
                "this replaces the pause of #{id} from {}; to keep that: nudj undo",
                view.instant(planned)
            ));
        }
        notes.into_iter().flatten().for_each(|note| ui.note(note.text));
        Ok(())
    }

    /// `None` is now.
    fn start(&self, setting: &Setting) -> Result<Option<Occurrence>, Problem> {
        if self.from.is_empty() {
            return Ok(None);
        }
        let start = phrase::read_start(&self.from.join(" "), setting)?;
        Ok((start > setting.now).then(|| Moment::Wall(setting.zone.wall(start)).resolve(&setting.zone)))
    }

    fn end(&self, from: Option<Occurrence>, setting: &Setting) -> Result<Option<(Occurrence, Vec<Note>)>, Problem> {
        let start = from.map_or(setting.now, |from| from.at);
        let (end, notes) = if !self.length.is_empty() {
            let end = phrase::read_span(&self.length.join(" "))?.after(start, &setting.zone);
            let end = end.ok_or_else(|| refuse("that is too far ahead").hint("use a shorter time"))?;
            (end.resolve(&setting.zone), Vec::new())
        } else if !self.until.is_empty() {
            let read =
                |now| phrase::read_moment(&self.until.join(" "), &Setting { now, ..setting.clone() }, NaiveTime::MIN);
            let (soonest, from_the_start) = (read(setting.now)?, read(start));
            // In "--from monday --until friday" the weekday comes after the start, even when typed on a Wednesday.
            let weekday = |end: &Occurrence| setting.zone.wall(end.at).weekday();
            let is_a_weekday =
                |later: &(Occurrence, _)| soonest.0.at <= start && weekday(&later.0) == weekday(&soonest.0);
            let within_a_week = |later: &(Occurrence, _)| later.0.at - start <= TimeDelta::weeks(1);
            from_the_start.ok().filter(is_a_weekday).filter(within_a_week).unwrap_or(soonest)
        } else {
            return Ok(None);
        };
        if end.at <= start {
            return Err(refuse("the pause would end before it begins").hint("give --until as a date, or use --for"));
        }
        Ok(Some((end, notes)))
    }
}

fn said(reminder: &Reminder, entry: &Entry, view: &Viewpoint) -> Said {
    let (id, mut said) = (reminder.id, Said::default());
    let from = reminder.pause_ahead(view.now).and_then(|(from, _)| from);
    said.lines.extend(from.map(|from| format!("from  {}", view.instant(from))));
    said.lines.push(format!("until {}", entry.until.map_or(format!("nudj resume {id}"), |at| view.instant(at))));
    let Some(PauseEffect { passed_over, keeps_last, released }) = reminder.pause_effect() else { return said };
    let (first, all) = (view.instant(passed_over.first.due), act::occurrences(&passed_over, id, view));
    let which = |due| match due {
        _ if passed_over.first == passed_over.last => "it".into(),
        due if due == passed_over.last.due => "the last".into(),
        due => format!("that of {}", view.instant(due)),
    };
    said.notes.push(match (entry.until, released) {
        (_, Some((due, at))) => {
            format!("the pause passes over {all}; {} fires {} instead", which(due), view.instant(at))
        }
        (Some(_), None) => format!("the pause passes over {all}, which will not fire"),
        (None, None) if keeps_last => {
            format!("the pause holds #{id} from {first} on; the latest that it passes over fires when it ends")
        }
        (None, None) => format!("the pause passes over #{id} from {first} on, and those will not fire"),
    });
    said
}
