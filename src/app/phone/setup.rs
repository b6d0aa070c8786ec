//! `nudj phone`, and what `doctor` says of the phone.

use anyhow::Result;
use toml_edit::Array;

use super::board::Board;
use super::compose::Composer;
use super::plan::{Plan, Step};
use super::visit::clock_fault;
use super::wishes::wishes;
use crate::base::problem::{Problem, fail};
use crate::channel::Notification;
use crate::channel::ntfy::{Address, Topic};
use crate::reminder::Via;
use crate::store::Access;
use crate::system::config::{ConfigEditor, Ntfy};
use crate::system::context::Context;

const USUAL_SERVER: &str = "https://ntfy.sh";

pub struct SetUp {
    pub address: Address,
    pub has_text: bool,
    /// The server takes a post with no token, as the app's buttons send one.
    pub do_buttons_work: bool,
}

/// Keeps the topic that there is, unless another server is named. The config file is written once a test has gone through.
pub fn set_up(server: Option<&str>, token_command: Option<&[String]>, context: &Context) -> Result<SetUp> {
    let mut draft = ConfigEditor::of(&context.config_path)?;
    let root = server.unwrap_or(USUAL_SERVER).trim().trim_end_matches('/');
    let scheme = if root.contains("://") { "" } else { "https://" };
    let url = format!("{scheme}{root}/nudj-{}", uuid::Uuid::new_v4().simple());
    let new_root = Address::read(&url)?.root;
    let known = context.config().ntfy.as_ref().and_then(|known| Address::read(&known.url).ok());
    if known.is_none_or(|known| server.is_some() && known.root != new_root) {
        // The token and the certificate are those of the last server.
        draft.remove("ntfy", &["token_command", "ca_file"]);
        draft.set(&["ntfy"], "url", url);
    }
    if let Some(command) = token_command {
        draft.set(&["ntfy"], "token_command", Array::from_iter(command));
    }
    let via = context.config().via();
    if !via.contains(&Via::Ntfy) {
        draft.set(&[], "via", Array::from_iter(via.iter().chain([&Via::Ntfy]).map(ToString::to_string)));
    }
    let config = draft.config()?;
    let ntfy = config.ntfy.as_ref().ok_or_else(|| fail("ntfy in the config file is not a table"))?;
    let connect = |ntfy: &Ntfy| Topic::connect(ntfy, &context.config_path, None, context.now());
    let topic = connect(ntfy)?;
    let composer = Composer::new(&topic.address, &config);
    let test = Notification::plain("nudj test", "Reminders can reach you here.", context.now());
    let hint = "for a server that needs a login, add: --token-command COMMAND";
    topic.publish(&composer.of_a_bulletin(&test, &[], "")).map_err(|outage| outage.problem.hint(hint))?;
    draft.save(&context.config_path)?;
    let do_buttons_work = ntfy.token_command.is_none()
        || connect(&Ntfy { token_command: None, ..ntfy.clone() })?.publish(&composer.reply("test".into())).is_ok();
    Ok(SetUp { address: topic.address.clone(), has_text: ntfy.text, do_buttons_work })
}

/// Says how far ahead the phone is covered. It writes nothing.
pub fn examine(context: &Context) -> Result<String> {
    let topic = super::connect(context, None)?;
    let (poll, server) = (topic.poll().map_err(|outage| outage.problem)?, topic.address.server());
    let board = Board::of(&poll, &topic.address);
    if super::config(context)?.ahead.is_zero() {
        return Ok(format!("{server}; with ahead = false, the phone rings only while this machine is on"));
    }
    if board.knows_ids == Some(false) {
        let cause = format!("{server} is too old to call a message off, so the phone rings only while a machine is on");
        return Err(fail(cause).hint("upgrade it to ntfy 2.16 or later, or set ahead = false in [ntfy]").into());
    }
    clock_fault(&poll, context).map_or(Ok::<_, Problem>(()), Err)?;
    let store = crate::app::open(context, Access::Existing)?;
    let (wishes, published) = (wishes(&store, &topic.address, context)?, store.published()?);
    let steps = Plan { wishes: &wishes, board: &board, published: &published, is_up_to_date: true }.steps(&[]);
    let lacking =
        steps.iter().filter_map(|step| if let Step::Schedule(wish) = step { Some(wish.at) } else { None }).min();
    let until = context.view()?.when(lacking.unwrap_or(wishes.horizon));
    let rest = if lacking.is_some() { "; the next syncs schedule more, as far as the day's quota goes" } else { "" };
    Ok(format!("{server}; with this machine off, the phone is covered until {until}{rest}"))
}
