use anyhow::Result;

use super::act::{self, Said};
use super::names::{self, Among};
use crate::app::change::Choice;
use crate::base::problem::refuse;
use crate::phrase;
use crate::reminder::{Aim, Entry, Reminder, ReminderId, SnoozeEnd, State};
use crate::schedule::Setting;
use crate::system::context::Context;
use crate::ui::Ui;
use crate::zone::Viewpoint;

/// Put off what fired, or postpone the coming occurrence
///
/// The series keeps its calendar, but occurrences that the snooze passes over do not fire. After a warning it repeats
/// the warning, and the deadline stays. With nothing shown, --for is counted from the coming occurrence's time.
#[derive(clap::Args)]
#[command(before_help = examples!(
    "nudj snooze          # the last notification, for 10 minutes",
    "nudj snooze 1h",
    "nudj snooze 4 tomorrow",
    "nudj snooze 4 7 --for 2h",
    "nudj snooze --all --until tomorrow 8am",
))]
pub struct Args {
    /// The reminders, by id or by a part of the message, and then how long or until when [default: that of the last notification]
    #[arg(value_name = "ID|TIME")]
    ids: Vec<String>,

    /// How long [default: `snooze` in the config file, or 10m]
    #[arg(long = "for", value_name = "DURATION", num_args = 1.., conflicts_with = "until")]
    length: Vec<String>,

    /// Until when, in English
    #[arg(long, value_name = "PHRASE", num_args = 1..)]
    until: Vec<String>,

    /// Everything that is due, nagging, or fired in the last day and is not done
    #[arg(long)]
    all: bool,
}

impl Args {
    pub fn run(mut self, context: &Context, ui: &mut Ui) -> Result<()> {
        let (view, setting) = (context.view()?, context.setting()?);
        let ids = self.take_apart(&setting, context)?;
        let now = view.now;
        let length = if self.length.is_empty() {
            context.config()?.snooze()
        } else {
            phrase::read_span(&self.length.join(" "))?
        };
        let read = || phrase::read_moment(&self.until.join(" "), &setting, setting.defaults.time);
        let (until, notes) = (!self.until.is_empty()).then(read).transpose()?.unzip();
        let is_pressing = |reminder: &Reminder| {
            let is_due = reminder.state(now) == State::Active && reminder.next().is_some_and(|next| next <= now);
            is_due || reminder.is_pressing(now)
        };
        let choice = if self.all { Choice::Matching(&is_pressing) } else { act::ids_or_last_shown(&ids) };
        let outcomes = act::apply(context, "snooze", choice, |reminder, aim| {
            if !reminder.awaits(aim, now) {
                let id = reminder.id;
                return Err(refuse(format!("the last notification, of #{id}, is no longer waiting"))
                    .hint(format!("to postpone its coming occurrence: nudj snooze {id}")));
            }
            let aim = reminder.waiting().filter(|_| self.all).map_or(aim, |fired| Aim::Fired(fired.due));
            let until = until.map(|until| SnoozeEnd::At(act::in_zone(until, reminder.zone()).moment));
            reminder.snooze(aim, until.unwrap_or(SnoozeEnd::After(length)), now)
        })?;
        if outcomes.is_empty() {
            ui.note(if self.all { act::NOTHING_WAITING } else { act::REMOVED });
        }
        act::report(
            &outcomes,
            &view,
            ui,
            "Snoozed ",
            |reminder, entry| said(reminder, entry, &view),
            |_| String::new(),
        )?;
        notes.into_iter().flatten().for_each(|note| ui.note(note.text));
        Ok(())
    }

    /// Returns the reminders that are named. A time after them stands for --for or --until.
    fn take_apart(&mut self, setting: &Setting, context: &Context) -> Result<Vec<ReminderId>> {
        let words = &self.ids;
        if !self.all && (!self.length.is_empty() || !self.until.is_empty()) {
            return names::ids(words, Among::Live, context);
        }
        let is_a_length = |text: &str| phrase::read_span(without(text, "for ")).is_ok();
        let is_a_time = |text: &str| {
            let is_a_moment = || phrase::read_moment(without(text, "until "), setting, setting.defaults.time).is_ok();
            !names::is_id(text) && (is_a_length(text) || is_a_moment())
        };
        let starts_with_text = words.first().is_some_and(|first| !names::is_id(first));
        let (names, time) = match words.join(" ") {
            all if self.all => (&[][..], all),
            all if starts_with_text && is_a_time(&all) => {
                if words.len() == 1 && !names::matching(&all, Among::Live, context)?.is_empty() {
                    let hint = "give the reminder's id, or the time after --for or --until";
                    return Err(refuse(format!("\"{all}\" is both a time and a part of a message")).hint(hint).into());
                }
                (&[][..], all)
            }
            _ if starts_with_text => {
                let names = (1..words.len()).find(|start| is_a_time(&words[*start..].join(" "))).unwrap_or(words.len());
                (&words[..names], words[names..].join(" "))
            }
            _ => names::split(words, 0, is_a_time),
        };
        let ids = names::ids(names, Among::Live, context)?;
        match time.as_str() {
            "" => {}
            _ if !self.length.is_empty() || !self.until.is_empty() => {
                return Err(refuse("--all takes no reminder, and one time").hint("like: nudj snooze --all 1h").into());
            }
            time if is_a_length(time) => self.length = vec![without(time, "for ").into()],
            time => self.until = vec![without(time, "until ").into()],
        }
        Ok(ids)
    }
}

fn without<'a>(text: &'a str, opening: &str) -> &'a str {
    text.strip_prefix(opening).unwrap_or(text)
}

fn said(reminder: &Reminder, entry: &Entry, view: &Viewpoint) -> Said {
    let (id, mut said) = (reminder.id, Said::default());
    let warning = reminder.standing_warning(view.now).filter(|warning| Some(warning.due) == entry.due);
    if let Some((warning, until)) = warning.zip(entry.until) {
        if until < warning.due {
            said.lines.push(format!("warn  again {}", view.when(until)));
        } else {
            said.notes.push(format!("#{id} is due before the snooze would end, and fires then"));
        }
        said.hint = Some(format!("the deadline stays; to change it: nudj move {id} --to ..."));
        return said;
    }
    said.lines.extend(entry.due.map(|due| format!("due   {}", view.instant(due))));
    if let Some(due) = entry.due.filter(|due| *due > view.now) {
        said.notes
            .push(format!("#{id} has nothing waiting, so this postpones its coming occurrence, {}", view.instant(due)));
    }
    if let Some(run) = reminder.passed_over_by_snooze(view.now) {
        said.notes.push(format!("the snooze passes over {}, which will not fire", act::occurrences(&run, id, view)));
    }
    said
}
