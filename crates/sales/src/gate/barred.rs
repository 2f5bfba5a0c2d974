//! Markers for members who may be barred from a sale, so that the gate does not answer them 202.
//!
//! A marker only makes the order ask the database first. If one is lost, the database rejects that member's next
//! order, and the marker is set again.

use std::collections::BTreeSet;
use std::time::Duration;

use futures_util::future::join_all;
use jishi_kernel::{MemberId, SaleId};
use jishi_platform::redis::jittered_ms;

use super::Gate;

const MARKER_TTL: Duration = Duration::from_secs(24 * 3600);

impl Gate {
    /// Without this key the gate looks for no marker, which saves Redis a call for each order.
    pub(super) fn has_markers_key(&self, sale_id: SaleId) -> String {
        self.platform.redis.key("sales:barred", sale_id)
    }

    pub(super) fn barred_key(&self, sale_id: SaleId, member_id: MemberId) -> String {
        format!("{}:{member_id}", self.has_markers_key(sale_id))
    }

    pub async fn mark_barred(&self, buyers: impl IntoIterator<Item = (MemberId, SaleId)>) {
        let Some(link) = self.platform.redis.link() else { return };
        let keys = BTreeSet::from_iter(buyers.into_iter().flat_map(|(member_id, sale_id)| {
            [self.has_markers_key(sale_id), self.barred_key(sale_id, member_id)]
        }));
        let set = async |key: String| {
            link.query::<()>(redis::cmd("SET").arg(key).arg(1).arg("PX").arg(jittered_ms(MARKER_TTL))).await
        };
        join_all(keys.into_iter().map(set)).await;
    }

    pub async fn unmark_barred(&self, sale_id: SaleId, member_id: MemberId) {
        if let Some(link) = self.platform.redis.link() {
            let _ = link.query::<()>(redis::cmd("DEL").arg(self.barred_key(sale_id, member_id))).await;
        }
    }
}
