//! The manual's Markdown as roff.

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};
use roff::{Inline, Roff, bold, italic, roman};

#[derive(Default)]
struct Page {
    roff: Roff,
    line: Vec<Inline>,
    /// The number of the next item, in a numbered list.
    number: Option<u64>,
    cells: usize,
    is_emphasised: bool,
}

/// The second-level sections whose headings pass a test. What comes before the first is headed "Description".
pub fn sections(markdown: &str, is_wanted: impl Fn(&str) -> bool) -> String {
    let (mut page, mut events) = (Page::default(), Parser::new_ext(markdown, Options::ENABLE_TABLES));
    let mut is_inside = false;
    while let Some(event) = events.next() {
        match event {
            Event::Start(Tag::Heading { level, .. }) => {
                let words = events.by_ref().take_while(|event| !matches!(event, Event::End(TagEnd::Heading(_))));
                let words: String = words
                    .filter_map(|it| if let Event::Text(text) = it { Some(text.to_string()) } else { None })
                    .collect();
                let heading = if level == pulldown_cmark::HeadingLevel::H1 { "Description" } else { &words };
                is_inside = is_wanted(heading);
                if is_inside {
                    page.roff.control("SH", [heading.to_uppercase().as_str()]);
                }
            }
            Event::Start(Tag::TableHead) => _ = events.find(|event| *event == Event::End(TagEnd::TableHead)),
            event if is_inside => page.add(event),
            _ => {}
        }
    }
    page.roff.render()
}

impl Page {
    /// A table's row is a tagged paragraph, with its first cell as the tag.
    fn add(&mut self, event: Event) {
        match event {
            Event::Start(Tag::Paragraph) => _ = self.roff.control("PP", []),
            Event::Start(Tag::CodeBlock(_)) => _ = self.roff.control("PP", []).control("nf", []),
            Event::Start(Tag::List(first)) => self.number = first,
            Event::Start(Tag::Item) => {
                let mark = self.number.map_or("\\(bu".into(), |number| format!("{number}."));
                self.number = self.number.map(|number| number + 1);
                self.roff.control("IP", [mark.as_str(), "4"]);
            }
            Event::Start(Tag::TableRow) => {
                self.cells = 0;
                self.roff.control("TP", []);
            }
            Event::Start(Tag::TableCell) if self.cells > 1 => self.line.push(roman(". ")),
            Event::End(TagEnd::TableCell) => {
                self.cells += 1;
                if self.cells == 1 {
                    self.end_line();
                }
            }
            Event::Start(Tag::Emphasis | Tag::Strong) => self.is_emphasised = true,
            Event::End(TagEnd::Emphasis | TagEnd::Strong) => self.is_emphasised = false,
            Event::Text(text) if self.is_emphasised => self.line.push(italic(&*text)),
            Event::Text(text) => self.line.push(roman(&*text)),
            Event::Code(code) => self.line.push(bold(&*code)),
            Event::SoftBreak => self.line.push(roman(" ")),
            Event::End(TagEnd::Paragraph | TagEnd::Item | TagEnd::TableRow) => self.end_line(),
            Event::End(TagEnd::CodeBlock) => {
                self.end_line();
                self.roff.control("fi", []);
            }
            _ => {}
        }
    }

    fn end_line(&mut self) {
        if !self.line.is_empty() {
            self.roff.text(std::mem::take(&mut self.line));
        }
    }
}
