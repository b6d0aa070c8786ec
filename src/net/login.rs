//! How a request says who is asking.

use base64::prelude::{BASE64_STANDARD, Engine};
use http_auth::{PasswordClient, PasswordParams};
use url::{Position, Url};

use crate::base::problem::{Problem, fail};

pub enum Login {
    None,
    Token(String),
    /// Basic, or Digest if the server asks for that.
    Password {
        user: String,
        password: String,
    },
}

impl Login {
    /// The `Authorization` header for a request. `challenge` is the last one that the server gave, if any.
    pub(super) fn authorization(
        &self,
        challenge: Option<&mut PasswordClient>,
        method: &str,
        url: &Url,
        body: &str,
    ) -> Result<Option<String>, Problem> {
        let (user, password) = match self {
            Self::None => return Ok(None),
            Self::Token(token) => return Ok(Some(format!("Bearer {token}"))),
            Self::Password { user, password } => (user, password),
        };
        let Some(challenge) = challenge else {
            return Ok(Some(format!("Basic {}", BASE64_STANDARD.encode(format!("{user}:{password}")))));
        };
        let uri = &url[Position::BeforePath..];
        let request = PasswordParams { username: user, password, uri, method, body: Some(body.as_bytes()) };
        match challenge.respond(&request) {
            Ok(header) => Ok(Some(header)),
            Err(cause) => Err(fail(format!("the Digest login cannot be made: {cause}"))),
        }
    }

    /// What to tell the user when a server answers 401.
    pub(super) fn refusal(&self, server: &str) -> Problem {
        match self {
            Self::None => fail(format!("{server} needs a login (401)")),
            Self::Token(_) => {
                fail(format!("{server} refused the token (401)")).hint("check token_command, and then: nudj sync")
            }
            Self::Password { .. } => fail(format!("{server} refused the user or the password (401)"))
                .hint("check user and password_command, as you may need an app password, and try again"),
        }
    }
}
