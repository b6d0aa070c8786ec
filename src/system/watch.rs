//! Waiting for a file to change, with no polling.

use std::io;
use std::mem::MaybeUninit;
use std::path::Path;

use rustix::fs::inotify::{self, CreateFlags, WatchFlags};

/// Calls `on_change` from another thread each time the file is written, moved or deleted, until it returns false.
pub fn watch(path: &Path, mut on_change: impl FnMut() -> bool + Send + 'static) -> io::Result<()> {
    let watcher = inotify::init(CreateFlags::CLOEXEC)?;
    inotify::add_watch(&watcher, path, WatchFlags::MODIFY | WatchFlags::DELETE_SELF | WatchFlags::MOVE_SELF)?;
    std::thread::Builder::new().spawn(move || {
        let mut buffer = [MaybeUninit::uninit(); 1024];
        let mut events = inotify::Reader::new(&watcher, &mut buffer);
        while events.next().is_ok() {
            // One call serves for all the events that were read together.
            if events.is_buffer_empty() && !on_change() {
                break;
            }
        }
    })?;
    Ok(())
}
