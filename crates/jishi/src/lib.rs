//! The command line and HTTP. Both only translate; the rules live in the use cases.

// An optimised build lays out nested futures deeper than the default allows.
#![recursion_limit = "256"]

pub mod cli;
pub mod config;
mod console;
mod contract;
pub mod grpc;
pub mod http;
