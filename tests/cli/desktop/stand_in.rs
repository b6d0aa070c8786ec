//! A notification server that can go by another's name. Like GNOME, it tells only the sender of a press, and lets only
//! the sender close a popup.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use futures_lite::StreamExt;
use zbus::message::Type;
use zbus::{Connection, Message, MessageStream, OwnedVariant, Variant};

use crate::deadline::{in_time, wait_for};
use crate::home::Home;

const NAME: &str = "org.freedesktop.Notifications";
const PATH: &str = "/org/freedesktop/Notifications";

#[derive(Clone, Debug)]
pub struct Popup {
    pub sender: String,
    pub title: String,
    pub body: String,
    pub icon: String,
    /// Keys and labels, in turn.
    pub actions: Vec<String>,
    /// Those that are text.
    pub hints: HashMap<String, String>,
    pub timeout: i32,
    pub is_open: bool,
}

#[derive(Default)]
struct State {
    popups: Vec<Popup>,
    is_inhibited: bool,
    is_locked: bool,
}

pub struct Server {
    bus: Connection,
    state: Arc<Mutex<State>>,
}

impl Server {
    pub fn gnome(home: &Home) -> Self {
        Self::start(home, ("gnome-shell", "GNOME"), &["actions", "body"])
    }

    pub fn start(home: &Home, identity: (&'static str, &'static str), capabilities: &'static [&'static str]) -> Self {
        let address = format!("unix:path={}", home.path("bus").display());
        let (bus, mut calls) = in_time(move || connect(&address)).expect("the bus did not answer");
        let server = Self { bus: bus.clone(), state: Arc::default() };
        let state = server.state.clone();
        std::thread::spawn(move || {
            zbus::block_on(async {
                while let Some(Ok(call)) = calls.next().await {
                    if call.message_type() == Type::MethodCall {
                        // The caller may have been killed.
                        let _ = answer(&bus, &call, &state, identity, capabilities).await;
                    }
                }
            })
        });
        server
    }

    /// All that it was sent, oldest first.
    pub fn popups(&self) -> Vec<Popup> {
        self.state.lock().unwrap().popups.clone()
    }

    /// Waits until the open popups have these titles.
    #[track_caller]
    pub fn shows(&self, titles: &[&str]) {
        wait_for(|| self.popups().iter().filter(|popup| popup.is_open).map(|popup| &popup.title).eq(titles));
    }

    pub fn lock(&self, is_locked: bool) {
        self.state.lock().unwrap().is_locked = is_locked;
    }

    pub fn inhibit(&self, is_inhibited: bool) {
        self.state.lock().unwrap().is_inhibited = is_inhibited;
    }

    /// Presses a button of the nth popup, twice as GNOME 43 does, until its process has heard.
    pub fn press(&self, index: usize, key: &str) {
        wait_for(|| {
            for _ in 0..2 {
                self.tell(index, "ActionInvoked", (index as u32 + 1, key.to_owned()));
            }
            !self.popups()[index].is_open
        });
    }

    /// Closes the nth popup, until its process has heard and ended. The reason is 1 for an expiry, and 2 for the user.
    pub fn close(&self, index: usize, reason: u32, home: &Home) {
        let processes = home.processes("__popup");
        self.state.lock().unwrap().popups[index].is_open = false;
        wait_for(|| {
            self.tell(index, "NotificationClosed", (index as u32 + 1, reason));
            home.processes("__popup") < processes
        });
    }

    fn tell(
        &self,
        index: usize,
        signal: &'static str,
        body: impl serde::Serialize + zbus::DynamicType + Send + 'static,
    ) {
        let sender = self.popups()[index].sender.clone();
        let bus = self.bus.clone();
        in_time(move || zbus::block_on(bus.emit_signal(Some(sender.as_str()), PATH, NAME, signal, &body)).unwrap())
            .expect("the bus did not take a signal");
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let bus = self.bus.clone();
        in_time(move || zbus::block_on(bus.close()).is_ok());
    }
}

/// Takes the server's names on the bus, and gives the calls that come to them.
fn connect(address: &str) -> (Connection, MessageStream) {
    let bus = zbus::block_on(zbus::connection::Builder::address(address).build()).unwrap();
    let calls = MessageStream::from(&bus);
    let daemon = Some("org.freedesktop.DBus");
    for name in [NAME, "org.freedesktop.ScreenSaver"] {
        zbus::block_on(bus.call_method(daemon, "/", daemon, "RequestName", &(name, 0u32))).unwrap();
    }
    (bus, calls)
}

type Notify = (String, u32, String, String, String, Vec<String>, HashMap<String, OwnedVariant>, i32);

async fn answer(
    bus: &Connection,
    call: &Message,
    state: &Mutex<State>,
    (name, vendor): (&str, &str),
    capabilities: &[&str],
) -> zbus::Result<()> {
    let header = call.header();
    let sender = header.sender().unwrap().to_string();
    match header.member().unwrap().as_str() {
        "GetCapabilities" => bus.reply(&header, &capabilities).await,
        "GetServerInformation" => bus.reply(&header, &(name, vendor, "1", "1.2")).await,
        "Get" => {
            let is_inhibited = state.lock().unwrap().is_inhibited;
            bus.reply(&header, &Variant::from(is_inhibited)).await
        }
        "GetActive" => {
            let is_locked = state.lock().unwrap().is_locked;
            bus.reply(&header, &is_locked).await
        }
        "Notify" => {
            let (_, _, icon, title, body, actions, hints, timeout): Notify = call.body().deserialize()?;
            let hints = hints.into_iter().map(|(name, value)| (name, value.try_into().unwrap_or_default())).collect();
            let id = {
                let popups = &mut state.lock().unwrap().popups;
                popups.push(Popup { sender, title, body, icon, actions, hints, timeout, is_open: true });
                popups.len() as u32
            };
            bus.reply(&header, &id).await
        }
        _ => {
            let id: u32 = call.body().deserialize()?;
            {
                let popup = &mut state.lock().unwrap().popups[id as usize - 1];
                popup.is_open &= popup.sender != sender;
            }
            bus.reply(&header, &()).await
        }
    }
}
