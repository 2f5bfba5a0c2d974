//! Runs the checks in order.

use jishi_kernel::{Result, boxed};
use jishi_platform::Platform;
use jishi_platform::reconcile::Reconciliation;

use super::points::{self, ReadLedger};
use super::{orders, orphans, search_index, statements};
use crate::gate::Gate;

/// The gates come last, since they are checked against the orders, and need Redis.
#[boxed]
pub async fn reconcile(platform: &Platform, read_ledger: ReadLedger, run: &mut Reconciliation) -> Result<()> {
    search_index::reconcile(platform, run).await?;
    orders::reconcile(platform, run).await?;
    orphans::reconcile(&platform.db, run).await?;
    statements::reconcile(platform, run).await?;
    points::reconcile(&platform.db, read_ledger, run).await?;
    Gate::new(platform).reconcile(run).await
}
