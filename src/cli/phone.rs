use anstyle::AnsiColor;
use anyhow::Result;
use qrcode::QrCode;
use qrcode::render::unicode::Dense1x2;
use serde_json::json;

use super::flags::program_words;
use super::install::update_the_sync_job;
use crate::app::{phone, sync_job};
use crate::channel::ntfy::Address;
use crate::system::context::Context;
use crate::ui::Ui;

/// Have a phone ring, with Done and Snooze, even while this machine is off
///
/// It makes a random topic on an ntfy server, puts that in the config file, and shows a code for the ntfy app. Run
/// again, it shows the same topic.
#[derive(clap::Args)]
#[command(before_help = examples!("nudj phone", "nudj phone --server https://ntfy.example.org"))]
pub(super) struct Args {
    /// The ntfy server [default: that of the config file, or https://ntfy.sh]
    #[arg(long, value_name = "URL")]
    server: Option<String>,

    /// A command that prints an access token, for a server that needs one
    #[arg(long, value_name = "COMMAND")]
    token_command: Option<String>,
}

/// The link that has the Android app subscribe.
fn link(address: &Address) -> String {
    let url = address.url_of(&address.topic);
    let plain = if url.scheme() == "http" { "?secure=false" } else { "" };
    format!("ntfy://{}{plain}", &url[url::Position::BeforeHost..])
}

impl Args {
    pub(super) fn run(self, context: &Context, ui: &mut Ui) -> Result<()> {
        let token_command = self.token_command.as_deref().map(program_words).transpose()?;
        let set_up = phone::set_up(self.server.as_deref(), token_command.as_deref(), context)?;
        // The config file has just changed, so it is read again.
        let context = context.later()?;
        let address = &set_up.address;
        let is_installed = update_the_sync_job(&context)?;
        sync_job::push_soon(&context);
        let url = address.url_of(&address.topic);
        let server = address.server();
        if ui.json {
            ui.value(&json!({ "url": url.as_str(), "config": context.config_path }))?;
        } else {
            ui.line("Scan this, or subscribe in the ntfy app to the topic under it. A test message is waiting there.")?;
            print_qr_code(&link(address), ui)?;
            ui.line(url)?;
        }
        if set_up.has_text {
            ui.note(format!(
                "whoever knows that address, and whoever runs {server}, can read your reminders and answer them"
            ));
            ui.hint("to send no message text, put this under [ntfy] in the config file: text = false");
        } else {
            ui.note(format!("whoever knows that address, and whoever runs {server}, can see when your reminders ring and answer them"));
        }
        if !set_up.do_buttons_work {
            ui.warning("the buttons will not work, as the server takes no post without a token and nudj puts none in a message");
            ui.hint("on the server: ntfy access everyone 'TOPIC*' write-only");
        }
        if !is_installed {
            ui.hint("nothing rings until: nudj install");
        }
        Ok(())
    }
}

/// Prints a QR code with its light parts in white on black, so that it can be scanned whatever the terminal's colours.
fn print_qr_code(text: &str, ui: &mut Ui) -> Result<()> {
    let code = QrCode::new(text).map_err(anyhow::Error::msg)?;
    let picture = code.render().dark_color(Dense1x2::Light).light_color(Dense1x2::Dark).build();
    for row in picture.lines() {
        ui.line(ui.paint(AnsiColor::BrightWhite.on(AnsiColor::Black), row))?;
    }
    Ok(())
}
