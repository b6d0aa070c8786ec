//! Finds the files in a folder or an archive, and reads them within the limit on their size.

use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, Cursor, Read};
use std::path::Path;

use walkdir::WalkDir;
use zip::ZipArchive;

use crate::base::problem::{Problem, refuse};
use crate::ical::MOST_ITEMS;
use crate::system::files::decoded;

/// The limit on one file, or on all those of a folder or an archive. A backup is read as a stream, and has no limit.
pub(crate) const MOST_BYTES: u64 = 256 << 20;

/// How much of a file is looked at to tell its kind.
const START_BYTES: u64 = 256 << 10;

/// The files of a folder or an archive that are read.
const EXTENSIONS: [&str; 4] = ["ics", "ical", "vcf", "vcard"];

/// The hint for a file that cannot be imported.
pub(super) const KINDS: &str =
    "give an .ics or .vcf file, a folder or a zip of those, the output of `task export`, or a nudj backup";

/// One file's content, with no byte order mark.
pub(crate) struct Document {
    /// Its path within its folder or archive. It is empty for a file that was given by itself.
    pub name: String,
    pub bytes: Vec<u8>,
}

/// A file of which only the start has been read.
pub(crate) struct Opened<'a> {
    pub start: Vec<u8>,
    pub rest: Box<dyn Read + 'a>,
    /// The size of the whole file, or 0 if that is not known.
    length: u64,
}

impl<'a> Opened<'a> {
    /// The path `-` is standard input.
    pub(crate) fn path(path: &Path) -> Result<Self, Problem> {
        if path == "-" {
            return Self::new(io::stdin(), 0);
        }
        let file = File::open(path).map_err(unreadable)?;
        let length = file.metadata().map_err(unreadable)?.len();
        Self::new(file, length)
    }

    fn new(file: impl Read + 'a, length: u64) -> Result<Self, Problem> {
        let mut rest = Box::new(decoded(file));
        let mut start = Vec::new();
        rest.by_ref().take(START_BYTES).read_to_end(&mut start).map_err(unreadable)?;
        Ok(Self { start, rest, length })
    }

    /// The file itself or, if it is a zip, those in it.
    pub(crate) fn documents(self) -> Result<Vec<Document>, Problem> {
        let bytes = self.whole(MOST_BYTES)?;
        if bytes.starts_with(b"PK\x03\x04") {
            unpack(&bytes)
        } else {
            Ok(vec![Document { name: String::new(), bytes }])
        }
    }

    /// Reads the rest of it, and fails if it has more than `room` bytes.
    fn whole(self, room: u64) -> Result<Vec<u8>, Problem> {
        if self.length > room {
            return Err(too_large());
        }
        let mut bytes = self.start;
        // One byte more than fits is read, to tell a file that is too large from one that just fits.
        bytes.reserve_exact((self.length as usize + 1).saturating_sub(bytes.len()));
        self.rest.take((room + 1).saturating_sub(bytes.len() as u64)).read_to_end(&mut bytes).map_err(unreadable)?;
        if bytes.len() as u64 > room {
            return Err(too_large());
        }
        bytes.shrink_to_fit();
        Ok(bytes)
    }
}

/// The documents of one folder or archive, which share the limits.
#[derive(Default)]
struct Gathered {
    documents: Vec<Document>,
    bytes: u64,
}

impl Gathered {
    fn add(&mut self, name: &Path, file: Result<Opened, Problem>) -> Result<(), Problem> {
        if self.documents.len() == MOST_ITEMS {
            return Err(refuse(format!("it has more than {MOST_ITEMS} files")).hint("give a part of it"));
        }
        let name = name.display().to_string();
        let file = file.map_err(|problem| problem.about(&name))?;
        let bytes = file.whole(MOST_BYTES - self.bytes).map_err(|problem| problem.about(&name))?;
        self.bytes += bytes.len() as u64;
        self.documents.push(Document { name, bytes });
        Ok(())
    }
}

/// Hidden files are passed over, since they are half-written, or the caches of programs like Radicale.
fn is_wanted(path: &Path) -> bool {
    if path.iter().any(|part| is_hidden(part) || part == "__MACOSX") {
        return false;
    }
    let Some(extension) = path.extension() else { return false };
    EXTENSIONS.iter().any(|wanted| extension.eq_ignore_ascii_case(wanted))
}

fn is_hidden(name: &OsStr) -> bool {
    name.as_encoded_bytes().starts_with(b".")
}

/// The documents in a download or in the output of a command.
pub(crate) fn in_bytes(bytes: &[u8]) -> Result<Vec<Document>, Problem> {
    Opened::new(bytes, 0)?.documents()
}

/// The calendars and contacts in a folder and those below it, in the order of their names.
pub(crate) fn in_folder(folder: &Path) -> Result<Vec<Document>, Problem> {
    let walk = WalkDir::new(folder).follow_links(true).sort_by_file_name();
    let mut gathered = Gathered::default();
    for entry in walk.into_iter().filter_entry(|entry| entry.depth() == 0 || !is_hidden(entry.file_name())) {
        let entry = entry.map_err(unreadable)?;
        let name = entry.path().strip_prefix(folder).unwrap_or(entry.path());
        if entry.file_type().is_file() && is_wanted(name) {
            gathered.add(name, Opened::path(entry.path()))?;
        }
    }
    Ok(gathered.documents)
}

fn unpack(bytes: &[u8]) -> Result<Vec<Document>, Problem> {
    let mut archive = ZipArchive::new(Cursor::new(bytes)).map_err(unreadable)?;
    let mut gathered = Gathered::default();
    for index in 0..archive.len() {
        let file = archive.by_index(index).map_err(unreadable)?;
        if let Some(name) = file.enclosed_name()
            && is_wanted(&name)
        {
            let length = file.size();
            gathered.add(&name, Opened::new(file, length))?;
        }
    }
    Ok(gathered.documents)
}

fn too_large() -> Problem {
    refuse("it is larger than 256 MiB").hint("export a shorter range of dates, or one calendar at a time")
}

fn unreadable(error: impl std::fmt::Display) -> Problem {
    refuse(format!("cannot be read: {error}")).hint(KINDS)
}
