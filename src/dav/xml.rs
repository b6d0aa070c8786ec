//! WebDAV's multistatus replies.

use roxmltree::{Document, Node, ParsingOptions};

use crate::base::problem::{Problem, fail};
use crate::net::Reply;

/// Keeps the tree of the largest reply within some hundred megabytes.
const MOST_NODES: u32 = 3_000_000;

pub(super) struct Multistatus {
    pub responses: Vec<Response>,
    pub token: Option<String>,
}

/// What is said of one resource.
#[derive(Default)]
pub(super) struct Response {
    pub href: String,
    /// The status of the resource as a whole, as opposed to that of its properties.
    pub status: Option<u16>,
    pub etag: Option<String>,
    pub data: Option<String>,
    pub title: Option<String>,
    pub is_calendar: bool,
    /// A calendar that does not say which components it takes, takes all.
    pub takes_tasks: bool,
    pub principal: Option<String>,
    pub home: Option<String>,
}

fn children<'a, 'i>(node: Node<'a, 'i>, name: &'static str) -> impl Iterator<Item = Node<'a, 'i>> {
    node.children().filter(move |child| child.tag_name().name() == name)
}

fn text(node: Node) -> Option<String> {
    let text = node.text()?.trim();
    if text.is_empty() { None } else { Some(text.to_owned()) }
}

fn status(node: Node) -> Option<u16> {
    children(node, "status").next()?.text()?.split_whitespace().nth(1)?.parse().ok()
}

fn href(node: Node) -> Option<String> {
    text(children(node, "href").next()?)
}

impl Multistatus {
    pub(super) fn read(reply: &Reply) -> Result<Self, Problem> {
        match reply.status {
            207 => {}
            403 => {
                return Err(fail(format!("the server does not let this user read {} (403)", reply.url))
                    .hint("choose a list of your own with: nudj sync --setup URL"));
            }
            status @ 500.. => {
                return Err(
                    fail(format!("the server had an error ({status})")).hint("if it lasts, see the server's log")
                );
            }
            status => return Err(fail(format!("{} is no CalDAV list ({status})", reply.url)).hint("check the url")),
        }
        let body = reply.text()?;
        let options = ParsingOptions { nodes_limit: MOST_NODES, ..ParsingOptions::default() };
        let unreadable = |cause: String| fail(format!("the server's reply cannot be read: {cause}"));
        let document = Document::parse_with_options(body, options).map_err(|error| unreadable(error.to_string()))?;
        let root = document.root_element();
        if !root.has_tag_name(("DAV:", "multistatus")) {
            return Err(unreadable("it is not a multistatus".into()));
        }
        let token = children(root, "sync-token").next().and_then(text);
        Ok(Self { responses: children(root, "response").map(Response::read).collect(), token })
    }
}

impl Response {
    fn read(node: Node) -> Self {
        let mut properties = Vec::new();
        for propstat in children(node, "propstat") {
            if matches!(status(propstat), None | Some(200)) {
                for prop in children(propstat, "prop") {
                    properties.extend(prop.children());
                }
            }
        }
        let property = |name| properties.iter().copied().find(|property| property.tag_name().name() == name);
        let is_task = |component: Node| component.attribute("name") == Some("VTODO");
        Self {
            href: href(node).unwrap_or_default(),
            status: status(node),
            etag: property("getetag").and_then(text).as_deref().map(super::strong),
            data: property("calendar-data").and_then(text),
            title: property("displayname").and_then(text),
            is_calendar: property("resourcetype").is_some_and(|kinds| children(kinds, "calendar").next().is_some()),
            takes_tasks: property("supported-calendar-component-set")
                .is_none_or(|set| children(set, "comp").any(is_task)),
            principal: property("current-user-principal").and_then(href),
            home: property("calendar-home-set").and_then(href),
        }
    }
}
