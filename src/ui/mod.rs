//! The only writer to the terminal. Results go to stdout; errors, hints and notes go to stderr.

pub mod calendar;
mod delivery;
mod history;
mod holidays;
mod journal;
pub mod json;
pub mod list;
pub mod prompt;
pub mod records;
pub mod reminders;
mod report;
mod status;
mod table;

use std::cell::RefCell;
use std::fmt::{self, Display};
use std::io::{self, BufWriter, IsTerminal, Write};

use anstyle::{AnsiColor, Style};
use clap::ColorChoice;
use serde::Serialize;
use textwrap::core::display_width;

use crate::base::problem::{Problem, fail};
use crate::base::text::one_line;

pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const GOOD: Style = AnsiColor::Green.on_default();
pub const ALERT: Style = AnsiColor::Yellow.on_default().bold();
pub const BAD: Style = AnsiColor::Red.on_default().bold();

pub struct Ui {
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
pub struct ClosedPipe;

impl Display for ClosedPipe {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("stdout is closed")
    }
}

impl std::error::Error for ClosedPipe {}

fn colors(choice: ColorChoice, stream: &impl anstream::stream::RawStream) -> bool {
    match choice {
        ColorChoice::Auto => anstream::AutoStream::choice(stream) != anstream::ColorChoice::Never,
        choice => choice == ColorChoice::Always,
    }
}

fn written(result: io::Result<()>) -> anyhow::Result<()> {
    result.map_err(|error| match error.kind() {
        io::ErrorKind::BrokenPipe => ClosedPipe.into(),
        _ => fail(format!("cannot write the output: {error}")).into(),
    })
}

impl Ui {
    pub fn new(json: bool, color: ColorChoice, verbose: bool) -> Self {
        Self {
            verbose,
            color,
            is_colored: colors(color, &io::stdout()),
            is_terminal: io::stdout().is_terminal(),
            ..Self::piped(json, Box::new(io::stdout().lock()), Box::new(io::stderr()))
        }
    }

    /// One that writes elsewhere than to the streams of the process.
    pub fn piped(json: bool, out: Box<dyn Write>, errors: Box<dyn Write>) -> Self {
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

    pub fn is_terminal(&self) -> bool {
        self.is_terminal
    }

    /// Styles text for stdout.
    pub fn paint(&self, style: Style, text: impl Display) -> String {
        if self.is_colored { format!("{style}{text}{style:#}") } else { text.to_string() }
    }

    /// The columns of the terminal, or `None` when stdout is something else.
    fn width(&self) -> Option<usize> {
        self.is_terminal.then(|| terminal_size::terminal_size().map_or(80, |(width, _)| width.0.max(20).into()))
    }

    /// Writes a line as it is. The caller has made users' text safe.
    pub fn line(&mut self, text: impl Display) -> anyhow::Result<()> {
        written(writeln!(self.out, "{text}"))
    }

    /// Writes text that follows a heading, wrapped on a terminal with later lines indented to match.
    pub fn hanging(&mut self, heading: &str, text: &str) -> anyhow::Result<()> {
        let width = self.width();
        self.line(hang(heading, text, width))
    }

    /// Writes a heading, and under it what was changed.
    pub fn changes(&mut self, heading: &str, changes: &[String]) -> anyhow::Result<()> {
        self.line(heading)?;
        changes.iter().try_for_each(|change| self.line(format_args!("  {}", one_line(change))))
    }

    pub fn raw(&mut self, text: &str) -> anyhow::Result<()> {
        written(self.out.write_all(text.as_bytes()))
    }

    pub fn value(&mut self, value: &impl Serialize) -> anyhow::Result<()> {
        self.part_of_a_value(value)?;
        self.line("")
    }

    /// Writes an array of values that `json::text` has made.
    pub fn array(&mut self, values: &[String]) -> anyhow::Result<()> {
        self.raw("[")?;
        for (index, value) in values.iter().enumerate() {
            self.raw(if index == 0 { "" } else { "," })?;
            self.raw(value)?;
        }
        self.line("]")
    }

    fn part_of_a_value(&mut self, value: &impl Serialize) -> anyhow::Result<()> {
        written(json::write(&mut self.out, value))
    }

    pub fn flush(&mut self) -> anyhow::Result<()> {
        written(self.out.flush())
    }

    fn aside(&mut self, style: Style, label: &str, text: &str) {
        // What was written before it should be read before it. An error here shows at the next flush.
        let _ = self.out.flush();
        let label =
            if colors(self.color, &io::stderr()) { format!("{style}{label}:{style:#} ") } else { format!("{label}: ") };
        let width = terminal_size::terminal_size_of(io::stderr()).map(|(width, _)| width.0.max(20).into());
        let text = one_line(text);
        let _ = writeln!(
            self.errors.get_mut(),
            "{}",
            width.map_or_else(|| format!("{label}{text}"), |width| hang_whole_end(&label, &text, width))
        );
    }

    pub fn note(&mut self, text: impl AsRef<str>) {
        self.aside(ALERT, "note", text.as_ref());
    }

    pub fn hint(&mut self, text: impl AsRef<str>) {
        self.aside(GOOD, "hint", text.as_ref());
    }

    pub fn warning(&mut self, text: impl AsRef<str>) {
        self.aside(ALERT, "warning", text.as_ref());
    }

    /// Overwrites one line of progress on a terminal. Empty text clears it.
    pub fn progress(&self, text: &str) {
        if io::stderr().is_terminal() {
            let _ = write!(io::stderr(), "\r\x1b[K{text}");
        }
    }

    pub fn problem(&mut self, problem: &Problem) {
        self.aside(BAD, "error", &problem.cause);
        if let Some((text, bytes)) = &problem.marked {
            let width = |text: Option<&str>| display_width(&one_line(text.unwrap_or_default()));
            let (indent, length) = (width(text.get(..bytes.start)), width(text.get(bytes.clone())).max(1));
            let _ =
                writeln!(self.errors.get_mut(), "  {}\n  {}{}", one_line(text), " ".repeat(indent), "^".repeat(length));
        }
        problem.hints.iter().for_each(|hint| self.hint(hint));
    }
}

/// What follows the last colon is often to be copied and typed, so it is never broken.
fn hang_whole_end(heading: &str, text: &str, width: usize) -> String {
    let Some((start, end)) = text.rsplit_once(": ") else { return hang(heading, text, Some(width)) };
    let wrapped = hang(heading, &format!("{start}:"), Some(width));
    let used = wrapped.lines().last().map_or(0, display_width);
    if used + 1 + display_width(end) <= width {
        format!("{wrapped} {end}")
    } else {
        format!("{wrapped}\n{:indent$}{end}", "", indent = display_width(heading))
    }
}

fn hang(heading: &str, text: &str, width: Option<usize>) -> String {
    let indent = " ".repeat(display_width(heading));
    let wrapped = match width {
        Some(width) => textwrap::fill(
            text,
            textwrap::Options::new(width.saturating_sub(indent.len()).max(10))
                .word_splitter(textwrap::WordSplitter::NoHyphenation),
        ),
        None => text.to_owned(),
    };
    format!("{heading}{}", wrapped.replace('\n', &format!("\n{indent}")))
}
