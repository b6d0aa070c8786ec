//! Tests of the pure parts, which need no process, file or clock.

mod amendment_laws;
mod calendar_rules;
mod cases;
mod engine_laws;
mod ical_round_trip;
#[path = "../support/laws.rs"]
mod laws;
mod layers;
mod meaning;
mod meaning_laws;
mod phrase_laws;
mod phrases;
mod rivals;
mod sentence_laws;
mod support;
mod tidiness;
mod working_days;
#[path = "../support/zones.rs"]
mod zones;
