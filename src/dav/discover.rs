//! Finds the task lists behind an address that is not one (RFC 6764).

use url::Url;

use super::http::within_origin;
use super::xml::{Multistatus, Response};
use super::{List, Outage};
use crate::base::problem::{fail, refuse};
use crate::base::text::shorten;

const PROPERTIES: &str = "<resourcetype/><displayname/><current-user-principal/><C:calendar-home-set/>\
                          <C:supported-calendar-component-set/>";

impl List {
    /// Passes if its address is that of a task list. Otherwise the refusal has the lists to choose from.
    pub(super) fn check_that_it_takes_tasks(&self) -> Result<(), Outage> {
        let (_, own) = self.describe(&self.url, "0")?;
        if own.first().is_some_and(|own| own.is_calendar && own.takes_tasks) {
            return Ok(());
        }
        let (lists, url) = (self.discover()?, &self.url);
        if lists.is_empty() {
            let problem = fail(format!("there is no task list at {url}, and the server names none"));
            return Err(problem.hint("check the url, or make a task list in the server's own pages or an app").into());
        }
        let mut problem =
            refuse(format!("{url} is not a task list; choose one of these for [sync] in the config file"));
        problem.hints = lists;
        Err(problem.into())
    }

    /// Has no responses if the server does not know the address.
    fn describe(&self, url: &Url, depth: &str) -> Result<(Url, Vec<Response>), Outage> {
        let reply = self.properties(url, depth, PROPERTIES)?;
        let responses = Multistatus::read(&reply).map(|all| all.responses).unwrap_or_default();
        Ok((reply.url, responses))
    }

    fn follow(&self, from: &Url, link: fn(Response) -> Option<String>) -> Result<Option<Url>, Outage> {
        let (url, responses) = self.describe(from, "0")?;
        Ok(responses.into_iter().find_map(link).map(|href| within_origin(&url, &href)).transpose()?)
    }

    /// A line of the config file for each list.
    fn discover(&self) -> Result<Vec<String>, Outage> {
        let mut principal = None;
        for start in [self.url.as_str(), "/.well-known/caldav", "/"] {
            if principal.is_none() {
                principal = self.follow(&within_origin(&self.url, start)?, |it| it.principal)?;
            }
        }
        let home = principal.map(|principal| self.follow(&principal, |it| it.home)).transpose()?.flatten();
        let (home, responses) = self.describe(home.as_ref().unwrap_or(&self.url), "1")?;
        let line = |list: Response| {
            let title = list.title.map(|title| format!("  # {}", shorten(&title, 60))).unwrap_or_default();
            Some(format!("url = \"{}\"{title}", within_origin(&home, &list.href).ok()?))
        };
        Ok(responses.into_iter().filter(|it| it.is_calendar && it.takes_tasks).filter_map(line).collect())
    }
}
