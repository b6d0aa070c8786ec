//! The desktop file without which Plasma keeps no history of a program's notifications.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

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

/// Writes the file unless it is already right, and returns a line that says so.
pub(crate) fn install() -> Result<Option<String>> {
    let path = path()?;
    if fs::read(&path).is_ok_and(|old| old == TEXT.as_bytes()) {
        return Ok(None);
    }
    write(&path).with_context(|| format!("cannot write {}", path.display()))?;
    Ok(Some(format!("wrote {}", path.display())))
}

fn write(path: &Path) -> std::io::Result<()> {
    if let Some(folder) = path.parent() {
        fs::create_dir_all(folder)?;
    }
    fs::write(path, TEXT)
}

pub(crate) fn uninstall() -> Result<Option<String>> {
    let path = path()?;
    match fs::remove_file(&path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        removed => {
            removed.with_context(|| format!("cannot remove {}", path.display()))?;
            Ok(Some(format!("removed {}", path.display())))
        }
    }
}
