//! What a tick starts for each desktop popup.

use std::io;

use anyhow::Result;

use crate::app;
use crate::system::context::Context;
use crate::system::relaunch::detach;

#[derive(clap::Args)]
pub struct Args {}

impl Args {
    pub fn run(self, context: &Context) -> Result<()> {
        detach();
        app::popup::serve(io::stdin().lock(), io::stdout(), context)
    }
}
