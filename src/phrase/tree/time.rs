//! What a phrase says about the time of day.

use std::ops::RangeInclusive;

use super::Bytes;

// Both are in seconds.
pub(crate) const HALF_DAY: u32 = 43_200;
pub(crate) const WHOLE_DAY: u32 = 86_400;

#[derive(Clone, Debug)]
pub(crate) enum Time {
    /// "In the morning".
    Part(DayPart),
    /// "At 7", "at 7 in the morning".
    Clock(Clock, Option<DayPart>),
    /// "From 9 to 5".
    Window(Clock, Clock, Option<DayPart>),
}

#[derive(Clone, Debug)]
pub(crate) struct Clock {
    pub hour: u32,
    /// Added to the hour; negative for "quarter to".
    pub seconds: i32,
    pub form: Form,
    pub bytes: Bytes,
}

/// How a clock time was written, which says what half of the day it is in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Form {
    Am,
    Pm,
    /// A leading zero, an hour past 12, or ISO 8601.
    TwentyFour,
    /// An hour from 1 to 12 with nothing to say which half of the day.
    Bare,
    Midnight,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum DayPart {
    Morning,
    Lunch,
    Afternoon,
    EndOfDay,
    Evening,
    Night,
}

impl Time {
    pub(crate) fn clock(&self) -> Option<&Clock> {
        match self {
            Self::Clock(clock, _) | Self::Window(clock, ..) => Some(clock),
            Self::Part(_) => None,
        }
    }

    pub(crate) fn part(&self) -> Option<DayPart> {
        match self {
            Self::Part(part) => Some(*part),
            Self::Clock(_, part) | Self::Window(_, _, part) => *part,
        }
    }

    pub(crate) fn is_window(&self) -> bool {
        matches!(self, Self::Window(..))
    }

    pub(crate) fn in_part(self, part: DayPart) -> Self {
        match self {
            Self::Part(_) => Self::Part(part),
            Self::Clock(clock, _) => Self::Clock(clock, Some(part)),
            Self::Window(from, to, _) => Self::Window(from, to, Some(part)),
        }
    }
}

impl Clock {
    /// Seconds from midnight, taking a bare hour as written.
    pub(crate) fn offset(&self) -> u32 {
        let hour = match self.form {
            Form::Am => self.hour % 12,
            Form::Pm => self.hour % 12 + 12,
            _ => self.hour,
        };
        let seconds = (hour * 3600) as i32 + self.seconds;
        // "Quarter to midnight" is negative, and means the end of the day.
        let wrapped = if seconds < 0 { seconds + WHOLE_DAY as i32 } else { seconds };
        wrapped as u32
    }

    /// Whether it could as well be twelve hours later.
    pub(crate) fn is_open(&self) -> bool {
        self.form == Form::Bare && self.hour != 12
    }
}

impl DayPart {
    /// Seconds from the start of the day, if the clock time is in this part of it. A night runs past 24 hours.
    pub(crate) fn offset_of(self, clock: &Clock) -> Option<u32> {
        let seconds = self.settle(clock.clone()).offset();
        match (self, seconds / 3600) {
            (Self::Night | Self::Evening, 0..6) if self == Self::Night || seconds == 0 => Some(seconds + WHOLE_DAY),
            (Self::Morning, 0..12) | (Self::Lunch, 11..15) | (Self::Afternoon, 12..20) => Some(seconds),
            (Self::Evening | Self::Night | Self::EndOfDay, 15..) => Some(seconds),
            _ => None,
        }
    }

    /// The time that it stands for alone, in hours.
    pub(crate) fn hour(self) -> u32 {
        match self {
            Self::Morning => 9,
            Self::Lunch => 12,
            Self::Afternoon => 14,
            Self::EndOfDay => 17,
            Self::Evening => 18,
            Self::Night => 20,
        }
    }

    /// The seconds of the day that it covers when it is left out or skipped.
    pub(crate) fn stretch(self) -> RangeInclusive<u32> {
        let (first_hour, end_hour) = match self {
            Self::Morning => (0, 12),
            Self::Lunch => (12, 13),
            Self::Afternoon => (12, 17),
            Self::EndOfDay => (17, 18),
            Self::Evening => (17, 24),
            Self::Night => (20, 30),
        };
        first_hour * 3600..=end_hour * 3600 - 1
    }

    /// Gives a bare hour the half of the day that this part is in.
    pub(crate) fn settle(self, clock: Clock) -> Clock {
        if clock.form != Form::Bare {
            return clock;
        }
        let before_noon = match self {
            Self::Morning => true,
            Self::Lunch => clock.hour == 11,
            Self::Night => clock.hour % 12 < 5,
            _ => false,
        };
        let form = if before_noon { Form::Am } else { Form::Pm };
        Clock { form, ..clock }
    }
}
