//! The `skewstream` command, as a library so that the Python package can install it too.

mod args;
mod commands;
mod progress;
mod show;
mod signals;

use std::ffi::OsString;
use std::io::ErrorKind;

use clap::Parser;
pub use commands::Cluster;
use skewstream::Error;

/// Runs a command line, whose first word is the program's name, and returns its exit status.
///
/// The status is 0 when done, 1 after a failure, 2 for wrong usage, and 130 after an interrupt.
pub fn run(words: impl IntoIterator<Item = OsString>, cluster: Option<Cluster<'_>>) -> u8 {
    let command = match commands::Cli::try_parse_from(words) {
        Ok(cli) => cli.command,
        Err(error) => return (error.print(), error.exit_code() as u8).1,
    };
    match command.run(cluster) {
        Ok(()) => 0,
        // Whoever was reading has all that they wanted.
        Err(Error::Io { source, .. }) if source.kind() == ErrorKind::BrokenPipe => 0,
        Err(error) => {
            show::note(format!("error: {error}"));
            match error {
                Error::Usage(_) => 2,
                Error::Interrupted => 130,
                _ => 1,
            }
        }
    }
}
