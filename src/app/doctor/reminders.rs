//! The checks of the reminders themselves, and of the holidays that they use.

use std::collections::BTreeSet;

use anyhow::Result;
use chrono::{Datelike, TimeDelta};

use super::check::Finding;
use crate::app;
use crate::base::english::{self, count};
use crate::base::problem::fail;
use crate::holidays::WorkdaysKey;
use crate::reminder::NoticeKind;
use crate::store::{Access, Selection};
use crate::system::context::Context;
use crate::zone::{Instant, Viewpoint};

/// A tick may be a minute away and take a while, so only what is later than this is a problem.
const OVERDUE_AFTER: TimeDelta = TimeDelta::minutes(3);

/// How many overdue reminders are named.
const MOST_NAMED: usize = 5;

/// Checks that every reminder can be read, and that none is overdue.
pub(super) fn reminders(context: &Context, now: Instant) -> Result<String> {
    let is_quiet = context.is_quiet();
    let mut scheduled = 0;
    let mut overdue = Vec::new();
    let bad_rows = app::open(context, Access::Existing)?.each_readable(Selection::All, now, |reminder| {
        let Some(next) = reminder.next() else { return };
        scheduled += 1;
        let is_held_back = is_quiet && reminder.waits_out_quiet_hours(NoticeKind::Due);
        if !is_held_back && now - next > OVERDUE_AFTER {
            overdue.push(format!("#{}", reminder.id));
        }
    })?;
    if let Some(problem) = bad_rows.into_iter().next() {
        return Err(problem.into());
    }
    let named = english::list(overdue.iter().take(MOST_NAMED), "and");
    anyhow::ensure!(overdue.is_empty(), "{}, such as {named}", count(overdue.len(), "overdue reminder"));
    Ok(format!("{scheduled} scheduled, none overdue"))
}

/// Checks that this year's holidays are known. Returns `None` if no region or day off is in use.
pub(super) fn holidays(context: &Context, view: &Viewpoint) -> Option<Finding> {
    let regions = regions_in_use(context, view.now);
    if regions.is_empty() && context.config().days_off.is_empty() {
        return None;
    }
    Some(holidays_of(regions, context, view))
}

/// The codes of the regions that the config file and the live reminders name.
fn regions_in_use(context: &Context, now: Instant) -> BTreeSet<String> {
    let mut codes = BTreeSet::new();
    if let Some(region) = &context.config().holidays {
        codes.insert(region.code.to_owned());
    }
    // Errors are ignored here, because the check of the database reports them.
    if let Ok(store) = app::open(context, Access::Existing) {
        let _ = store.each_readable(Selection::Live, now, |reminder| {
            if let Some(code) = reminder.schedule().region() {
                codes.insert(code.to_owned());
            }
        });
    }
    codes
}

fn holidays_of(regions: BTreeSet<String>, context: &Context, view: &Viewpoint) -> Finding {
    let today = view.today();
    let own_days = context.holidays.whole(&WorkdaysKey::default())?;
    let mut in_use = Vec::new();
    for code in regions {
        if let Some(unknown) = context.holidays.of(&WorkdaysKey::from_stored(&code)).unknown_in(today.year()) {
            return Err(fail(unknown));
        }
        in_use.push(code);
    }
    if !context.config().days_off.is_empty() {
        let to_come = own_days.holidays().filter(|(day, _)| *day >= today).count();
        in_use.push(format!("{} off to come", count(to_come, "day")));
    }
    let mut parts = vec![english::list(&in_use, "and")];
    parts.extend(context.holidays.notes());
    Ok(parts.join("; "))
}
