//! The optional server of the `memory` extension. It holds no state and no memory logic: it translates to SQL.

mod convert;
mod database;
mod error;
mod export;
mod http;
mod import;
mod key_commands;
mod keys;
mod mcp;
mod pdf;
mod rate;
mod session;
mod store;
mod tls;
mod turns;

mod queries {
    include!(concat!(env!("OUT_DIR"), "/queries.rs"));
}

use std::process::ExitCode;

use clap::{Parser, Subcommand};

use crate::database::Database;
use crate::error::{Error, Result};

#[derive(Parser)]
#[command(version, about)]
struct Arguments {
    /// The database that has the extension, as postgresql://role@host/database
    #[arg(long, env = "MEMORY_DATABASE_URL", global = true, hide_env_values = true, value_name = "URL")]
    database_url: Option<String>,

    /// The most connections to keep open to it
    #[arg(long, env = "MEMORY_POOL_SIZE", global = true, default_value_t = 16, value_name = "N",
          value_parser = clap::value_parser!(u16).range(1..))]
    pool_size: u16,

    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Serve the HTTP API, MCP and the console
    Serve(http::Options),
    /// Serve MCP on standard input and output, with the key in MEMORY_API_KEY
    Mcp(mcp::Options),
    /// Create, list and revoke API keys
    #[command(subcommand)]
    Key(key_commands::Command),
    /// Load exports, notes, chats, mail, tables or a graph. Run it again to resume
    Import(import::Import),
    /// Write a container, with its history, to standard output as JSON Lines
    Export { container: String },
    /// The process in which one file is turned into text
    #[command(hide = true)]
    Convert(convert::Conversion),
}

async fn run(arguments: Arguments) -> Result<()> {
    let database = || match &arguments.database_url {
        Some(url) => Database::new(url, arguments.pool_size.into()),
        None => Err(Error::invalid("no database is named", "Give --database-url, or set MEMORY_DATABASE_URL.")),
    };
    match arguments.command {
        Command::Serve(options) => http::serve(database()?, options).await,
        Command::Mcp(options) => mcp::serve_stdio(database()?, options).await,
        Command::Key(command) => key_commands::run(&database()?, command).await,
        Command::Import(options) => import::run(&database()?, options).await,
        Command::Export { container } => export::run(&database()?, &container).await,
        Command::Convert(conversion) => conversion.filter(),
    }
}

fn main() -> ExitCode {
    // The message of a panic can quote a user's text, and the log must not.
    std::panic::set_hook(Box::new(|panic| {
        eprintln!("panic at {}", panic.location().map_or_else(String::new, ToString::to_string));
    }));
    let arguments = Arguments::parse();
    // The stacks of a converter's threads would count against its memory.
    let mut runtime = match arguments.command {
        Command::Convert(_) => tokio::runtime::Builder::new_current_thread(),
        _ => tokio::runtime::Builder::new_multi_thread(),
    };
    match runtime.enable_all().build().map_err(Error::from).and_then(|runtime| runtime.block_on(run(arguments))) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}
