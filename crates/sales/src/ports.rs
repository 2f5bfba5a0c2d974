//! What sales needs from other domains. `app` implements these traits.

use std::collections::HashMap;

use jishi_kernel::{MemberId, OperatorId, OrderId, Result, boxed};
use jishi_platform::Write;

/// The members' points and tiers. The lock order is sale, order, points account.
#[boxed]
pub trait PointsAccounts: Send + Sync {
    /// Lets the member's provisional entries settle. Call it outside any transaction.
    async fn wait_for_queued(&self, member_id: MemberId) -> Result<()>;

    /// Whether the member's tier has at least this `level`.
    async fn has_tier(&self, member_id: MemberId, level: i64) -> Result<bool>;

    /// Locks these members' accounts until `write` ends.
    async fn lock(&self, write: &mut Write, members: &[MemberId]) -> Result<Box<dyn LockedAccounts>>;

    /// Gives back what these orders took, once.
    async fn give_back(&self, write: &mut Write, orders: &[(MemberId, OrderId)]) -> Result<()>;
}

/// The points accounts of the buyers in one batch of orders.
#[boxed]
pub trait LockedAccounts: Send {
    /// Returns false, and takes nothing, if the member has too few points.
    fn take(&mut self, member_id: MemberId, order_id: OrderId, points: i64, title: &str) -> Result<bool>;

    /// Stores all that was taken.
    async fn save(self: Box<Self>, write: &mut Write) -> Result<()>;
}

#[boxed]
pub trait OperatorNames: Send + Sync {
    async fn find(&self, ids: &[OperatorId]) -> Result<HashMap<OperatorId, String>>;
}
