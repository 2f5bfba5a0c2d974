//! Fair shares, so that one caller cannot take what the others need.
//!
//! A [`Budget`] is for what is refused when there is none left, such as memory. A [`FairSemaphore`] is for what is
//! waited for, such as a core. Both ask [`crate::request::requester`] whom the current task works for.

mod budget;
mod semaphore;

pub use self::budget::{Budget, Reservation};
pub use self::semaphore::{FairSemaphore, OwnedPermit, Permit, Ticket};
pub use crate::requester::{Owner, Priority, Requester};

// SHIM: use FairSemaphore
pub use self::FairSemaphore as Turns;
// SHIM: use Permit
pub use self::Permit as Turn;
// SHIM: use OwnedPermit
pub use self::OwnedPermit as OwnedTurn;
// SHIM: use Reservation
pub use self::Reservation as Hold;
// SHIM: use Requester
pub use self::Requester as Claimant;
