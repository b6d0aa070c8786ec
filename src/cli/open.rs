use anyhow::Result;
use serde_json::json;

use crate::app;
use crate::base::problem::refuse;
use crate::system::browser;
use crate::system::context::Context;
use crate::ui::Ui;

/// Open a reminder's link in the browser
///
/// That is its --url, the link of its event, or the first link in its message.
#[derive(clap::Args)]
#[command(before_help = examples!("nudj open 4", "nudj open standup"))]
pub(super) struct Args {
    /// The reminder, by id or by words of the message
    #[arg(value_name = "ID", required = true)]
    ids: Vec<String>,
}

impl Args {
    pub(super) fn run(self, context: &Context, ui: &mut Ui) -> Result<()> {
        let (reminder, _) = app::history::show(&self.ids, 0, context)?;
        let id = reminder.id;
        let Some(link) = reminder.details.link() else {
            return Err(refuse(format!("#{id} has no link"))
                .hint(format!("to give it one: nudj edit {id} --url URL"))
                .into());
        };
        browser::open(link, &[]).map_err(|problem| problem.hint(format!("the link is {link}")))?;
        if ui.json { ui.value(&json!({ "id": id, "url": link })) } else { ui.line(format_args!("Opened {link}")) }
    }
}
