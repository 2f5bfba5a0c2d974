//! Builds a gate from the database's buyers and the orders that wait in the stream.

use std::collections::HashMap;
use std::sync::LazyLock;
use std::time::Duration;

use jishi_kernel::{Id, MemberId, OrderId, Result, SaleId};
use jishi_platform::redis::Link;
use jishi_platform::stream;
use redis::{Script, ScriptInvocation};

use super::Gate;
use super::keys::bucket_of;
use crate::order::attempt::OrderAttempt;
use crate::order::model::Order;
use crate::order::store;
use crate::sale::model::Sale;

/// Keeps each script short, and within the 8,000 values that Lua can unpack.
const ITEMS_PER_STEP: usize = 1024;
/// Well within the lease in `build.lua`.
const LEASE_RENEWAL_INTERVAL: Duration = Duration::from_secs(1);

static BUILD: LazyLock<Script> = LazyLock::new(|| Script::new(include_str!("build.lua")));

impl Gate {
    /// Makes the next order rebuild the gate. If Redis fails now, its next generation does the same.
    pub async fn discard(&self, sale_id: SaleId) {
        let Some(link) = self.platform.redis.link() else { return };
        if link.query::<()>(redis::cmd("DEL").arg(self.gate_key(sale_id))).await.is_err() {
            link.end();
        }
    }

    /// The build has its own task, since a request's task ends if its client disconnects.
    pub(super) fn build_in_background(&self, sale: &Sale) {
        let gate = self.clone();
        let sale = sale.clone();
        self.platform.tasks.spawn_until_stop(async move {
            if let Err(error) = gate.build(&sale).await {
                tracing::warn!(sale = %sale.id, %error, "a gate could not be built; orders go the direct way");
            }
        });
    }

    /// Does nothing if the gate is current, or another builder is at work.
    async fn build(&self, sale: &Sale) -> Result<()> {
        let Some(link) = self.platform.redis.link() else { return Ok(()) };
        let builder = self.platform.ids.next_raw()?;
        let step = |name: &str| -> ScriptInvocation<'static> {
            let mut script = BUILD.key(self.gate_key(sale.id));
            script.arg(name).arg(builder).arg(self.ttl_ms(sale));
            script
        };
        if !link.run::<bool>(step("begin").arg(self.platform.redis.generation()).arg(sale.version)).await? {
            return Ok(());
        }
        let hold_lease = async {
            while link.run::<bool>(&step("renew")).await? {
                tokio::time::sleep(LEASE_RENEWAL_INTERVAL).await;
            }
            Ok(())
        };
        let buyers = tokio::select! {
            buyers = self.buyers(&link, sale) => buyers?,
            lease_lost = hold_lease => return lease_lost,
        };
        let mut by_bucket: HashMap<i64, Vec<(i64, i64)>> = HashMap::new();
        for (member_id, order_id) in &buyers {
            by_bucket.entry(bucket_of(sale, *member_id)).or_default().push((member_id.get(), order_id.get()));
        }
        for keys in self.all_buyers_keys(sale).chunks(ITEMS_PER_STEP) {
            link.run::<()>(step("clear_buyers").key(keys)).await?;
        }
        for (bucket, pairs) in by_bucket {
            for pairs in pairs.chunks(ITEMS_PER_STEP) {
                link.run::<()>(step("add_buyers").key(self.buyers_key(sale.id, bucket)).arg(pairs)).await?;
            }
        }
        let remaining = (sale.stock - buyers.len() as i64).max(0);
        link.run::<()>(
            step("open").arg(remaining).arg(sale.starts_at.as_millis()).arg(sale.ends_at.as_millis()),
        )
        .await?;
        self.return_pending_units(sale).await
    }

    /// The stream is read first: an order that is stored meanwhile is then found in the database.
    pub(super) async fn buyers(&self, link: &Link, sale: &Sale) -> Result<HashMap<MemberId, OrderId>> {
        let db = &self.platform.db;
        let queued: Vec<OrderAttempt> = stream::pending_items(link, &self.stream_key(sale.id)).await?;
        let mut buyers = HashMap::new();
        for attempts in queued.chunks(ITEMS_PER_STEP) {
            let ids: Vec<_> = attempts.iter().map(|attempt| attempt.order_id).collect();
            // These are stored but not yet acknowledged. One that was rejected holds no unit.
            let stored: Vec<Order> = db.all(store::select(&ids)).await?;
            let waiting =
                attempts.iter().filter(|attempt| stored.iter().all(|order| order.id != attempt.order_id));
            buyers.extend(waiting.map(|attempt| (attempt.member_id, attempt.order_id)));
        }
        buyers.extend(store::all_live_orders(db, sale.id).await?);
        Ok(buyers)
    }
}
