//! The machine: its clock, environment, paths, config file, lock file and zone files.

pub mod config;
pub mod context;
pub mod heartbeat;
pub mod zones;
