use anyhow::Result;

use super::add::{add, offer_quotes, refuse_sentence};
use super::flags::{DetailFlags, ScheduleFlags};
use crate::phrase;
use crate::system::context::Context;
use crate::ui::Ui;

/// Add a reminder from one sentence
///
/// The schedule is at the start or the end of the sentence, and the rest is the message. If that is not clear, it is
/// refused with the `nudj add` command to type.
#[derive(clap::Args)]
#[command(before_help = examples!(
    "nudj remind me to water the plants every 3 days",
    "nudj remind me in 20 minutes to check the oven",
))]
pub struct Args {
    /// The sentence, from "me" on; it needs no quotes
    #[arg(required = true)]
    words: Vec<String>,

    #[command(flatten)]
    schedule: ScheduleFlags,

    #[command(flatten)]
    details: DetailFlags,
}

impl Args {
    pub fn run(self, context: &Context, ui: &mut Ui) -> Result<()> {
        let words = self.words.join(" ");
        let says_me = words.split_whitespace().next().is_some_and(|first| first.eq_ignore_ascii_case("me"));
        let sentence = format!("{} {words}", if says_me { "remind" } else { "remind me" });
        let sentence = phrase::split(&sentence, &context.setting()?).map_err(refuse_sentence)?;
        add(sentence, &self.schedule.into(), &self.details.into(), false, context, ui).map_err(offer_quotes)
    }
}
