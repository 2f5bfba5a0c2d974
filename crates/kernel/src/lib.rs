//! The vocabulary that every other crate shares. No I/O.

// For the derives, which name this crate.
extern crate self as jishi_kernel;

mod caller;
mod clock;
mod error;
mod error_message;
pub mod errors;
pub mod extra;
mod id;
pub mod input;
mod invalid;
pub mod labels;
pub mod message;
mod money;
pub mod page;
mod permission;
pub mod snowflake;
pub mod text;
mod timestamp;
mod version;

pub use caller::{Actor, Caller, Operator, Service};
pub use clock::Clock;
pub use error::{Error, FieldError, Result};
pub use id::*;
/// Makes an async function, or each public async method of an `impl` or a trait, return a boxed future.
///
/// Put it on what other crates call. Rust compiles an unboxed future again in every crate that awaits it, together
/// with all that it awaits. Generic methods stay as they are. A trait with it can be used as `dyn`, and its `impl`s
/// need it too.
pub use jishi_macros::boxed;
pub use message::{Language, Message};
pub use money::Cents;
pub use permission::{Permission, Role, Scope};
pub use timestamp::Timestamp;
pub use version::Precondition;
