//! `install`, `uninstall` and `doctor`.

use std::process::Command;

use crate::home::{Home, NUDJ, Ran};

const AWKWARD: &str = "my 100% \\%d 'own' \"$HOME\" \\\\ ;/r.db";

/// The command of a crontab line as Debian's cron hands it to the shell: up to the first bare `%`, with `\%` and `\\`
/// unescaped.
fn as_cron_runs_it(line: &str) -> String {
    let (mut command, mut chars) = (String::new(), line.strip_prefix("* * * * * ").unwrap().chars().peekable());
    while let Some(c) = chars.next().filter(|c| *c != '%') {
        command.push(chars.next_if(|next| c == '\\' && matches!(next, '%' | '\\')).unwrap_or(c));
    }
    command
}

/// Doctor's channel checks run in a bare environment, so they get the test's own bus from the config file.
fn doctor(home: &Home, more_config: &str) -> Ran {
    home.config(&format!("bus_address = \"unix:path={}\"\n{more_config}", home.path("bus").display()));
    home.run("doctor")
}

#[test]
fn install_adds_one_crontab_line_and_uninstall_takes_only_that_out() {
    let home = Home::new();
    let theirs = b"MAILTO=me\n# caf\xe9\n\n0 3 * * * nudj export > backup\n";
    home.write("crontab", theirs);
    home.ok("install --dry-run").says("tick --linger --quiet");
    assert!(!home.db().exists());
    home.ok("install").says("added to the crontab").says("created");
    let installed = std::fs::read(home.path("crontab")).unwrap();
    assert!(installed.starts_with(theirs) && installed.len() > theirs.len());
    home.ok("install").says("nothing changed");
    assert_eq!(std::fs::read(home.path("crontab")).unwrap(), installed);
    home.ok("uninstall").says("removed from the crontab");
    assert_eq!(std::fs::read(home.path("crontab")).unwrap(), theirs);
    assert!(home.db().exists());
}

#[test]
fn a_crontab_that_cannot_be_read_is_not_overwritten() {
    let home = Home::new();
    home.write("crontab", "mine\n");
    home.write("crontab-broken", "");
    home.run("install").exits(1).says("permission denied");
    home.run("uninstall").exits(1).says("permission denied");
    assert_eq!(home.read("crontab"), "mine\n");
}

#[test]
fn the_cron_line_survives_awkward_paths() {
    let home = Home::new();
    home.channel("echo \"$NUDJ_TITLE\" >shown", "");
    home.set("NUDJ_DB", AWKWARD).ok("add Pill now");
    home.ok("install");
    home.set("NUDJ_DB", "").shell(&as_cron_runs_it(&home.read("crontab"))).exits(0);
    assert_eq!(home.read("shown"), "Pill\n");
    home.set("NUDJ_DB", AWKWARD).ok("doctor");
    home.set("NUDJ_DB", "two\nlines").refuses("install").says("cannot be given the path");
}

#[test]
fn a_running_user_manager_gets_a_timer_in_place_of_the_cron_line() {
    let home = Home::new();
    home.run("install --scheduler systemd").exits(1).says("--scheduler cron");
    home.ok("install");
    home.write("manager", "");
    home.ok("install").says("nudj.timer").says("removed from the crontab");
    assert!(home.read("manager").contains("--user daemon-reload\n--user enable --now nudj.timer"));
    home.ok("install").says("nothing changed");
    home.ok("uninstall");
    assert!(!home.path("enabled").exists() && !home.path(".config/systemd/user/nudj.service").exists());
}

#[test]
#[ignore = "needs systemd-analyze"]
fn the_units_pass_systemd_analyze() {
    let home = Home::new();
    home.write("manager", "");
    let program = home.path("100% $mine");
    Ran::of(Command::new("cp").arg(NUDJ).arg(&program)).exits(0);
    Ran::of(home.set("NUDJ_DB", AWKWARD).program(&program).arg("install")).exits(0);
    let verify = "XDG_RUNTIME_DIR=$HOME systemd-analyze --user --man=no --recursive-errors=no verify .config/systemd/user/nudj.*";
    assert_eq!(home.shell(verify).exits(0).stderr, "");
    doctor(&home, "").says("ok       scheduler");
}

#[test]
fn doctor_names_each_problem_with_its_fix() {
    let home = Home::new();
    doctor(&home, "")
        .exits(1)
        .says("problem  database")
        .says("fix: nudj install")
        .says("problem  desktop")
        .says("bus_address");
    assert!(!home.db().exists());
    let program = home.path("moved-away");
    Ran::of(Command::new("cp").arg(NUDJ).arg(&program)).exits(0);
    Ran::of(home.program(&program).arg("install")).exits(0);
    std::fs::remove_file(program).unwrap();
    home.ok("add Pill now");
    home.run("tick");
    let ran = doctor(home.at("01-13 12:00"), "").exits(1).says("no longer exists").says("2 hours ago");
    ran.says("1 overdue reminder").says("problem  failure");
    // The test's own PATH has this program, but a scheduler's does not.
    home.script("bin/only-here", "");
    doctor(&home, "via = [\"command\"]\ncommand = [\"only-here\"]").exits(1).says("problem  command");
}

#[test]
fn doctor_passes_a_working_setup_and_sends_a_test() {
    let home = Home::new();
    home.channel("echo \"$NUDJ_TITLE\" >shown", "");
    home.ok("install");
    home.ok("tick");
    assert!(!home.ok("doctor").stdout.contains("problem") && home.read("shown").is_empty());
    home.ok("add Pill now");
    home.run("tick --via desktop").exits(1).says("cannot reach a notification server");
    home.run("doctor").exits(1).says("problem  failure");
    home.ok("doctor --notify").says("sent a test");
    assert_eq!(home.read("shown"), "nudj test\n");
}

#[test]
fn doctor_finds_a_damaged_database() {
    let home = Home::new();
    home.add_many(300);
    let mut bytes = std::fs::read(home.db()).unwrap();
    let length = bytes.len();
    bytes[length - 4096..].fill(0xff);
    std::fs::write(home.db(), bytes).unwrap();
    doctor(&home, "").exits(1).says("problem  database");
}

#[test]
fn the_units_go_where_the_manager_looks_and_let_popups_outlive_the_tick() {
    let home = Home::new();
    home.write("manager", "");
    home.write("unit-path", format!("{0}/own/systemd/user.control {0}/other\n", home.path("").display()));
    home.set("XDG_CONFIG_HOME", home.path("shell").display()).ok("install");
    let service = home.read("own/systemd/user/nudj.service");
    assert!(service.contains("\nKillMode=process\n") && service.contains("\nSuccessExitStatus=1\n"), "{service}");
    assert!(home.read(".local/share/applications/org.nudj.Reminders.desktop").contains("Name=nudj"));
    assert!(!home.ok("add Tea tomorrow").stderr.contains("install"));
    home.at("01-13 10:11").ok("add Tea tomorrow").says("no tick has run since `nudj install`");
    home.ok("uninstall").says("org.nudj.Reminders.desktop");
    assert!(home.read("manager").contains("reset-failed nudj.service"));
}

#[test]
fn without_a_user_bus_install_leaves_a_live_timer_alone() {
    let home = Home::new();
    home.write("manager", "");
    home.ok("install");
    std::fs::remove_file(home.path("manager")).unwrap();
    home.ok("install").says("the systemd job is left as it is");
    assert!(home.path(".config/systemd/user/nudj.timer").exists());
}

#[test]
fn the_job_keeps_the_link_by_which_the_program_was_run() {
    let home = Home::new();
    std::os::unix::fs::symlink(NUDJ, home.path("bin/nudj")).unwrap();
    for line in ["nudj install --dry-run", "bin/nudj install --dry-run"] {
        home.shell(line).exits(0).says(&format!(" {} --db", home.path("bin/nudj").display()));
    }
}

#[test]
fn doctor_uses_the_managers_environment_and_says_when_the_units_differ() {
    let home = Home::new();
    home.write("manager", "");
    home.script("bin/only-here", "");
    home.ok("install");
    let config = "via = [\"command\"]\ncommand = [\"only-here\"]";
    doctor(&home, config).says("problem  command");
    home.write("manager-environment", format!("PATH={}\n", home.path("bin").display()));
    doctor(&home, config).says("ok       command").says("ok       scheduler");
    let service = ".config/systemd/user/nudj.service";
    home.write(service, home.read(service).replace(" --own-bus", ""));
    doctor(&home, config).says("not as this release would write it").says("nudj install");
}
