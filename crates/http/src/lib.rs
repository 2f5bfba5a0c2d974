//! The HTTP API. It only translates; the rules live in the use cases.

// An optimised build lays out nested futures deeper than the default allows.
#![recursion_limit = "256"]

mod admit;
mod creation;
mod errors;
mod extract;
mod observe;
mod openapi;
mod router;
mod routes;
mod unknown_fields;

use std::sync::Arc;

use jishi_server::Server;
use jishi_server::problem::Failure;

pub use crate::openapi::document;
pub use crate::router::router;

type State = axum::extract::State<Arc<Server>>;
type Result<T> = std::result::Result<T, Failure>;
