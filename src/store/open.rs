//! Opens, creates and migrates the file, and leaves alone one that is not ours.

use std::cell::Cell;
use std::fs::{self, DirBuilder, File, OpenOptions};
use std::io::{self, ErrorKind, Read};
use std::ops::Range;
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::path::Path;
use std::rc::Rc;
use std::time::Duration;

use anyhow::{Context, Result};
use percent_encoding::{NON_ALPHANUMERIC, percent_encode};
use rusqlite::{Connection, OpenFlags, Transaction, TransactionBehavior};

use super::Store;
use super::transaction::prepare_to_write;
use crate::base::problem::fail;
use crate::system::holidays::Holidays;
use crate::system::zones::Zones;

/// Migration n takes `user_version` from n - 1 to n. A released one is never changed.
const MIGRATIONS: [&str; 3] =
    [include_str!("migrations/1.sql"), include_str!("migrations/2.sql"), include_str!("migrations/3.sql")];

const APPLICATION_ID: [u8; 4] = *b"nudj";

/// The length of SQLite's file header, and where two of its fields are.
const HEADER_BYTES: usize = 100;
const USER_VERSION_BYTES: Range<usize> = 60..64;
const APPLICATION_ID_BYTES: Range<usize> = 68..72;
pub(super) const BUSY_TIMEOUT: Duration = Duration::from_secs(30);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Access {
    /// A missing file is created.
    Create,
    /// A missing file is an empty store that keeps nothing.
    Existing,
    /// Like `Existing`, but it never writes or takes a lock. During another process's commit, a read may fail or be out
    /// of date.
    Glance,
}

impl Store {
    pub(crate) fn open(path: &Path, access: Access, zones: Rc<Zones>, holidays: Rc<Holidays>) -> Result<Self> {
        let cannot_open = || format!("cannot open {}", path.display());
        let db = connect(path, access).with_context(cannot_open)?;
        let store = Self {
            db,
            zones,
            holidays,
            known_workdays: Default::default(),
            change: Cell::new(None),
            is_refreshing: Cell::new(false),
        };
        if user_version(&store.db).with_context(cannot_open)? < MIGRATIONS.len() {
            store.migrate(path).context("it could not be upgraded, and is as it was").with_context(cannot_open)?;
        }
        Ok(store)
    }

    /// Brings the file up to the current format. It is one transaction, so that a crash leaves either format whole.
    fn migrate(&self, path: &Path) -> Result<()> {
        prepare_to_write(&self.db)?;
        let transaction = Transaction::new_unchecked(&self.db, TransactionBehavior::Immediate)?;
        // Read again under the lock: another process may have just done this.
        let found = user_version(&self.db)?;
        if found == MIGRATIONS.len() {
            return Ok(());
        }
        // Closing any descriptor of the file would release SQLite's locks, so this one stays open past the commit.
        let _original = if found > 0 { Some(keep_a_copy(path, found)?) } else { None };
        apply_migrations(&self.db, found..MIGRATIONS.len())?;
        if found < 3 {
            self.upgrade_reminders()?;
        }
        Ok(transaction.commit()?)
    }
}

fn connect(path: &Path, access: Access) -> Result<Connection> {
    if access == Access::Create {
        create(path)?;
    }
    let version = version_in_header(path)?;
    let db = match (version, access) {
        (None, Access::Existing | Access::Glance) => Connection::open_in_memory()?,
        (Some(version), Access::Glance) => {
            anyhow::ensure!(version == MIGRATIONS.len(), "it has not been upgraded yet");
            return connect_without_locks(path);
        }
        _ => Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX)?,
    };
    db.busy_timeout(BUSY_TIMEOUT)?;
    Ok(db)
}

/// Opens the file as immutable, so that SQLite neither takes a lock nor waits for one.
fn connect_without_locks(path: &Path) -> Result<Connection> {
    let encoded_path = percent_encode(path.as_os_str().as_encoded_bytes(), NON_ALPHANUMERIC);
    let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI;
    Ok(Connection::open_with_flags(format!("file:{encoded_path}?immutable=1"), flags)?)
}

/// Makes the file with mode 0600 before SQLite would make it with 0644.
pub(super) fn create(path: &Path) -> Result<()> {
    if let Some(folder) = path.parent() {
        DirBuilder::new().recursive(true).mode(0o700).create(folder)?;
    }
    if !path.exists() {
        OpenOptions::new().append(true).create(true).mode(0o600).open(path)?;
    }
    Ok(())
}

/// Reads the file's header without SQLite, which could change a foreign file just by opening it. A missing file has an
/// empty header.
fn header(path: &Path) -> io::Result<Vec<u8>> {
    let file = match File::open(path) {
        Ok(file) => file,
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
        Err(error) => return Err(error),
    };
    let mut header = Vec::with_capacity(HEADER_BYTES);
    file.take(HEADER_BYTES as u64).read_to_end(&mut header)?;
    Ok(header)
}

fn is_ours(header: &[u8]) -> bool {
    header.starts_with(b"SQLite format 3\0") && header.get(APPLICATION_ID_BYTES) == Some(&APPLICATION_ID)
}

/// Whether a file holds something other than a database of ours.
pub(crate) fn is_foreign(path: &Path) -> bool {
    header(path).is_ok_and(|header| !header.is_empty() && !is_ours(&header))
}

/// Whether a file exists and is not empty. One that cannot be examined is taken to have content.
pub(crate) fn has_content(path: &Path) -> bool {
    match fs::metadata(path) {
        Ok(file) => file.len() > 0,
        Err(error) => error.kind() != ErrorKind::NotFound,
    }
}

/// Whether the file's header is that of a database which this release can open.
pub(crate) fn is_sound_at_a_glance(path: &Path) -> bool {
    matches!(version_in_header(path), Ok(Some(_)))
}

/// Returns the format of the file, or `None` if it is missing or empty. A foreign file or a newer format is an error.
pub(super) fn version_in_header(path: &Path) -> Result<Option<usize>> {
    let header = header(path)?;
    if header.is_empty() {
        return Ok(None);
    }
    if !is_ours(&header) {
        return Err(fail("it is not a nudj database, and was left untouched")
            .hint("name another file with --db; if it was one, try: nudj doctor --repair")
            .hint("with no copy to repair it from, move it away and restore a backup with `nudj import`")
            .into());
    }
    let version = u32::from_be_bytes(header[USER_VERSION_BYTES].try_into()?) as usize;
    if version > MIGRATIONS.len() {
        let cause = format!(
            "it is from a newer nudj (format {version}; this one reads {}), and was left untouched",
            MIGRATIONS.len()
        );
        return Err(fail(cause).hint("upgrade nudj").into());
    }
    Ok(Some(version))
}

fn user_version(db: &Connection) -> Result<usize> {
    Ok(db.pragma_query_value(None, "user_version", |row| row.get::<_, u32>(0))? as usize)
}

/// Takes a database from format `versions.start` to format `versions.end`.
pub(super) fn apply_migrations(db: &Connection, versions: Range<usize>) -> Result<()> {
    for version in versions {
        db.execute_batch(MIGRATIONS[version])?;
        db.pragma_update(None, "application_id", i32::from_be_bytes(APPLICATION_ID))?;
        db.pragma_update(None, "user_version", version as u32 + 1)?;
    }
    Ok(())
}

/// Leaves the file as it is now in `NAME.format-N`, which is never seen half written. Returns the original, open.
fn keep_a_copy(path: &Path, version: usize) -> Result<File> {
    let copy = path.with_added_extension(format!("format-{version}"));
    let partial = copy.with_added_extension("partial");
    let mut original = File::open(path)?;
    if let Err(error) = copy_through(&mut original, &partial, &copy) {
        let _ = fs::remove_file(&partial);
        return Err(error).context(format!("cannot write {}", copy.display()));
    }
    Ok(original)
}

/// Copies a file to `partial`, and renames that to `copy` once it is on the disk.
fn copy_through(original: &mut File, partial: &Path, copy: &Path) -> io::Result<()> {
    let mut target = OpenOptions::new().write(true).create(true).truncate(true).mode(0o600).open(partial)?;
    io::copy(original, &mut target)?;
    target.sync_all()?;
    fs::rename(partial, copy)
}
