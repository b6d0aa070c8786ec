//! The flags that several commands share.

use std::path::Path;
use std::str::FromStr;

use anyhow::Result;
use clap::builder::{PossibleValuesParser, TypedValueParser};

use crate::app::answer::Backlog;
use crate::app::options::{DetailOptions, ScheduleOptions};
use crate::base::problem::{Problem, refuse};
use crate::phrase;
use crate::reminder::Via;
use crate::schedule::{DstGap, ShortMonth};
use crate::system::files::with_home;
use crate::zone::{Instant, Viewpoint};

/// Parses one of some words as a type from the lower layers, which do not depend on clap.
fn one_of<T>(words: &'static [&'static str]) -> impl TypedValueParser<Value = T>
where
    T: FromStr<Err = serde_plain::Error> + Clone + Send + Sync + 'static,
{
    PossibleValuesParser::new(words).try_map(|word| word.parse())
}

pub(super) fn channel() -> impl TypedValueParser<Value = Via> {
    one_of(&["desktop", "stdout", "command", "ntfy"])
}

#[derive(clap::Args, Clone)]
pub(super) struct ScheduleFlags {
    /// Repeat by an RFC 5545 rule; the schedule words then give only the start
    #[arg(long, value_name = "RULE")]
    pub rrule: Option<String>,

    /// Pin the schedule to a zone instead of following the machine's
    #[arg(long, value_name = "ZONE", allow_hyphen_values = true)]
    pub tz: Option<String>,

    /// For a time that a clock change jumps over: tell you and skip it, skip it silently, or shift it to after the
    /// change
    #[arg(long, value_name = "POLICY", value_parser = one_of::<DstGap>(&["tell", "skip", "shift"]))]
    pub dst_gap: Option<DstGap>,

    /// For a month without the day named: tell you and skip it, skip it silently, or use its last day
    #[arg(long, value_name = "POLICY", value_parser = one_of::<ShortMonth>(&["tell", "skip", "last-day"]))]
    pub short_month: Option<ShortMonth>,

    #[command(flatten)]
    pub region: RegionFlag,
}

#[derive(clap::Args, Clone)]
pub(super) struct RegionFlag {
    /// Whose weekend and public holidays to go by, like US or GB-ENG, or none [default: `holidays` in the config file]
    #[arg(long, value_name = "REGION")]
    pub holidays: Option<String>,
}

impl From<ScheduleFlags> for ScheduleOptions {
    fn from(ScheduleFlags { rrule, tz, dst_gap, short_month, region }: ScheduleFlags) -> Self {
        Self { rrule, tz, dst_gap, short_month, holidays: region.holidays }
    }
}

#[derive(clap::Args, Clone)]
pub(super) struct DetailFlags {
    /// Text to show under the message
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    pub note: Option<String>,

    /// A web address for the Open button and `nudj open` [default: the first in the message]
    #[arg(long, value_name = "URL")]
    pub url: Option<String>,

    /// Add a tag, for `list --tag` and `pause --tag`; repeat it for more
    #[arg(long, value_name = "TAG", value_delimiter = ',')]
    pub tag: Vec<String>,

    /// Show it as critical, also in quiet hours and do-not-disturb, and ahead of any digest
    #[arg(long)]
    pub urgent: bool,

    /// Give notice this long before each occurrence, like 7d,1h
    #[arg(long, value_name = "LEADS", value_delimiter = ',')]
    pub warn: Vec<String>,

    /// Repeat the notification this often until `nudj done`, like 10m
    #[arg(long, value_name = "DURATION")]
    pub nag: Option<String>,

    /// Do not nag, whatever `nag` in the config file says
    #[arg(long, conflicts_with = "nag")]
    pub no_nag: bool,

    /// Nag at most this many times for one occurrence
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=100_000))]
    pub nag_limit: Option<u32>,

    /// This long after its time, like 30m, an occurrence neither rings nor waits, and counts as missed
    #[arg(long, value_name = "DURATION")]
    pub expire: Option<String>,

    /// Send it through these channels, in place of the configured ones
    #[arg(long, value_name = "CHANNEL", value_delimiter = ',', value_parser = channel())]
    pub via: Vec<Via>,
}

impl From<DetailFlags> for DetailOptions {
    fn from(DetailFlags { note, url, tag, urgent, warn, nag, no_nag, nag_limit, expire, via }: DetailFlags) -> Self {
        Self { note, url, tag, urgent, warn, nag, no_nag, nag_limit, expire, via }
    }
}

#[derive(clap::Args)]
pub(super) struct BacklogFlags {
    /// Everything that has fired and is not answered, however old
    #[arg(long)]
    waiting: bool,

    /// Everything that has been waiting for longer than this, like 30d
    #[arg(long, value_name = "DURATION")]
    older_than: Option<String>,
}

impl BacklogFlags {
    pub(super) fn read(&self, view: &Viewpoint) -> Result<Backlog, Problem> {
        let Some(text) = &self.older_than else {
            return Ok(if self.waiting { Backlog::Waiting } else { Backlog::NotAsked });
        };
        Ok(Backlog::Before(phrase::read_span(text)?.before(view.now, &view.zone).unwrap_or(Instant::MIN_UTC)))
    }
}

/// Splits the value of a flag into a program and its arguments. No shell will run it, so `~/` is expanded here.
pub(super) fn program_words(command: &str) -> Result<Vec<String>> {
    let mut words = shlex::split(command).unwrap_or_default();
    if words.is_empty() {
        return Err(refuse("that command is empty, or has a quote that is not closed").into());
    }
    for word in &mut words {
        if word.starts_with("~/") {
            *word = with_home(Path::new(word)).to_string_lossy().into_owned();
        }
    }
    Ok(words)
}
