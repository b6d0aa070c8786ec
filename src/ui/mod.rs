//! The only writer to the terminal. Results go to stdout; errors, hints and notes go to stderr.

pub(crate) mod calendar;
mod delivery;
mod history;
mod holidays;
mod journal;
pub(crate) mod json;
pub(crate) mod list;
pub(crate) mod prompt;
pub(crate) mod records;
pub(crate) mod reminders;
mod report;
mod status;
mod table;
pub(crate) mod wording;
mod wrap;

use std::cell::RefCell;
use std::fmt::{self, Display};
use std::io::{self, BufWriter, IsTerminal, Write};

use anstyle::{AnsiColor, Style};
use clap::ColorChoice;
use serde::Serialize;
use textwrap::core::display_width;

use wrap::{hang, hang_whole_end};

use crate::base::problem::{Problem, fail};
use crate::base::text::one_line;

pub(crate) const BOLD: Style = Style::new().bold();
pub(crate) const DIM: Style = Style::new().dimmed();
pub(crate) const GOOD: Style = AnsiColor::Green.on_default();
pub(crate) const ALERT: Style = AnsiColor::Yellow.on_default().bold();
pub(crate) const BAD: Style = AnsiColor::Red.on_default().bold();

/// The global options that decide what is written, and how.
pub(crate) struct OutputOptions {
    pub json: bool,
    pub color: ColorChoice,
    pub verbose: bool,
}

/// Stdout and stderr. Each file of this folder adds the methods that write one kind of result.
pub(crate) struct Ui {
    pub json: bool,
    verbose: bool,
    color: ColorChoice,
    is_colored: bool,
    is_terminal: bool,
    out: BufWriter<Box<dyn Write>>,
    errors: RefCell<Box<dyn Write>>,
    /// How many occurrences `deliver` has written.
    delivered: usize,
}

/// Stdout was closed by its reader, which is no error.
#[derive(Debug)]
pub(crate) struct ClosedPipe;

impl Display for ClosedPipe {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("stdout is closed")
    }
}

impl std::error::Error for ClosedPipe {}

fn uses_color(choice: ColorChoice, stream: &impl anstream::stream::RawStream) -> bool {
    match choice {
        ColorChoice::Auto => anstream::AutoStream::choice(stream) != anstream::ColorChoice::Never,
        choice => choice == ColorChoice::Always,
    }
}

/// A terminal that claims to be narrower than 20 columns is taken to have 20.
fn columns_of(width: terminal_size::Width) -> usize {
    width.0.max(20).into()
}

/// Turns a failed write to stdout into `ClosedPipe`, or into a problem for the user.
fn written(result: io::Result<()>) -> anyhow::Result<()> {
    result.map_err(|error| match error.kind() {
        io::ErrorKind::BrokenPipe => ClosedPipe.into(),
        _ => fail(format!("cannot write the output: {error}")).into(),
    })
}

impl Ui {
    pub(crate) fn new(OutputOptions { json, color, verbose }: OutputOptions) -> Self {
        Self {
            verbose,
            color,
            is_colored: uses_color(color, &io::stdout()),
            is_terminal: io::stdout().is_terminal(),
            ..Self::piped(json, Box::new(io::stdout().lock()), Box::new(io::stderr()))
        }
    }

    /// Makes a `Ui` that writes to the given streams, and not to those of the process.
    pub(crate) fn piped(json: bool, out: Box<dyn Write>, errors: Box<dyn Write>) -> Self {
        Self {
            json,
            verbose: false,
            color: ColorChoice::Never,
            is_colored: false,
            is_terminal: false,
            out: BufWriter::with_capacity(64 * 1024, out),
            errors: RefCell::new(errors),
            delivered: 0,
        }
    }

    pub(crate) fn is_terminal(&self) -> bool {
        self.is_terminal
    }

    /// Styles text for stdout.
    pub(crate) fn paint(&self, style: Style, text: impl Display) -> String {
        if self.is_colored { format!("{style}{text}{style:#}") } else { text.to_string() }
    }

    /// Returns the columns of the terminal, or `None` when stdout is something else.
    fn width(&self) -> Option<usize> {
        if !self.is_terminal {
            return None;
        }
        Some(terminal_size::terminal_size().map_or(80, |(width, _)| columns_of(width)))
    }

    /// Writes a line as it is. The caller has made users' text safe.
    pub(crate) fn line(&mut self, text: impl Display) -> anyhow::Result<()> {
        written(writeln!(self.out, "{text}"))
    }

    /// Writes text that follows a heading, wrapped on a terminal with later lines indented to match.
    pub(crate) fn hanging(&mut self, heading: &str, text: &str) -> anyhow::Result<()> {
        let width = self.width();
        self.line(hang(heading, text, width))
    }

    /// Writes a heading, and under it what was changed.
    pub(crate) fn changes(&mut self, heading: &str, changes: &[String]) -> anyhow::Result<()> {
        self.line(heading)?;
        for change in changes {
            self.line(format_args!("  {}", one_line(change)))?;
        }
        Ok(())
    }

    /// Writes text as it is, with no line break added.
    pub(crate) fn raw(&mut self, text: &str) -> anyhow::Result<()> {
        written(self.out.write_all(text.as_bytes()))
    }

    /// Writes a JSON value, and ends the line.
    pub(crate) fn value(&mut self, value: &impl Serialize) -> anyhow::Result<()> {
        self.part_of_a_value(value)?;
        self.line("")
    }

    /// Writes an array of values that `json::text` has made.
    pub(crate) fn array(&mut self, values: &[String]) -> anyhow::Result<()> {
        self.raw("[")?;
        for (index, value) in values.iter().enumerate() {
            if index > 0 {
                self.raw(",")?;
            }
            self.raw(value)?;
        }
        self.line("]")
    }

    fn part_of_a_value(&mut self, value: &impl Serialize) -> anyhow::Result<()> {
        written(json::write(&mut self.out, value))
    }

    pub(crate) fn flush(&mut self) -> anyhow::Result<()> {
        written(self.out.flush())
    }

    /// Writes a labelled line to stderr, like `note: nothing is overdue`.
    fn aside(&mut self, style: Style, label: &str, text: &str) {
        // Stdout is flushed first, so that the two streams appear in order. An error here shows at the next flush.
        let _ = self.out.flush();
        let label = if uses_color(self.color, &io::stderr()) {
            format!("{style}{label}:{style:#} ")
        } else {
            format!("{label}: ")
        };
        let text = one_line(text);
        let line = match terminal_size::terminal_size_of(io::stderr()) {
            Some((width, _)) => hang_whole_end(&label, &text, columns_of(width)),
            None => format!("{label}{text}"),
        };
        let _ = writeln!(self.errors.get_mut(), "{line}");
    }

    pub(crate) fn note(&mut self, text: impl AsRef<str>) {
        self.aside(ALERT, "note", text.as_ref());
    }

    pub(crate) fn hint(&mut self, text: impl AsRef<str>) {
        self.aside(GOOD, "hint", text.as_ref());
    }

    pub(crate) fn warning(&mut self, text: impl AsRef<str>) {
        self.aside(ALERT, "warning", text.as_ref());
    }

    /// Overwrites one line of progress on a terminal. Empty text clears it.
    pub(crate) fn progress(&self, text: &str) {
        if io::stderr().is_terminal() {
            let _ = write!(io::stderr(), "\r\x1b[K{text}");
        }
    }

    /// Writes an error to stderr: its cause, the input with carets under the part at fault, and its hints.
    pub(crate) fn problem(&mut self, problem: &Problem) {
        self.aside(BAD, "error", &problem.cause);
        if let Some((text, bytes)) = &problem.marked {
            let before = text.get(..bytes.start).unwrap_or_default();
            let marked = text.get(bytes.clone()).unwrap_or_default();
            let indent = " ".repeat(display_width(&one_line(before)));
            let carets = "^".repeat(display_width(&one_line(marked)).max(1));
            let _ = writeln!(self.errors.get_mut(), "  {}\n  {indent}{carets}", one_line(text));
        }
        for hint in &problem.hints {
            self.hint(hint);
        }
    }
}
