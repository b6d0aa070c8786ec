//! Writes the man pages, from the clap definitions and the manual: `cargo run --example man`. With `--check` it only
//! says whether they are current.

mod markdown;

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use anyhow::{Result, ensure};
use clap::Command;
use clap_mangen::Man;
use roff::{Roff, roman};

use markdown::sections;

/// The date of the release, as the pages show it.
const DATE: &str = "2027-01-02";

fn main() -> Result<()> {
    let (folder, pages) = (Path::new(env!("CARGO_MANIFEST_DIR")).join("man"), pages());
    if std::env::args().any(|argument| argument == "--check") {
        let is_current =
            |(name, page): (&String, &String)| fs::read_to_string(folder.join(name)).is_ok_and(|it| it == *page);
        let are_current = fs::read_dir(&folder)?.count() == pages.len() && pages.iter().all(is_current);
        ensure!(are_current, "the man pages are stale; run: cargo run --example man");
        return Ok(());
    }
    fs::remove_dir_all(&folder)?;
    fs::create_dir(&folder)?;
    Ok(pages.iter().try_for_each(|(name, page)| fs::write(folder.join(name), page))?)
}

fn pages() -> BTreeMap<String, String> {
    let definition = nudj::cli::definition().mut_subcommand("help", |help| help.hide(true));
    let reference = include_str!("../../docs/reference.md");
    let exit_status = sections(reference, |heading| heading == "Exit status");
    let prose =
        sections(reference, |heading| ["Config file", "Files", "Environment", "Exit status"].contains(&heading));
    let mut pages = BTreeMap::from([("nudj.1".to_owned(), command_page("nudj", &definition, &prose))]);
    for command in definition.get_subcommands().filter(|command| !command.is_hide_set()) {
        let name = format!("nudj-{}", command.get_name());
        pages.insert(format!("{name}.1"), command_page(&name, command, &exit_status));
    }
    let schedules = sections(include_str!("../../docs/schedules.md"), |_| true);
    let name = ".SH NAME\nnudj\\-schedule \\- what can be typed as a schedule, and the calendar rules\n";
    pages.insert("nudj-schedule.7".into(), page("nudj-schedule", 7, &format!("{name}{schedules}")));
    pages
}

fn page(name: &str, section: u8, body: &str) -> String {
    let others = [("nudj", 1), ("nudj-schedule", 7)].into_iter().filter(|(other, _)| *other != name);
    let others: Vec<String> =
        others.map(|(other, section)| format!(".BR {} ({section})", other.replace('-', "\\-"))).collect();
    let title = format!(".TH {} {section} {DATE} \"nudj {}\"", name.to_uppercase(), env!("CARGO_PKG_VERSION"));
    tidy(&format!("{title}\n{body}.SH SEE ALSO\n{}\n", others.join(",\n")))
}

fn command_page(name: &str, command: &Command, prose: &str) -> String {
    let man = Man::new(command.clone());
    let mut roff = Vec::new();
    man.render_name_section(&mut roff).unwrap();
    man.render_synopsis_section(&mut roff).unwrap();
    man.render_description_section(&mut roff).unwrap();
    man.render_options_section(&mut roff).unwrap();
    if command.has_subcommands() {
        man.render_subcommands_section(&mut roff).unwrap();
    }
    let help = command.get_before_help().unwrap().to_string();
    let mut examples = Roff::new();
    examples.control("SH", ["EXAMPLES"]).control("nf", []);
    for line in help.lines().skip(1) {
        examples.text([roman(line.trim())]);
    }
    examples.control("fi", []);
    page(name, 1, &format!("{}{}{prose}", String::from_utf8(roff).unwrap(), examples.render()))
}

/// Meets `mandoc -Tlint`: no blank lines, needless breaks, long lines or characters outside ASCII.
fn tidy(roff: &str) -> String {
    let roff = roff.replace("\\*(Aq", "\\(aq");
    let mut lines: Vec<String> = Vec::new();
    let mut is_filled = true;
    for line in roff.lines().map(str::trim_end).filter(|line| !line.starts_with(".ie ") && !line.starts_with(".el ")) {
        let line: String =
            line.chars().map(|c| if c.is_ascii() { c.into() } else { format!("\\[u{:04X}]", c as u32) }).collect();
        let after = |requests: &[&str]| {
            lines.last().is_some_and(|last| requests.iter().any(|request| last.starts_with(request)))
        };
        is_filled = line == ".fi" || is_filled && line != ".nf";
        match line.as_str() {
            "" | ".br" | ".PP" if after(&[".SH", ".br", ".PP"]) => {}
            "" => lines.push(".br".into()),
            _ if line.starts_with('.') || !is_filled || after(&[".TP"]) => {
                lines.pop_if(|last| last == ".br" && line.starts_with('.'));
                lines.push(line);
            }
            _ => {
                let options =
                    textwrap::Options::new(72).break_words(false).word_splitter(textwrap::WordSplitter::NoHyphenation);
                let guard =
                    |part: &str| if part.starts_with(['.', '\'']) { format!("\\&{part}") } else { part.to_owned() };
                lines.extend(textwrap::wrap(&line, options).iter().map(|part| guard(part)));
            }
        }
    }
    lines.join("\n") + "\n"
}
