//! Fair shares, so that one caller cannot take what the others need.
//!
//! A [`Budget`] is for what is refused when there is none left, such as memory. A [`FairSemaphore`] is for what is
//! waited for, such as a core, and [`Bandwidth`] is built on one. All ask
//! [`crate::request::requester`] whom the current task works for.

mod bandwidth;
mod budget;
mod semaphore;

pub use self::bandwidth::Bandwidth;
pub use self::budget::{Budget, Reservation};
pub use self::semaphore::{FairSemaphore, OwnedPermit, Permit, Ticket};
pub use crate::requester::{Owner, Priority, Requester};
