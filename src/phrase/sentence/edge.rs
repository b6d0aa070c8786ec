//! Whether the words at the edge of a schedule are its own, or belong to the message beside it.
//!
//! The grammar knows many words that are also names, nouns and numbers. Such a word is the message's where the words
//! around it say so, and is otherwise in doubt. It is never the schedule's on a guess.

use super::passage::Says;
use super::word::{Word, joined};
use crate::holidays::DayKind;
use crate::phrase::lex::token::Kind;
use crate::phrase::lex::words;
use crate::phrase::syntax::{Clause, Item};
use crate::phrase::tree::{Clock, Day, DayPart, End, Form, Pick, Time};

/// People's names that the grammar reads as "tomorrow", "today" and "evening".
pub const NAMES: &str = "tom tomo tod eve";

/// The same for months.
const MONTH_NAMES: &str = "jan april may june august mar march";

/// The word after one of these is someone's name.
const BEFORE_A_NAME: &str = "call ring phone text txt email mail message msg dm ping ask tell meet see visit pay thank \
    invite remind chase facetime help get give send drive collect fetch drop wake up with w/ to for from and & about re \
    uncle aunt auntie cousin dr mr mrs ms";

/// The number after one of these says which one.
const NUMBERED: &str = "chapter chapters ch chap room rm episode ep eps page pages pg gate platform table level floor flat \
    apt apartment unit lesson lecture module season series part step phase stage sprint homework hw assignment problem \
    problems pset set sheet worksheet question exercise issue ticket pr mr bug version no number nr line route section \
    grade year week day form lab quiz round volume vol book invoice order bay desk locker seat suite terminal ward \
    zone building block lot slide slides figure draft item task tier size windows ios python node java act track \
    bed rack plot pitch court lane cabin iphone channel pump box bin shelf group team project paper port server cycle milestone release dose";

/// After one of these, a number of three or four digits is an amount.
const PAYING: &str = "pay transfer owe venmo deposit withdraw refund repay";

/// "Sun" and "sat" are no days before these.
const COMPOUNDS: &str =
    "cream screen block hat lotion lounger glasses salutation salutations nav prep practice exam test";

/// These verbs need an object, so the words after one may be a title, like "28 Days Later".
pub const BEFORE_A_TITLE: &str = "watch borrow buy order stream download record rewatch";

const STREETS: &str = "st street rd road ave avenue ln lane drive close way park place pl square sq court blvd";

/// These make a time or a day of the words after them.
const LEADS: &str = "at @ on in by the this next coming every each within after over during around";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Schedule,
    Message,
    InDoubt,
}

/// A run of words that reads as clauses, and what is around it.
pub struct Run<'a> {
    pub before: &'a [Word<'a>],
    pub words: &'a [Word<'a>],
    pub after: &'a [Word<'a>],
    /// Empty if a clause has a fault.
    pub items: &'a [Item],
}

fn is_led(words: &[Word]) -> bool {
    words[0].is_one_of(LEADS) || words[0].typed.starts_with(['@', '+', '~'])
}

/// "The 15th" and "the day after" are days, where "the weekly report" and "the March photos" are things.
fn takes_an_article(clause: &Clause, words: &[Word]) -> bool {
    let (Clause::Days(days) | Clause::Within(days)) = clause else {
        return matches!(clause, Clause::Range { .. } | Clause::Offset(_) | Clause::End(_));
    };
    match days.value {
        Day::In(_) | Day::Months(..) | Day::Weekdays(..) | Day::Years(_) | Day::Kind(_) => false,
        Day::Shifted(..) => {
            words.get(2).is_none_or(|third| !third.is_one_of("on day today tomorrow"))
                || words[1].is_one_of("working business")
        }
        Day::Picks(_) | Day::Dates(_) => {
            words.get(1).is_some_and(|next| next.number().is_none() && !next.is_one_of(MONTH_NAMES))
        }
        _ => true,
    }
}

/// Whether a later clause of a run is what the message is about: "at 2pm about Friday", "on Monday for 3 nights".
pub fn is_a_topic(item: &Item, own: &[Word], earlier: &[Item]) -> bool {
    let says = Says::of(earlier);
    let has_a_step = earlier.iter().any(|item| matches!(item.clause, Clause::Step(_)));
    match &item.clause {
        Clause::End(End::For(span)) if span.seconds > 0 => !has_a_step,
        Clause::End(End::For(_) | End::ForCycles(_)) => says.day && !says.repeat,
        _ if item.has_clock() => false,
        Clause::Zone(_) => own[0].is_one_of("about like for the of at on"),
        Clause::Days(_) | Clause::Within(_) | Clause::Times { .. } | Clause::Cadence(_) | Clause::Step(_) => {
            let is_a_season = says.repeat && matches!(item.clause, Clause::Within(_));
            own[0].is_one_of("about like") || own[0].is_one_of("for") && !is_a_season
        }
        _ => false,
    }
}

/// Whether the second word may be someone's name, as in "ask May".
pub fn is_a_name_after(verb: &Word, word: &Word) -> bool {
    verb.is_one_of(BEFORE_A_NAME)
        && (word.is_one_of(NAMES) || word.is_one_of(MONTH_NAMES))
        && !word.is_one_of("mar march")
}

impl Run<'_> {
    /// The word before it, unless punctuation parts the two.
    fn previous(&self) -> Option<&Word<'_>> {
        self.before.last().filter(|word| !word.is_set_off())
    }

    fn says(&self, list: &str) -> bool {
        self.words.iter().any(|word| word.is_one_of(list))
    }

    fn follows(&self, list: &str) -> bool {
        self.previous().is_some_and(|word| word.is_one_of(list))
    }

    fn follows_a_numbered_thing(&self) -> bool {
        let singular = self.previous().and_then(|word| word.plain.strip_suffix('s'));
        self.follows(NUMBERED) || singular.is_some_and(|word| Word::new(word).is_one_of(NUMBERED) && word != "day")
    }

    fn is_one_clause(&self) -> bool {
        self.items.iter().all(|item| item.bytes == self.items[0].bytes)
    }

    /// Whose its first word is.
    pub fn opening(&self) -> Side {
        let first = &self.words[0];
        let second = self.words.get(1);
        if self.follows("mr mrs ms miss dr prof professor") && first.is_one_of("sun sat") {
            return Side::Message;
        }
        if first.is_one_of(NAMES) || first.is_one_of(MONTH_NAMES) {
            return self.opening_name();
        }
        let leads_to_a_name = second.is_some_and(|second| {
            second.is_one_of(NAMES)
                || second.is_one_of(MONTH_NAMES) && !first.is_one_of("in on by next this every until")
        });
        let has_a_day = self.words.get(2).is_some_and(Word::starts_with_a_number) && !self.words[1].is_one_of(NAMES);
        // "Vitamin D", "vitamin D3", and the "7" of "lecture 7 day after tomorrow".
        let is_a_code = (first.tokens.len() == 2 || first.is_one_of("d"))
            && first.tokens.first().is_some_and(|token| token.bytes.len() == 1)
            && first.plain.starts_with(char::is_alphabetic);
        let is_which_one = first.number().is_some_and(|number| number > 1)
            && second.is_some_and(|unit| unit.is_one_of("day"))
            && self.words.get(2).is_some_and(|next| next.is_one_of("after"));
        if self.opens_on_a_particle()
            || first.is_possessive() && !first.is_one_of("valentine's")
            || is_a_code
            || is_which_one
        {
            return Side::Message;
        }
        if leads_to_a_name && first.is_a_preposition() && !has_a_day {
            return Side::InDoubt;
        }
        // "Tonight" gives a day and a time, and it is the time that a number before it goes with.
        let Some(item) = self.items.iter().take_while(|item| item.bytes == self.items[0].bytes).last() else {
            return self.opening_fault();
        };
        let item = if item.has_clock() && first.number().is_some() { item } else { &self.items[0] };
        if item.bytes.start > 1 {
            return Side::Message;
        }
        let is_near = ["today", "tomorrow", "this"].contains(&first.spelling());
        let may_be_a_title = (self.follows(BEFORE_A_TITLE) || self.follows("read") && !self.after.is_empty())
            && !is_led(self.words)
            && !is_near
            && !item.has_clock();
        match &item.clause {
            Clause::Cadence(_) | Clause::Step(_) | Clause::Every
                if second.is_some_and(|it| it.is_one_of("the")) && first.is_a_preposition() =>
            {
                Side::Message
            }
            clause if first.is_one_of("the") && !takes_an_article(clause, self.words) => Side::Message,
            // "6 monthly" is a repeat, and "950 monthly" an amount.
            Clause::Cadence(_) | Clause::Step(_) if first.number().is_some() => {
                if first.number() > Some(12) || self.follows_a_numbered_thing() { Side::Message } else { Side::InDoubt }
            }
            _ if may_be_a_title && self.before.len() == 1 && self.is_one_clause() => Side::InDoubt,
            Clause::Times { is_plural: true, .. } => Side::Schedule,
            Clause::Times { times, .. } => self.opening_time(times),
            Clause::Days(days) | Clause::Within(days) => self.opening_days(&days.value),
            Clause::Zone(_)
                if first.plain.contains('/')
                    || first.spelling() == "utc"
                    || second.is_some_and(|it| it.is_one_of("time")) =>
            {
                Side::Schedule
            }
            Clause::Every if first.is_one_of("always all") && self.words.len() > 1 => Side::Schedule,
            Clause::Zone(_) | Clause::Once | Clause::Thereafter | Clause::OrLastDay | Clause::Moved(_) => Side::Message,
            Clause::Except | Clause::End(End::Count(..) | End::Never | End::For(_)) => Side::InDoubt,
            // These are verbs too: "the course starts", "the trial ends".
            _ if first.is_one_of("start starts started begin begins began born stop stops ends end") => Side::InDoubt,
            _ if first.is_one_of("repeat always all per alt q ev x")
                || first.plain.starts_with('q') && first.tokens.len() > 1 =>
            {
                Side::InDoubt
            }
            _ => Side::Schedule,
        }
    }

    /// Whether its first word ends the message: "turn the heating on", "log in", "the rent is due", "give it to".
    fn opens_on_a_particle(&self) -> bool {
        let [first, second, ..] = self.words else { return false };
        let says = |list: &str| self.before.iter().any(|word| word.is_one_of(list));
        match first.plain.as_str() {
            "on" | "in" | "by" | "over" if self.before.is_empty() => false,
            "on" | "in" | "by" | "over" if second.is_one_of("at in on every day") => true,
            "on" if says("turn switch") && !says("on off up down over in") => true,
            "on" => {
                ["today", "tomorrow", "this", "next", "daily"].contains(&second.spelling()) || self.opens_on_a_clock()
            }
            "in" => self.opens_on_a_clock(),
            "each" => second.is_one_of("every"),
            "about" | "like" => !self.opens_on_a_clock(),
            "for" => !self.is_a_course(),
            _ => first.is_one_of("due again of to set coming upcoming"),
        }
    }

    /// "For 7 days, every 8 hours".
    fn is_a_course(&self) -> bool {
        let opens_on_an_end = self
            .items
            .first()
            .is_some_and(|item| matches!(item.clause, Clause::End(End::For(span)) if span.seconds == 0));
        let says = Says::of(self.items);
        opens_on_an_end && (says.repeat || says.time && !says.day)
    }

    fn is_a_bare_number(&self, clock: &Clock) -> bool {
        let typed = &joined(self.words)[clock.bytes.clone()];
        matches!(clock.form, Form::Bare | Form::TwentyFour) && !typed.contains([':', ' '])
    }

    /// Whether a time or a window has more than bare numbers, as "5 to 6pm" has.
    fn has_a_marked_clock(&self, time: &Time) -> bool {
        match time {
            Time::Window(from, to, part) => {
                !self.is_a_bare_number(from) || !self.is_a_bare_number(to) || part.is_some() && self.says("in")
            }
            Time::Clock(clock, _) => matches!(clock.form, Form::Am | Form::Pm | Form::Midnight),
            Time::Part(_) => true,
        }
    }

    fn opens_on_a_clock(&self) -> bool {
        let clock = self.items.first().and_then(|item| item.times().first()?.clock());
        clock.is_some_and(|clock| !self.is_a_bare_number(clock))
    }

    /// Whether it ends in the number of "at 14 Station Road".
    fn ends_in_an_address(&self) -> bool {
        let is_a_number = self.words.last().is_some_and(|last| last.number().is_some());
        let name = self.after.iter().take(3).take_while(|word| !word.is_a_preposition());
        is_a_number && name.skip(1).any(|word| word.is_one_of(STREETS))
    }

    fn opening_name(&self) -> Side {
        let first = &self.words[0];
        let is_a_name = self.previous().is_some_and(|word| is_a_name_after(word, first) || word.is_a_determiner());
        let is_a_date = self.items.first().is_none_or(|item| match &item.clause {
            Clause::Days(days) => matches!(days.value, Day::Dates(_)),
            clause => matches!(clause, Clause::Range { .. }),
        });
        if first.is_one_of(MONTH_NAMES) && is_a_date && self.words.get(1).is_some_and(Word::starts_with_a_number) {
            // The number of "ask May 1st of every month" or "ask May 3 in the afternoon" may be no day of May.
            let goes_on = self.words.get(2).is_some_and(|word| word.is_one_of("of in and"));
            return if is_a_name && goes_on || self.follows("with w/") { Side::InDoubt } else { Side::Schedule };
        }
        let is_capital = first.is_one_of(NAMES) && first.typed.starts_with(char::is_uppercase);
        if is_a_name || is_capital { Side::Message } else { Side::InDoubt }
    }

    /// A fault is worth reporting only if the words were surely meant as a schedule.
    fn opening_fault(&self) -> Side {
        let first = &self.words[0];
        let says = |list: &str| self.words.iter().any(|word| word.is_one_of(list));
        let is_meant = if first.starts_with_a_number() {
            let is_next_to_a_time = self.words.get(1).is_some_and(|next| {
                words::month(next.spelling()).is_some()
                    || next.is_one_of("am pm of to")
                    || words::is_telling(next.spelling())
            });
            let has_minutes = first.plain.split(':').nth(1).is_some_and(|minutes| minutes.len() >= 2);
            let is_marked =
                has_minutes || first.plain.contains('/') || first.plain.ends_with("pm") || first.plain.ends_with("am");
            let is_an_iso_date = first.plain.len() >= 10 && first.plain.split('-').map(str::len).take(2).eq([4, 2]);
            let is_a_length = self.words.get(1).is_some_and(|next| next.is_one_of(super::frame::UNITS));
            (is_marked
                || is_an_iso_date
                || is_next_to_a_time && !self.follows_a_numbered_thing() && first.number().is_some())
                && !self.is_a_fraction()
                && !is_a_length
        } else {
            let is_a_lead =
                is_led(self.words) && !first.is_one_of("the") || first.is_one_of("from starting until between");
            let is_a_repeat =
                first.plain.starts_with("bi") || first.plain.starts_with("semi") || first.is_one_of("twice half");
            is_a_lead || is_a_repeat || words::is_telling(first.spelling()) && !first.is_one_of(super::frame::UNITS)
        };
        let is_a_rest = says("off break") && !says("on every daily");
        if is_meant && !is_a_rest { Side::Schedule } else { Side::Message }
    }

    fn is_a_fraction(&self) -> bool {
        let is_before_a_noun = self.words.len() == 1 && self.after.first().is_some_and(|next| !next.is_a_preposition());
        self.words[0].is_one_of("1/2 1/3 1/4 2/3 3/4") && is_before_a_noun || self.words[0].is_one_of("24/7 50/50")
    }

    fn opening_time(&self, times: &[Time]) -> Side {
        let first = &self.words[0];
        let is_led = is_led(self.words) && !first.is_one_of("the") || first.is_one_of("from between about");
        match &times[0] {
            // "Grow from 2 to 3".
            time if first.is_one_of("from between") && !self.has_a_marked_clock(time) && self.items.len() == 1 => {
                Side::Message
            }
            time if first.is_one_of("from between") && !self.has_a_marked_clock(time) => Side::InDoubt,
            _ if is_led || ["end", "first"].contains(&first.spelling()) => Side::Schedule,
            Time::Clock(clock, _) | Time::Window(clock, ..) if clock.bytes.start == 0 => {
                let is_bare = first.tokens.iter().all(|token| token.kind != Kind::Word) && !first.plain.contains(':');
                let is_spelt_out =
                    self.words.get(1).is_some_and(|next| next.is_one_of("am pm a.m p.m o'clock oclock past"))
                        || self.has_a_marked_clock(&times[0])
                        || first.is_one_of("five ten twenty")
                            && self.words.get(1).is_some_and(|next| next.is_one_of("to"))
                        || self.words.iter().take(3).any(|word| word.is_one_of("in")) && times[0].part().is_some();
                if is_bare && !is_spelt_out {
                    self.number_before_a_schedule()
                } else if self.follows_a_numbered_thing() && first.plain.ends_with(['a', 'p']) {
                    Side::InDoubt
                } else {
                    Side::Schedule
                }
            }
            _ if times.len() > 1 => Side::Schedule,
            time => self.opening_part_of_the_day(time.part()),
        }
    }

    fn number_before_a_schedule(&self) -> Side {
        let is_an_amount = self.before.iter().any(|word| word.is_one_of(PAYING));
        let is_unlike_a_time = match self.words[0].number() {
            Some(100..) if is_an_amount => true,
            Some(number @ 100..1000) => number % 100 % 15 != 0,
            Some(number @ 1000..) => number % 5 != 0,
            Some(number) => number > 12 && (self.is_one_clause() || !self.words[1].is_one_of("to")),
            None => is_an_amount,
        };
        let is_after_a_word = self.previous().is_some_and(|word| word.is_a_preposition() || word.is_one_of("x number"));
        let is_for_guests =
            self.before.iter().rev().nth(1).is_some_and(|word| word.is_one_of("table booking reservation"));
        let is_before_a_length = self.items.get(1).is_some_and(|next| match &next.clause {
            Clause::Days(days) => matches!(days.value, Day::In(_)),
            clause => matches!(clause, Clause::Step(_)),
        });
        let is_a_count = is_after_a_word && (!self.follows("for") || is_for_guests) || is_before_a_length;
        if self.follows_a_numbered_thing() || is_unlike_a_time || is_a_count { Side::Message } else { Side::InDoubt }
    }

    /// English has the day first, as in "Friday night". So the "night" of "movie night Friday" is a noun.
    fn opening_part_of_the_day(&self, part: Option<DayPart>) -> Side {
        let has_a_day = self.items.iter().any(|item| matches!(item.clause, Clause::Days(_)));
        let is_a_noun = match part {
            _ if self.words[0].is_one_of("the am pm") || self.previous().is_some_and(Word::is_a_determiner) => true,
            Some(DayPart::Lunch) => self.words[0].plain != "lunchtime",
            Some(DayPart::Night) => has_a_day || self.words.len() == 1,
            _ if self.words.len() == 1 && !self.after.is_empty() && !self.after[0].is_a_preposition() => true,
            _ => has_a_day && !self.before.is_empty(),
        };
        if is_a_noun { Side::Message } else { Side::InDoubt }
    }

    fn opening_days(&self, days: &Day) -> Side {
        let first = &self.words[0];
        let is_determined = self.previous().is_some_and(Word::is_a_determiner);
        match days {
            Day::Picks(picks) => self.opening_pick(picks),
            // It may say only how much the thing matters.
            _ if first.is_one_of("asap") => Side::InDoubt,
            Day::Period(..) if first.is_one_of("the weekend last") => Side::InDoubt,
            _ if is_led(self.words) => Side::Schedule,
            Day::In(_) if self.says("now later immediately away time") => Side::Schedule,
            Day::In(_) if self.follows("for") => Side::Message,
            Day::In(_) if self.is_one_clause() && !first.is_one_of("a an") => {
                let is_short = self.words.len() == 1 && !first.plain.contains(['d', 'w', 'y']);
                let is_joined_on = self.after.first().is_some_and(|next| next.is_one_of("to for that about -"));
                let is_a_timer = self.after.is_empty() || self.before.is_empty() && (is_short || is_joined_on);
                if is_a_timer && !self.follows_a_numbered_thing() { Side::Schedule } else { Side::InDoubt }
            }
            Day::In(_) | Day::Months(..) => Side::InDoubt,
            Day::Years(_) | Day::Kind(DayKind::Holiday | DayKind::NotWorking) => Side::Message,
            Day::Kind(_) if first.is_one_of("work") => Side::InDoubt,
            Day::Dates(_) if self.is_a_fraction() => Side::Message,
            // "Ubuntu 24.04".
            Day::Dates(_) if first.plain.matches('.').count() == 1 && first.starts_with_a_number() => Side::InDoubt,
            Day::Dates(_) if first.starts_with_a_number() => {
                // "Invoice 12 Jan 20" has a day on each side of its month.
                let has_another_day = self.words.get(2).and_then(Word::number).is_some_and(|day| day <= 31)
                    && words::month(self.words[1].spelling()).is_some()
                    && !self.words.get(3).is_some_and(|next| next.is_one_of("am pm o oclock o'clock"));
                let is_a_count = first.number().is_some() && self.follows_a_numbered_thing();
                match (is_a_count, has_another_day && !self.is_one_clause()) {
                    (true, true) => Side::Message,
                    (false, false) => Side::Schedule,
                    _ => Side::InDoubt,
                }
            }
            // A feast is as often what the reminder is about.
            Day::Dates(_) if words::month(first.spelling()).is_none() => Side::InDoubt,
            Day::Weekdays(..) if first.is_one_of("sun sat wed") && self.words.len() == 1 => {
                let is_a_noun = is_determined || self.after.first().is_some_and(|next| next.is_one_of(COMPOUNDS));
                if is_a_noun {
                    Side::Message
                } else if first.typed == "SAT" || !self.before.is_empty() && !self.after.is_empty() {
                    Side::InDoubt
                } else {
                    Side::Schedule
                }
            }
            Day::Weekdays(..) if first.is_one_of("sun sat") && is_determined => Side::Message,
            // A list has one spelling, so in "Ruby Tuesday fri" the first day may be a name.
            Day::Weekdays(all, _) if all.len() > 1 && self.opens_on_two_spellings() => Side::InDoubt,
            _ if first.is_one_of("work") => Side::Message,
            _ => Side::Schedule,
        }
    }

    fn opens_on_two_spellings(&self) -> bool {
        let [first, second, ..] = self.words else { return false };
        let is_a_short_weekday = words::weekday(second.spelling()).is_some() && !second.plain.contains("day");
        first.plain.ends_with("day") && !first.is_set_off() && is_a_short_weekday
    }

    fn opening_pick(&self, picks: &[Pick]) -> Side {
        let first = &self.words[0];
        let is_before_a_noun = self.is_one_clause() && self.after.first().is_some_and(|next| !next.is_a_preposition());
        let is_in_digits = self.words.iter().take(3).any(|word| word.plain.starts_with(|c: char| c.is_ascii_digit()));
        let is_of_a_month = self.says("of month monthly") || first.is_one_of("eom");
        match picks[0] {
            _ if first.is_one_of("on by every each") => Side::Schedule,
            _ if is_of_a_month => Side::Schedule,
            _ if self.previous().is_some_and(Word::is_possessive) || self.follows("his their my our") => Side::Message,
            _ if self.follows("her") && !self.is_one_clause() => Side::InDoubt,
            Pick::Day(_) if is_before_a_noun => Side::Message,
            Pick::Day(_) if is_in_digits => Side::Schedule,
            Pick::Day(_) => Side::InDoubt,
            _ if is_in_digits => Side::Schedule,
            _ => Side::InDoubt,
        }
    }

    /// Whose its last clause is. `own` are the words of that clause.
    pub fn closing(&self, own: &[Word]) -> Side {
        let (Some(last), Some(item)) = (own.last(), self.items.last()) else { return Side::Schedule };
        let is_at_the_end = self.after.is_empty();
        match &item.clause {
            Clause::Zone(_) => return self.closing_zone(own),
            _ if is_at_the_end && !last.is_one_of("tom tomo tod") => return Side::Schedule,
            _ if last.is_one_of("sun sat") && self.after.first().is_some_and(|next| next.is_one_of(COMPOUNDS)) => {
                return Side::Message;
            }
            _ if last.is_possessive() || self.ends_in_an_address() => return Side::Message,
            _ => {}
        }
        let is_bare = !is_led(own) || own[0].is_one_of("the");
        match &item.clause {
            // "At 5pm to 2 loaves", where the number would close a range.
            _ if last.number().is_some()
                && !last.is_set_off()
                && own.iter().rev().nth(1).is_some_and(|word| word.is_one_of("to"))
                && !self.says("from")
                && !self.after[0].is_a_preposition() =>
            {
                Side::InDoubt
            }
            // "Tomorrow morning 2 loaves".
            Clause::Times { .. }
                if last.number().is_some()
                    && !last.is_set_off()
                    && own.len() > 1
                    && own[own.len() - 2]
                        .is_one_of("morning afternoon evening night nite tonight tonite 2nite 2night") =>
            {
                Side::InDoubt
            }
            // "At 6pm evening walk", "at 2pm lunch with June".
            Clause::Times { times, .. }
                if matches!(times[0], Time::Clock(_, Some(_)))
                    && own.len() > 1
                    && (own[own.len() - 2].starts_with_a_number() || own[own.len() - 2].is_one_of("noon midday")) =>
            {
                match last.plain.as_str() {
                    "lunch" => Side::Message,
                    "morning" | "afternoon" | "evening" | "night" => Side::InDoubt,
                    _ => Side::Schedule,
                }
            }
            clause if own[0].is_one_of("the") && !takes_an_article(clause, own) && !self.is_one_clause() => {
                Side::Message
            }
            _ if self.is_one_clause() || last.is_set_off() || !is_bare => Side::Schedule,
            _ if last.is_one_of(NAMES) => {
                if is_at_the_end {
                    Side::InDoubt
                } else {
                    Side::Message
                }
            }
            Clause::Times { times, .. } => self.closing_time(&times[0], own),
            Clause::Days(days) | Clause::Within(days) => match &days.value {
                Day::In(_) | Day::Years(_) | Day::Months(..) | Day::Kind(_) | Day::Period(..) if own.len() <= 2 => {
                    Side::Message
                }
                Day::Dates(_) if !own.iter().any(Word::starts_with_a_number) => Side::Message,
                Day::Picks(_) if own.len() <= 2 => Side::InDoubt,
                _ => Side::Schedule,
            },
            Clause::Cadence(_) | Clause::Step(_) if own.len() == 1 => Side::InDoubt,
            Clause::Every | Clause::Once | Clause::Thereafter => Side::Message,
            Clause::Start(_) | Clause::End(_) if last.is_one_of(MONTH_NAMES) || own[0].is_one_of("to start stop") => {
                Side::InDoubt
            }
            _ => Side::Schedule,
        }
    }

    fn closing_time(&self, time: &Time, own: &[Word]) -> Side {
        let earlier = &self.items[..self.items.len() - 1];
        let has_another_time = earlier.iter().any(Item::has_clock);
        match time {
            Time::Clock(clock, None) if own.len() == 1 && self.is_a_bare_number(clock) => {
                if has_another_time {
                    Side::Message
                } else {
                    Side::InDoubt
                }
            }
            Time::Part(DayPart::Lunch) if own[0].plain != "lunchtime" => Side::Message,
            Time::Part(_) if has_another_time && own.len() == 1 && own[0].spelling() != "this" => Side::Message,
            _ => Side::Schedule,
        }
    }

    /// "3pm ET" names a zone, where "at 9am CT scan" and "dinner at 7pm in London" may not.
    fn closing_zone(&self, own: &[Word]) -> Side {
        let last = &own[own.len() - 1];
        let is_an_abbreviation = last.plain.len() <= 4 && last.plain.ends_with('t');
        let is_spelt_out = last.plain.contains(['/', '+', '-'])
            || last.is_one_of("time zone timezone utc z eastern central mountain pacific");
        let is_before_a_noun = self.after.first().is_some_and(|next| !next.is_a_preposition() && !last.is_set_off());
        if is_spelt_out || is_an_abbreviation && !is_before_a_noun { Side::Schedule } else { Side::InDoubt }
    }
}
