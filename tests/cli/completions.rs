//! Tab completion.

use crate::home::{Home, NUDJ};
use crate::terminal::Terminal;

fn with_reminders() -> Home {
    let home = Home::new();
    home.ok("add 'Pay rent' monthly --tag home,work:deep --tag 'day trip'");
    home.ok("add 'Pill $(touch owned)' daily --tag health");
    std::os::unix::fs::symlink(NUDJ, home.path("bin/nudj")).unwrap();
    home
}

#[test]
fn the_committed_scripts_are_what_the_command_prints() {
    let home = Home::new();
    for (shell, file) in [("bash", "nudj.bash"), ("zsh", "_nudj"), ("fish", "nudj.fish")] {
        let committed = std::fs::read_to_string(format!("{}/completions/{file}", env!("CARGO_MANIFEST_DIR"))).unwrap();
        assert_eq!(home.ok(&format!("completions {shell}")).stdout, committed);
    }
}

#[test]
fn completing_offers_what_fits_and_never_creates_or_writes_a_database() {
    let empty = Home::new();
    empty.ok("__complete -- nudj done ''");
    assert!(!empty.path(".local").exists());
    let home = with_reminders();
    home.ok("pause 2");
    let before = std::fs::read(home.db()).unwrap();
    let offered = |line: &str| home.ok(&format!("__complete -- nudj {line}")).stdout;
    assert!(offered("sn").starts_with("snooze\t") && offered("add x --urg").starts_with("--urgent\t"));
    assert_eq!(offered("resume ''"), "2\tPill $(touch owned)\n");
    assert_eq!(offered("list --tag he"), "health\t\n");
    assert_eq!(offered("when --tz Europe/Berl"), "Europe/Berlin\t\n");
    assert!(!offered("--db other.db show ''").contains("rent"));
    assert_eq!(std::fs::read(home.db()).unwrap(), before);
}

#[test]
#[ignore = "needs tmux, bash, zsh and fish"]
fn tab_works_in_each_real_shell() {
    let scripts = format!("{}/completions", env!("CARGO_MANIFEST_DIR"));
    let shells = [
        ("bash --norc", format!("source {scripts}/nudj.bash")),
        ("zsh -f", format!("fpath=({scripts} $fpath); autoload compinit; compinit -u")),
        ("fish --no-config", format!("source {scripts}/nudj.fish")),
    ];
    for (shell, setup) in shells {
        let home = with_reminders();
        let terminal = Terminal::open(&home, 120, &[shell]);
        terminal.types(&format!("{setup}; echo is-'ready'")).presses("Enter").shows("is-ready");
        let tab_after = |line: &str| terminal.presses("C-u").types(line).presses("Tab");
        tab_after("nudj age").shows("nudj agenda");
        tab_after("nudj add x --urg").shows("x --urgent");
        tab_after("nudj list --tag he").shows("--tag health");
        tab_after("nudj when --tz Europe/Berl").shows("Europe/Berlin");
        tab_after("nudj list --tag work:de").shows("--tag work:deep");
        tab_after("nudj list --tag \"day t").shows("--tag \"day trip\"");
        tab_after("nudj import ~/.loc").shows("/.local/");
        tab_after("nudj done ").presses("Tab").shows("Pay rent");
        assert!(!home.path("owned").exists());
    }
}
