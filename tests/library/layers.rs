//! The layout in `docs/architecture.md`: imports point downwards, and the lower half is pure.

use std::fs;
use std::path::{Path, PathBuf};

/// Highest first. A part may use only those on later lines.
const LAYERS: [&[&str]; 12] = [
    &["cli"],
    &["ui"],
    &["app"],
    &["store", "channel", "install", "dav"],
    &["net"],
    &["system"],
    &["sources"],
    &["phrase", "ical"],
    &["reminder"],
    &["schedule"],
    &["zone", "holidays"],
    &["base"],
];

const IMPURE: [&str; 9] =
    ["std::fs", "std::env", "std::io", "std::process", "std::time", "Utc::now", "clap", "rusqlite", "rustix"];

fn layer(part: &str) -> Option<usize> {
    LAYERS.iter().position(|parts| parts.contains(&part))
}

/// What is wrong with the text of a file, given its path under `src`.
fn faults(path: &Path, source: &str) -> Vec<String> {
    let own = path.iter().next().unwrap().to_str().unwrap();
    let Some(own_layer) = layer(own) else { return vec![format!("{own} is in no layer")] };
    let code: Vec<&str> = source.lines().filter(|line| !line.trim_start().starts_with("//")).collect();
    let code = code.join("\n");
    let mut faults = Vec::new();
    for rest in code.split("crate::").skip(1) {
        let used: String = rest.chars().take_while(char::is_ascii_lowercase).collect();
        if used != own && layer(&used).is_none_or(|used_layer| used_layer <= own_layer) {
            faults.push(format!("{} uses crate::{used}", path.display()));
        }
    }
    let depth = path.iter().count() - usize::from(path.ends_with("mod.rs"));
    if code.contains(&"super::".repeat(depth)) {
        faults.push(format!("{} leaves its part through super", path.display()));
    }
    if Some(own_layer) > layer("system") {
        let impure = IMPURE.iter().filter(|name| code.contains(*name));
        faults.extend(impure.map(|name| format!("{} uses {name}", path.display())));
    }
    faults
}

fn files(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    entries.flat_map(|path| if path.is_dir() { files(&path) } else { vec![path] }).collect()
}

#[test]
fn imports_point_downwards_and_the_lower_half_is_pure() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let mut found = Vec::new();
    for file in files(&root).iter().filter(|file| !file.ends_with("lib.rs") && !file.ends_with("main.rs")) {
        found.extend(faults(file.strip_prefix(&root).unwrap(), &fs::read_to_string(file).unwrap()));
    }
    assert_eq!(found, [""; 0]);
}

#[test]
fn an_import_that_points_upwards_or_sideways_is_found() {
    let wrong = [
        ("store/row.rs", "use crate::ui::Ui;"),
        ("ical/mod.rs", "crate::phrase::read()"),
        ("zone/mod.rs", "use crate::{cli, base};"),
        ("zone/mod.rs", "use super::cli;"),
        ("zone/names.rs", "use super::super::cli;"),
        ("reminder/mod.rs", "use std::fs;"),
    ];
    for (path, source) in wrong {
        assert_eq!(faults(Path::new(path), source).len(), 1, "{source}");
    }
}
