//! `sync --setup`.

use super::server::Server;
use super::sync;
use crate::home::Home;
use crate::relay::{Relay, reply};
use crate::terminal::Terminal;

const CONFIG: &str = "# Mine.\nclock = 12 # as at home\n";

fn home_with_a_password(server: &Server) -> Home {
    let home = Home::with(&["Call tomorrow"]);
    home.config(CONFIG);
    home.write("password", server.login().1);
    home
}

#[test]
#[ignore = "needs a CalDAV server"]
fn a_script_names_the_list_and_the_config_file_keeps_its_comments() {
    let server = Server::start();
    let (home, relay) = (home_with_a_password(&server), Relay::to(server.port));
    let list = server.list.clone();
    relay.handle(move |request, server| match request.split(' ').nth(1) {
        Some("/.well-known/caldav") => reply(303, &format!("Location: {list}\r\n"), ""),
        Some("/") => reply(404, "", ""),
        _ => server(request),
    });
    let setup = format!("sync --setup http://127.0.0.1:{}", relay.port);
    home.refuses(&setup).says("--user");
    let login = format!("--user {} --password-command 'cat ~/password'", server.login().0);
    home.refuses(&format!("{setup} {login}")).says("--list Tasks");
    let title = uuid::Uuid::new_v4();
    let made = home.json(&format!("{setup} {login} --list {title}"));
    assert_eq!(sync(&[&home]), [(1, 0)]);
    assert_eq!(home.json(&format!("{setup} --list {title}")), made);
    assert!(home.read(".config/nudj/config.toml").starts_with(CONFIG));
}

#[test]
#[ignore = "needs radicale and tmux"]
fn a_terminal_is_asked_for_the_login_and_the_list() {
    let server = Server::radicale("");
    let list = server.make_list();
    for choice in ["1", "2"] {
        let home = home_with_a_password(&server);
        let terminal = Terminal::run(&home, &format!("sync --setup http://127.0.0.1:{}", server.port));
        terminal.shows("User:").types("me").presses("Enter");
        terminal.shows("prints the password").types("cat password").presses("Enter");
        terminal.shows("1  Tasks").shows("2  a new list").types(choice).presses("Enter");
        if choice == "2" {
            terminal.shows("Its title").presses("Enter");
        }
        terminal.shows("exit 0");
        assert_eq!(home.read(".config/nudj/config.toml").contains(&list), choice == "1");
        assert_eq!(sync(&[&home]), [(1, 0)]);
    }
}
