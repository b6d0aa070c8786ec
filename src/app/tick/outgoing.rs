//! One reminder's notification on its way to its channels.

use crate::channel::{WordedNotice, heads_up_in_words};
use crate::reminder::{Notice, NoticeKind, Reminder, Via};
use crate::store::OnScreen;
use crate::zone::Viewpoint;

pub struct Outgoing {
    /// As it is once the letter is delivered.
    pub reminder: Reminder,
    /// Whether the history has it. That is written when the first channel accepts.
    pub is_recorded: bool,
    /// Never empty.
    pub notices: Vec<Notice>,
    /// The same, in words.
    pub items: Vec<WordedNotice>,
    /// The channels that have not accepted it.
    pub stops: Vec<Stop>,
    pub role: Role,
    pub fate: Fate,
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

/// Why a letter is among those of a tick.
#[derive(Clone, Debug)]
pub enum Role {
    /// It is due, or a channel is still owed it.
    News,
    /// The desktop has lost it, or has put it out of sight.
    Returning(OnScreen),
    /// It is in an open popup, and is sent only if that has to give way to a digest.
    Staying(OnScreen),
    /// It is a part of the summary, or of the heads-up about the zone, which has this title.
    Bulletin(String),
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

impl Stop {
    pub fn once(via: Via) -> Self {
        Self { via, is_lasting: false, is_backlog: false, is_resting: false }
    }
}

impl Outgoing {
    /// Gives the reminder back if it has nothing to tell.
    pub fn fresh(mut reminder: Reminder, view: &Viewpoint) -> Result<Self, Box<Reminder>> {
        let mut notices = reminder.notices(view.now);
        if notices.is_empty() {
            return Err(Box::new(reminder));
        }
        reminder.delivered(&notices, view.now);
        for notice in &mut notices {
            notice.remark = notice.absence.map(|absence| heads_up_in_words(absence.lacking, &reminder, view));
        }
        Ok(Self { is_recorded: false, fate: Fate::Unsent, ..Self::again(reminder, notices, view) })
    }

    /// A letter that some channel has already accepted.
    pub fn again(reminder: Reminder, notices: Vec<Notice>, view: &Viewpoint) -> Self {
        let items = notices.iter().map(|notice| WordedNotice::new(&reminder, notice, view)).collect();
        Self {
            reminder,
            is_recorded: true,
            notices,
            items,
            stops: Vec::new(),
            role: Role::News,
            fate: Fate::FiredBefore,
            errors: Vec::new(),
        }
    }

    pub fn head(&self) -> &Notice {
        &self.notices[0]
    }

    pub fn is_nag(&self) -> bool {
        self.head().kind == NoticeKind::Nag && matches!(self.role, Role::News)
    }

    pub fn is_staying(&self) -> bool {
        matches!(self.role, Role::Staying(_))
    }

    pub fn is_a_bulletin(&self) -> bool {
        matches!(self.role, Role::Bulletin(_))
    }

    /// Whether a bare `done` should mean it once this channel accepts. A late copy for a phone is not what the user at
    /// the terminal saw last.
    pub fn is_news_on(&self, via: Via) -> bool {
        match self.role {
            Role::News => self.fate != Fate::FiredBefore || via == Via::Desktop,
            Role::Returning(_) => true,
            Role::Staying(_) => false,
            Role::Bulletin(_) => self.reminder.waiting().is_some_and(|waiting| waiting.due == self.head().due),
        }
    }

    /// Its stop at a channel, if that is to be tried in this tick.
    pub fn stop_at(&self, via: Via) -> Option<Stop> {
        self.stops.iter().copied().find(|stop| stop.via == via && !stop.is_resting)
    }
}
