//! Reversing the user's last change.

use anyhow::Result;

use super::change::take_back;
use crate::reminder::ReminderId;
use crate::store::{Change, Loaded, Store};
use crate::zone::Instant;

pub struct Report {
    pub change: Change,
    /// As they are now.
    pub restored: Vec<Loaded>,
    /// Those that the change had added, as they were.
    pub removed: Vec<Loaded>,
}

/// `None` if there is nothing to undo.
pub fn undo(store: &Store, now: Instant) -> Result<Option<Report>> {
    store.write(|| {
        let Some(change) = store.last_change(now)? else { return Ok(None) };
        take_back(store, now)?;
        let (mut restored, mut removed) = (Vec::new(), Vec::new());
        for id in store.touched_by(&change)? {
            let current = store.load(id)?;
            if revert(store, &change, id, current.as_ref(), now)? {
                restored.push(id);
            } else {
                removed.extend(current);
            }
        }
        store.drop_change(&change)?;
        // What was removed under a wrong clock comes back with the marks of it.
        take_back(store, now)?;
        let restored = restored.into_iter().filter_map(|id| store.load(id).transpose()).collect::<Result<_>>()?;
        Ok(Some(Report { change, restored, removed }))
    })
}

/// Says whether the reminder exists afterwards.
fn revert(store: &Store, change: &Change, id: ReminderId, current: Option<&Loaded>, now: Instant) -> Result<bool> {
    let told = store.told_since(change, id)?;
    store.revert(change, id)?;
    let Some(former) = store.load(id)? else { return Ok(false) };
    if let Ok(mut former) = former {
        if let Some(Ok(current)) = current {
            former.take_over(current, &told, now).map(|missed| store.record(&missed)).transpose()?;
        }
        // Also when nothing was taken over: the time at which it wakes depends on the zone as it is now.
        store.update(&former)?;
    }
    Ok(true)
}
