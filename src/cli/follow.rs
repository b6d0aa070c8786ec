use std::path::PathBuf;

use anyhow::Result;
use clap::ValueHint;
use serde_json::json;

use super::flags::program_words;
use super::import::{ExtraFlags, print_report};
use super::install::update_the_sync_job;
use crate::app::follow::{self, FollowedSource};
use crate::base::english::count;
use crate::base::text::one_line;
use crate::system::config::Follow;
use crate::system::context::Context;
use crate::ui::Ui;
use crate::zone::Viewpoint;

/// Keep reminders in step with a calendar, contacts or Taskwarrior
///
/// `nudj sync` reads the source again, and its job does so every 15 minutes. Your answers, nags, pauses and removals
/// stay. With no source, this lists those that are followed.
#[derive(clap::Args)]
#[command(before_help = examples!(
    "nudj follow https://example.org/work.ics --name work --warn 10m",
    "nudj follow ~/.calendars --name home",
    "nudj follow --command \"task export\" --name tasks",
    "nudj follow",
))]
#[command(group = clap::ArgGroup::new("what").args(["source", "command"]).requires("name"))]
pub(super) struct Args {
    /// An https or webcal address, a file, or a folder of .ics or .vcf files
    #[arg(value_hint = ValueHint::AnyPath)]
    source: Option<String>,

    /// A program that prints the items, like "task export"
    #[arg(long, value_name = "COMMAND")]
    command: Option<String>,

    /// What to call the source
    #[arg(long, value_name = "NAME", requires = "what")]
    pub name: Option<String>,

    #[command(flatten)]
    extras: ExtraFlags,

    /// The user's name on a server that needs a login
    #[arg(long, value_name = "NAME", requires = "password_command")]
    user: Option<String>,

    /// A command that prints the password
    #[arg(long, value_name = "COMMAND", requires_all = ["source", "user"])]
    password_command: Option<String>,

    /// The server's own certificate or that of its authority, if the system does not know it
    #[arg(long, value_name = "FILE", requires = "source")]
    ca_file: Option<PathBuf>,
}

impl Args {
    pub(super) fn run(self, context: &Context, ui: &mut Ui) -> Result<()> {
        let Some(name) = &self.name else { return print_list(&follow::list(context)?, &context.view()?, ui) };
        let follow = Follow {
            source: self.source,
            command: words_if_given(self.command.as_deref())?,
            tags: self.extras.tag,
            warn: self.extras.warn,
            user: self.user,
            password_command: words_if_given(self.password_command.as_deref())?,
            ca_file: self.ca_file,
        };
        let report = follow::start(name, follow, context)?;
        print_report(&format!("Following {name}"), &report, ui)?;
        if !update_the_sync_job(&context.later()?)? {
            ui.hint("to have it ring, and be refreshed by itself: nudj install");
        }
        Ok(())
    }
}

fn words_if_given(command: Option<&str>) -> Result<Vec<String>> {
    match command {
        Some(command) => program_words(command),
        None => Ok(Vec::new()),
    }
}

fn source_json(
    FollowedSource { name, label, reminders, state }: &FollowedSource,
    view: &Viewpoint,
) -> serde_json::Value {
    json!({
        "name": name,
        "source": label,
        "reminders": reminders,
        "refreshed": state.refreshed_at.map(|at| view.zone.local(at)),
        "failure": state.failure,
        "empty_since": state.empty_since.map(|at| view.zone.local(at)),
        "problems": state.faults,
    })
}

fn print_list(all: &[FollowedSource], view: &Viewpoint, ui: &mut Ui) -> Result<()> {
    if ui.json {
        return ui.value(&all.iter().map(|source| source_json(source, view)).collect::<Vec<_>>());
    }
    if all.is_empty() {
        ui.note("nothing is followed; to begin: nudj follow SOURCE --name NAME");
    }
    for FollowedSource { name, label, reminders, state } in all {
        let last = state.refreshed_at.map_or("not refreshed yet".into(), |at| format!("refreshed {}", view.when(at)));
        let mut lines = vec![format!("{}, {last}", count(reminders, "reminder"))];
        if let Some(cause) = &state.failure {
            lines.push(format!("failing: {cause}"));
        }
        if let Some(since) = state.empty_since {
            lines.push(format!("empty since {}; its reminders end a day after that", view.instant(since)));
        }
        lines.extend(state.faults.iter().cloned());
        ui.changes(&format!("{name}  {}", one_line(label)), &lines)?;
    }
    Ok(())
}
