//! Reads each file as what its content shows it to be.

use std::fs::File;
use std::io::{self, BufReader, Cursor, Read as _};
use std::path::{Path, PathBuf};

use crate::app::backup::Backup;
use crate::base::problem::{Problem, refuse};
use crate::base::text::without_bom;
use crate::ical::{Budget, Calendars, Event, is_calendar};
use crate::sources::{taskwarrior, vcard};
use crate::system::context::Context;

/// A backup is read as a stream, and has no limit.
const MAX_BYTES: u64 = 256 << 20;

/// How much of a file is looked at to tell its kind.
const START_BYTES: u64 = 256 << 10;

const KINDS: &str = "give an .ics or .vcf file saved as UTF-8, the output of `task export`, or a nudj backup; if this is an archive, unpack it first";

#[derive(Default)]
pub struct Read {
    pub backups: Vec<Backup>,
    pub events: Vec<Event>,
    pub problems: Vec<String>,
}

pub fn read(paths: &[PathBuf], context: &Context, progress: &dyn Fn(&str, usize)) -> Result<Read, Problem> {
    let (setting, mut budget, mut all) = (context.setting()?, Budget::default(), Read::default());
    let mut calendars = Calendars::new(&setting);
    for path in paths {
        let mut read_one = || {
            let Opened { start, rest, length } = open(path).map_err(unreadable)?;
            let is_backup = start.starts_with(b"{") && !taskwarrior::is_export(&start);
            if is_backup {
                let stream = BufReader::with_capacity(1 << 16, Cursor::new(start).chain(rest));
                all.backups.push(Backup::read(stream, context, progress)?);
            } else if vcard::is_vcard(&start) {
                all.events.extend(vcard::read(whole(start, rest, length)?, &setting, &mut budget)?);
            } else if is_calendar(&start) {
                calendars.read(whole(start, rest, length)?, &mut budget, |done| progress("read", done))?;
            } else if taskwarrior::is_export(&start) {
                all.events.extend(taskwarrior::read(&whole(start, rest, length)?, &setting, &mut budget)?);
            } else {
                check_length(length)?;
                let cause = if start.is_empty() {
                    "it is empty"
                } else {
                    "it is neither a calendar, contacts, tasks nor a backup"
                };
                return Err(refuse(cause).hint(KINDS));
            }
            Ok(())
        };
        read_one()
            .map_err(|problem: Problem| Problem { cause: format!("{}: {problem}", path.display()), ..problem })?;
    }
    let (events, problems) = calendars.into_events();
    // The items give way to their events, which have a budget of their own.
    let mut budget = Budget::default();
    for event in events {
        budget.take_event(&event)?;
        all.events.push(event);
    }
    Ok(Read { problems, ..all })
}

struct Opened {
    /// Its first bytes, without a byte order mark or white space before them.
    start: Vec<u8>,
    rest: Box<dyn io::Read>,
    /// 0 if it is not known.
    length: u64,
}

fn open(path: &Path) -> io::Result<Opened> {
    let (mut rest, length): (Box<dyn io::Read>, _) = match path == "-" {
        true => (Box::new(io::stdin()), 0),
        false => (Box::new(File::open(path)?), path.metadata()?.len()),
    };
    let mut start = Vec::new();
    rest.by_ref().take(START_BYTES).read_to_end(&mut start)?;
    Ok(Opened { start: without_bom(&start).trim_ascii_start().to_vec(), rest, length })
}

fn whole(mut bytes: Vec<u8>, rest: impl io::Read, length: u64) -> Result<Vec<u8>, Problem> {
    check_length(length)?;
    bytes.reserve_exact((length as usize + 1).saturating_sub(bytes.len()));
    rest.take(MAX_BYTES + 1 - bytes.len() as u64).read_to_end(&mut bytes).map_err(unreadable)?;
    check_length(bytes.len() as u64)?;
    bytes.shrink_to_fit();
    Ok(bytes)
}

fn check_length(length: u64) -> Result<(), Problem> {
    let too_large =
        || refuse("it is larger than 256 MiB").hint("export a shorter range of dates, or one calendar at a time");
    if length > MAX_BYTES { Err(too_large()) } else { Ok(()) }
}

fn unreadable(error: io::Error) -> Problem {
    refuse(format!("cannot be read: {error}")).hint(KINDS)
}
