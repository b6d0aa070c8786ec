//! Laws of the recurrence engine, on random rules.

use chrono::{NaiveDate, NaiveDateTime, TimeDelta};
use ical::recur::expand::IcalRecurExpand;
use ical::recur::{IcalRecurDateTime, IcalRecurRule};
use nudj::schedule::{DstGap, Moment, Rule, Schedule};
use nudj::zone::{Instant, SECOND, Zone};
use proptest::prelude::*;
use proptest::sample::select;

use crate::support::{Judged, holds, zone};

fn part(name: &'static str, chance: f64, value: impl Strategy<Value = String>) -> impl Strategy<Value = String> {
    let values = proptest::option::weighted(chance, proptest::collection::vec(value, 1..4));
    values.prop_map(move |values| values.map(|values| format!(";{name}={}", values.join(","))).unwrap_or_default())
}

fn number(range: std::ops::RangeInclusive<i32>) -> impl Strategy<Value = String> {
    range.prop_map(|number| number.to_string())
}

/// Valid rules of every frequency, with every part.
pub fn rules() -> impl Strategy<Value = String> {
    let frequency =
        select(&["MINUTELY", "HOURLY", "DAILY", "WEEKLY", "WEEKLY", "MONTHLY", "MONTHLY", "YEARLY", "YEARLY"][..]);
    let rule = frequency.prop_flat_map(|frequency| {
        let only = |frequencies: &str, chance: f64| if frequencies.contains(frequency) { chance } else { 1e-9 };
        let day = || select(&["MO", "TU", "WE", "TH", "FR", "SA", "SU"][..]);
        let nth = proptest::option::weighted(only("MONTHLY YEARLY", 0.4), select(&["1", "2", "5", "-1", "-2"][..]));
        let parts = (
            part("BYMONTH", 0.25, number(1..=12)),
            part("BYWEEKNO", only("YEARLY", 0.2), prop_oneof![number(-2..=2), number(50..=53)]),
            part("BYYEARDAY", only("YEARLY HOURLY", 0.1), number(-366..=366)),
            part(
                "BYMONTHDAY",
                only("YEARLY MONTHLY DAILY HOURLY", 0.25),
                prop_oneof![number(-31..=31), number(28..=31)],
            ),
            part("BYDAY", 0.4, (nth, day()).prop_map(|(nth, day)| format!("{}{day}", nth.unwrap_or("")))),
            part("BYHOUR", 0.3, prop_oneof![number(0..=3), number(0..=23)]),
            part("BYMINUTE", 0.2, number(0..=59)),
            part("BYSECOND", 0.1, number(0..=59)),
            part("BYSETPOS", 0.15, number(-2..=2)),
        );
        let end = select(&["", "", ";COUNT=12", ";UNTIL=20290601T120000"][..]);
        let skip = select(&["", "", "", ";RSCALE=GREGORIAN;SKIP=BACKWARD", ";RSCALE=GREGORIAN;SKIP=FORWARD"][..]);
        (select(&[1, 1, 1, 2, 3, 7, 45][..]), parts, day(), end, skip).prop_map(
            move |(interval, parts, week_start, end, skip)| {
                format!(
                    "FREQ={frequency};INTERVAL={interval}{};WKST={week_start}{end}{skip}",
                    <[String; 9]>::from(parts).concat()
                )
            },
        )
    });
    rule.prop_filter("a valid rule", |rule| rule.parse::<Rule>().is_ok())
}

/// Any minute of four years, and often just before a clock change.
pub fn anchors() -> impl Strategy<Value = NaiveDateTime> {
    let start = NaiveDateTime::from(NaiveDate::from_ymd_opt(2027, 1, 1).unwrap());
    let days = prop_oneof![0..1461i64, select(&[71, 85, 274, 302, 309][..])];
    (days, 0..96i64).prop_map(move |(day, quarter)| start + TimeDelta::days(day) + TimeDelta::minutes(quarter * 15))
}

pub fn zones() -> impl Strategy<Value = &'static str> {
    select(&["America/New_York", "America/Havana", "Europe/London", "Australia/Lord_Howe", "Asia/Kolkata"][..])
}

fn schedule(rule: &str, anchor: NaiveDateTime, shifts: bool, zone: &Zone) -> Schedule {
    let dst_gap = if shifts { DstGap::Shift } else { DstGap::Skip };
    Schedule { dst_gap, ..Schedule::by_rule(Moment::Wall(anchor), rule.parse().unwrap(), zone) }
}

#[test]
fn occurrences_strictly_increase_and_jumping_equals_stepping() {
    let judged = Judged::default();
    holds(400, (rules(), anchors(), zones(), any::<bool>()), |(rule, anchor, zone_name, shifts)| {
        let zone = zone(zone_name);
        let schedule = schedule(&rule, anchor, shifts, &zone);
        let stepped: Vec<Instant> = schedule.all(&zone).take(25).map(|next| next.at).collect();
        for pair in stepped.windows(2) {
            judged.count();
            prop_assert!(pair[0] < pair[1]);
            for now in [pair[0], pair[0] + (pair[1] - pair[0]) / 2, pair[1] - SECOND] {
                let now = Instant::from_timestamp_secs(now.timestamp()).unwrap();
                prop_assert_eq!(schedule.after(now, &zone).next().map(|next| next.at), Some(pair[1]), "after {}", now);
            }
        }
        Ok(())
    });
    judged.assert_at_least(5500);
}

#[test]
fn rules_expand_as_they_do_in_ical_rs() {
    holds(600, (rules(), anchors()), |(rule, anchor)| {
        // ical-rs lets a day that SKIP moved through whatever BYMONTH or BYDAY say, and moves no negative day.
        let narrowed = ["BYDAY", "BYMONTH=", "BYYEARDAY", "BYWEEKNO", "-", "DAILY", "HOURLY"]
            .iter()
            .any(|part| rule.contains(part));
        prop_assume!(!(rule.contains("SKIP") && narrowed));
        // It also counts an interval from the calendar year of a start that lies in another year's week, and it
        // searches past our bound of 400 years.
        let at_the_turn = !(7..=359).contains(&chrono::Datelike::ordinal(&anchor));
        prop_assume!(!(rule.contains("BYWEEKNO") && at_the_turn || rule.contains("YEARLY;INTERVAL=45")));
        let utc = Zone::default();
        let ours = schedule(&rule, anchor, false, &utc);
        let ours: Vec<i64> = ours.all(&utc).take(20).map(|next| next.at.timestamp()).collect();
        // Proving that a rule never occurs takes the other engine minutes.
        prop_assume!(!ours.is_empty());
        let start = IcalRecurDateTime::from_seconds(anchor.and_utc().timestamp());
        let bounded = rule.contains("COUNT") || rule.contains("UNTIL");
        let theirs = IcalRecurExpand::new(IcalRecurRule::parse(&rule).unwrap(), start);
        let theirs: Vec<i64> = theirs.take(if bounded { 20 } else { ours.len() }).map(|next| next.seconds()).collect();
        let show =
            |times: &[i64]| times.iter().map(|at| Instant::from_timestamp_secs(*at).unwrap()).collect::<Vec<_>>();
        prop_assert_eq!(show(&ours), show(&theirs));
        Ok(())
    });
}

#[test]
fn a_rule_reads_back_from_its_text() {
    holds(300, rules(), |text| {
        let rule: Rule = text.parse().unwrap();
        prop_assert_eq!(rule.to_string().parse(), Ok(rule));
        Ok(())
    });
}
