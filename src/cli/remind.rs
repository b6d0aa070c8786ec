use anyhow::Result;

use super::flags::{DetailFlags, ScheduleFlags};
use super::{add, sentence};
use crate::app::add::Add;
use crate::phrase;
use crate::system::context::Context;
use crate::ui::Ui;

/// Add a reminder from one sentence
///
/// The words that say when are the schedule, and the rest is the message. If that is not clear, it asks, or is refused
/// with the `nudj add` command to type.
#[derive(clap::Args)]
#[command(before_help = examples!(
    "nudj remind me to water the plants every 3 days",
    "nudj remind me in 20 minutes to check the oven",
))]
pub(super) struct Args {
    /// The sentence, from "me" on; it needs no quotes
    #[arg(required = true)]
    words: Vec<String>,

    #[command(flatten)]
    schedule: ScheduleFlags,

    #[command(flatten)]
    details: DetailFlags,
}

impl Args {
    pub(super) fn run(self, context: &Context, ui: &mut Ui) -> Result<()> {
        let words = self.words.join(" ");
        let says_me = words.split_whitespace().next().is_some_and(|first| first.eq_ignore_ascii_case("me"));
        let text = format!("{} {words}", if says_me { "remind" } else { "remind me" });
        let setting = context.setting()?;
        let mut sentence = phrase::split(&text, &setting).map_err(|unsplit| sentence::refusal(unsplit, &setting))?;
        if self.schedule.rrule.is_some() {
            sentence.schedule.get_or_insert_default();
        }
        let add = Add { schedule: self.schedule.into(), details: self.details.into(), key: None };
        let added = add.run(&sentence, context).map_err(|error| sentence::explain(error, &sentence, context))?;
        add::print(&added, context, ui)?;
        add::print_notes_on(&added, context, ui)
    }
}
