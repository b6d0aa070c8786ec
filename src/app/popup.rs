//! The process that stays with one popup: it sends it, answers its buttons, and withdraws it.

use std::io::{self, BufRead, Write};
use std::sync::mpsc::{self, Receiver, Sender};

use anyhow::{Result, anyhow};

use super::answer::read_snooze;
use super::change::{self, Choice, Step};
use super::punctual;
use crate::base::english;
use crate::base::problem::Problem;
use crate::base::text::shorten;
use crate::channel::desktop::{self, Button, Ending, OpenPopup, Order, Popup, Progress};
use crate::channel::{Rejection, Subject};
use crate::reminder::{Aim, Reminder, ReminderId, Verb};
use crate::store::Access;
use crate::system::browser;
use crate::system::context::Context;
use crate::system::watch::watch;

enum Event {
    Ended(Ending),
    StoreChanged,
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
    let sent =
        if is_watching { open(&order.popup, &sender).map(Some) } else { order.popup.show_and_leave().map(|()| None) };
    // If the tick has died, the popup finds its delivery unrecorded and makes way for the repeat.
    let _ = report(
        sent.as_ref().map_or_else(|rejection| Progress::Rejected(rejection.cause.clone()), |_| Progress::Accepted),
    );
    let Ok(Some(mut popup)) = sent else { return Ok(()) };
    io::copy(&mut input, &mut io::sink())?;
    loop {
        match wait(&order, &events, context) {
            // Not every server can keep a popup through a click, so it is shown again.
            // To open its link is no answer either.
            Some(ending @ (Ending::Clicked | Ending::Pressed(Button::Open))) => {
                popup.withdraw();
                let link = order.link.as_deref().filter(|_| ending != Ending::Clicked);
                if let Some(Err(problem)) = link.map(|link| browser::open(link, &desktop::variables_of_the_session())) {
                    let _ = order.popup.saying("nudj could not open the link", &problem.cause).show_and_leave();
                }
                popup = open(&order.popup.unannounced(), &sender).map_err(|rejection| anyhow!(rejection.cause))?;
            }
            Some(Ending::Pressed(button)) => {
                let follow_up = press(&order, button, context);
                popup.withdraw();
                follow_up.map_or(Ok(()), |it| it.show_and_leave()).map_err(|rejection| anyhow!(rejection.cause))?;
                // If the answer could not be recorded, it comes again.
                return leave(&order, Ending::Expired, context);
            }
            Some(Ending::Gone) => return Ok(()),
            Some(ending) => return leave(&order, ending, context),
            None => {
                popup.withdraw();
                return leave(&order, Ending::Closed, context);
            }
        }
    }
}

fn open(popup: &Popup, events: &Sender<Event>) -> Result<OpenPopup, Rejection> {
    let events = events.clone();
    popup.open(move |ending| drop(events.send(Event::Ended(ending))))
}

/// Tells the ticks that the popup is no longer on the screen. What the desktop took down by itself comes again.
fn leave(order: &Order, ending: Ending, context: &Context) -> Result<()> {
    let context = context.afresh()?;
    let (store, now) = (super::open(&context, Access::Existing)?, context.now());
    if !store.has_popup(order.number)? {
        return Ok(());
    }
    store.write(|| {
        if ending == Ending::Closed {
            return store.forget_popup(order.number);
        }
        for mut row in store.screen()?.into_iter().filter(|row| row.popup == Some(order.number)) {
            row.popup = None;
            row.goes_out_of_sight(&store.get(row.id, now)?, now);
            store.put_on_screen(&row)?;
        }
        Ok(())
    })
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

/// `None` once its occurrences are answered elsewhere, or a later popup has taken its place.
fn wait(order: &Order, events: &Receiver<Event>, context: &Context) -> Option<Ending> {
    let mut event = Event::StoreChanged;
    loop {
        for event in [event].into_iter().chain(events.try_iter()) {
            if let Event::Ended(ending) = event {
                return Some(ending);
            }
        }
        // A store that cannot be read just now is no reason to take a reminder off the screen.
        if context.afresh().and_then(|now| still_stands(order, &now)).is_ok_and(|stands| !stands) {
            return None;
        }
        event = events.recv().ok()?;
    }
}

fn still_stands(order: &Order, context: &Context) -> Result<bool> {
    let (store, now) = (super::open(context, Access::Existing)?, context.now());
    // What needs no answer does not keep a digest open.
    let needs_an_answer = order.subjects.iter().any(|subject| subject.is_answerable);
    store.read(|| {
        if !store.has_popup(order.number)? {
            return Ok(false);
        }
        for Subject { id, uid, kind, due, .. } in order.subjects.iter().filter(|it| it.is_answerable == needs_an_answer)
        {
            let Some(reminder) = store.find(*id, now)?.filter(|reminder| reminder.origin.uid == *uid) else { continue };
            if order.is_bulletin && !needs_an_answer || reminder.still_stands(*kind, *due, order.shown_at, now) {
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
    let subjects = order.subjects.iter().filter(|each| each.is_answerable);
    let aims: Vec<_> = subjects.map(|each| (each.id, each.uid.as_str(), each.kind.aim(each.due))).collect();
    let (command, verb, end) = match button {
        Button::Open => return Ok(Vec::new()),
        Button::Done => ("done", Verb::Done(now), None),
        Button::Snooze(index) => {
            ("snooze", Verb::Snooze, Some(read_snooze(&order.snoozes[index], &context.setting()?)?))
        }
    };
    let mut replaced = Vec::new();
    let action = |reminder: &mut Reminder, aim: Aim| {
        let Ok(picked) = reminder.target(aim, verb, now) else { return Ok(Step::Unchanged(String::new())) };
        let entry = match &end {
            None => reminder.done(picked, now, now)?,
            Some(end) => reminder.snooze(picked, end.of(reminder), now)?,
        };
        if reminder.replacement_of_snooze(picked.ring().due).is_some() {
            replaced.push(reminder.id);
        }
        Ok(Step::Changed(entry))
    };
    punctual::followed_up(context, || {
        let store = super::open(context, Access::Existing)?;
        change::apply(&store, command, Choice::Occurrences(&aims), &context.view()?, action)
    })?;
    Ok(replaced)
}
