//! The one HTTP client. It speaks https, or plain http to this machine, and sends a login only to the server that it is
//! for.
//!
//! An address can itself be a secret, so an error shows no more of one than its server.

mod address;
mod client;
mod login;
mod proxy;
mod secret;
mod tls;

pub(crate) use address::{checked_url, server_of, within_origin};
pub use client::{Client, Outage, Reply};
pub use login::Login;
pub(crate) use secret::secret;
