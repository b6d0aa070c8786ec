//! Reads the proxy variables as curl does. ureq's own reading would bypass a proxy that it cannot use, and would take
//! `HTTP_PROXY` for https.

use std::net::IpAddr;

use ipnet::IpNet;
use ureq::{Proxy, ProxyProtocol};
use url::Url;

use crate::base::problem::{Problem, fail};
use crate::system::context::variable;

/// The name and the value of the first of these variables that is set.
fn first_of(names: &[&'static str]) -> Option<(&'static str, String)> {
    for name in names {
        if let Some(value) = variable(name) {
            return Some((name, value.to_string_lossy().into_owned()));
        }
    }
    None
}

pub(super) fn for_url(url: &Url) -> Result<Option<Proxy>, Problem> {
    // Plain http only ever goes to this machine, and a proxy could read the password in it.
    if url.scheme() != "https" {
        return Ok(None);
    }
    let Some((name, address)) = first_of(&["https_proxy", "HTTPS_PROXY", "all_proxy", "ALL_PROXY"]) else {
        return Ok(None);
    };
    let host = url.host_str().unwrap_or_default().trim_matches(['[', ']']);
    if first_of(&["no_proxy", "NO_PROXY"]).is_some_and(|(_, list)| is_exempt(host, &list)) {
        return Ok(None);
    }
    match Proxy::new(&address) {
        Ok(proxy) if matches!(proxy.protocol(), ProxyProtocol::Http | ProxyProtocol::Https) => Ok(Some(proxy)),
        // The value is not shown, since it can hold a password.
        _ => Err(fail(format!("{name} is not an http or https proxy, so nothing was sent"))
            .hint(format!("set https_proxy to one, or add {host} to no_proxy"))),
    }
}

/// Whether the list in `no_proxy` covers a host.
fn is_exempt(host: &str, list: &str) -> bool {
    list.trim() == "*" || list.split([',', ' ']).any(|entry| !entry.is_empty() && covers(entry, host))
}

/// An entry is an IP address, a network like `10.0.0.0/8`, or a name, which also covers the names under it.
fn covers(entry: &str, host: &str) -> bool {
    let Ok(address) = host.parse::<IpAddr>() else {
        let name = entry.trim_matches('.').to_lowercase();
        return host == name || host.ends_with(&format!(".{name}"));
    };
    match entry.parse::<IpNet>() {
        Ok(network) => network.contains(&address),
        Err(_) => entry.parse() == Ok(address),
    }
}
