//! The process that stays with one popup: it sends it, answers its buttons, and withdraws it.

use std::io::{self, BufRead, Write};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant as Stopwatch};

use anyhow::Result;

use super::change::{self, Choice, Step};
use crate::base::english;
use crate::base::problem::Problem;
use crate::base::text::shorten;
use crate::channel::Subject;
use crate::channel::desktop::{Button, Ending, Order, Popup, Progress};
use crate::reminder::{Aim, Reminder, ReminderId, SnoozeEnd, Verb};
use crate::store::Access;
use crate::system::context::Context;
use crate::system::watch::watch;

const LONGEST_WAIT: Duration = Duration::from_secs(24 * 3600);

enum Event {
    Ended(Ending),
    StoreChanged,
}

enum Verdict {
    Ended(Ending),
    /// Its occurrences were answered elsewhere, or a later notification replaced it.
    Stale,
    TooOld,
}

/// Reads an order from `input` and reports on `output`.
pub fn serve(mut input: impl BufRead, mut output: impl Write, context: &Context) -> Result<()> {
    let mut line = String::new();
    input.read_line(&mut line)?;
    let order: Order = serde_json::from_str(&std::mem::take(&mut line))?;
    let mut report = |progress: Progress| -> io::Result<()> {
        writeln!(output, "{}", serde_json::to_string(&progress)?).and_then(|()| output.flush())
    };
    let (sender, events) = mpsc::channel();
    let on_change = sender.clone();
    let is_watching =
        !order.subjects.is_empty() && watch(&context.db, move || on_change.send(Event::StoreChanged).is_ok()).is_ok();
    report(Progress::Sending)?;
    let sent = match is_watching {
        true => order.popup.open(move |ending| drop(sender.send(Event::Ended(ending)))),
        false => order.popup.show_and_leave().map(|()| None),
    };
    // If the tick has died, the popup finds its delivery unrecorded and makes way for the repeat.
    let _ = report(
        sent.as_ref().map_or_else(|rejection| Progress::Rejected(rejection.cause.clone()), |_| Progress::Accepted),
    );
    let Ok(Some(popup)) = sent else { return Ok(()) };
    io::copy(&mut input, &mut io::sink())?;
    let follow_up = match wait(&order, &events, context) {
        Verdict::Ended(Ending::Gone) => return Ok(()),
        Verdict::TooOld if !order.popup.has_buttons() => return Ok(()),
        // Its buttons would be dead, but it is still unanswered.
        Verdict::TooOld => Some(order.popup.clone()),
        Verdict::Ended(Ending::Pressed(button)) => press(&order, button, context),
        Verdict::Ended(Ending::Clicked) | Verdict::Stale => None,
    };
    popup.withdraw();
    let shown = follow_up.map_or(Ok(()), |follow_up| follow_up.silent().show_and_leave());
    shown.map_err(|rejection| anyhow::anyhow!(rejection.cause))
}

/// Answers a press, and gives the popup that says so if it did not have its full effect.
fn press(order: &Order, button: Button, context: &Context) -> Option<Popup> {
    match context.afresh().and_then(|now| answer(order, button, &now)) {
        Ok(replaced) if replaced.is_empty() => None,
        Ok(replaced) => {
            let ids = english::list(replaced.iter().map(|id| format!("#{id}")), "and");
            let why =
                format!("The next time of {} comes before the snooze ends, and takes its place.", shorten(&ids, 100));
            Some(order.popup.saying("Snoozed until the next time", &why))
        }
        Err(error) => Some(order.popup.saying("nudj could not record your answer", &Problem::from(&error).cause)),
    }
}

fn wait(order: &Order, events: &Receiver<Event>, context: &Context) -> Verdict {
    let started = Stopwatch::now();
    let mut event = Event::StoreChanged;
    loop {
        for event in [event].into_iter().chain(events.try_iter()) {
            if let Event::Ended(ending) = event {
                return Verdict::Ended(ending);
            }
        }
        // A store that cannot be read just now is no reason to take a reminder off the screen.
        if context.afresh().and_then(|now| still_stands(order, &now)).is_ok_and(|stands| !stands) {
            return Verdict::Stale;
        }
        event = match events.recv_timeout(LONGEST_WAIT.saturating_sub(started.elapsed())) {
            Ok(event) => event,
            Err(_) => return Verdict::TooOld,
        };
    }
}

fn still_stands(order: &Order, context: &Context) -> Result<bool> {
    let (store, now) = (super::open(context, Access::Existing)?, context.now());
    // A heads-up needs no answer, so it does not keep a digest open.
    let is_only_heads_ups = order.subjects.iter().all(|subject| subject.aim().is_none());
    store.read(|| {
        for Subject { id, uid, kind, due } in
            order.subjects.iter().filter(|subject| is_only_heads_ups || subject.aim().is_some())
        {
            let reminder = store.find(*id, now)?.filter(|reminder| reminder.origin.uid == *uid);
            if reminder.is_some_and(|reminder| reminder.still_stands(*kind, *due, order.shown_at, now)) {
                return Ok(true);
            }
        }
        Ok(false)
    })
}

/// One change, for those of the popup's own occurrences that are still unanswered. Returns the reminders whose next
/// occurrence is going to replace the snooze.
fn answer(order: &Order, button: Button, context: &Context) -> Result<Vec<ReminderId>> {
    let now = context.now();
    let aims: Vec<_> =
        order.subjects.iter().filter_map(|each| Some((each.id, each.uid.as_str(), each.aim()?))).collect();
    let mut replaced = Vec::new();
    let action = |reminder: &mut Reminder, aim: Aim| {
        let verb = if button == Button::Done { Verb::Done(now) } else { Verb::Snooze };
        let Ok(picked) = reminder.target(aim, verb, now) else { return Ok(Step::Unchanged(String::new())) };
        let entry = match button {
            Button::Done => reminder.done(picked, now, now)?,
            Button::Snooze => reminder.snooze(picked, SnoozeEnd::After(order.snooze), now)?,
        };
        if reminder.replacement_of_snooze(picked.ring().due).is_some() {
            replaced.push(reminder.id);
        }
        Ok(Step::Changed(entry))
    };
    change::followed_up(context, || {
        let store = super::open(context, Access::Existing)?;
        change::apply(&store, &button.to_string(), Choice::Occurrences(&aims), &context.view()?, action)
    })?;
    Ok(replaced)
}
