//! One reminder's notification on its way to its channels.

use crate::channel::{Item, telling_of};
use crate::reminder::{Kind, Notice, Reminder, Telling, Via};
use crate::zone::Viewpoint;

pub struct Letter {
    /// As it is once the letter is delivered.
    pub reminder: Reminder,
    /// What is to be recorded when a channel first accepts. Empty after that, and for a letter from the outbox.
    pub unrecorded: Vec<Notice>,
    /// Never empty.
    pub tellings: Vec<Telling>,
    /// The same, in words.
    pub items: Vec<Item>,
    /// The channels that have not accepted it.
    pub stops: Vec<Stop>,
    pub fate: Fate,
    /// This tick has made it what a bare `done` means.
    pub is_shown: bool,
    pub errors: Vec<String>,
}

#[derive(Clone, Copy, Debug)]
pub struct Stop {
    pub via: Via,
    /// It is owed the letter until it accepts, as opposed to being tried once.
    pub is_lasting: bool,
    /// It has a row in the outbox.
    pub is_backlog: bool,
    /// It failed lately, and is not tried in this tick.
    pub is_resting: bool,
}

/// What this tick has made of a letter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fate {
    Unsent,
    /// An earlier tick has reported it as fired.
    FiredBefore,
    Fired,
    /// Written to stdout, which is also its report.
    Printed,
}

impl Letter {
    /// Gives the reminder back if it has nothing to tell.
    pub fn fresh(mut reminder: Reminder, view: &Viewpoint) -> Result<Self, Box<Reminder>> {
        let notices = reminder.notices(view.now);
        if notices.is_empty() {
            return Err(Box::new(reminder));
        }
        reminder.delivered(&notices, view.now);
        let tellings = notices.iter().map(|notice| telling_of(notice, &reminder, view)).collect();
        Ok(Self { unrecorded: notices, fate: Fate::Unsent, ..Self::again(reminder, tellings, view) })
    }

    /// A letter that some channel has already accepted.
    pub fn again(reminder: Reminder, tellings: Vec<Telling>, view: &Viewpoint) -> Self {
        let items = tellings.iter().map(|telling| Item::new(&reminder, telling, view)).collect();
        let (unrecorded, stops, errors) = Default::default();
        Self { reminder, unrecorded, tellings, items, stops, fate: Fate::FiredBefore, is_shown: false, errors }
    }

    pub fn head(&self) -> &Telling {
        &self.tellings[0]
    }

    pub fn is_nag(&self) -> bool {
        self.head().kind == Kind::Nag
    }

    /// Whether a bare `done` should mean it once this channel accepts. A late copy for a phone is not what the user at
    /// the terminal saw last.
    pub fn is_news_on(&self, via: Via) -> bool {
        self.fate != Fate::FiredBefore || via == Via::Desktop
    }

    /// Its stop at a channel, if that is to be tried in this tick.
    pub fn stop_at(&self, via: Via) -> Option<Stop> {
        self.stops.iter().copied().find(|stop| stop.via == via && !stop.is_resting)
    }
}
