//! The programs that `bench/run` starts besides Jishi: the load generator and the two baselines.

mod calls;
mod connection;
mod hostile;
mod load;
mod textbook;

use std::net::Ipv4Addr;

use anyhow::Result;
use axum::Router;
use axum::http::header::CONTENT_TYPE;
use axum::routing::get;
use axum::serve::ListenerExt;
use clap::Parser;
use jishi_platform::db::Location;
use tokio::net::TcpSocket;
use tokio::runtime::{Builder, Runtime};

/// As Jishi's, so that the baselines differ from it only in the work that they do.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

static FLOOR_REPLY: [u8; 600] = [b'1'; 600];
/// As long as a feed's page.
static FLOOR_PAGE: [u8; 20_000] = [b'1'; 20_000];

#[derive(Parser)]
enum Command {
    /// Send calls to a server on loopback, check each reply, and print the figures as JSON
    Load(load::Plan),
    /// Take all that one caller can from a server on loopback
    Hostile(hostile::Plan),
    /// Serve constant replies
    Floor { port: u16 },
    /// Serve orders and points with a transaction for each request
    Textbook {
        port: u16,
        /// A MySQL URL, or the folder of a SQLite file
        database: String,
        #[arg(long)]
        jwt_secret: String,
    },
}

fn main() -> Result<()> {
    match Command::parse() {
        // One thread, which leaves the rest of the machine to the servers.
        Command::Load(plan) => Builder::new_current_thread().enable_all().build()?.block_on(plan.run()),
        Command::Hostile(plan) => Builder::new_current_thread().enable_all().build()?.block_on(plan.run()),
        Command::Floor { port } => Runtime::new()?.block_on(serve(port, floor())),
        Command::Textbook { port, database, jwt_secret } => Runtime::new()?.block_on(async {
            let location = match database.starts_with("mysql://") {
                true => Location::parse_mysql(&database).map_err(anyhow::Error::msg)?,
                false => Location::Embedded(database.into()),
            };
            serve(port, textbook::router(location, &jwt_secret).await?).await
        }),
    }
}

#[expect(clippy::disallowed_methods, reason = "it is no route of the API")]
fn floor() -> Router {
    let constant = |json: &'static [u8]| get(async move || ([(CONTENT_TYPE, "application/json")], json));
    Router::new().route("/", constant(&FLOOR_REPLY)).route("/page", constant(&FLOOR_PAGE))
}

async fn serve(port: u16, router: Router) -> Result<()> {
    let socket = TcpSocket::new_v4()?;
    socket.bind((Ipv4Addr::LOCALHOST, port).into())?;
    let listener = socket.listen(4096)?.tap_io(|stream| _ = stream.set_nodelay(true));
    Ok(axum::serve(listener, router).await?)
}
