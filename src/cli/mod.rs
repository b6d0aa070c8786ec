//! The command line: one file a command, each with its arguments and a short `run`.

/// The examples with which a command's help starts.
macro_rules! examples {
    ($($line:literal),+ $(,)?) => { concat!("Examples:", $("\n  ", $line),+) };
}

mod act;
mod add;
mod agenda;
mod ask;
mod cal;
mod command;
mod complete;
mod completions;
mod doctor;
mod done;
mod edit;
mod exit;
mod export;
mod flags;
mod follow;
mod help;
mod history;
mod holidays;
mod import;
mod install;
mod list;
mod moving;
mod next;
mod notes;
mod open;
mod overdue;
mod pause;
mod phone;
mod popup;
mod redo;
mod remind;
mod report;
mod resume;
mod review;
mod rm;
mod sentence;
mod setup;
mod show;
mod skip;
mod snooze;
mod status;
mod stop;
mod sync;
mod tick;
mod today;
mod undo;
mod unfollow;
mod uninstall;
mod unknown;
mod when;

use std::ffi::OsString;
use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::{ColorChoice, CommandFactory, FromArgMatches, Parser, ValueHint};

use crate::base::problem::Problem;
use crate::dav::TaskList;
use crate::system::context::{Context, Environment};
use crate::ui::prompt::Declined;
use crate::ui::{OutputOptions, Ui};
use ask::AskOutcome;
use command::CliCommand;

/// Reminders that are right or asked, never lost, and never a flood
#[derive(Parser)]
#[command(name = "nudj", version, max_term_width = 100)]
#[command(before_help = examples!(
    "nudj add \"Send the status report\" every friday at 5pm",
    "nudj remind me to call mum tomorrow at 6pm",
    "nudj done mum   # an id, or words of the message",
    "nudj install    # have `nudj tick` run each minute",
    "nudj            # the same as `nudj list`",
))]
struct Cli {
    #[command(subcommand)]
    command: Option<CliCommand>,

    /// The database [env: NUDJ_DB] [default: nudj/reminders.db in the data directory]
    #[arg(long, global = true, value_name = "PATH", value_hint = ValueHint::FilePath, help_heading = GLOBAL)]
    db: Option<PathBuf>,

    /// The config file [env: NUDJ_CONFIG] [default: nudj/config.toml in the config directory]
    #[arg(long, global = true, value_name = "PATH", value_hint = ValueHint::FilePath, help_heading = GLOBAL)]
    config: Option<PathBuf>,

    /// Print one JSON value
    #[arg(long, global = true, help_heading = GLOBAL)]
    json: bool,

    /// When to use colour
    #[arg(long, global = true, value_name = "WHEN", default_value = "auto", help_heading = GLOBAL)]
    color: ColorChoice,

    /// Log to stderr what tick does with each reminder, and why
    #[arg(short, long, global = true, help_heading = GLOBAL)]
    verbose: bool,
}

const GLOBAL: &str = "Global options";

/// The definition of the whole command line, for parsing, completion and the man pages.
pub fn definition() -> clap::Command {
    let mut whole = help::laid_out(Cli::command());
    whole.build();
    whole
}

/// Returns a definition with only the commands that some arguments name. clap copies the global options into each
/// command, and doing that for all of them takes a quarter of an idle tick.
fn definition_for(arguments: &[OsString]) -> clap::Command {
    let whole = Cli::command();
    let is_named = |command: &&clap::Command| arguments.iter().any(|argument| argument == command.get_name());
    clap::Command::new("nudj").args(whole.get_arguments()).subcommands(whole.get_subcommands().filter(is_named))
}

pub fn main() -> ExitCode {
    let mut arguments: Vec<OsString> = std::env::args_os().collect();
    loop {
        let parsed = parse(&arguments);
        let options = match &parsed {
            Ok(cli) => OutputOptions { json: cli.json, color: cli.color, verbose: cli.verbose },
            Err(_) => {
                let json = arguments.iter().any(|argument| argument == "--json");
                OutputOptions { json, color: ColorChoice::Auto, verbose: false }
            }
        };
        let mut ui = Ui::new(options);
        let result = match attempt(parsed, &arguments, &mut ui) {
            Ok(Some(meant)) => {
                arguments = meant;
                continue;
            }
            Ok(None) => Ok(()),
            Err(error) => Err(error),
        };
        return ExitCode::from(exit::finish(result, &mut ui));
    }
}

/// Parses a command line. Help, and the errors that clap words well, end the process here.
fn parse(arguments: &[OsString]) -> Result<Cli, Problem> {
    if let Ok(cli) = parse_with(definition_for(arguments), arguments) {
        return Ok(cli);
    }
    // Help, errors and aliases need the whole definition.
    match parse_with(definition(), arguments) {
        Ok(cli) => Ok(cli),
        Err(error) => Err(unknown::refusal(&error, arguments).unwrap_or_else(|| error.exit())),
    }
}

fn parse_with(definition: clap::Command, arguments: &[OsString]) -> Result<Cli, clap::Error> {
    Cli::from_arg_matches_mut(&mut definition.try_get_matches_from(arguments)?)
}

/// Runs a command line. If the user was asked what it means, this gives the one to run in its place.
fn attempt(parsed: Result<Cli, Problem>, arguments: &[OsString], ui: &mut Ui) -> Result<Option<Vec<OsString>>> {
    let environment = Environment::of_the_process()?;
    let context = match &parsed {
        Ok(cli) => Context::new(cli.db.clone(), cli.config.clone(), environment)?,
        Err(_) => Context::new(None, None, environment)?,
    };
    if let Ok(Cli { command: Some(CliCommand::Add(add)), .. }) = &parsed
        && context.config_fault().is_none()
        && let Some(typed) = add.prompt(&context, ui)?
    {
        let after_add = arguments.iter().position(|it| it == "add").map_or(0, |add| add + 1);
        let typed: Vec<OsString> = typed.into_iter().map(OsString::from).collect();
        return Ok(Some([&arguments[..after_add], &typed, &arguments[after_add..]].concat()));
    }
    let result = match parsed {
        Ok(cli) => command::run(cli.command, &context, None, ui),
        Err(problem) => Err(problem.into()),
    };
    let Err(error) = result else { return Ok(None) };
    let Some(problem) = error.downcast_ref::<Problem>() else { return Err(error) };
    if !ui.can_ask() {
        return Err(error);
    }
    match ask::instead(problem, arguments, &context.view()?, ui)? {
        AskOutcome::Meant(arguments) => Ok(Some(arguments)),
        AskOutcome::Declined => Err(Declined.into()),
        AskOutcome::NotAsked => Err(error),
    }
}

/// One run of the program inside this process, for a test that plays several machines and their server.
pub struct Invocation<'a> {
    pub arguments: &'a [String],
    pub environment: Environment,
    /// Stands in for the list that the config file names.
    pub list: &'a dyn TaskList,
    pub out: Box<dyn Write>,
    pub errors: Box<dyn Write>,
}

impl Invocation<'_> {
    /// Returns the exit status.
    pub fn run(self) -> Result<u8, clap::Error> {
        let cli = Cli::try_parse_from(["nudj".to_owned()].iter().chain(self.arguments))?;
        let mut ui = Ui::piped(cli.json, self.out, self.errors);
        let context = Context::new(cli.db, cli.config, self.environment);
        let result = context.and_then(|context| command::run(cli.command, &context, Some(self.list), &mut ui));
        Ok(exit::finish(result, &mut ui))
    }
}
