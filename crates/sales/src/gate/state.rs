//! Which sales have a gate, and what state a gate is in.

use std::sync::LazyLock;
use std::time::Duration;

use jishi_kernel::Result;
use jishi_platform::redis::Link;
use redis::Script;

use super::Gate;
use crate::sale;
use crate::sale::model::{Sale, SaleRow};

/// A gate is built, and its stream read, from this long before the start.
pub(super) const OPENS_BEFORE_START: Duration = Duration::from_secs(60);

static STATE: LazyLock<Script> = LazyLock::new(|| Script::new(include_str!("state.lua")));

/// The values that `state.lua` returns.
type StateReply = (Option<i64>, Option<i64>, Option<i64>, Option<i64>, i64, i64);

#[derive(Clone, Copy, PartialEq)]
pub(super) struct GateState {
    /// The id of the build that made the gate. `None` if there is no gate, or an outdated one.
    pub builder: Option<i64>,
    /// `None` also while the gate is being built.
    pub remaining: Option<i64>,
    pub queued_orders: i64,
    /// How many buyers are in the buckets that were asked for.
    pub buyers: i64,
}

impl Gate {
    /// Whether Redis may hold a gate of this sale.
    pub fn exists_for(&self, sale: &SaleRow) -> bool {
        sale.has_stream && self.platform.redis.servers().is_some()
    }

    /// Reads the sales whose streams may hold orders.
    pub async fn open_sales(&self) -> Result<Vec<SaleRow>> {
        sale::store::with_streams(&self.platform.db, self.platform.clock.now() + OPENS_BEFORE_START).await
    }

    /// Whether a member may hold, or be about to get, a 202 that the database does not know of.
    pub async fn may_have_queued_orders(&self, sale: &Sale) -> Result<bool> {
        let redis = &self.platform.redis;
        let now = self.platform.clock.now();
        if !sale.queued || now < sale.starts_at || redis.servers().is_none() {
            return Ok(false);
        }
        match redis.link().filter(|_| sale.paused || now >= sale.ends_at) {
            Some(link) => Ok(self.read_state(&link, sale, &[]).await?.queued_orders > 0),
            None => Ok(true),
        }
    }

    pub(super) async fn read_state(&self, link: &Link, sale: &Sale, buckets: &[String]) -> Result<GateState> {
        let mut script = STATE.key(self.gate_key(sale.id));
        script.key(self.stream_key(sale.id)).key(buckets);
        let (builder, generation, version, remaining, queued_orders, buyers) =
            link.run::<StateReply>(&script).await?;
        let is_current =
            generation >= Some(self.platform.redis.generation()) && version >= Some(sale.version);
        // A gate with newer terms than `sale` cannot be compared with it.
        let remaining = remaining.filter(|_| is_current && version == Some(sale.version));
        Ok(GateState { builder: builder.filter(|_| is_current), remaining, queued_orders, buyers })
    }
}
