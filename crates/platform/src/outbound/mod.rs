//! HTTP calls to the team's other systems.

mod endpoint;
mod guard;
mod signing;

pub use self::endpoint::{CallError, Endpoint};
pub use self::guard::AddressGuard;
pub use self::signing::SigningSecret;
