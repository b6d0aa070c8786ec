//! A summary of what some clauses say, by which passages are compared.

use crate::phrase::syntax::{Clause, Item};
use crate::phrase::tree::{Day, Time, Which};

/// Which of a day, a time and a repeat some words give.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Says {
    pub day: bool,
    pub time: bool,
    pub repeat: bool,
    /// They have an hour with nothing to say which half of the day it is in.
    pub open_hour: bool,
}

impl Says {
    pub(super) fn of(items: &[Item]) -> Self {
        let mut says = Self::default();
        for item in items {
            match &item.clause {
                Clause::Times { times, is_plural } => {
                    says.time = true;
                    says.repeat |= is_plural;
                    says.open_hour |= matches!(&times[..], [Time::Clock(clock, None)] if clock.is_open());
                }
                Clause::Days(days) | Clause::Within(days) => {
                    says.day = true;
                    says.time |= days.value.gives_the_time();
                    says.repeat |= match &days.value {
                        Day::Weekdays(all, _) if all.len() > 1 => true,
                        Day::Within(_, each) => matches!(each.value, Day::Each(_, Which::Plural)),
                        days => days.is_plural(),
                    };
                }
                Clause::Step(_) | Clause::AfterDone(_) => {
                    says.repeat = true;
                    says.time = true;
                }
                Clause::Cadence(_) | Clause::Every | Clause::PerPeriod(_) | Clause::Cycle(_) => says.repeat = true,
                Clause::Start(_) | Clause::Range { .. } => says.day = true,
                _ => {}
            }
        }
        says
    }

    pub(super) fn is_only_a_time(self) -> bool {
        self.time && !self.day && !self.repeat
    }

    /// Whether they give a day or a repeat, and no time.
    pub(super) fn is_only_days(self) -> bool {
        !self.time && (self.day || self.repeat)
    }
}
