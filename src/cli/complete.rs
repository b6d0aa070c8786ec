//! What the completion scripts call. It only ever reads the database.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use anyhow::Result;
use clap_complete::engine::{ArgValueCandidates, CompletionCandidate, complete};

use crate::app::look::{self, Completions};
use crate::app::names::Among;
use crate::base::text::{one_line, shorten};
use crate::holidays::Region;
use crate::reminder::ReminderId;
use crate::system::context::{Context, Environment};
use crate::system::files::with_home;
use crate::ui::Ui;
use crate::zone::names;

#[derive(clap::Args)]
pub(super) struct Args {
    /// The command line, up to and including the word being completed
    #[arg(required = true)]
    words: Vec<OsString>,
}

impl Args {
    pub(super) fn run(self, context: &Context, ui: &mut Ui) -> Result<()> {
        let among = self.reminders_to_offer();
        let db = self.database().unwrap_or(context.db.clone());
        // The database is read only if an id or a tag is asked for.
        let stored = Arc::new(LazyLock::new(move || completions_in(db, among).unwrap_or_default()));
        let mut command =
            super::definition().mut_subcommands(|command| command.mut_args(|arg| with_candidates(arg, stored.clone())));
        let index = self.words.len() - 1;
        // A file whose name starts with a dot counts as hidden, and is offered once that dot is typed.
        let wants_hidden =
            self.words[index].to_string_lossy().rsplit(['/', '=']).next().is_some_and(|it| it.starts_with('.'));
        let mut candidates = complete(&mut command, self.words, index, std::env::current_dir().ok().as_deref())?;
        // Flags are offered only when nothing else is, as after a typed dash.
        if !candidates.iter().all(is_flag) {
            candidates.retain(|candidate| !is_flag(candidate));
        }
        for candidate in &candidates {
            if candidate.is_hide_set() && !wants_hidden {
                continue;
            }
            let help = candidate.get_help().map(ToString::to_string).unwrap_or_default();
            ui.line(format_args!("{}\t{}", one_line(&candidate.get_value().to_string_lossy()), one_line(&help)))?;
        }
        Ok(())
    }

    /// Returns the reminders that the command on the line can act on.
    fn reminders_to_offer(&self) -> Among {
        if self.has_any_of(&["resume"]) {
            Among::Resumable
        } else if self.has_any_of(&["rm", "delete", "show", "history", "log", "report", "edit"]) {
            Among::All
        } else {
            Among::Live
        }
    }

    fn has_any_of(&self, commands: &[&str]) -> bool {
        self.words.iter().any(|word| commands.iter().any(|command| word == command))
    }

    /// The `--db` on the line being completed, where the shell has not yet expanded a `~`.
    fn database(&self) -> Option<PathBuf> {
        let mut words = self.words.iter().filter_map(|word| word.to_str()).skip_while(|word| !word.starts_with("--db"));
        let path = words.next()?.strip_prefix("--db=").or_else(|| words.next())?;
        Some(with_home(Path::new(path)))
    }
}

/// Gives an argument its candidates, if it takes an id, a tag, a zone or a region.
fn with_candidates<F>(arg: clap::Arg, stored: Arc<LazyLock<Completions, F>>) -> clap::Arg
where
    F: FnOnce() -> Completions + Send + 'static,
{
    let candidates = match arg.get_id().as_str() {
        "id" | "ids" => ArgValueCandidates::new(move || stored.messages.iter().map(reminder_candidate).collect()),
        "tag" | "untag" => ArgValueCandidates::new(move || stored.tags.iter().map(CompletionCandidate::new).collect()),
        "tz" => ArgValueCandidates::new(|| names::all().map(CompletionCandidate::new).collect()),
        "holidays" | "regions" => ArgValueCandidates::new(|| Region::all().map(region_candidate).collect()),
        _ => return arg,
    };
    arg.add(candidates)
}

fn completions_in(db: PathBuf, among: Among) -> Result<Completions> {
    look::completions(among, &Context::new(Some(db), None, Environment::of_the_process()?)?)
}

fn reminder_candidate((id, message): &(ReminderId, String)) -> CompletionCandidate {
    CompletionCandidate::new(id.to_string()).help(Some(shorten(&one_line(message), 60).into_owned().into()))
}

fn region_candidate(region: Region) -> CompletionCandidate {
    CompletionCandidate::new(region.code).help(Some(region.name.into()))
}

fn is_flag(candidate: &CompletionCandidate) -> bool {
    candidate.get_value().as_encoded_bytes().starts_with(b"-")
}
