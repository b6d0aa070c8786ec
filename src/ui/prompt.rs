//! Asking the user on a terminal: for one of several readings, for one key, or for a line with a preview under it.

use std::fmt;
use std::io::{self, IsTerminal};
use std::sync::{Arc, Mutex};

use anyhow::Result;
use rustyline::completion::Completer;
use rustyline::highlight::Highlighter;
use rustyline::hint::{Hint, Hinter};
use rustyline::history::MemHistory;
use rustyline::validate::{ValidationContext, ValidationResult, Validator};
use rustyline::{Cmd, ConditionalEventHandler, Config, Editor, Event, EventContext, EventHandler, Helper};
use rustyline::{KeyCode, KeyEvent, Modifiers, RepeatCount};

use super::wording::{next_times, schedule_of};
use super::wrap::hang;
use super::{ALERT, Ui};
use crate::base::problem::{Offer, Problem};
use crate::base::text::one_line;
use crate::reminder::Reminder;
use crate::zone::Viewpoint;

/// The user has left a question unanswered, so nothing changed.
#[derive(Debug)]
pub(crate) struct Declined;

impl fmt::Display for Declined {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("nothing changed")
    }
}

impl std::error::Error for Declined {}

/// The reminder that a line would make, or why it would not, and the time at which that was worked out.
pub(crate) type Draft<'a> = &'a dyn Fn(&str) -> Option<(Result<Reminder>, Viewpoint)>;

/// Reads keys and lines. What is typed ahead is kept for the next of them.
pub(crate) struct Keyboard {
    editor: Editor<(), MemHistory>,
    pressed: Arc<Mutex<Option<char>>>,
}

/// Ends the line at the first key.
struct FirstKey(Arc<Mutex<Option<char>>>);

impl ConditionalEventHandler for FirstKey {
    fn handle(&self, event: &Event, _: RepeatCount, _: bool, _: &EventContext) -> Option<Cmd> {
        let KeyEvent(KeyCode::Char(key), Modifiers::NONE) = *event.get(0)? else { return None };
        *self.0.lock().ok()? = Some(key);
        Some(Cmd::AcceptLine)
    }
}

fn editor<H: Helper>() -> Result<Editor<H, MemHistory>> {
    Ok(Editor::with_history(Config::default(), MemHistory::new())?)
}

impl Keyboard {
    pub(crate) fn new() -> Result<Self> {
        Ok(Self { editor: editor()?, pressed: Arc::default() })
    }

    /// Reads one key, and gives a space for Enter. Returns `None` where `line` does.
    pub(crate) fn key(&mut self, prompt: &str) -> Option<char> {
        let handler = EventHandler::Conditional(Box::new(FirstKey(self.pressed.clone())));
        self.editor.bind_sequence(Event::Any, handler);
        let line = self.line(prompt);
        self.editor.unbind_sequence(Event::Any);
        // A terminal that cannot give single keys gives a line.
        let typed = line?.chars().next();
        Some(self.pressed.lock().ok()?.take().or(typed).unwrap_or(' '))
    }

    /// Reads a line. Returns `None` after Ctrl-C or Ctrl-D, or once the terminal is gone.
    pub(crate) fn line(&mut self, prompt: &str) -> Option<String> {
        self.editor.readline(prompt).ok()
    }
}

/// Shows, as the user types, the reminder that the line would add.
struct Previewer<'a> {
    draft: Draft<'a>,
    width: Option<usize>,
}

impl Previewer<'_> {
    /// Returns text to show under the prompt, starting with the line break.
    fn line_below(&self, heading: &str, text: &str) -> String {
        format!("\n{}", hang(heading, &one_line(text), self.width))
    }
}

/// Text that is shown under the line being typed. Unlike a usual hint, no key completes the line with it.
struct Preview(String);

impl Hint for Preview {
    fn display(&self) -> &str {
        &self.0
    }

    fn completion(&self) -> Option<&str> {
        None
    }
}

impl Hinter for Previewer<'_> {
    type Hint = Preview;

    fn hint(&self, line: &str, _: usize, _: &rustyline::Context) -> Option<Preview> {
        if line.trim().is_empty() {
            return Some(Preview("\n  like: call mum tomorrow at 5pm".into()));
        }
        let (draft, view) = (self.draft)(line)?;
        let mut rows = Vec::new();
        match draft {
            Ok(reminder) => {
                let tags: String = reminder.details.tags.iter().map(|tag| format!(" [{tag}]")).collect();
                rows.push(("message   ", format!("{}{tags}", reminder.details.message)));
                rows.push(("schedule  ", schedule_of(&reminder, &view)));
                if let Some(times) = next_times(&reminder, &view) {
                    rows.push(("next      ", times));
                }
            }
            Err(error) => {
                let problem = Problem::from(&error);
                rows.push(("", problem.cause));
                for offer in &problem.offers {
                    rows.push(("  ", described(offer, &view)));
                }
            }
        }
        let mut preview = String::new();
        for (label, text) in rows {
            preview += &self.line_below(&format!("  {label}"), &text);
        }
        Some(Preview(preview))
    }
}

/// Enter does nothing on a line that could only be refused, so that what was typed is not lost.
impl Validator for Previewer<'_> {
    fn validate(&self, context: &mut ValidationContext) -> rustyline::Result<ValidationResult> {
        let line = context.input();
        let Some((Err(error), _)) = (self.draft)(line) else { return Ok(ValidationResult::Valid(None)) };
        let problem = Problem::from(&error);
        // An empty line leaves the prompt, and a refusal that has offers becomes a question.
        if line.trim().is_empty() || !problem.offers.is_empty() {
            return Ok(ValidationResult::Valid(None));
        }
        let mut message = self.line_below("  ", &problem.cause);
        for hint in &problem.hints {
            message += &self.line_below("  ", hint);
        }
        Ok(ValidationResult::Invalid(Some(message)))
    }
}

impl Completer for Previewer<'_> {
    type Candidate = String;
}

impl Highlighter for Previewer<'_> {}

impl Helper for Previewer<'_> {}

fn described(offer: &Offer, view: &Viewpoint) -> String {
    match offer.at {
        Some(at) => format!("{}: {}", offer.label, view.when(at)),
        None => offer.label.clone(),
    }
}

impl Ui {
    /// Whether a person is there to answer.
    pub(crate) fn can_ask(&self) -> bool {
        self.is_terminal && !self.json && io::stdin().is_terminal() && io::stderr().is_terminal()
    }

    /// Asks which of a refusal's offers was meant. Returns its index, or `None` if the user chose none.
    pub(crate) fn choose(&mut self, problem: &Problem, view: &Viewpoint) -> Result<Option<usize>> {
        self.hanging(&self.paint(ALERT, "? "), &one_line(&problem.cause))?;
        for (index, offer) in problem.offers.iter().enumerate() {
            self.hanging(&format!("  {}  ", index + 1), &one_line(&described(offer, view)))?;
        }
        self.flush()?;
        let mut keyboard = Keyboard::new()?;
        while let Some(line) = keyboard.line("Type a number, or Enter for none: ")
            && !line.trim().is_empty()
        {
            if let Ok(number) = line.trim().parse::<usize>()
                && (1..=problem.offers.len()).contains(&number)
            {
                return Ok(Some(number - 1));
            }
        }
        self.note(Declined.to_string());
        Ok(None)
    }

    /// Reads one line, and shows under it what it would add.
    pub(crate) fn compose(&mut self, draft: Draft) -> Result<String> {
        let mut editor = editor()?;
        // The last column is left empty, since terminals differ on where the cursor goes after it.
        editor.set_helper(Some(Previewer { draft, width: self.width().map(|width| width - 1) }));
        match editor.readline("Remind me: ") {
            Ok(line) if !line.trim().is_empty() => Ok(line),
            _ => Err(Declined.into()),
        }
    }
}
