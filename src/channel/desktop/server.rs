//! Which notification server is running, what it can do, and whether it would show anything now.

use std::io::ErrorKind;
use std::process::{Command, Stdio};

use serde::Serialize;
use zbus::{Connection, DynamicType, Message, OwnedVariant};

use crate::channel::{Rejection, RejectionKind};

pub const NAME: &str = "org.freedesktop.Notifications";
const PATH: &str = "/org/freedesktop/Notifications";

pub(super) const BUS: (&str, &str, &str) = ("org.freedesktop.DBus", "/org/freedesktop/DBus", "org.freedesktop.DBus");

/// Each with its path and its interface. The one that GNOME's shell owns needs no other process to be started.
const SCREEN_LOCKS: [(&str, &str, &str); 6] = [
    ("org.gnome.Shell", "/org/gnome/ScreenSaver", "org.gnome.ScreenSaver"),
    ("org.gnome.ScreenSaver", "/org/gnome/ScreenSaver", "org.gnome.ScreenSaver"),
    ("org.xfce.ScreenSaver", "/org/xfce/ScreenSaver", "org.xfce.ScreenSaver"),
    ("org.mate.ScreenSaver", "/org/mate/ScreenSaver", "org.mate.ScreenSaver"),
    ("org.cinnamon.ScreenSaver", "/org/cinnamon/ScreenSaver", "org.cinnamon.ScreenSaver"),
    ("org.freedesktop.ScreenSaver", "/ScreenSaver", "org.freedesktop.ScreenSaver"),
];

#[derive(Clone)]
pub struct Server {
    pub name: String,
    pub version: String,
    /// The bus's id and the server's name on it. A new login changes the first, and a restart the second.
    pub bus: String,
    pub owner: String,
    pub is_locked: bool,
    pub(super) family: Family,
    pub(super) has_buttons: bool,
    pub(super) has_markup: bool,
    pub(super) has_links: bool,
    /// Known only of the servers that would discard a notification.
    is_undisturbed: bool,
}

/// The servers that need something of their own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    Gnome,
    Plasma,
    Xfce,
    Mate,
    Mako,
    Swaync,
    Other,
}

impl Server {
    pub(super) fn ask() -> Result<Self, Rejection> {
        zbus::block_on(async {
            let bus = Connection::session().await.map_err(no_bus)?;
            let ask = async |method| call(&bus, (NAME, PATH, NAME), method, &()).await;
            let reply = match ask("GetCapabilities").await {
                Err(_) if has_owner(&bus).await == Ok(false) => return Err(none_started()),
                reply => reply.map_err(unreachable)?,
            };
            let capabilities: Vec<String> = reply.body().deserialize().map_err(unreachable)?;
            let information = ask("GetServerInformation").await.and_then(|reply| reply.body().deserialize());
            let (name, vendor, version, _specification): (String, String, String, String) =
                information.map_err(unreachable)?;
            let family = match (name.as_str(), vendor.as_str()) {
                ("gnome-shell", _) => Family::Gnome,
                ("Plasma", _) | (_, "KDE") => Family::Plasma,
                ("Xfce Notify Daemon", _) | (_, "Xfce") => Family::Xfce,
                (_, "MATE") => Family::Mate,
                ("mako", _) => Family::Mako,
                ("SwayNotificationCenter", _) => Family::Swaync,
                _ => Family::Other,
            };
            let can = |capability: &str| capabilities.iter().any(|own| own == capability);
            let id = call(&bus, BUS, "GetId", &()).await.and_then(|reply| reply.body().deserialize());
            Ok(Self {
                name,
                version,
                bus: id.map_err(unreachable)?,
                owner: reply.header().sender().map(ToString::to_string).unwrap_or_default(),
                is_locked: is_locked(&bus).await == Some(true),
                family,
                has_buttons: can("actions"),
                has_markup: can("body-markup"),
                has_links: can("body-hyperlinks"),
                is_undisturbed: is_undisturbed(family, &bus).await == Some(true),
            })
        })
    }

    /// Why a notification has to wait, if it would be accepted and not seen.
    pub fn holds_back(&self, is_urgent: bool) -> Option<&'static str> {
        if self.is_undisturbed && (!is_urgent || self.family == Family::Mate) {
            Some("do not disturb is on")
        } else if self.is_locked && !is_urgent {
            Some("the screen is locked")
        } else {
            None
        }
    }

    /// GNOME takes down a banner that is not urgent after four seconds, and says nothing of that.
    pub fn hides(&self, is_urgent: bool) -> bool {
        self.family == Family::Gnome && !is_urgent
    }

    /// Xfce's ends when it has had nothing to show for a while, so that a new one is no sign of anything lost.
    pub fn ends_when_idle(&self) -> bool {
        self.family == Family::Xfce
    }
}

pub(super) fn is_running() -> Result<bool, Rejection> {
    zbus::block_on(async { has_owner(&Connection::session().await.map_err(no_bus)?).await.map_err(unreachable) })
}

pub(super) fn process_id() -> Result<u32, Rejection> {
    zbus::block_on(async {
        let bus = Connection::session().await.map_err(no_bus)?;
        let reply = call(&bus, BUS, "GetConnectionUnixProcessID", &(NAME,)).await;
        reply.and_then(|reply| reply.body().deserialize()).map_err(unreachable)
    })
}

async fn has_owner(bus: &Connection) -> zbus::Result<bool> {
    call(bus, BUS, "NameHasOwner", &(NAME,)).await?.body().deserialize()
}

/// `None` where nothing says, as under sway.
async fn is_locked(bus: &Connection) -> Option<bool> {
    let names: Vec<String> = call(bus, BUS, "ListNames", &()).await.ok()?.body().deserialize().ok()?;
    let lock = SCREEN_LOCKS.into_iter().find(|(name, ..)| names.iter().any(|owned| owned == name))?;
    call(bus, lock, "GetActive", &()).await.ok()?.body().deserialize().ok()
}

/// `None` where it cannot be asked, or the setting was never made.
async fn is_undisturbed(family: Family, bus: &Connection) -> Option<bool> {
    let reply = match family {
        Family::Plasma => call(bus, (NAME, PATH, "org.freedesktop.DBus.Properties"), "Get", &(NAME, "Inhibited")).await,
        Family::Xfce => {
            let xfconf = ("org.xfce.Xfconf", "/org/xfce/Xfconf", "org.xfce.Xfconf");
            call(bus, xfconf, "GetProperty", &("xfce4-notifyd", "/do-not-disturb")).await
        }
        Family::Mate => {
            let key = ["get", "org.mate.NotificationDaemon", "do-not-disturb"];
            let output = Command::new("gsettings").args(key).stdin(Stdio::null()).output().ok()?;
            return Some(output.stdout.trim_ascii() == b"true");
        }
        Family::Gnome | Family::Mako | Family::Swaync | Family::Other => return None,
    };
    bool::try_from(reply.ok()?.body().deserialize::<OwnedVariant>().ok()?).ok()
}

pub(super) async fn call(
    bus: &Connection,
    (name, path, interface): (&str, &str, &str),
    method: &str,
    arguments: &(impl Serialize + DynamicType),
) -> zbus::Result<Message> {
    bus.call_method(Some(name), path, Some(interface), method, arguments).await
}

const UNREACHABLE: &str = "cannot reach a notification server";

fn no_bus(error: zbus::Error) -> Rejection {
    match &error {
        zbus::Error::Connection(cause, _)
            if matches!(cause.kind(), ErrorKind::NotFound | ErrorKind::ConnectionRefused) =>
        {
            RejectionKind::NoDesktop.because(format!("{UNREACHABLE}: no desktop session is running"))
        }
        _ => unreachable(error),
    }
}

pub(super) fn none_started() -> Rejection {
    RejectionKind::NoDesktop.because(format!("{UNREACHABLE}: no desktop is running one"))
}

fn unreachable(error: zbus::Error) -> Rejection {
    format!("{UNREACHABLE}: {error}").into()
}
