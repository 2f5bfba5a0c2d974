//! Builds a gate from the database's buyers and the stream's unsettled entries.

use std::collections::HashMap;
use std::sync::LazyLock;
use std::time::Duration;

use jishi_kernel::{Id, MemberId, OrderId, Result};
use jishi_platform::redis::Link;
use jishi_platform::stream;
use redis::{Script, ScriptInvocation};

use super::{Gate, bucket_of};
use crate::order::{Attempt, Order, store};
use crate::sale::Sale;

/// Keeps each script short, and within the 8,000 values that Lua can unpack.
const ITEMS_PER_STEP: usize = 1024;
/// Well within the lease in `build.lua`.
const RENEW_EVERY: Duration = Duration::from_secs(1);

static BUILD: LazyLock<Script> = LazyLock::new(|| Script::new(include_str!("build.lua")));

impl Gate {
    /// Not in the request's own task, which ends if its client hangs up.
    pub(super) fn build_in_background(&self, sale: &Sale) {
        let (gate, sale) = (self.clone(), sale.clone());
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
            script.arg(name).arg(builder).arg(self.keep_ms(sale));
            script
        };
        if !link.run::<bool>(step("begin").arg(self.platform.redis.generation()).arg(sale.version)).await? {
            return Ok(());
        }
        let hold_lease = async {
            while link.run::<bool>(&step("renew")).await? {
                tokio::time::sleep(RENEW_EVERY).await;
            }
            Ok(())
        };
        let buyers = tokio::select! {
            buyers = self.buyers(&link, sale) => buyers?,
            displaced = hold_lease => return displaced,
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
        self.take_back_noted(sale).await
    }

    /// The stream is read first: an entry that is settled meanwhile is then found in the database.
    pub(super) async fn buyers(&self, link: &Link, sale: &Sale) -> Result<HashMap<MemberId, OrderId>> {
        let db = &self.platform.db;
        let unsettled: Vec<Attempt> = stream::unsettled(link, &self.stream_key(sale.id)).await?;
        let mut buyers = HashMap::new();
        for attempts in unsettled.chunks(ITEMS_PER_STEP) {
            let ids: Vec<_> = attempts.iter().map(|attempt| attempt.order_id).collect();
            // Settled but not yet acknowledged; if it was rejected, it holds nothing.
            let stored: Vec<Order> = db.all(store::select(&ids)).await?;
            let waiting =
                attempts.iter().filter(|attempt| stored.iter().all(|order| order.id != attempt.order_id));
            buyers.extend(waiting.map(|attempt| (attempt.member_id, attempt.order_id)));
        }
        buyers.extend(store::all_holders(db, sale.id).await?);
        Ok(buyers)
    }
}
