//! The command line and HTTP. Both only translate; the rules live in the use cases.

pub mod cli;
pub mod config;
pub mod http;
