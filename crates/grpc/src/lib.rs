//! The gRPC API. Like the HTTP one, it only translates: to the same requests, and from the same replies.

mod admission;
mod api;
mod call;
pub mod errors;
mod events;
mod health;
mod payments;
mod points;
mod profiles;
mod router;
mod status;
mod stream_limit;

pub use crate::router::router;

/// Generated from proto/.
pub mod v1 {
    tonic::include_proto!("jishi.v1");
}

pub const DESCRIPTORS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/descriptors.binpb"));
