//! The questions of `sync --setup`.

use std::path::PathBuf;

use anyhow::Result;
use serde_json::json;
use url::Url;

use super::flags::program_words;
use crate::app::sync::Setup;
use crate::base::problem::{Offer, refuse};
use crate::base::text::{shell_word, shorten};
use crate::dav::{self, Found};
use crate::system::context::Context;
use crate::ui::Ui;
use crate::ui::prompt::{Declined, Keyboard};

const USUAL_COMMAND: &str = "secret-tool lookup service nudj";
const USUAL_TITLE: &str = "Reminders";

#[derive(clap::Args)]
#[group(skip)]
#[command(next_help_heading = "Setting up")]
pub(super) struct Args {
    /// Find the task lists of this server, and put one in the config file
    #[arg(long = "setup", value_name = "URL", conflicts_with_all = ["dry_run", "force", "resend", "quiet"])]
    pub url: Option<String>,

    /// The user's name on the server
    #[arg(long, value_name = "NAME", requires = "url")]
    user: Option<String>,

    /// A command that prints the password
    #[arg(long, value_name = "COMMAND", requires = "url")]
    password_command: Option<String>,

    /// The title of the list, which is made if the server has none such
    #[arg(long, value_name = "TITLE", requires = "url")]
    list: Option<String>,

    /// The server's own certificate or that of its authority, if the system does not know it
    #[arg(long, value_name = "FILE", requires = "url")]
    ca_file: Option<PathBuf>,
}

/// Asks for a line. An empty one takes the usual answer, or declines if there is none.
fn ask(question: &str, usual: Option<&str>) -> Result<String> {
    let prompt = match usual {
        Some(usual) => format!("{question} [{usual}]: "),
        None => format!("{question}: "),
    };
    let line = Keyboard::new()?.line(&prompt).ok_or(Declined)?;
    match line.trim() {
        "" => Ok(usual.ok_or(Declined)?.to_owned()),
        answer => Ok(answer.to_owned()),
    }
}

impl Args {
    pub(super) fn run(&self, url: &str, context: &Context, ui: &mut Ui) -> Result<()> {
        if let Some(fault) = context.config_fault() {
            return Err(fault.into());
        }
        let url = if url.contains("://") { url.to_owned() } else { format!("https://{url}") };
        let (user, command) = self.login(&dav::checked_url(&url)?, context, ui)?;
        let ca_file = self.ca_file.as_ref().map(std::path::absolute).transpose()?;
        let setup = Setup::new(&url, &user, &command, ca_file.as_ref().and_then(|path| path.to_str()), context)?;
        let list = match setup.named_list()? {
            Some(list) if self.list.is_none() => list,
            _ => self.choose(&setup, context, ui)?,
        };
        setup.save(&list)?;
        if ui.json {
            return ui.value(&json!({ "url": list.as_str(), "config": context.config_path }));
        }
        ui.line(format_args!("Set up: {} now has the list {list}", context.config_path.display()))?;
        ui.hint("to sync now: nudj sync");
        ui.hint("and from then on by itself: nudj install");
        Ok(())
    }

    /// Returns the user and the password command: from the flags, or else from the config file, or else by asking. The
    /// login in the config file is used only for its own server, so that its password goes to no other.
    fn login(&self, url: &Url, context: &Context, ui: &mut Ui) -> Result<(String, Vec<String>)> {
        let is_this_server = |own: &str| dav::checked_url(own).is_ok_and(|own| own.origin() == url.origin());
        let known = context.config().sync.as_ref().filter(|known| is_this_server(&known.url));
        let missing = || {
            refuse("--setup needs --user and --password-command")
                .hint(format!("like: nudj sync --setup {url} --user me --password-command \"{USUAL_COMMAND}\""))
        };
        let user = match (&self.user, known) {
            (Some(user), _) => user.clone(),
            (None, Some(known)) => known.user.clone(),
            (None, None) if ui.can_ask() => ask("User", None)?,
            (None, None) => return Err(missing().into()),
        };
        let command = match (&self.password_command, known) {
            (Some(command), _) => command.clone(),
            (None, Some(known)) => return Ok((user, known.password_command.clone())),
            (None, None) if ui.can_ask() => {
                ui.note(
                    "nudj stores no password; to put one in the keyring: secret-tool store --label nudj service nudj",
                );
                ask("A command that prints the password", Some(USUAL_COMMAND))?
            }
            (None, None) => return Err(missing().into()),
        };
        Ok((user, program_words(&command)?))
    }

    /// Returns the list that `--list` names or that the user picks, and makes it if the server has none such.
    fn choose(&self, setup: &Setup, context: &Context, ui: &mut Ui) -> Result<Url> {
        let found = setup.find()?;
        let Found { lists, .. } = &found;
        if let Some(title) = &self.list {
            return match lists.iter().find(|(_, own)| own.to_lowercase() == title.to_lowercase()) {
                Some((url, _)) => Ok(url.clone()),
                None => setup.make(&found, title),
            };
        }
        let mut problem = refuse("which list is to have the reminders?");
        let offer = |label: String| Offer { label, at: None, typed: None, arguments: Vec::new() };
        for (_, title) in lists {
            problem =
                problem.hint(format!("add: --list {}", shell_word(title))).offer(offer(shorten(title, 60).into()));
        }
        problem = problem.hint("to make one, add --list and a new title").offer(offer("a new list".into()));
        if !ui.can_ask() {
            return Err(problem.into());
        }
        let chosen = ui.choose(&problem, &context.view()?)?.ok_or(Declined)?;
        // The offer after the last list is the new one.
        match lists.get(chosen) {
            Some((url, _)) => Ok(url.clone()),
            None => setup.make(&found, &ask("Its title", Some(USUAL_TITLE))?),
        }
    }
}
