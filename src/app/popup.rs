//! The process that stays with one popup: it sends it, answers its buttons, and withdraws it.

use std::io::{self, BufRead, Write};
use std::sync::mpsc::{self, Receiver, Sender};

use anyhow::{Result, anyhow};

use super::answer::read_snooze;
use super::change::{self, ChangeStep, Choice};
use super::punctual;
use crate::base::english;
use crate::base::problem::Problem;
use crate::base::text::shorten;
use crate::channel::Rejection;
use crate::channel::desktop::{self, Button, Ending, OpenPopup, Popup, PopupOrder, PopupProgress, PopupTarget};
use crate::reminder::{Aim, Reminder, ReminderId, Verb};
use crate::store::Access;
use crate::system::browser;
use crate::system::context::Context;
use crate::system::watch::watch;

enum PopupEvent {
    Ended(Ending),
    StoreChanged,
}

/// Reads an order from `input`, shows its popup, and reports on `output` how that went. It then stays until the popup
/// is gone.
pub(crate) fn serve(mut input: impl BufRead, mut output: impl Write, context: &Context) -> Result<()> {
    let order = read_order(&mut input)?;
    let (sender, events) = mpsc::channel();
    let on_change = sender.clone();
    // Without a watch on the database, this process could not know when to withdraw the popup, so it does not stay.
    let will_stay = !order.targets.is_empty()
        && watch(&context.db, move || on_change.send(PopupEvent::StoreChanged).is_ok()).is_ok();
    report(&mut output, &PopupProgress::Sending)?;
    let sent =
        if will_stay { open(&order.popup, &sender).map(Some) } else { order.popup.show_and_leave().map(|()| None) };
    let progress = match &sent {
        Ok(_) => PopupProgress::Accepted,
        Err(rejection) => PopupProgress::Rejected(rejection.cause.clone()),
    };
    // This fails if the tick has died. The delivery is then not recorded, so the popup is withdrawn below, and the next
    // tick shows it again.
    let _ = report(&mut output, &progress);
    let Ok(Some(popup)) = sent else { return Ok(()) };
    // The tick closes the input once it has recorded the delivery.
    io::copy(&mut input, &mut io::sink())?;
    stay_with(popup, &order, &sender, &events, context)
}

fn read_order(input: &mut impl BufRead) -> Result<PopupOrder> {
    let mut line = String::new();
    input.read_line(&mut line)?;
    Ok(serde_json::from_str(&line)?)
}

fn report(output: &mut impl Write, progress: &PopupProgress) -> io::Result<()> {
    writeln!(output, "{}", serde_json::to_string(progress)?)?;
    output.flush()
}

/// Acts on what happens to a popup, until it has left the screen for good.
fn stay_with(
    mut popup: OpenPopup,
    order: &PopupOrder,
    sender: &Sender<PopupEvent>,
    events: &Receiver<PopupEvent>,
    context: &Context,
) -> Result<()> {
    loop {
        let Some(ending) = wait(order, events, context) else {
            popup.withdraw();
            return leave(order, Ending::Closed, context);
        };
        match ending {
            // Neither a click nor Open is an answer. Not every server can keep a popup through those, so it is shown
            // again.
            Ending::Clicked | Ending::Pressed(Button::Open) => {
                popup.withdraw();
                if ending == Ending::Pressed(Button::Open) {
                    open_link(order);
                }
                popup = open(&order.popup.unannounced(), sender).map_err(|rejection| anyhow!(rejection.cause))?;
            }
            Ending::Pressed(button) => {
                let follow_up = press(order, button, context);
                popup.withdraw();
                if let Some(follow_up) = follow_up {
                    follow_up.show_and_leave().map_err(|rejection| anyhow!(rejection.cause))?;
                }
                // It leaves as if it had expired, so that it comes again if the answer could not be recorded.
                return leave(order, Ending::Expired, context);
            }
            Ending::Closed | Ending::Expired => return leave(order, ending, context),
            Ending::Gone => return Ok(()),
        }
    }
}

fn open_link(order: &PopupOrder) {
    let Some(link) = &order.link else { return };
    if let Err(problem) = browser::open(link, &desktop::variables_of_the_session()) {
        let _ = order.popup.follow_up("nudj could not open the link", &problem.cause).show_and_leave();
    }
}

fn open(popup: &Popup, events: &Sender<PopupEvent>) -> Result<OpenPopup, Rejection> {
    let events = events.clone();
    popup.open(move |ending| drop(events.send(PopupEvent::Ended(ending))))
}

/// Records that the popup is no longer on the screen. If it was closed, it is forgotten. Otherwise a later tick may
/// show it again.
fn leave(order: &PopupOrder, ending: Ending, context: &Context) -> Result<()> {
    let context = context.afresh()?;
    let store = super::open(&context, Access::Existing)?;
    let now = context.now();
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

/// Records the answer that a button stands for. If that did not have its full effect, it returns a popup that says so.
fn press(order: &PopupOrder, button: Button, context: &Context) -> Option<Popup> {
    match context.afresh().and_then(|context| answer(order, button, &context)) {
        Ok(replaced) if replaced.is_empty() => None,
        Ok(replaced) => {
            let ids = english::list(replaced.iter().map(|id| format!("#{id}")), "and");
            let why =
                format!("The next time of {} comes before the snooze ends, and takes its place.", shorten(&ids, 100));
            Some(order.popup.follow_up("Snoozed until the next time", &why))
        }
        Err(error) => Some(order.popup.follow_up("nudj could not record your answer", &Problem::from(&error).cause)),
    }
}

/// Waits for the popup to end on the screen. Returns `None` if it is to be withdrawn first, because its occurrences
/// were answered elsewhere or a later popup has taken its place.
fn wait(order: &PopupOrder, events: &Receiver<PopupEvent>, context: &Context) -> Option<Ending> {
    loop {
        // One look at the store serves for all the changes that have piled up.
        for event in events.try_iter() {
            if let PopupEvent::Ended(ending) = event {
                return Some(ending);
            }
        }
        // A store that cannot be read just now is no reason to take a reminder off the screen.
        if let Ok(false) = is_still_needed(order, context) {
            return None;
        }
        if let PopupEvent::Ended(ending) = events.recv().ok()? {
            return Some(ending);
        }
    }
}

fn is_still_needed(order: &PopupOrder, context: &Context) -> Result<bool> {
    let context = context.afresh()?;
    let store = super::open(&context, Access::Existing)?;
    let now = context.now();
    let needs_an_answer = order.targets.iter().any(|target| target.is_answerable);
    // Such a bulletin has nothing that could be answered, so it stays for as long as one of its reminders exists.
    let is_only_to_be_read = order.is_bulletin && !needs_an_answer;
    store.read(|| {
        if !store.has_popup(order.number)? {
            return Ok(false);
        }
        for PopupTarget { id, uid, kind, due, is_answerable } in &order.targets {
            // What needs no answer does not keep a digest open once the rest is answered.
            if needs_an_answer && !is_answerable {
                continue;
            }
            if let Some(reminder) = store.find(*id, now)?
                && reminder.origin.uid == *uid
                && (is_only_to_be_read || reminder.still_stands(*kind, *due, order.shown_at, now))
            {
                return Ok(true);
            }
        }
        Ok(false)
    })
}

/// Answers those of the popup's occurrences that are still unanswered, as one change. Returns the reminders whose next
/// occurrence is going to replace the snooze.
fn answer(order: &PopupOrder, button: Button, context: &Context) -> Result<Vec<ReminderId>> {
    let now = context.now();
    let mut aims = Vec::new();
    for target in &order.targets {
        if target.is_answerable {
            aims.push((target.id, target.uid.as_str(), target.kind.aim(target.due)));
        }
    }
    let (command, verb, snooze_end) = match button {
        Button::Open => return Ok(Vec::new()),
        Button::Done => ("done", Verb::Done(now), None),
        Button::Snooze(index) => {
            ("snooze", Verb::Snooze, Some(read_snooze(&order.snoozes[index], &context.setting()?)?))
        }
    };
    let mut replaced = Vec::new();
    let action = |reminder: &mut Reminder, aim: Aim| {
        let Ok(picked) = reminder.target(aim, verb, now) else { return Ok(ChangeStep::Unchanged(String::new())) };
        let entry = match &snooze_end {
            None => reminder.done(picked, now, now)?,
            Some(end) => reminder.snooze(picked, end.of(reminder), now)?,
        };
        if reminder.replacement_of_snooze(picked.ring().due).is_some() {
            replaced.push(reminder.id);
        }
        Ok(ChangeStep::Changed(entry))
    };
    punctual::followed_up(context, || {
        let store = super::open(context, Access::Existing)?;
        change::apply(&store, command, Choice::Occurrences(&aims), &context.view()?, action)
    })?;
    Ok(replaced)
}
