//! Finds the task lists behind an address that is not one (RFC 6764).

use url::Url;

use super::xml::{Multistatus, Response};
use super::{Depth, List, NAMESPACES, rejection};
use crate::base::problem::{fail, refuse};
use crate::base::text::{markup, shorten};
use crate::net::{Outage, within_origin};

const PROPERTIES: &str = "<resourcetype/><displayname/><current-user-principal/><C:calendar-home-set/>\
                          <C:supported-calendar-component-set/>";

/// The task lists of a user.
pub struct Found {
    /// The folder that holds the lists.
    pub home: Url,
    /// The address and the title of each list.
    pub lists: Vec<(Url, String)>,
}

fn is_a_task_list(response: &Response) -> bool {
    response.is_calendar && response.takes_tasks
}

impl List {
    /// Passes if its address is that of a task list. Otherwise the refusal has the lists to choose from.
    pub(super) fn check_that_it_takes_tasks(&self) -> Result<(), Outage> {
        if self.is_a_task_list()? {
            return Ok(());
        }
        let lists = self.discover()?.lists;
        let url = &self.url;
        if lists.is_empty() {
            let problem = fail(format!("there is no task list at {url}, and the server names none"));
            return Err(problem.hint("check the url, or make one with: nudj sync --setup URL").into());
        }
        let mut problem =
            refuse(format!("{url} is not a task list; choose one of these for [sync] in the config file"));
        for (url, title) in lists {
            problem.hints.push(format!("url = \"{url}\"  # {}", shorten(&title, 60)));
        }
        Err(problem.hint("or choose with: nudj sync --setup URL").into())
    }

    pub fn is_a_task_list(&self) -> Result<bool, Outage> {
        let (_, responses) = self.describe(&self.url, Depth::Itself)?;
        Ok(responses.first().is_some_and(is_a_task_list))
    }

    /// The address that a request ends at after redirects, and what the server says of it. There are no responses if
    /// the server does not know the address.
    fn describe(&self, url: &Url, depth: Depth) -> Result<(Url, Vec<Response>), Outage> {
        let reply = self.properties(url, depth, PROPERTIES)?;
        let responses = match Multistatus::read(&reply) {
            Ok(all) => all.responses,
            Err(problem) if reply.status == 500 => return Err(problem.into()),
            Err(_) => Vec::new(),
        };
        Ok((reply.url, responses))
    }

    /// The address that one of the properties of a resource links to.
    fn follow(&self, from: &Url, link: fn(Response) -> Option<String>) -> Result<Option<Url>, Outage> {
        let (url, responses) = self.describe(from, Depth::Itself)?;
        let Some(href) = responses.into_iter().find_map(link) else { return Ok(None) };
        Ok(Some(within_origin(&url, &href)?))
    }

    /// The user's folder of calendars. The server names the user's principal, and that names the folder.
    fn find_home(&self) -> Result<Option<Url>, Outage> {
        for start in [self.url.as_str(), "/.well-known/caldav", "/"] {
            if let Some(principal) = self.follow(&within_origin(&self.url, start)?, |response| response.principal)? {
                return self.follow(&principal, |response| response.home);
            }
        }
        Ok(None)
    }

    /// Finds the user's task lists. If the server names no folder for them, its own address is taken as that folder.
    pub fn discover(&self) -> Result<Found, Outage> {
        let home = self.find_home()?;
        let (home, responses) = self.describe(home.as_ref().unwrap_or(&self.url), Depth::Members)?;
        let mut lists = Vec::new();
        for list in responses.into_iter().filter(is_a_task_list) {
            let Ok(url) = within_origin(&home, &list.href) else { continue };
            let name = url.path().trim_end_matches('/').rsplit('/').next().unwrap_or_default().to_owned();
            lists.push((url, list.title.unwrap_or(name)));
        }
        lists.sort();
        Ok(Found { home, lists })
    }

    /// Makes a task list in a user's folder, and gives its address.
    pub fn make(&self, home: &Url, title: &str) -> Result<Url, Outage> {
        let url = within_origin(home, &format!("{}/{}/", home.path().trim_end_matches('/'), uuid::Uuid::new_v4()))?;
        let kinds =
            r#"<C:supported-calendar-component-set><C:comp name="VTODO"/></C:supported-calendar-component-set>"#;
        let properties = format!("<displayname>{}</displayname>{kinds}", markup(title));
        let xml = format!("<C:mkcalendar {NAMESPACES}><set><prop>{properties}</prop></set></C:mkcalendar>");
        let reply = self.ask("MKCALENDAR", &url, Depth::Itself, &xml)?;
        match reply.status {
            201 => Ok(url),
            507 => Err(rejection(&reply).into()),
            status => Err(fail(format!("the server does not let nudj make a list in {home} ({status})"))
                .hint("check the url, or make a task list in the server's own pages or an app")
                .into()),
        }
    }
}
