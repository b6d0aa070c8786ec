use anyhow::Result;

use super::act;
use crate::base::english::count;
use crate::base::problem::refuse;
use crate::phrase;
use crate::reminder::{MAX_MISSED, Reminder, ReminderId, State};
use crate::schedule::Span;
use crate::store::Store;
use crate::system::context::Context;
use crate::ui::Ui;

/// Put off what fired, or postpone the coming occurrence
///
/// The series keeps its calendar, but occurrences that the snooze passes over do not fire. For an occurrence that has
/// not fired yet, --for is counted from its due time.
#[derive(clap::Args)]
#[command(before_help = examples!(
    "nudj snooze          # the last one fired, for 10 minutes",
    "nudj snooze 4 --for 2h",
    "nudj snooze --all --until tomorrow 8am",
))]
pub struct Args {
    /// The reminder [default: the last one fired]
    id: Option<ReminderId>,

    /// How long [default: 10m]
    #[arg(long = "for", value_name = "DURATION", num_args = 1.., conflicts_with = "until")]
    length: Vec<String>,

    /// Until when, in English
    #[arg(long, value_name = "PHRASE", num_args = 1..)]
    until: Vec<String>,

    /// Everything that is due, nagging, or fired in the last day and is not done
    #[arg(long, conflicts_with = "id")]
    all: bool,
}

impl Args {
    pub fn run(self, context: &Context, ui: &mut Ui) -> Result<()> {
        let (view, setting) = (context.view()?, context.setting()?);
        let now = view.now;
        let length =
            if self.length.is_empty() { Span::seconds(600) } else { phrase::read_span(&self.length.join(" "))? };
        let read = || phrase::read_moment(&self.until.join(" "), &setting, setting.defaults.time);
        let (until, notes) = (!self.until.is_empty()).then(read).transpose()?.unzip();
        let outcomes = act::apply(
            context,
            |store| self.choose(store, context),
            |reminder| {
                let counted =
                    || length.after(reminder.snooze_base(now), &reminder.zone).map(|end| end.resolve(&reminder.zone));
                let until = until.map(|until| act::in_zone(until, &reminder.zone)).or_else(counted);
                reminder.snooze(until.ok_or_else(|| refuse("that is too far ahead").hint("use a shorter time"))?, now)
            },
        )?;
        act::report(&outcomes, &view, ui, "Snoozed ", |_| None, |_| String::new())?;
        if outcomes.is_empty() {
            ui.note("nothing is waiting, so nothing changed");
        }
        notes.into_iter().flatten().for_each(|note| ui.note(note.text));
        for (reminder, _) in &outcomes {
            let passed: Vec<_> = reminder.passed_over(now).take(MAX_MISSED as usize).collect();
            if let Some(first) = passed.first() {
                let more = if passed.len() == MAX_MISSED as usize { " or more" } else { "" };
                let (id, how_many, first) = (reminder.id, count(passed.len(), "occurrence"), view.instant(*first));
                ui.note(format!("the snooze passes over {how_many}{more} of #{id}, from {first}, which will not fire"));
            }
        }
        Ok(())
    }

    fn choose(&self, store: &Store, context: &Context) -> Result<Vec<Reminder>> {
        let now = context.now();
        let is_due = |reminder: &Reminder| {
            reminder.progress.state == State::Active && reminder.next(now).is_some_and(|next| next <= now)
        };
        if self.all {
            return act::matching(store, now, |reminder| reminder.wants_attention(now) || is_due(reminder));
        }
        if let Some(id) = self.id {
            return Ok(vec![store.get(id, now)?]);
        }
        let last = act::last_fired(store, "snooze", now)?;
        if last.progress.waiting.is_none() && !is_due(&last) {
            let id = last.id;
            let problem = refuse(format!("the last one fired, #{id}, is no longer waiting"));
            return Err(problem.hint(format!("to postpone its coming occurrence: nudj snooze {id}")).into());
        }
        Ok(vec![last])
    }
}
