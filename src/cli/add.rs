use anyhow::Result;
use serde::Serialize;

use super::flags::{DetailFlags, ScheduleFlags};
use super::notes::{note_if_not_running, note_past_warnings, note_quiet_hours, note_silence, print_notes};
use super::sentence;
use crate::app::add::{Add, Added, Effect};
use crate::base::problem::refuse;
use crate::phrase::{self, Sentence};
use crate::reminder::Reminder;
use crate::system::context::Context;
use crate::ui::{Ui, json};
use crate::zone::Viewpoint;

/// Add a reminder
///
/// The schedule is understood whole or asked about: no word of it is passed over. With no time at all, the reminder has
/// no date, and stays in `list` and the daily summary. On a terminal, a bare `nudj add` shows what it would store as
/// you type. nudj-schedule(7) lists what can be typed.
#[derive(clap::Args, Clone)]
#[command(before_help = examples!(
    "nudj add \"Send the status report\" every friday at 5pm",
    "nudj add \"Pills\" daily at 8am and 8pm --nag 10m",
    "nudj add \"Pay rent\" last day of every month --warn 3d",
    "nudj add call mum tomorrow at 5pm +family",
    "nudj add buy milk",
))]
pub(super) struct Args {
    /// What to be reminded of, or a whole sentence; in quotes before a schedule, it is never searched for dates
    message: Option<String>,

    /// The schedule, in English; it needs no quotes
    #[arg(value_name = "WHEN")]
    words: Vec<String>,

    /// The schedule, so that all the other words are the message
    #[arg(long, value_name = "PHRASE", num_args = 1..)]
    when: Vec<String>,

    /// Give it no date, so that all the words are the message
    #[arg(long, conflicts_with_all = ["when", "rrule"])]
    no_date: bool,

    #[command(flatten)]
    schedule: ScheduleFlags,

    #[command(flatten)]
    details: DetailFlags,

    /// If a reminder was added with this key, make that one what this command says
    #[arg(long, value_name = "NAME")]
    key: Option<String>,

    /// Print only its id, and any notes
    #[arg(short, long)]
    quiet: bool,
}

#[derive(Serialize)]
struct AddedJson<'a> {
    #[serde(flatten)]
    reminder: json::ReminderJson<'a>,
    change: Effect,
}

/// A line of the prompt. People type it as they would after `nudj add`, with a message in quotes and with options.
struct Typed {
    first: String,
    words: Vec<String>,
    options: Vec<String>,
}

impl Typed {
    fn read(line: &str) -> Self {
        // A dash at its start would make it an option.
        let line = line.trim_start_matches(['-', ' ']);
        let (quoted, rest) = line.strip_prefix('"').and_then(|rest| rest.split_once('"')).unwrap_or(("", line));
        let options_from = start_of_options(rest);
        // Options with a quote that is not closed stay part of the text.
        let (rest, options) = match shlex::split(&rest[options_from..]) {
            Some(options) => (&rest[..options_from], options),
            None => (rest, Vec::new()),
        };
        if quoted.is_empty() {
            return Self { first: rest.to_owned(), words: Vec::new(), options };
        }
        Self { first: quoted.to_owned(), words: rest.split_whitespace().map(String::from).collect(), options }
    }
}

/// Returns where the first ` --` before a letter is, or the length of the text if it has none.
fn start_of_options(text: &str) -> usize {
    for (at, dashes) in text.match_indices(" --") {
        if text[at + dashes.len()..].starts_with(char::is_alphabetic) {
            return at;
        }
    }
    text.len()
}

impl Args {
    /// On a terminal, asks for the sentence of a bare `add`, and returns it as arguments. Returns `None` if there is
    /// nothing to ask.
    pub(super) fn prompt(&self, context: &Context, ui: &mut Ui) -> Result<Option<Vec<String>>> {
        if self.message.is_some() || !ui.can_ask() {
            return Ok(None);
        }
        let add = self.clone().into_add();
        let line = ui.compose(&|line| self.preview(line, &add, context))?;
        let Typed { first, words, options } = Typed::read(&line);
        Ok(Some([vec![first], words, options].concat()))
    }

    /// Works out the reminder that a line of the prompt would add at this moment.
    fn preview(&self, line: &str, add: &Add, context: &Context) -> Option<(Result<Reminder>, Viewpoint)> {
        let context = context.later().ok()?;
        let Typed { first, words, .. } = Typed::read(line);
        let sentence = Self { words, ..self.clone() }.sentence(&first, &context);
        let reminder = sentence.and_then(|sentence| Ok(add.draft(&sentence, &context)?.reminder));
        Some((reminder, context.view().ok()?))
    }

    pub(super) fn run(self, context: &Context, ui: &mut Ui) -> Result<()> {
        let Some(first) = &self.message else {
            return Err(refuse("there is no message").hint("like: nudj add call mum tomorrow at 5pm").into());
        };
        let sentence = self.sentence(first, context)?;
        let is_as_given = sentence.message == *first;
        let is_quiet = self.quiet;
        let added = match self.into_add().run(&sentence, context) {
            Ok(added) => added,
            Err(error) if is_as_given => return Err(error),
            Err(error) => return Err(sentence::explain(error, &sentence, context)),
        };
        if is_quiet && !ui.json {
            ui.line(added.reminder.id)?;
        } else {
            print(&added, context, ui)?;
        }
        print_notes_on(&added, context, ui)
    }

    /// Splits the arguments into a message and a schedule. `first` is the first of them.
    fn sentence(&self, first: &str, context: &Context) -> Result<Sentence> {
        let words = self.words.join(" ");
        if self.no_date || !self.when.is_empty() {
            let message = if words.is_empty() { first.to_owned() } else { format!("{first} {words}") };
            let schedule = if self.no_date { None } else { Some(self.when.join(" ")) };
            return Ok(Sentence { message, schedule, tags: Vec::new() });
        }
        if self.schedule.rrule.is_some() {
            return Ok(Sentence { message: first.to_owned(), schedule: Some(words), tags: Vec::new() });
        }
        let setting = context.setting()?;
        Ok(phrase::from_arguments(first, &self.words, &setting)
            .map_err(|unsplit| sentence::refusal(unsplit, &setting))?)
    }

    fn into_add(self) -> Add {
        Add { schedule: self.schedule.into(), details: self.details.into(), key: self.key }
    }
}

pub(super) fn print(Added { reminder, effect, .. }: &Added, context: &Context, ui: &mut Ui) -> Result<()> {
    let view = context.view()?;
    if ui.json {
        return ui.value(&AddedJson { reminder: json::reminder(reminder, &view), change: *effect });
    }
    let verb = match effect {
        Effect::Added => "Added ",
        Effect::Updated => "Updated ",
        Effect::Unchanged => "Unchanged ",
    };
    ui.summary(verb, reminder, &view)
}

pub(super) fn print_notes_on(Added { reminder, effect, notes }: &Added, context: &Context, ui: &mut Ui) -> Result<()> {
    let view = context.view()?;
    note_if_not_running(reminder, &view, ui);
    if *effect != Effect::Unchanged {
        print_notes(notes, reminder, ui);
        note_past_warnings(reminder, &view, ui);
        note_quiet_hours(reminder, context, &view, ui)?;
    }
    note_silence(context, &view, ui);
    Ok(())
}
