//! The machine: its clock, environment, paths, config file, lock file and zone files.

pub mod browser;
pub mod child;
pub mod config;
pub mod context;
pub mod files;
pub mod holidays;
pub mod job_file;
pub mod relaunch;
pub mod retry;
pub mod watch;
pub mod zones;

/// The name of the desktop file, without which Plasma keeps no history. It must not be `nudj`: GNOME would match that
/// to the sender, and destroy a notification when the sender exits.
pub const APPLICATION: &str = "org.nudj.Reminders";
