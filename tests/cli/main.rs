//! Tests through the real binary, each in a home of its own.

mod backup;
mod channels;
mod commands;
mod completions;
mod config;
mod desktop;
mod faults;
mod follow_through;
mod home;
mod ical;
mod install;
mod manual;
mod tick;
mod travel;
#[path = "../support/zones.rs"]
mod zones;
