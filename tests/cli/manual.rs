//! The examples in the help, and the man pages.

use std::fs;
use std::path::PathBuf;

use crate::home::{Home, Ran};

fn man_folder() -> PathBuf {
    PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("man")
}

#[test]
fn every_command_starts_its_help_with_examples_that_parse() {
    let definition = nudj::cli::definition();
    let home = Home::new();
    for command in definition
        .get_subcommands()
        .filter(|command| !command.is_hide_set() && command.get_name() != "help")
        .chain([&definition])
    {
        for example in command.get_before_help().unwrap().to_string().lines().skip(1) {
            let words = shlex::split(example.split(" > ").next().unwrap()).unwrap();
            assert!(definition.clone().try_get_matches_from(&words).is_ok(), "{example}");
            if matches!(command.get_name(), "add" | "when" | "agenda" | "cal") {
                home.ok(example.trim().strip_prefix("nudj").unwrap());
            }
        }
    }
    let help = home.ok("skip --help").stdout;
    assert!(help.find("Examples:").unwrap() < help.find("Usage:").unwrap());
}

#[test]
fn the_help_names_every_command_with_the_everyday_ones_first() {
    let help = Home::new().ok("--help").stdout;
    let definition = nudj::cli::definition();
    for command in definition.get_subcommands().filter(|command| !command.is_hide_set() && command.get_name() != "help")
    {
        let line = format!("\n  {:13}{}", command.get_name(), &command.get_about().unwrap().to_string()[..10]);
        assert!(help.contains(&line), "{line}");
    }
    assert!(help.find("\n  done").unwrap() < help.find("Changing a reminder:").unwrap());
}

#[test]
#[ignore = "needs mandoc"]
fn man_pages_are_clean_under_mandoc() {
    let files = fs::read_dir(man_folder()).unwrap().map(|entry| entry.unwrap().path());
    let ran = Ran::of(std::process::Command::new("mandoc").arg("-Tlint").args(files));
    assert_eq!(ran.exits(0).stdout, "");
}
