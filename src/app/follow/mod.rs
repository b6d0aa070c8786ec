//! Calendars, contacts and tasks that are read again and again. `docs/following.md` has the rules.

mod job;
mod pairing;
mod refresh;
mod source;

use anyhow::Result;
use toml_edit::Array;

pub use job::{Refreshed, refresh_all};

use super::change::commit;
use super::import_report::ImportReport;
use super::options::extra_details;
use super::sync_job::{Trigger, take_turn};
use crate::base::problem::{Problem, fail, refuse};
use crate::base::text::shell_word;
use crate::store::{Access, SourceState, Store};
use crate::system::config::{ConfigEditor, Follow};
use crate::system::context::Context;
use refresh::Refresh;
use source::{Source, is_an_address};

/// One line of a bare `nudj follow`.
pub struct Listed {
    pub name: String,
    pub label: String,
    /// Those that are active or paused.
    pub reminders: usize,
    pub state: SourceState,
}

/// The source is read first, so that one which does not work is not followed.
pub fn start(name: &str, mut follow: Follow, context: &Context) -> Result<ImportReport> {
    follow.check(name).map_err(refuse)?;
    extra_details(&follow.tags, &follow.warn, context.config())?;
    make_absolute(&mut follow)?;
    for (other_name, other) in &context.config().follow {
        let is_the_same_source = other.source == follow.source && other.command == follow.command;
        if is_the_same_source != (other_name == name) {
            let cause = if is_the_same_source { "follows that already" } else { "follows another source" };
            return Err(refuse(format!("{other_name} {cause}"))
                .hint(format!("to change it and keep your answers, edit {}", context.config_path.display()))
                .hint(format!("to start afresh: nudj unfollow {}", shell_word(other_name)))
                .into());
        }
    }
    let refresh = Refresh { name, follow: &follow, context, is_dry_run: false };
    let label = Source::of(&follow, context)?.label();
    let items = refresh.read(&SourceState::default(), None).map_err(|outage| outage.problem.about(&label))?;
    let items = items.ok_or_else(|| refuse("it gave nothing").about(&label))?;
    if let Some(problem) = items.broken {
        return Err(problem.about(&label).into());
    }
    let store = super::open(context, Access::Create)?;
    let _turn = take_turn(context, Trigger::User, || {})?;
    save(name, &follow, context)?;
    let extras = store.source_state(name)?.extras;
    let mut state = SourceState { refreshed_at: Some(context.now()), extras, ..SourceState::default() };
    Ok(refresh.apply(items, &mut state, &store)?.0)
}

/// The job that refreshes it has another working directory and another PATH.
fn make_absolute(follow: &mut Follow) -> Result<()> {
    if let Some(source) = follow.source.as_mut().filter(|source| !is_an_address(source)) {
        *source = std::path::absolute(&source)?.components().as_path().to_string_lossy().into_owned();
    }
    for program in [follow.command.first_mut(), follow.password_command.first_mut()].into_iter().flatten() {
        let found =
            which::which(&program).map_err(|_| refuse(format!("{program} is not a program that can be run")))?;
        *program = found.to_string_lossy().into_owned();
    }
    follow.ca_file = follow.ca_file.as_ref().map(std::path::absolute).transpose()?;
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
pub fn stop(name: &str, context: &Context) -> Result<usize> {
    let store = super::open(context, Access::Existing)?;
    let reminders = store.reminders_of(name)?;
    let is_in_the_config = context.config().follow.contains_key(name);
    if !is_in_the_config && reminders.is_empty() {
        return Err(refuse(format!("no source is called \"{name}\"")).hint("to list them: nudj follow").into());
    }
    let _turn = take_turn(context, Trigger::User, || {})?;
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

pub fn list(context: &Context) -> Result<Vec<Listed>> {
    let store = super::open(context, Access::Existing)?;
    let mut all = Vec::new();
    for (name, follow) in &context.config().follow {
        all.push(Listed {
            name: name.clone(),
            label: Source::of(follow, context).map_or_else(|problem| problem.cause, |source| source.label()),
            reminders: store.reminders_of(name)?.iter().filter(|(.., is_running)| *is_running).count(),
            state: store.source_state(name)?,
        });
    }
    Ok(all)
}

/// Names each source that has left reminders and is not followed, as after a restore.
pub fn left_behind(store: &Store, context: &Context) -> Result<Vec<Problem>> {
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
