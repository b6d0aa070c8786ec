//! `nudj phone`, and what `doctor` says of the phone.

use anyhow::Result;
use toml_edit::Array;

use super::compose::Composer;
use super::copies::Wanted;
use super::plan::{Plan, PlanStep};
use super::server_state::ServerState;
use super::sync::check_clocks;
use crate::base::problem::fail;
use crate::channel::Notification;
use crate::channel::ntfy::{Address, Topic};
use crate::reminder::Via;
use crate::store::Access;
use crate::system::config::{ConfigEditor, Ntfy};
use crate::system::context::Context;
use crate::zone::Instant;

const USUAL_SERVER: &str = "https://ntfy.sh";

pub(crate) struct SetUp {
    pub address: Address,
    pub has_text: bool,
    /// Whether the server takes a post with no token, which is how the app's buttons send theirs.
    pub do_buttons_work: bool,
}

/// Sets up a topic and sends a test to it. The config file is written only once the test has gone through.
pub(crate) fn set_up(server: Option<&str>, token_command: Option<&[String]>, context: &Context) -> Result<SetUp> {
    let editor = edited_config(server, token_command, context)?;
    let config = editor.config()?;
    let Some(ntfy) = &config.ntfy else { return Err(fail("ntfy in the config file is not a table").into()) };
    let topic = Topic::connect(ntfy, &context.config_path, None, context.now())?;
    let composer = Composer::new(&topic.address, &config);
    let test = Notification::plain("nudj test", "Reminders can reach you here.", context.now());
    if let Err(outage) = topic.publish(&composer.of_a_bulletin(&test, &[], "")) {
        return Err(outage.problem.hint("for a server that needs a login, add: --token-command COMMAND").into());
    }
    editor.save(&context.config_path)?;
    let mut do_buttons_work = true;
    if ntfy.token_command.is_some() {
        let without_token = Ntfy { token_command: None, ..ntfy.clone() };
        let as_the_app = Topic::connect(&without_token, &context.config_path, None, context.now())?;
        do_buttons_work = as_the_app.publish(&composer.reply("test".into())).is_ok();
    }
    Ok(SetUp { address: topic.address.clone(), has_text: ntfy.text, do_buttons_work })
}

/// The config file with the ntfy channel turned on. A topic that it has already is kept, unless another server is
/// named.
fn edited_config(server: Option<&str>, token_command: Option<&[String]>, context: &Context) -> Result<ConfigEditor> {
    let mut editor = ConfigEditor::of(&context.config_path)?;
    let root = server.unwrap_or(USUAL_SERVER).trim().trim_end_matches('/');
    let scheme = if root.contains("://") { "" } else { "https://" };
    let url = format!("{scheme}{root}/nudj-{}", uuid::Uuid::new_v4().simple());
    let new_root = Address::read(&url)?.root;
    let old_address = context.config().ntfy.as_ref().and_then(|ntfy| Address::read(&ntfy.url).ok());
    let needs_a_new_topic = match old_address {
        Some(old) => server.is_some() && old.root != new_root,
        None => true,
    };
    if needs_a_new_topic {
        // The token and the certificate belong to the old server, and must not go to the new one.
        editor.remove("ntfy", &["token_command", "ca_file"]);
        editor.set(&["ntfy"], "url", url);
    }
    if let Some(command) = token_command {
        editor.set(&["ntfy"], "token_command", Array::from_iter(command));
    }
    let mut via = context.config().via().to_vec();
    if !via.contains(&Via::Ntfy) {
        via.push(Via::Ntfy);
        editor.set(&[], "via", Array::from_iter(via.iter().map(ToString::to_string)));
    }
    Ok(editor)
}

/// Says how far ahead the phone is covered by scheduled copies. It writes nothing.
pub(crate) fn examine(context: &Context) -> Result<String> {
    let topic = super::connect(context, None)?;
    let poll = topic.poll().map_err(|outage| outage.problem)?;
    let server = topic.address.server();
    let state = ServerState::of(&poll, &topic.address);
    if super::config(context)?.ahead.is_zero() {
        return Ok(format!("{server}; with ahead = false, the phone rings only while this machine is on"));
    }
    if state.supports_ids == Some(false) {
        let cause = format!("{server} is too old to call a message off, so the phone rings only while a machine is on");
        return Err(fail(cause).hint("upgrade it to ntfy 2.16 or later, or set ahead = false in [ntfy]").into());
    }
    check_clocks(&poll, context)?;
    let store = crate::app::open(context, Access::Existing)?;
    let wanted = Wanted::read(&store, &topic.address, context)?;
    let published = store.published()?;
    let plan = Plan { wanted: &wanted, server: &state, published: &published, is_up_to_date: true };
    let first_gap = first_unscheduled(&plan);
    let until = context.view()?.when(first_gap.unwrap_or(wanted.horizon));
    let rest = if first_gap.is_some() { "; the next syncs schedule more, as far as the day's quota goes" } else { "" };
    Ok(format!("{server}; with this machine off, the phone is covered until {until}{rest}"))
}

/// The time of the soonest notification whose copy is not on the server.
fn first_unscheduled(plan: &Plan) -> Option<Instant> {
    let mut times = Vec::new();
    for step in plan.steps(&[]) {
        if let PlanStep::Schedule(copy) = step {
            times.push(copy.at);
        }
    }
    times.into_iter().min()
}
