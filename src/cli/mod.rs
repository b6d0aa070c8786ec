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
mod complete;
mod completions;
mod doctor;
mod done;
mod edit;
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
use clap::{ColorChoice, CommandFactory, FromArgMatches, Parser, Subcommand, ValueHint};

use crate::app::punctual;
use crate::base::problem::{Fault, Problem};
use crate::dav::TaskList;
use crate::store::{HOW_TO_REPAIR, is_damage};
use crate::system::context::{Context, Environment};
use crate::ui::prompt::Declined;
use crate::ui::{ClosedPipe, Ui};
use ask::Reply;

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
    command: Option<Command>,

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

#[derive(Subcommand)]
#[command(defer = true)]
enum Command {
    Add(add::Args),
    Remind(remind::Args),
    When(when::Args),
    List(list::Args),
    Show(show::Args),
    Open(open::Args),
    Edit(edit::Args),
    Done(done::Args),
    Snooze(snooze::Args),
    Skip(skip::Args),
    Move(moving::Args),
    Pause(pause::Args),
    Stop(stop::Args),
    Resume(resume::Args),
    Rm(rm::Args),
    Undo(undo::Args),
    Redo(redo::Args),
    Review(review::Args),
    Today(today::Args),
    Tomorrow(agenda::Tomorrow),
    Week(agenda::Week),
    Overdue(overdue::Args),
    Next(next::Args),
    Status(status::Args),
    Agenda(agenda::Args),
    Cal(cal::Args),
    Holidays(holidays::Args),
    History(history::Args),
    Report(report::Args),
    Tick(tick::Args),
    Install(install::Args),
    Uninstall(uninstall::Args),
    Doctor(doctor::Args),
    Phone(phone::Args),
    Sync(sync::Args),
    Follow(follow::Args),
    Unfollow(unfollow::Args),
    Import(import::Args),
    Export(export::Args),
    Completions(completions::Args),
    #[command(name = "__complete", hide = true)]
    Complete(complete::Args),
    #[command(name = "__popup", hide = true)]
    Popup(popup::Args),
}

impl Command {
    /// Whether it reads a schedule, which a fault in the config file could give another meaning for good.
    fn stores_a_reading(&self) -> bool {
        use Command::*;
        matches!(self, Add(_) | Remind(_) | Edit(_) | When(_) | Import(_) | Follow(_) | Unfollow(_))
    }

    fn changes_reminders(&self) -> bool {
        use Command::*;
        matches!(
            self,
            Add(_)
                | Remind(_)
                | Edit(_)
                | Done(_)
                | Snooze(_)
                | Skip(_)
                | Move(_)
                | Pause(_)
                | Stop(_)
                | Resume(_)
                | Rm(_)
                | Undo(_)
                | Redo(_)
                | Import(_)
                | Follow(_)
                | Unfollow(_)
        )
    }
}

/// The work failed, and the command has already said all that it should.
#[derive(Debug)]
struct Reported;

impl std::fmt::Display for Reported {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("the work failed")
    }
}

impl std::error::Error for Reported {}

/// Prints the problems that a command worked around, and fails if there were any.
fn fail_with(problems: &[Problem], ui: &mut Ui) -> Result<()> {
    problems.iter().for_each(|problem| ui.problem(problem));
    if problems.is_empty() { Ok(()) } else { Err(Reported.into()) }
}

/// The definition of the whole command line, for parsing, completion and the man pages.
pub fn definition() -> clap::Command {
    let mut whole = help::laid_out(Cli::command());
    whole.build();
    whole
}

/// The same with only the commands that some arguments name. clap copies the global options into each command, which for
/// all of them is a quarter of an idle tick.
fn definition_for(arguments: &[OsString]) -> clap::Command {
    let whole = Cli::command();
    let is_named = |command: &&clap::Command| arguments.iter().any(|argument| argument == command.get_name());
    clap::Command::new("nudj").args(whole.get_arguments()).subcommands(whole.get_subcommands().filter(is_named))
}

pub fn main() -> ExitCode {
    let mut arguments: Vec<OsString> = std::env::args_os().collect();
    loop {
        let parsed = parse(&arguments);
        let mut ui = match &parsed {
            Ok(cli) => Ui::new(cli.json, cli.color, cli.verbose),
            Err(_) => Ui::new(arguments.iter().any(|it| it == "--json"), ColorChoice::Auto, false),
        };
        match attempt(parsed, &arguments, &mut ui) {
            Ok(Some(meant)) => arguments = meant,
            result => return ExitCode::from(finish(result.map(drop), &mut ui)),
        }
    }
}

/// Help, and the errors that clap words well, end the process here.
fn parse(arguments: &[OsString]) -> Result<Cli, Problem> {
    let parse_with =
        |definition: clap::Command| Cli::from_arg_matches_mut(&mut definition.try_get_matches_from(arguments)?);
    // Help and errors need the whole definition.
    let parsed = parse_with(definition_for(arguments)).or_else(|_| parse_with(definition()));
    parsed.map_err(|error| unknown::refusal(&error, arguments).unwrap_or_else(|| error.exit()))
}

/// Runs a command line. If the user was asked what it means, this gives the one to run in its place.
fn attempt(parsed: Result<Cli, Problem>, arguments: &[OsString], ui: &mut Ui) -> Result<Option<Vec<OsString>>> {
    let (db, config) = parsed.as_ref().map(|cli| (cli.db.clone(), cli.config.clone())).unwrap_or_default();
    let context = Context::new(db, config, Environment::of_the_process()?)?;
    if let Ok(Cli { command: Some(Command::Add(add)), .. }) = &parsed
        && context.config_fault().is_none()
        && let Some(typed) = add.prompt(&context, ui)
    {
        let after_add = arguments.iter().position(|it| it == "add").map_or(0, |add| add + 1);
        let typed: Vec<OsString> = typed?.into_iter().map(OsString::from).collect();
        return Ok(Some([&arguments[..after_add], &typed, &arguments[after_add..]].concat()));
    }
    let Err(error) = parsed.map_err(anyhow::Error::from).and_then(|cli| run(cli.command, &context, None, ui)) else {
        return Ok(None);
    };
    let Some(problem) = error.downcast_ref::<Problem>().filter(|_| ui.can_ask()) else { return Err(error) };
    match ask::instead(problem, arguments, &context.view()?, ui)? {
        Reply::Meant(arguments) => Ok(Some(arguments)),
        Reply::Declined => Err(Declined.into()),
        Reply::NotAsked => Err(error),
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
        let result = context.and_then(|context| run(cli.command, &context, Some(self.list), &mut ui));
        Ok(finish(result, &mut ui))
    }
}

/// Prints any error, and gives the exit status.
fn finish(result: Result<()>, ui: &mut Ui) -> u8 {
    match result.and(ui.flush()) {
        Ok(()) => 0,
        Err(error) if error.is::<ClosedPipe>() => 0,
        Err(error) if error.is::<Reported>() => 1,
        Err(error) if error.is::<Declined>() => 2,
        Err(error) => {
            let mut problem = Problem::from(&error);
            problem.hints.extend(is_damage(&error).then(|| HOW_TO_REPAIR.into()));
            ui.problem(&problem);
            if problem.fault == Fault::Input { 2 } else { 1 }
        }
    }
}

fn run(command: Option<Command>, context: &Context, list: Option<&dyn TaskList>, ui: &mut Ui) -> Result<()> {
    let command = command.unwrap_or_else(|| Command::List(list::Args::default()));
    // The first two report it as a fault, and `status` never warns.
    let mentions_faults = !matches!(command, Command::Tick(_) | Command::Doctor(_) | Command::Status(_));
    if let Some(fault) = context.config_fault() {
        if command.stores_a_reading() {
            return Err(fault.into());
        }
        if mentions_faults && !matches!(command, Command::Complete(_) | Command::Completions(_) | Command::Sync(_)) {
            ui.warning(format!("{fault}; the default stands in for that"));
        }
    }
    let reads_days_off = command.stores_a_reading() || matches!(command, Command::Holidays(_));
    match command {
        command if command.changes_reminders() => {
            punctual::followed_up(context, || dispatch(command, context, list, ui))?
        }
        command => dispatch(command, context, list, ui)?,
    }
    if let Some(fault) = context.holidays.fault().filter(|_| mentions_faults) {
        ui.warning(format!("{fault}; reminders go by the days off that were last read"));
    }
    if reads_days_off {
        for note in context.holidays.notes() {
            ui.note(note);
        }
    }
    Ok(())
}

fn dispatch(command: Command, context: &Context, list: Option<&dyn TaskList>, ui: &mut Ui) -> Result<()> {
    match command {
        Command::Add(args) => args.run(context, ui),
        Command::Remind(args) => args.run(context, ui),
        Command::When(args) => args.run(context, ui),
        Command::List(args) => args.run(context, ui),
        Command::Show(args) => args.run(context, ui),
        Command::Edit(args) => args.run(context, ui),
        Command::Done(args) => args.run(context, ui),
        Command::Snooze(args) => args.run(context, ui),
        Command::Skip(args) => args.run(context, ui),
        Command::Move(args) => args.run(context, ui),
        Command::Pause(args) => args.run(context, ui),
        Command::Stop(args) => args.run(context, ui),
        Command::Resume(args) => args.run(context, ui),
        Command::Rm(args) => args.run(context, ui),
        Command::Undo(args) => args.run(context, ui),
        Command::Redo(args) => args.run(context, ui),
        Command::Review(args) => args.run(context, ui),
        Command::Today(args) => args.run(context, ui),
        Command::Tomorrow(args) => args.run(context, ui),
        Command::Week(args) => args.run(context, ui),
        Command::Overdue(args) => args.run(context, ui),
        Command::Next(args) => args.run(context, ui),
        Command::Status(args) => args.run(context, ui),
        Command::Agenda(args) => args.run(context, ui),
        Command::Cal(args) => args.run(context, ui),
        Command::Holidays(args) => args.run(context, ui),
        Command::History(args) => args.run(context, ui),
        Command::Report(args) => args.run(context, ui),
        Command::Tick(args) => args.run(context, ui),
        Command::Install(args) => args.run(context, ui),
        Command::Uninstall(args) => args.run(context, ui),
        Command::Doctor(args) => args.run(context, ui),
        Command::Sync(args) => punctual::around(context, || args.run(context, list, ui)),
        Command::Phone(args) => args.run(context, ui),
        Command::Follow(args) => args.run(context, ui),
        Command::Unfollow(args) => args.run(context, ui),
        Command::Open(args) => args.run(context, ui),
        Command::Import(args) => args.run(context, ui),
        Command::Export(args) => args.run(context, ui),
        Command::Completions(args) => args.run(ui),
        Command::Complete(args) => args.run(context, ui),
        Command::Popup(args) => args.run(context),
    }
}
