//! Finds the files in a folder or an archive, and reads them within the limit on their size.

use std::fs::File;
use std::io::{self, Cursor, Read};
use std::path::Path;

use walkdir::{DirEntry, WalkDir};
use zip::ZipArchive;

use crate::base::problem::{Problem, refuse};
use crate::ical::MOST_ITEMS;
use crate::system::files::decoded;

/// Of one file, or of all those in a folder or an archive. A backup is read as a stream, and has no limit.
pub const MOST_BYTES: u64 = 256 << 20;

/// How much of a file is looked at to tell its kind.
const START_BYTES: u64 = 256 << 10;

/// The files of a folder or an archive that are read.
const EXTENSIONS: [&str; 4] = ["ics", "ical", "vcf", "vcard"];

pub const KINDS: &str =
    "give an .ics or .vcf file, a folder or a zip of those, the output of `task export`, or a nudj backup";

/// One file's content, with no byte order mark.
pub struct Document {
    /// Its path within its folder or archive. Otherwise it is empty.
    pub name: String,
    pub bytes: Vec<u8>,
}

/// A file of which only the start has been read.
pub struct Opened<'a> {
    pub start: Vec<u8>,
    pub rest: Box<dyn Read + 'a>,
    /// 0 if it is not known.
    length: u64,
}

impl<'a> Opened<'a> {
    pub fn path(path: &Path) -> Result<Self, Problem> {
        if path == "-" {
            return Self::new(io::stdin(), 0);
        }
        let file = File::open(path).map_err(unreadable)?;
        let length = file.metadata().map_err(unreadable)?.len();
        Self::new(file, length)
    }

    pub fn new(file: impl Read + 'a, length: u64) -> Result<Self, Problem> {
        let mut rest = Box::new(decoded(file));
        let mut start = Vec::new();
        rest.by_ref().take(START_BYTES).read_to_end(&mut start).map_err(unreadable)?;
        Ok(Self { start, rest, length })
    }

    /// The file itself or, if it is a zip, those in it.
    pub fn documents(self) -> Result<Vec<Document>, Problem> {
        let bytes = self.whole(MOST_BYTES)?;
        if bytes.starts_with(b"PK\x03\x04") {
            unpack(&bytes)
        } else {
            Ok(vec![Document { name: String::new(), bytes }])
        }
    }

    fn whole(self, room: u64) -> Result<Vec<u8>, Problem> {
        let too_large =
            || refuse("it is larger than 256 MiB").hint("export a shorter range of dates, or one calendar at a time");
        if self.length > room {
            return Err(too_large());
        }
        let mut bytes = self.start;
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
        let bytes =
            file.and_then(|file| file.whole(MOST_BYTES - self.bytes)).map_err(|problem| problem.about(&name))?;
        self.bytes += bytes.len() as u64;
        self.documents.push(Document { name, bytes });
        Ok(())
    }
}

/// Hidden files are other programs' caches, like Radicale's, or half-written ones.
fn is_wanted(name: &Path) -> bool {
    let is_hidden = name.iter().any(|part| part.as_encoded_bytes().starts_with(b".") || part == "__MACOSX");
    !is_hidden && name.extension().is_some_and(|own| EXTENSIONS.iter().any(|wanted| own.eq_ignore_ascii_case(wanted)))
}

/// The calendars and contacts in a folder and those below it, in the order of their names.
pub fn in_folder(folder: &Path) -> Result<Vec<Document>, Problem> {
    let is_in_sight = |entry: &DirEntry| entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".");
    let mut gathered = Gathered::default();
    for entry in WalkDir::new(folder).follow_links(true).sort_by_file_name().into_iter().filter_entry(is_in_sight) {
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
        let Some(name) = file.enclosed_name().filter(|name| is_wanted(name)) else { continue };
        let length = file.size();
        gathered.add(&name, Opened::new(file, length))?;
    }
    Ok(gathered.documents)
}

fn unreadable(error: impl std::fmt::Display) -> Problem {
    refuse(format!("cannot be read: {error}")).hint(KINDS)
}
