//! The questions, the line with a preview and `review`, in a real terminal of 80 columns.

use serde_json::json;

use crate::deadline::wait_for;
use crate::home::{Home, winter};
use crate::terminal::Terminal;

#[test]
#[ignore = "needs tmux"]
fn a_refusal_with_offers_is_a_question_and_the_options_are_kept() {
    for line in [
        "add call 妈妈 tomorrow at 5 --nag 10m",
        "remind --nag 10m me to call 妈妈 tomorrow at 5",
        "add 'call 妈妈' tomorrow at 5 --nag 10m",
    ] {
        let home = Home::new();
        let terminal = Terminal::run(&home, line);
        terminal.shows("5am: Thu 14 Jan 05:00").shows("5pm: Thu 14 Jan 17:00").shows("Type a number");
        terminal.types("2").presses("Enter").shows("Added #1  call 妈妈").shows("exit 0");
        let added = home.json("show 1");
        assert_eq!((&added["next"], &added["nag"]), (&json!(winter("01-14 17:00")), &json!("10m")));
    }
}

#[test]
#[ignore = "needs tmux"]
fn a_question_that_is_left_changes_nothing_and_json_is_never_asked() {
    for key in ["Enter", "C-c", "C-d"] {
        let home = Home::new();
        Terminal::run(&home, "add Gym tomorrow at 5")
            .shows("Type a number")
            .presses(key)
            .shows("exit 2")
            .shows("whole");
        assert!(!home.db().exists());
    }
    Terminal::run(&Home::new(), "add Gym tomorrow at 5 --json").shows("hint: type").shows("exit 2");
}

#[test]
#[ignore = "needs tmux"]
fn an_ambiguous_name_occurrence_or_command_is_a_question() {
    let home = Home::with(&["'Call mum' friday", "'Flowers for mum' tomorrow", "Pill daily at 8am and 8pm"]);
    let answer = |line: &str, offer: &str, digit: &str| {
        Terminal::run(&home, line).shows(offer).shows("Type a number").types(digit).presses("Enter").shows("exit 0");
    };
    answer("snooze mum 2h", "2  #2 Flowers for mum: Thu 14 Jan 09:00", "2");
    assert_eq!(home.next(2), winter("01-14 11:00"));
    home.tick("01-14 08:00");
    home.at("01-14 18:00");
    answer("done pill", "1  #3: Thu 14 Jan 08:00", "1");
    assert_eq!(home.column("history -n 1", "due"), [winter("01-14 08:00")]);
    answer("buy milk friday", "1  nudj add buy milk friday", "1");
    assert_eq!(home.json("show 4")["message"], "buy milk");
}

#[test]
#[ignore = "needs tmux"]
fn a_bare_add_shows_what_it_would_store_as_it_is_typed() {
    let home = Home::new();
    let terminal = Terminal::run(&home, "add --urgent");
    let message = "薬を飲む".repeat(12);
    terminal.shows("Remind me:").types(&message).shows("schedule  no date");
    terminal.types(" 31 feb").shows("there is no such date").presses("Enter").shows("February run from");
    for _ in 0.."31 feb".len() {
        terminal.presses("BSpace");
    }
    terminal.types("every friday at 5pm").shows("schedule  every Friday at 17:00").shows("next      Fri 15 Jan 17:00");
    assert_eq!(terminal.screen().matches("Remind me:").count(), 1, "{}", terminal.screen());
    terminal.presses("Enter").shows("Added #1").shows("exit 0").shows("whole");
    assert!(!terminal.screen().contains("schedule  "), "{}", terminal.screen());
    let added = home.json("show 1");
    assert_eq!((&added["message"], &added["urgent"]), (&json!(message), &json!(true)));
}

fn home_with_a_backlog() -> Home {
    let home = Home::with(&["'Second 账单' friday", "First tomorrow", "Fourth every saturday", "Fifth 20 Jan"]);
    home.at("01-15 12:00").ok("add Third");
    home.tick("01-21 10:00");
    home
}

#[test]
#[ignore = "needs tmux"]
fn review_takes_the_oldest_first_with_one_key_each() {
    let home = home_with_a_backlog();
    let terminal = Terminal::run(&home, "review");
    terminal.shows("1/5  #2  First").shows("q quit:").types("x").shows("2/5  #1  Second 账单");
    // These are typed ahead, without waiting for their prompts.
    terminal
        .types("udds")
        .shows("3/5  #5  Third")
        .shows("Until when")
        .types("fridy")
        .presses("Enter")
        .shows("unknown word");
    terminal.types("sfriday").presses("Enter").shows("4/5  #3  Fourth").types("k").shows("5/5").types(" ");
    terminal.shows("That was all").types("q").shows("4 answered, 1 left").shows("exit 0").shows("whole");
    assert_eq!(home.column("list --all --waiting", "id"), [4]);
    assert_eq!(home.column("history -n 4", "outcome"), ["skipped", "snoozed", "done", "done"]);
    assert_eq!(home.next(5), winter("01-22 09:00"));
}

#[test]
#[ignore = "needs tmux"]
fn ctrl_c_and_a_closed_terminal_keep_what_was_answered() {
    let home = home_with_a_backlog();
    let terminal = Terminal::run(&home, "review");
    terminal.shows("q quit:").types("d").shows("2/5").presses("C-c").shows("1 answered").shows("whole");
    drop(terminal);
    let terminal = Terminal::run(&home, "--db .local/share/nudj/reminders.db review --config $HOME/none");
    terminal.shows("q quit:").types("d").shows("2/4");
    drop(terminal);
    wait_for(|| home.processes("review") == 0);
    assert_eq!(home.column("list", "id").len(), 3);
    home.refuses("review").says("needs a terminal");
}

#[test]
#[ignore = "needs tmux"]
fn a_line_can_have_a_message_in_quotes_and_options() {
    let home = Home::new();
    let terminal = Terminal::run(&home, "add");
    terminal
        .shows("Remind me")
        .types("\"Send the weekly report\" at 5pm --nag 10m")
        .shows("message   Send the weekly report");
    terminal.presses("Enter").shows("exit 0");
    let added = home.json("show 1");
    assert_eq!((&added["message"], &added["nag"]), (&json!("Send the weekly report"), &json!("10m")));
}
