//! The HTTP API. It only translates; the rules live in the use cases.

mod admission;
pub mod errors;
mod extract;
mod files;
mod multipart;
mod negotiation;
mod observe;
mod openapi;
mod operation;
mod policy;
mod reply;
mod resource;
mod route;
mod router;
mod routes;
mod unknown_fields;

use std::sync::Arc;

use jishi_server::Server;
use jishi_server::problem::Failure;

pub use crate::router::{clashing_schema_names, document, router};

type State = axum::extract::State<Arc<Server>>;
type Result<T> = std::result::Result<T, Failure>;
