//! Makes the man pages from the clap definitions and the manual.

use std::collections::BTreeMap;

use clap::Command;
use clap_mangen::Man;

/// The date of the release, as the pages show it.
const DATE: &str = "2026-12-31";

pub fn pages() -> BTreeMap<String, String> {
    let definition = nudj::cli::definition().mut_subcommand("help", |help| help.hide(true));
    let reference = include_str!("../../../docs/reference.md");
    let section = |name: &str| {
        reference
            .split("\n## ")
            .find(|section| section.starts_with(name))
            .map(|text| markdown(&format!("## {text}")))
            .unwrap()
    };
    let exit_status = section("Exit status");
    let prose = ["Config file", "Files", "Environment"].map(section).concat() + &exit_status;
    let mut pages = BTreeMap::from([("nudj.1".to_owned(), command_page("nudj", &definition, &prose))]);
    for command in definition.get_subcommands().filter(|command| !command.is_hide_set()) {
        let name = format!("nudj-{}", command.get_name());
        pages.insert(format!("{name}.1"), command_page(&name, command, &exit_status));
    }
    let schedules = markdown(&include_str!("../../../docs/schedules.md").replacen("# Schedules", "## Description", 1));
    let name = ".SH NAME\nnudj\\-schedule \\- what can be typed as a schedule, and the calendar rules\n";
    pages.insert("nudj-schedule.7".into(), page("nudj-schedule", 7, &format!("{name}{schedules}")));
    pages
}

fn page(name: &str, section: u8, body: &str) -> String {
    let others = [("nudj", 1), ("nudj-schedule", 7)].into_iter().filter(|(other, _)| *other != name);
    let others: Vec<String> = others.map(|(other, section)| format!(".BR {} ({section})", escape(other))).collect();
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
    let examples: Vec<String> = help.lines().skip(1).map(|line| escape(line.trim())).collect();
    page(
        name,
        1,
        &format!("{}.SH EXAMPLES\n.nf\n{}\n.fi\n{prose}", String::from_utf8(roff).unwrap(), examples.join("\n")),
    )
}

fn escape(text: &str) -> String {
    let escaped = text.replace('\\', "\\e").replace('-', "\\-").replace('\'', "\\(aq");
    escaped
        .split('`')
        .enumerate()
        .map(|(index, part)| if index % 2 == 1 { format!("\\fB{part}\\fR") } else { part.into() })
        .collect()
}

/// The little Markdown that the manual uses: headings, paragraphs, lists and tables.
fn markdown(text: &str) -> String {
    let block = |block: &str| match block.split_once(' ') {
        Some(("##", heading)) => format!(".SH {}\n", heading.to_uppercase()),
        Some(("|", _)) => {
            let row = |row: &str| {
                row.trim_matches(['|', ' '])
                    .split_once(" | ")
                    .map(|(term, rest)| (escape(term), escape(&rest.replace(" | ", ". "))))
            };
            block.lines().skip(2).filter_map(row).map(|(term, rest)| format!(".TP\n{term}\n{rest}\n")).collect()
        }
        Some(("-" | "1.", _)) => {
            let items = block.lines().filter_map(|item| item.split_once(' '));
            items.map(|(mark, item)| format!(".IP {} 4\n{}\n", mark.replace('-', "\\(bu"), escape(item))).collect()
        }
        _ => format!(".PP\n{}\n", escape(block)),
    };
    text.trim().split("\n\n").map(block).collect()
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
