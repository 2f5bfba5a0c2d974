//! What becomes of a stored order: paid, cancelled, expired, refunded, redeemed.
//!
//! Each is a `Request`. The `rules` judge it, the `journal` notes what follows, and `settlement` stores a
//! batch of them under the lock of their sale, so that of two that race, one wins.

mod actions;
mod erasure;
mod expiry;
mod journal;
mod rules;
mod settlement;

use jishi_kernel::{Actor, Cents, OrderId, PaymentId, SaleId, Timestamp};
use jishi_platform::idempotency::Idempotency;

pub use self::actions::{PaymentReceipt, PaymentReport, Redemption};
pub use self::erasure::Erasure;
pub(crate) use self::erasure::finishing_erasures;
pub(crate) use self::expiry::keep_expiring;
pub(crate) use self::settlement::Transitions;

pub struct Request {
    order_id: OrderId,
    sale_id: SaleId,
    /// Deadlines are judged at this moment, however long the request then waits for its batch.
    at: Timestamp,
    step: Step,
}

enum Step {
    Pay { id: PaymentId, reference: String, amount: Cents },
    Cancel,
    Expire,
    Refund { actor: Actor, reason: String },
    Redeem { actor: Actor, key: Idempotency },
}
