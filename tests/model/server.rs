//! A task list in memory. Like sabre's, it takes an old token after a restore, and then hides what the restore changed.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;

use nudj::base::problem::fail;
use nudj::dav::{Cursor, Fetched, Listed, Listing, TaskList, Written};
use nudj::net::Outage;

/// Each task's ETag and body, by its name.
pub type Backup = BTreeMap<String, (String, String)>;

#[derive(Clone, Default)]
pub struct Server {
    tasks: RefCell<Backup>,
    /// The name of each task that was written or deleted. A token is a length that this has had.
    writes: RefCell<Vec<String>>,
    /// How many listings have been whole.
    pub whole_listings: Cell<u32>,
    /// If there is a number, the connection drops after so many more replies. A write may have been taken by then.
    pub replies_left: Cell<Option<u32>>,
}

impl Server {
    fn reply<T>(&self, reply: T) -> Result<T, Outage> {
        match self.replies_left.get() {
            Some(0) => return Err(fail("the connection dropped").into()),
            Some(left) => self.replies_left.set(Some(left - 1)),
            None => {}
        }
        Ok(reply)
    }

    pub fn backup(&self) -> Backup {
        self.tasks.borrow().clone()
    }

    pub fn restore(&self, backup: Backup) {
        self.tasks.replace(backup);
    }

    /// Gives the new ETag.
    pub fn write(&self, name: &str, body: &str) -> String {
        self.writes.borrow_mut().push(name.to_owned());
        let etag = format!("\"{}\"", self.writes.borrow().len());
        self.tasks.borrow_mut().insert(name.to_owned(), (etag.clone(), body.to_owned()));
        etag
    }

    fn etag_of(&self, name: &str) -> Option<String> {
        self.tasks.borrow().get(name).map(|(etag, _)| etag.clone())
    }
}

impl TaskList for Server {
    fn address(&self) -> &str {
        "https://example.org/tasks/"
    }

    fn check(&self) -> Result<(), Outage> {
        self.reply(())
    }

    fn list(&self, cursor: &Cursor) -> Result<Listing, Outage> {
        let (names, is_whole) = match cursor {
            Cursor::Token(token) => (self.writes.borrow()[token.parse().unwrap()..].to_vec(), false),
            _ => (self.tasks.borrow().keys().cloned().collect(), true),
        };
        let mut items = BTreeMap::new();
        for name in names {
            let listed = self.etag_of(&name).map_or(Listed::Gone, |etag| Listed::Present(Some(etag)));
            items.insert(name, listed);
        }
        self.whole_listings.set(self.whole_listings.get() + u32::from(is_whole));
        self.reply(Listing { items, is_whole, cursor: Cursor::Token(self.writes.borrow().len().to_string()) })
    }

    fn fetch(&self, names: &[String]) -> Result<Vec<(String, Fetched)>, Outage> {
        let mut fetched = Vec::new();
        for name in names {
            fetched.push(match self.tasks.borrow().get(name).cloned() {
                Some((etag, body)) => (name.clone(), Fetched::Item { etag: Some(etag), body }),
                None => (name.clone(), Fetched::Gone),
            });
        }
        self.reply(fetched)
    }

    fn put(&self, name: &str, etag: Option<&str>, body: &str) -> Result<Written, Outage> {
        if self.etag_of(name).as_deref() != etag {
            return self.reply(Written::Outdated);
        }
        self.reply(Written::Accepted(Some(self.write(name, body))))
    }

    fn delete(&self, name: &str, etag: &str) -> Result<Written, Outage> {
        if self.etag_of(name).is_some_and(|current| current != etag) {
            return self.reply(Written::Outdated);
        }
        self.tasks.borrow_mut().remove(name);
        self.writes.borrow_mut().push(name.to_owned());
        self.reply(Written::Accepted(None))
    }
}
