//! Which addresses can be trusted with a secret.

use url::{Host, Url};

use crate::base::problem::{Problem, fail, refuse};

pub(super) fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => name == "localhost",
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    }
}

/// The part of an address that may be shown, like `https://cloud.example.org`.
pub(crate) fn server_of(url: &Url) -> String {
    url.origin().ascii_serialization()
}

/// Reads an address, and refuses one that cannot be trusted with a secret. `name` and `example` are for the error.
pub(crate) fn checked_url(text: &str, name: &str, example: &str) -> Result<Url, Problem> {
    let hint = format!("like: {example}");
    let mut url = Url::parse(text.trim()).map_err(|error| refuse(format!("{name} is not one: {error}")).hint(&hint))?;
    if !url.username().is_empty() || url.password().is_some() {
        return Err(refuse(format!("{name} holds a user or a password")));
    }
    let is_private = url.scheme() == "https" || (url.scheme() == "http" && is_loopback(&url));
    if !is_private {
        let cause = format!("{name} must start with https://, so that nobody on the way can read along");
        return Err(refuse(cause).hint(hint));
    }
    url.set_fragment(None);
    Ok(url)
}

/// Where a redirect or an href leads. It is an error if that is to another server.
pub(crate) fn within_origin(from: &Url, reference: &str) -> Result<Url, Problem> {
    let to = from.join(reference.trim()).map_err(|_| fail("the server points to an address that is not one"))?;
    if to.origin() != from.origin() || !to.username().is_empty() {
        let cause = format!("the server points to another, which is not given the password: {}", server_of(&to));
        return Err(fail(cause).hint("if you trust that one, make it the url"));
    }
    Ok(to)
}
