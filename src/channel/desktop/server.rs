//! Which notification server is running, what it can do, and whether it would show anything now.

use std::io::ErrorKind;
use std::process::{Command, Stdio};
use std::time::Duration;

use serde::Serialize;
use zbus::{Connection, DynamicType, Message, OwnedVariant};

use crate::channel::{Rejection, RejectionKind, Urgency};
use crate::system::child::{self, Limits};

pub(super) const NAME: &str = "org.freedesktop.Notifications";
const PATH: &str = "/org/freedesktop/Notifications";

/// Where a method is called on the bus.
#[derive(Clone, Copy)]
pub(super) struct Endpoint {
    pub name: &'static str,
    path: &'static str,
    interface: &'static str,
}

const fn endpoint(name: &'static str, path: &'static str, interface: &'static str) -> Endpoint {
    Endpoint { name, path, interface }
}

pub(super) const BUS: Endpoint = endpoint("org.freedesktop.DBus", "/org/freedesktop/DBus", "org.freedesktop.DBus");
const NOTIFICATIONS: Endpoint = endpoint(NAME, PATH, NAME);

/// The first of these that is running is asked. GNOME's shell is first, since it answers without starting another
/// process.
const SCREEN_LOCKS: [Endpoint; 6] = [
    endpoint("org.gnome.Shell", "/org/gnome/ScreenSaver", "org.gnome.ScreenSaver"),
    endpoint("org.gnome.ScreenSaver", "/org/gnome/ScreenSaver", "org.gnome.ScreenSaver"),
    endpoint("org.xfce.ScreenSaver", "/org/xfce/ScreenSaver", "org.xfce.ScreenSaver"),
    endpoint("org.mate.ScreenSaver", "/org/mate/ScreenSaver", "org.mate.ScreenSaver"),
    endpoint("org.cinnamon.ScreenSaver", "/org/cinnamon/ScreenSaver", "org.cinnamon.ScreenSaver"),
    endpoint("org.freedesktop.ScreenSaver", "/ScreenSaver", "org.freedesktop.ScreenSaver"),
];

#[derive(Clone)]
pub(crate) struct Server {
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
    /// Whether do-not-disturb is on. Only the servers that would then discard a notification are asked.
    is_undisturbed: bool,
}

/// The servers that need special treatment.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Family {
    Gnome,
    Plasma,
    Xfce,
    Mate,
    Mako,
    Swaync,
    Other,
}

impl Family {
    fn of(name: &str, vendor: &str) -> Self {
        match (name, vendor) {
            ("gnome-shell", _) => Self::Gnome,
            ("Plasma", _) | (_, "KDE") => Self::Plasma,
            ("Xfce Notify Daemon", _) | (_, "Xfce") => Self::Xfce,
            (_, "MATE") => Self::Mate,
            ("mako", _) => Self::Mako,
            ("SwayNotificationCenter", _) => Self::Swaync,
            _ => Self::Other,
        }
    }
}

impl Server {
    pub(super) fn ask() -> Result<Self, Rejection> {
        zbus::block_on(async {
            let bus = Connection::session().await.map_err(no_bus)?;
            match call(&bus, NOTIFICATIONS, "GetCapabilities", &()).await {
                Ok(reply) => Self::describe(&bus, &reply).await.map_err(unreachable),
                Err(_) if has_owner(&bus).await == Ok(false) => Err(none_started()),
                Err(error) => Err(unreachable(error)),
            }
        })
    }

    /// Finds out the rest about a server that has given this reply to `GetCapabilities`.
    async fn describe(bus: &Connection, reply: &Message) -> zbus::Result<Self> {
        let capabilities: Vec<String> = reply.body().deserialize()?;
        let can = |capability: &str| capabilities.iter().any(|own| own == capability);
        let information = call(bus, NOTIFICATIONS, "GetServerInformation", &()).await?;
        let (name, vendor, version, _specification): (String, String, String, String) =
            information.body().deserialize()?;
        let family = Family::of(&name, &vendor);
        let bus_id = call(bus, BUS, "GetId", &()).await?.body().deserialize()?;
        Ok(Self {
            name,
            version,
            bus: bus_id,
            owner: reply.header().sender().map(ToString::to_string).unwrap_or_default(),
            is_locked: is_locked(bus).await == Some(true),
            family,
            has_buttons: can("actions"),
            has_markup: can("body-markup"),
            has_links: can("body-hyperlinks"),
            is_undisturbed: is_undisturbed(family, bus).await == Some(true),
        })
    }

    /// Why a notification has to wait, if it would be accepted and not seen.
    pub(crate) fn holds_back(&self, urgency: Urgency) -> Option<&'static str> {
        let is_urgent = urgency == Urgency::Urgent;
        if self.is_undisturbed && (!is_urgent || self.family == Family::Mate) {
            Some("do not disturb is on")
        } else if self.is_locked && !is_urgent {
            Some("the screen is locked")
        } else {
            None
        }
    }

    /// Whether the server hides a popup without saying so. GNOME does that after four seconds, unless it is urgent.
    pub(crate) fn hides(&self, urgency: Urgency) -> bool {
        self.family == Family::Gnome && urgency == Urgency::Normal
    }

    /// Whether the server exits when it has had nothing to show for a while, as Xfce's does. A new one is then no sign
    /// that popups were lost.
    pub(crate) fn ends_when_idle(&self) -> bool {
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

/// Whether the screen is locked, or `None` if nothing on the bus can say, as under sway.
async fn is_locked(bus: &Connection) -> Option<bool> {
    let names: Vec<String> = call(bus, BUS, "ListNames", &()).await.ok()?.body().deserialize().ok()?;
    let lock = SCREEN_LOCKS.into_iter().find(|lock| names.iter().any(|name| name == lock.name))?;
    call(bus, lock, "GetActive", &()).await.ok()?.body().deserialize().ok()
}

/// Whether do-not-disturb is on, or `None` if that cannot be asked or was never set.
async fn is_undisturbed(family: Family, bus: &Connection) -> Option<bool> {
    let reply = match family {
        Family::Plasma => {
            call(bus, endpoint(NAME, PATH, "org.freedesktop.DBus.Properties"), "Get", &(NAME, "Inhibited")).await
        }
        Family::Xfce => {
            let xfconf = endpoint("org.xfce.Xfconf", "/org/xfce/Xfconf", "org.xfce.Xfconf");
            call(bus, xfconf, "GetProperty", &("xfce4-notifyd", "/do-not-disturb")).await
        }
        Family::Mate => {
            let key = ["get", "org.mate.NotificationDaemon", "do-not-disturb"];
            let mut command = Command::new("gsettings");
            command.args(key).stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null());
            let ended =
                child::run(&mut command, Vec::new(), &Limits { time: Duration::from_secs(2), bytes: 16 }).ok()?;
            let (output, _) = ended.stdout.bytes();
            return Some(output.trim_ascii() == b"true");
        }
        Family::Gnome | Family::Mako | Family::Swaync | Family::Other => return None,
    };
    bool::try_from(reply.ok()?.body().deserialize::<OwnedVariant>().ok()?).ok()
}

async fn call(
    bus: &Connection,
    to: Endpoint,
    method: &str,
    arguments: &(impl Serialize + DynamicType),
) -> zbus::Result<Message> {
    bus.call_method(Some(to.name), to.path, Some(to.interface), method, arguments).await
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
