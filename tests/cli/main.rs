//! Tests through the real binary, each in a home of its own.

mod answers;
mod backlog;
mod backup;
mod channels;
mod coming_back;
mod commands;
mod completions;
mod config;
mod copies;
mod damage;
mod deadline;
mod desktop;
mod editing;
mod everyday;
mod facts;
mod faults;
mod follow_through;
mod following;
mod heads_up;
mod holidays;
mod home;
mod import;
mod install;
mod links;
mod manual;
mod outbox;
mod phone;
mod prompts;
mod relay;
mod restraint;
mod sentences;
mod several;
mod status;
mod sync;
#[path = "../support/tasks_org.rs"]
mod tasks_org;
mod terminal;
mod tick;
mod transcripts;
mod travel;
mod undo;
mod upgrade;
#[path = "../support/zones.rs"]
mod zones;
