//! What sales needs from other domains. `app` implements these traits.

use std::collections::HashMap;

use futures_util::future::BoxFuture;
use jishi_kernel::{MemberId, OperatorId, OrderId, Result};
use jishi_platform::Write;

/// The members' points and tiers. The lock order is sale, order, points account.
pub trait PointsAccounts: Send + Sync {
    /// Lets the member's provisional entries settle. Call it outside any transaction.
    fn wait_for_queued(&self, member_id: MemberId) -> BoxFuture<'_, Result<()>>;

    /// Whether the member's tier has at least this `level`.
    fn has_tier(&self, member_id: MemberId, level: i64) -> BoxFuture<'_, Result<bool>>;

    /// Locks these members' accounts until `write` ends.
    fn lock<'a>(
        &'a self,
        write: &'a mut Write,
        members: &'a [MemberId],
    ) -> BoxFuture<'a, Result<Box<dyn LockedAccounts>>>;

    /// Gives back what these orders took, once.
    fn give_back<'a>(
        &'a self,
        write: &'a mut Write,
        orders: &'a [(MemberId, OrderId)],
    ) -> BoxFuture<'a, Result<()>>;
}

/// The points accounts of the buyers in one batch of orders.
pub trait LockedAccounts: Send {
    /// Returns false, and takes nothing, if the member has too few points.
    fn take(&mut self, member_id: MemberId, order_id: OrderId, points: i64, title: &str) -> Result<bool>;

    /// Stores all that was taken.
    fn save(self: Box<Self>, write: &mut Write) -> BoxFuture<'_, Result<()>>;
}

pub trait OperatorNames: Send + Sync {
    fn find<'a>(&'a self, ids: &'a [OperatorId]) -> BoxFuture<'a, Result<HashMap<OperatorId, String>>>;
}
