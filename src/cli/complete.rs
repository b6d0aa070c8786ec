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
pub struct Args {
    /// The command line, up to and including the word being completed
    #[arg(required = true)]
    words: Vec<OsString>,
}

impl Args {
    pub fn run(self, context: &Context, ui: &mut Ui) -> Result<()> {
        let has = |commands: &[&str]| self.words.iter().any(|word| commands.iter().any(|command| word == command));
        let among = if has(&["resume"]) {
            Among::Resumable
        } else if has(&["rm", "delete", "show", "history", "log", "report", "edit"]) {
            Among::All
        } else {
            Among::Live
        };
        let db = self.database().unwrap_or(context.db.clone());
        // Read only if an id or a tag is asked for.
        let stored = Arc::new(LazyLock::new(move || completions_in(db, among).unwrap_or_default()));
        let mut command = super::definition().mut_subcommands(|command| {
            command.mut_args(|arg| {
                let stored = stored.clone();
                match arg.get_id().as_str() {
                    "id" | "ids" => {
                        arg.add(ArgValueCandidates::new(move || stored.messages.iter().map(candidate_for).collect()))
                    }
                    "tag" | "untag" => arg.add(ArgValueCandidates::new(move || {
                        stored.tags.iter().map(CompletionCandidate::new).collect()
                    })),
                    "tz" => arg.add(ArgValueCandidates::new(|| names::all().map(CompletionCandidate::new).collect())),
                    "holidays" | "regions" => arg.add(ArgValueCandidates::new(|| {
                        Region::all()
                            .map(|region| CompletionCandidate::new(region.code).help(Some(region.name.into())))
                            .collect()
                    })),
                    _ => arg,
                }
            })
        });
        let index = self.words.len() - 1;
        // A file whose name starts with a dot counts as hidden, and is offered once that dot is typed.
        let wants_hidden =
            self.words[index].to_string_lossy().rsplit(['/', '=']).next().is_some_and(|it| it.starts_with('.'));
        let candidates = complete(&mut command, self.words, index, std::env::current_dir().ok().as_deref())?;
        let is_flag = |candidate: &&CompletionCandidate| candidate.get_value().as_encoded_bytes().starts_with(b"-");
        // Flags are offered when nothing else is, as after a typed dash.
        let only_flags = candidates.iter().all(|candidate| is_flag(&candidate));
        for candidate in candidates
            .iter()
            .filter(|candidate| (wants_hidden || !candidate.is_hide_set()) && (only_flags || !is_flag(candidate)))
        {
            let help = candidate.get_help().map(ToString::to_string).unwrap_or_default();
            ui.line(format_args!("{}\t{}", one_line(&candidate.get_value().to_string_lossy()), one_line(&help)))?;
        }
        Ok(())
    }

    /// The `--db` on the line being completed, where the shell has not yet expanded a `~`.
    fn database(&self) -> Option<PathBuf> {
        let mut words = self.words.iter().filter_map(|word| word.to_str()).skip_while(|word| !word.starts_with("--db"));
        let path = words.next()?.strip_prefix("--db=").or_else(|| words.next())?;
        Some(with_home(Path::new(path)))
    }
}

fn completions_in(db: PathBuf, among: Among) -> Result<Completions> {
    look::completions(among, &Context::new(Some(db), None, Environment::of_the_process()?)?)
}

fn candidate_for((id, message): &(ReminderId, String)) -> CompletionCandidate {
    CompletionCandidate::new(id.to_string()).help(Some(shorten(&one_line(message), 60).into_owned().into()))
}
