//! What a tick starts for each desktop popup.

use std::io;

use anyhow::Result;

use crate::app;
use crate::system::context::Context;
use crate::system::relaunch::detach;

#[derive(clap::Args)]
pub(super) struct Args {}

impl Args {
    pub(super) fn run(self, context: &Context) -> Result<()> {
        detach();
        app::popup::serve(io::stdin().lock(), io::stdout(), context)
    }
}
