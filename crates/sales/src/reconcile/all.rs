//! Runs the checks in order.

use jishi_kernel::Result;
use jishi_platform::Platform;
use jishi_platform::reconcile::Reconciliation;

use super::{orders, orphans, search_index};
use crate::gate::Gate;

/// The gates come last, since they are checked against the orders, and need Redis.
pub async fn reconcile(platform: &Platform, run: &mut Reconciliation) -> Result<()> {
    search_index::reconcile(platform, run).await?;
    orders::reconcile(platform, run).await?;
    orphans::reconcile(&platform.db, run).await?;
    Gate::new(platform).reconcile(run).await
}
