//! A task list in memory.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;

use nudj::base::problem::fail;
use nudj::dav::{Cursor, Fetched, Listed, Listing, Outage, TaskList, Written};

#[derive(Clone, Default)]
pub struct Server {
    /// Each task's ETag and body, by its name.
    tasks: RefCell<BTreeMap<String, (String, String)>>,
    writes: Cell<u32>,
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

    fn list(&self, _: &Cursor) -> Result<Listing, Outage> {
        let mut items = BTreeMap::new();
        for (name, (etag, _)) in self.tasks.borrow().iter() {
            items.insert(name.clone(), Listed::Present(Some(etag.clone())));
        }
        self.reply(Listing { items, is_whole: true, cursor: Cursor::Unsupported })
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
        self.writes.set(self.writes.get() + 1);
        let etag = format!("\"{}\"", self.writes.get());
        self.tasks.borrow_mut().insert(name.to_owned(), (etag.clone(), body.to_owned()));
        self.reply(Written::Accepted(Some(etag)))
    }

    fn delete(&self, name: &str, etag: &str) -> Result<Written, Outage> {
        if self.etag_of(name).is_some_and(|current| current != etag) {
            return self.reply(Written::Outdated);
        }
        self.tasks.borrow_mut().remove(name);
        self.reply(Written::Accepted(None))
    }
}
