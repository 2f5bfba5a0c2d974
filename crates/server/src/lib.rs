//! The port that the HTTP API, gRPC and the console share: connections, bounds on load, bodies and refusals.

pub mod address;
pub mod body;
pub mod codes;
mod connections;
pub mod cors;
pub mod errors;
pub mod headers;
pub mod language;
pub mod load;
pub mod problem;
pub mod reply;
pub mod routing;
mod run_queue;
mod serve;
mod server;
mod settings;

pub use crate::connections::bind;
pub use crate::serve::serve;
pub use crate::server::{Server, SessionReader};
pub use crate::settings::{Capacity, Limits, Settings};
