//! Which notification server is running, what it can do, and whether it is in do-not-disturb.

use std::io::ErrorKind;
use std::process::{Command, Stdio};

use serde::Serialize;
use zbus::{Connection, DynamicType, Message, OwnedVariant};

use crate::channel::{Refusal, Rejection};

pub const NAME: &str = "org.freedesktop.Notifications";
const PATH: &str = "/org/freedesktop/Notifications";

pub struct Server {
    pub name: String,
    pub version: String,
    pub family: Family,
    pub has_buttons: bool,
    pub has_markup: bool,
    /// Known only of the servers that would discard a notification.
    is_undisturbed: bool,
}

/// The servers that need something of their own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    Plasma,
    Xfce,
    Mate,
    Swaync,
    Other,
}

impl Server {
    pub fn ask() -> Result<Self, Rejection> {
        zbus::block_on(async {
            let bus = Connection::session().await.map_err(no_bus)?;
            let ask = async |method| call(&bus, (NAME, PATH, NAME), method, &()).await.map_err(no_server);
            let capabilities: Vec<String> = ask("GetCapabilities").await?.body().deserialize().map_err(no_server)?;
            let (name, vendor, version, _specification): (String, String, String, String) =
                ask("GetServerInformation").await?.body().deserialize().map_err(no_server)?;
            let family = match (name.as_str(), vendor.as_str()) {
                ("Plasma", _) | (_, "KDE") => Family::Plasma,
                ("Xfce Notify Daemon", _) | (_, "Xfce") => Family::Xfce,
                (_, "MATE") => Family::Mate,
                ("SwayNotificationCenter", _) => Family::Swaync,
                _ => Family::Other,
            };
            let can = |capability: &str| capabilities.iter().any(|own| own == capability);
            let is_undisturbed = is_undisturbed(family, &bus).await == Some(true);
            Ok(Self {
                name,
                version,
                family,
                has_buttons: can("actions"),
                has_markup: can("body-markup"),
                is_undisturbed,
            })
        })
    }

    /// Whether it would accept a notification and never show it.
    pub fn would_discard(&self, is_urgent: bool) -> bool {
        self.is_undisturbed && (!is_urgent || self.family == Family::Mate)
    }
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
        Family::Swaync | Family::Other => return None,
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
            Refusal::NoDesktop.because(format!("{UNREACHABLE}: no desktop session is running"))
        }
        _ => format!("{UNREACHABLE}: {error}").into(),
    }
}

fn no_server(error: zbus::Error) -> Rejection {
    match zbus::fdo::Error::from(error) {
        zbus::fdo::Error::ServiceUnknown(_) => {
            Refusal::NoDesktop.because(format!("{UNREACHABLE}: no desktop is running one"))
        }
        error => format!("{UNREACHABLE}: {error}").into(),
    }
}
