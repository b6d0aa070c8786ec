//! Calendars, contacts and tasks that are read again and again. `docs/following.md` has the rules.

mod job;
mod pairing;
mod refresh;
mod source;

use anyhow::Result;
use toml_edit::Array;

pub(crate) use job::{Refreshed, refresh_all};

use super::change::commit;
use super::import_report::ImportReport;
use super::options::extra_details;
use super::sync_job::{Trigger, wait_for_the_lock};
use crate::base::problem::{Problem, fail, refuse};
use crate::base::text::shell_word;
use crate::store::{Access, SourceState, Store};
use crate::system::config::{ConfigEditor, Follow};
use crate::system::context::Context;
use refresh::{Refresh, running_reminders};
use source::{Source, is_an_address};

/// One line of a bare `nudj follow`.
pub(crate) struct FollowedSource {
    pub name: String,
    pub label: String,
    /// How many of its reminders are active or paused.
    pub reminders: usize,
    pub state: SourceState,
}

/// Follows a source, and imports what it has. The source is read before anything is saved, so that one which does not
/// work is not followed.
pub(crate) fn start(name: &str, mut follow: Follow, context: &Context) -> Result<ImportReport> {
    follow.check(name).map_err(refuse)?;
    extra_details(&follow.tags, &follow.warn, context.config())?;
    make_absolute(&mut follow)?;
    refuse_a_clash(name, &follow, context)?;
    let refresh = Refresh { name, follow: &follow, context, is_dry_run: false };
    let label = Source::of(&follow, context)?.label();
    let items = refresh.read(&SourceState::default(), None).map_err(|outage| outage.problem.about(&label))?;
    let Some(items) = items else { return Err(refuse("it gave nothing").about(&label).into()) };
    if let Some(problem) = items.broken {
        return Err(problem.about(&label).into());
    }
    let store = super::open(context, Access::Create)?;
    let _lock = wait_for_the_lock(context, Trigger::User, || {})?;
    save(name, &follow, context)?;
    let extras = store.source_state(name)?.extras;
    let mut state = SourceState { refreshed_at: Some(context.now()), extras, ..SourceState::default() };
    let (report, _) = refresh.apply(items, &mut state, &store)?;
    Ok(report)
}

/// A source has one name, and a name has one source. To follow the same source again under the same name is allowed.
fn refuse_a_clash(name: &str, follow: &Follow, context: &Context) -> Result<(), Problem> {
    for (other_name, other) in &context.config().follow {
        let has_the_same_source = other.source == follow.source && other.command == follow.command;
        let has_the_same_name = other_name == name;
        let cause = match (has_the_same_source, has_the_same_name) {
            (true, false) => "follows that already",
            (false, true) => "follows another source",
            _ => continue,
        };
        return Err(refuse(format!("{other_name} {cause}"))
            .hint(format!("to change it and keep your answers, edit {}", context.config_path.display()))
            .hint(format!("to start afresh: nudj unfollow {}", shell_word(other_name))));
    }
    Ok(())
}

/// Makes the paths of files and programs absolute, since the scheduled job has another working directory and PATH.
fn make_absolute(follow: &mut Follow) -> Result<()> {
    if let Some(source) = &mut follow.source
        && !is_an_address(source)
    {
        *source = std::path::absolute(&source)?.components().as_path().to_string_lossy().into_owned();
    }
    for command in [&mut follow.command, &mut follow.password_command] {
        let Some(program) = command.first_mut() else { continue };
        let Ok(found) = which::which(&program) else {
            return Err(refuse(format!("{program} is not a program that can be run")).into());
        };
        *program = found.to_string_lossy().into_owned();
    }
    if let Some(path) = &mut follow.ca_file {
        *path = std::path::absolute(&path)?;
    }
    Ok(())
}

fn save(name: &str, follow: &Follow, context: &Context) -> Result<()> {
    let mut draft = ConfigEditor::of(&context.config_path)?;
    let table = ["follow", name];
    let ca_file = follow.ca_file.as_ref().map(|path| path.to_string_lossy().into_owned());
    for (key, text) in [("source", &follow.source), ("user", &follow.user), ("ca_file", &ca_file)] {
        if let Some(text) = text {
            draft.set(&table, key, text);
        }
    }
    let Follow { command, password_command, tags, warn, .. } = follow;
    for (key, list) in [("command", command), ("password_command", password_command), ("tags", tags), ("warn", warn)] {
        if !list.is_empty() {
            draft.set(&table, key, Array::from_iter(list));
        }
    }
    draft.save(&context.config_path)
}

/// Removes a source with its reminders, and returns how many those were.
pub(crate) fn stop(name: &str, context: &Context) -> Result<usize> {
    let store = super::open(context, Access::Existing)?;
    let reminders = store.reminders_of(name)?;
    let is_in_the_config = context.config().follow.contains_key(name);
    if !is_in_the_config && reminders.is_empty() {
        return Err(refuse(format!("no source is called \"{name}\"")).hint("to list them: nudj follow").into());
    }
    let _lock = wait_for_the_lock(context, Trigger::User, || {})?;
    if is_in_the_config {
        let mut draft = ConfigEditor::of(&context.config_path)?;
        draft.remove("follow", &[name]);
        draft.save(&context.config_path)?;
    }
    let removed = commit(&store, "unfollow", context.now(), || {
        let reminders = store.reminders_of(name)?;
        for (id, ..) in &reminders {
            drop(store.remove(*id)?);
        }
        store.forget_source(name)?;
        Ok(reminders.len())
    })?;
    // The last failure of a sync may be this source's.
    context.job_file().of_sync().clear_failure();
    Ok(removed)
}

pub(crate) fn list(context: &Context) -> Result<Vec<FollowedSource>> {
    let store = super::open(context, Access::Existing)?;
    let mut all = Vec::new();
    for (name, follow) in &context.config().follow {
        let label = match Source::of(follow, context) {
            Ok(source) => source.label(),
            Err(problem) => problem.cause,
        };
        let reminders = running_reminders(name, &store)?.len();
        all.push(FollowedSource { name: name.clone(), label, reminders, state: store.source_state(name)? });
    }
    Ok(all)
}

/// A problem for each source that has reminders but is not followed, as after a restore.
pub(crate) fn left_behind(store: &Store, context: &Context) -> Result<Vec<Problem>> {
    let mut problems = Vec::new();
    for name in store.sources_in_use()? {
        if !context.config().follow.contains_key(&name) {
            let word = shell_word(&name);
            problems.push(
                fail(format!("the reminders from {word} are no longer kept up to date"))
                    .hint(format!("to go on: nudj follow SOURCE --name {word}"))
                    .hint(format!("to remove them: nudj unfollow {word}")),
            );
        }
    }
    Ok(problems)
}
