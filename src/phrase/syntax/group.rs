//! Finds the ways in which the clauses can be grouped into parts and their exceptions. Each part answers each question
//! once, and the groupings with the fewest cuts are kept.

use super::clause::{Clause, Clauses, Facet, Item, Joint};
use super::place::{Place, places};
use crate::phrase::refusal::{Refusal, refusal};
use crate::phrase::tree::{Bytes, Cadence, Day, Which};
use crate::schedule::Frequency;

/// More groupings than this, all equally good, are not spelt out.
pub const MOST_READINGS: usize = 8;

/// The cost of beginning another part at a joint. Without one it is one more, and at "then" one less.
const CUT: u32 = 2;

#[derive(Clone, Debug, Default)]
pub struct Group<'a> {
    pub own: Clauses<'a>,
    pub except: Vec<Clauses<'a>>,
    /// Where the exceptions begin, and how they are joined on.
    pub except_word: Option<&'a Item>,
    /// Its first clause.
    pub first: Option<&'a Item>,
    /// The latest clause went to an exception.
    is_excepting: bool,
    /// What a grouping pays so that the other reading of these words is found too.
    cost: u32,
}

pub fn groupings<'a>(items: &[&'a Item]) -> Result<Vec<Vec<Group<'a>>>, Refusal> {
    // For each number of clauses, the lowest cost of grouping them, and the groupings that have it.
    let mut best: Vec<Option<(u32, Vec<Vec<Group>>)>> = vec![None; items.len() + 1];
    best[0] = Some((0, vec![Vec::new()]));
    let mut reached = 0;
    for start in 0..items.len() {
        let Some((cost_before, groupings)) = best[start].take() else { continue };
        let mut open = vec![Group::default()];
        for (end, item) in items.iter().enumerate().skip(start) {
            open = open.iter().flat_map(|group| group.with(item)).take(MOST_READINGS + 1).collect();
            if open.is_empty() {
                break;
            }
            reached = reached.max(end + 1);
            if items.get(end + 1).is_some_and(|next| !may_begin_a_part(next)) {
                continue;
            }
            for (group, before) in open.iter().flat_map(|group| groupings.iter().map(move |before| (group, before))) {
                let Some(cut) = before.last().map_or(Some(0), |last| cut_cost(last, group)) else { continue };
                let cost = cost_before + cut + group.cost;
                let (lowest, found) = best[end + 1].get_or_insert((cost, Vec::new()));
                if cost < *lowest {
                    (*lowest, *found) = (cost, Vec::new());
                }
                if cost == *lowest && found.len() <= MOST_READINGS {
                    found.push(before.iter().chain([group]).cloned().collect());
                }
            }
        }
    }
    best.pop().flatten().map(|(_, groupings)| groupings).ok_or_else(|| misfit(items[reached.min(items.len() - 1)]))
}

fn may_begin_a_part(item: &Item) -> bool {
    match item.joint {
        Joint::Glued | Joint::Or => false,
        Joint::None => matches!(item.facet(), Facet::Days | Facet::Times | Facet::Repeat | Facet::Step),
        _ => true,
    }
}

fn misfit(item: &Item) -> Refusal {
    let cause = match item.facet() {
        _ if item.joint == Joint::Or => "\"or\" leaves open which is meant",
        Facet::Days | Facet::Within => "the day is given twice",
        Facet::Times => "the time is given twice",
        Facet::Start => "the start is given twice",
        Facet::End | Facet::Range => "the end is given twice",
        Facet::Repeat | Facet::Step | Facet::Other => "this does not go with what comes before it",
    };
    refusal(cause).at(&item.bytes).hint("keep one, or join two whole schedules with \"and\"")
}

/// What it costs to begin a part after another, if it can begin there.
fn cut_cost(before: &Group, group: &Group) -> Option<u32> {
    let says_when = |group: &Group| group.own.has_pattern() || group.own.has(Facet::Step);
    let is_whole = |group: &Group| group.own.has(Facet::Days) && group.own.has(Facet::Times);
    let leans =
        |group: &Group| [Facet::Times, Facet::Range, Facet::Within].into_iter().any(|facet| group.own.has(facet));
    let has_more = |group: &Group| says_when(group) || leans(group);
    // As in "daily at 9am in June, at 10am in July", or "1 to 5 March, 8 to 12 April".
    let is_limited = |group: &Group| {
        group.own.has(Facet::Range)
            || group.own.has(Facet::Times) && (group.own.has(Facet::Within) || group.own.has_bounds())
    };
    let can_begin =
        match group.first?.joint {
            Joint::None => return (is_whole(before) && is_whole(group)).then_some(CUT + 1),
            // Within a list of times, ", and" is the likeliest place.
            Joint::CommaAnd | Joint::Plus if !before.is_excepting && before.breaks_a_list(group.first?) => {
                return has_more(group).then_some(CUT - 1);
            }
            Joint::Then => return (has_more(before) && has_more(group)).then_some(CUT - 1),
            // In "on the 7th at 9am, weekdays" the last word is no schedule of its own.
            Joint::Comma
                if before.own.has(Facet::Times)
                    && group.own.0.iter().all(|item| {
                        ![Facet::Times, Facet::Repeat, Facet::Step, Facet::Range].contains(&item.facet())
                    }) =>
            {
                false
            }
            Joint::Comma => says_when(before) && says_when(group) || is_limited(before) && is_limited(group),
            _ => has_more(before) && has_more(group),
        };
    can_begin.then_some(CUT)
}

impl<'a> Group<'a> {
    /// How it is joined to the one before.
    pub fn joint(&self) -> Joint {
        self.first.map_or(Joint::None, |first| first.joint)
    }

    /// From its first clause on, leaving aside what it shares with earlier parts.
    pub fn bytes(&self) -> Bytes {
        self.first.map_or(0..0, |first| first.bytes.start..self.own.bytes().end.max(first.bytes.end))
    }

    /// Whether a time joined on so firmly is not just the last of a list with commas.
    fn breaks_a_list(&self, next: &Item) -> bool {
        let last = self.own.0.last().filter(|last| last.facet() == Facet::Times);
        next.facet() == Facet::Times && last.is_some_and(|last| last.joint != Joint::Comma)
    }

    /// Where its first clause of a facet is.
    pub fn place(&self, facet: Facet) -> Option<usize> {
        self.own.of(facet).next().map(|item| item.bytes.start)
    }

    /// Each way of adding the next clause.
    fn with(&self, item: &'a Item) -> Vec<Self> {
        let first = self.first.or(Some(item));
        if matches!(item.clause, Clause::Except) {
            let mut group =
                Self { first, except_word: self.except_word.or(Some(item)), is_excepting: true, ..self.clone() };
            group.except.push(Clauses::default());
            return Vec::from_iter((item.joint < Joint::Plus || self.first.is_none()).then_some(group));
        }
        let placed = |place: &Place| self.placed(item, *place).map(|group| Self { first, ..group });
        match self.except.last().filter(|_| self.is_excepting) {
            Some(exception) => {
                let (wanted, failing_that) = places(&self.own, exception, item);
                let found: Vec<Self> = wanted.iter().filter_map(placed).collect();
                if found.is_empty() { failing_that.iter().filter_map(placed).collect() } else { found }
            }
            None => Vec::from_iter(placed(&Place::Part)),
        }
    }

    fn placed(&self, item: &'a Item, place: Place) -> Option<Self> {
        let mut group = self.clone();
        group.is_excepting = !matches!(place, Place::Part);
        let clauses = match place {
            Place::Part => {
                group.cost += self.cost_of_narrowing(item);
                &mut group.own
            }
            Place::SameException => group.except.last_mut()?,
            Place::NextException => group.except.push_mut(Clauses::default()),
        };
        let is_adjacent = !self.is_excepting || !matches!(place, Place::Part);
        let can_be_left_out = matches!(item.facet(), Facet::Days | Facet::Within | Facet::Range | Facet::Times)
            || matches!(item.clause, Clause::Every | Clause::Cadence(_));
        let is_first = self.first.is_none() || group.is_excepting && clauses.0.is_empty();
        if !(is_first || admits(clauses, item, is_adjacent)) || group.is_excepting && !can_be_left_out {
            return None;
        }
        // "Except Fridays, and every Saturday" and "…, and Saturdays at 9am" may each begin another part.
        let is_listed = clauses.0.first().unwrap_or(&item).joint >= Joint::Comma;
        let gains_a_clock = item.has_clock() && clauses.has(Facet::Days) && !clauses.has_clock();
        let begins_with = |facet| clauses.0.first().unwrap_or(&item).facet() == facet;
        let gains_days = item.facet() == Facet::Days && begins_with(Facet::Times) && !clauses.has(Facet::Days);
        let may_be_a_part = if begins_with(Facet::Repeat) { clauses.0.is_empty() } else { gains_a_clock || gains_days };
        group.cost += if group.is_excepting && is_listed && may_be_a_part { CUT } else { 0 };
        clauses.0.push(item);
        Some(group)
    }

    /// A pattern after a list of times may be of the last time only, as in "every day at 7am, 9am on weekends".
    fn cost_of_narrowing(&self, item: &Item) -> u32 {
        let mut latest = self.own.0.iter().rev().take_while(|item| matches!(item.facet(), Facet::Times | Facet::Step));
        let follows_a_list = latest.any(|item| item.facet() == Facet::Times && item.joint >= Joint::Comma);
        let before = |wanted: fn(&Clause) -> bool| {
            self.own.0.iter().take_while(|item| item.facet() != Facet::Times).any(|item| wanted(&item.clause))
        };
        let is_daily = before(|clause| matches!(clause, Clause::Cadence(Cadence::DAILY) | Clause::Every))
            && !self.own.has(Facet::Days);
        if !follows_a_list || item.joint != Joint::None || self.own.of(Facet::Times).count() < 2 {
            return 0;
        }
        let has_then = self.own.of(Facet::Times).skip(1).any(|time| time.joint == Joint::Then);
        let is_surely_apart = match &item.clause {
            Clause::Days(_) | Clause::Every | Clause::Cadence(_)
                if has_then && before(|clause| matches!(clause, Clause::Days(_))) =>
            {
                true
            }
            Clause::Days(days) if is_daily && !before(|clause| matches!(clause, Clause::PerPeriod(_))) => {
                days.value.is_dated()
            }
            Clause::Every if is_daily => false,
            Clause::Days(_) | Clause::Every if before(|clause| matches!(clause, Clause::Days(_))) => true,
            Clause::Days(_) | Clause::Every
                if before(|clause| {
                    matches!(clause, Clause::Cadence(Cadence { frequency: Frequency::Daily, interval: 2.. }))
                }) =>
            {
                false
            }
            Clause::Cadence(cadence)
                if *cadence != Cadence::YEARLY
                    && before(|clause| matches!(clause, Clause::Days(days) if days.value.is_dated())) =>
            {
                false
            }
            Clause::Cadence(Cadence { frequency: Frequency::Daily, interval }) if self.own.has(Facet::Days) => {
                *interval > 1
            }
            Clause::Cadence(cadence) if before(|clause| matches!(clause, Clause::Cadence(_))) => {
                *cadence != Cadence::YEARLY
            }
            _ => return 0,
        };
        CUT + u32::from(is_surely_apart)
    }
}

/// Whether some clauses can take one more. `is_adjacent` says that it comes straight after the last of them.
fn admits(clauses: &Clauses, item: &Item, is_adjacent: bool) -> bool {
    let previous = clauses.0.last().filter(|_| is_adjacent);
    let is_listed = item.joint >= Joint::And;
    if item.facet() == Facet::Times && previous.is_some_and(|previous| previous.facet() == Facet::Times) {
        // "08:00 14:00" is a list, where the 23 of "9am and 23 at 10am" is no time.
        let is_plain = |item: &Item| {
            item.times().iter().all(|time| time.clock().is_some_and(|clock| !clock.is_open() && clock.bytes.len() > 2))
        };
        let pairs_up = previous
            .is_some_and(|previous| previous.has_clock() != item.has_clock() || is_plain(previous) && is_plain(item));
        return item.joint != Joint::Apart && (item.joint >= Joint::Comma || pairs_up);
    }
    // "And" begins another part, unless it joins a bound on, or there is no part yet to speak of.
    let is_only_begun = !clauses.has_pattern()
        && clauses.0.first().is_none_or(|first| first.joint < Joint::And)
        && !clauses.has(Facet::Step)
        && (item.joint == Joint::Then || !clauses.has(Facet::Times));
    let is_bound = matches!(item.facet(), Facet::End | Facet::Other)
        || item.facet() == Facet::Start && item.joint == Joint::And && !clauses.has(Facet::End);
    if item.joint >= Joint::Apart || item.joint == Joint::Or || is_listed && !is_bound && !is_only_begun {
        return false;
    }
    match &item.clause {
        Clause::Times { .. } => clauses.of(Facet::Times).all(|other| other.has_clock() != item.has_clock()),
        Clause::Days(days) => clauses.days(Facet::Days).is_none_or(|so_far| {
            // "Every Friday the 13th" is one pattern, and "every Monday, monthly on the 15th" is two.
            let is_together =
                item.joint <= Joint::None && previous.is_some_and(|previous| previous.facet() == Facet::Days);
            let comes_round = |day: &Day| matches!(day, Day::Picks(_) | Day::Run(..) | Day::Weekdays(_, Which::Plural));
            let is_apart = if item.joint == Joint::Comma {
                let is_a_run = [&days.value, &so_far.value].iter().any(|day| matches!(day, Day::Run(..)));
                is_a_run || clauses.has(Facet::Repeat) && so_far.value != days.value
            } else {
                !is_together && clauses.has(Facet::Repeat) && comes_round(&days.value) && so_far.value != days.value
            };
            !is_apart && so_far.refined(days).is_some()
        }),
        Clause::Within(stretch) => clauses.days(Facet::Within).is_none_or(|so_far| so_far.refined(stretch).is_some()),
        Clause::Start(_) | Clause::End(_) => {
            !clauses.has(item.facet()) && (!clauses.has(Facet::Range) || clauses.has(Facet::Repeat))
        }
        Clause::Range { .. } => !clauses.has(Facet::Range) && (!clauses.has_bounds() || clauses.has(Facet::Repeat)),
        Clause::Step(_) => !clauses.any(|other| matches!(other, Clause::Step(_))),
        _ => true,
    }
}
