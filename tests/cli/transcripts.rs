//! Types each `console` block of the README and the manual into a terminal, and compares what is printed.
//!
//! A line like `# Friday 15 January 2027, 17:00` sets the clock and runs the scheduled tick, and the `#` lines below it
//! are that tick's notifications. With `NUDJ_TEST_REWRITE=1`, the pages are given the real output instead.

use std::fs;
use std::path::Path;

use crate::home::{Home, NUDJ, Ran};

#[derive(Clone, Copy, PartialEq)]
enum Start {
    /// The page is one story.
    Once,
    /// Each section begins with no reminders.
    AtEachHeading,
}

#[test]
#[ignore = "needs script"]
fn the_readme_and_the_tutorial_print_what_they_say() {
    assert!(check("README.md", Start::Once) >= 4);
    assert!(check("docs/tutorial.md", Start::Once) >= 20);
}

#[test]
#[ignore = "needs script"]
fn the_recipes_print_what_they_say() {
    assert!(check("docs/recipes.md", Start::AtEachHeading) >= 25);
}

#[test]
#[ignore = "needs script"]
fn the_examples_of_the_other_pages_print_what_they_say() {
    let pages = ["schedules", "follow-through", "delivery", "following", "import-export", "sync", "phone", "reference"];
    let mut commands = 0;
    for page in pages {
        commands += check(&format!("docs/{page}.md"), Start::AtEachHeading);
    }
    assert!(commands >= 50, "only {commands} commands were found");
}

/// Gives the number of commands that were run.
fn check(page: &str, start: Start) -> usize {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(page);
    let written = fs::read_to_string(&path).unwrap();
    let mut home = None;
    let mut real = String::new();
    let mut commands = 0;
    let mut is_in_a_transcript = false;
    for line in written.lines() {
        if line.starts_with("```") {
            is_in_a_transcript = line == "```console";
            real += &format!("{line}\n");
        } else if !is_in_a_transcript {
            if line.starts_with("## ") && start == Start::AtEachHeading {
                home = None;
            }
            real += &format!("{line}\n");
        } else if let Ok(time) = chrono::NaiveDateTime::parse_from_str(line, "# %A %e %B %Y, %H:%M") {
            real += &format!("{line}\n{}", tick_at(home.get_or_insert_with(installed_home), time));
        } else if let Some(command) = line.strip_prefix("$ ") {
            real += &format!("{line}\n{}", type_into_a_terminal(home.get_or_insert_with(installed_home), command));
            commands += 1;
        }
    }
    if std::env::var_os("NUDJ_TEST_REWRITE").is_some() {
        fs::write(&path, &real).unwrap();
    } else if let Some((written, real)) = written.lines().zip(real.lines()).find(|(written, real)| written != real) {
        panic!("{page} has\n{written}\nwhere nudj prints\n{real}");
    }
    commands
}

fn installed_home() -> Home {
    let home = Home::new();
    std::os::unix::fs::symlink(NUDJ, home.path("bin/nudj")).unwrap();
    home.set("NO_COLOR", 1).set("LANG", "C.UTF-8");
    home.ok("install");
    home.ok("tick --via stdout");
    home
}

fn tick_at(home: &Home, time: chrono::NaiveDateTime) -> String {
    // The home's zone is New York, and summer time does not reach the dates of the examples.
    let shown = home.at(&time.format("%m-%d %H:%M").to_string()).ok("tick --via stdout").stdout;
    shown.lines().map(|line| format!("#   {line}\n")).collect()
}

/// Nothing can be typed in reply, so what would be a question is a refusal.
fn type_into_a_terminal(home: &Home, command: &str) -> String {
    let line = format!("stty cols 80 rows 50; exec </dev/null; {command}");
    let printed = Ran::of(home.program("script").args(["-qec", &line, "/dev/null"])).stdout;
    let printed = printed.replace(home.path("").to_str().unwrap(), "/home/you/");
    let mut screen = String::new();
    for line in printed.lines() {
        // A line of progress is erased, and only what follows it stays on the screen.
        let kept = line.rsplit("\x1b[K").next().unwrap();
        screen += &format!("{}\n", kept.trim_end());
    }
    screen
}
