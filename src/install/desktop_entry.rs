//! The desktop file without which Plasma keeps no history of a program's notifications.

use std::fs;
use std::io::ErrorKind;
use std::path::PathBuf;

use anyhow::{Context, Result};

use crate::system::APPLICATION;
use crate::system::context::folders;

const TEXT: &str = "\
[Desktop Entry]
Type=Application
Name=nudj
Comment=Reminders
Icon=appointment-soon
Exec=true
NoDisplay=true
";

fn path() -> Result<PathBuf> {
    Ok(folders()?.data_dir().join(format!("applications/{APPLICATION}.desktop")))
}

/// Returns what it changed.
pub fn install() -> Result<Option<String>> {
    let path = path()?;
    if fs::read(&path).is_ok_and(|old| old == TEXT.as_bytes()) {
        return Ok(None);
    }
    let written = path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::write(&path, TEXT));
    written.with_context(|| format!("cannot write {}", path.display()))?;
    Ok(Some(format!("wrote {}", path.display())))
}

pub fn uninstall() -> Result<Option<String>> {
    let path = path()?;
    match fs::remove_file(&path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        removed => {
            removed.with_context(|| format!("cannot remove {}", path.display()))?;
            Ok(Some(format!("removed {}", path.display())))
        }
    }
}
