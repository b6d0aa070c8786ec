//! The proxy variables, as curl reads them. ureq's own reading goes around a proxy that it cannot use, and takes
//! `HTTP_PROXY` for https.

use std::net::IpAddr;

use ipnet::IpNet;
use ureq::{Proxy, ProxyProtocol};
use url::Url;

use crate::base::problem::{Problem, fail};
use crate::system::context::variable;

/// The first of them that is set, and its value.
fn first_of(names: &[&'static str]) -> Option<(&'static str, String)> {
    names.iter().find_map(|name| Some((*name, variable(name)?.to_string_lossy().into_owned())))
}

pub fn for_url(url: &Url) -> Result<Option<Proxy>, Problem> {
    // Plain http is only ever to this machine, and a proxy could read its password.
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
        // Its value can hold a password.
        _ => Err(fail(format!("{name} is not an http or https proxy, so nothing was sent"))
            .hint(format!("set https_proxy to one, or add {host} to no_proxy"))),
    }
}

/// An entry is a name, which covers those under it too, an address, or a network like 10.0.0.0/8.
fn is_exempt(host: &str, list: &str) -> bool {
    let covers = |entry: &str| match (host.parse::<IpAddr>(), entry.parse::<IpNet>()) {
        (Ok(address), Ok(network)) => network.contains(&address),
        (Ok(address), Err(_)) => entry.parse() == Ok(address),
        (Err(_), _) => {
            let name = entry.trim_matches('.').to_lowercase();
            host == name || host.ends_with(&format!(".{name}"))
        }
    };
    list.trim() == "*" || list.split([',', ' ']).filter(|entry| !entry.is_empty()).any(covers)
}
