//! Builds gates before they are needed, rebuilds those that are wrong, and clears them away afterwards.

use std::collections::HashMap;
use std::sync::LazyLock;
use std::time::Duration;

use jishi_kernel::{Id, Result, SaleId};
use jishi_platform::jobs::Job;
use jishi_platform::redis::Link;
use jishi_platform::tasks::Chore;
use redis::Script;

use super::{Gate, returns};
use crate::sale;
use crate::sale::{Sale, Stocked};

/// Far longer than instances' clocks differ, so that no order arrives in a stream after it is closed.
const CLOSED_AFTER_END: Duration = Duration::from_secs(600);

static INSPECT: LazyLock<Script> = LazyLock::new(|| Script::new(include_str!("inspect.lua")));

#[derive(Clone, Copy, PartialEq)]
pub(super) struct State {
    /// `None` if there is no gate, or one that is outdated.
    pub builder: Option<i64>,
    /// `None` also while it is being built.
    pub remaining: Option<i64>,
    unsettled: i64,
    /// In the buckets that were asked for.
    pub buyers: i64,
}

impl Gate {
    pub fn keep_right(&self) {
        self.platform.tasks.repeat(Upkeep { gate: self.clone(), last_seen: HashMap::new() });
    }

    /// Whether anyone may hold, or be about to get, a 202 that the database does not know of.
    pub async fn may_have_promised(&self, sale: &Sale) -> Result<bool> {
        let (redis, now) = (&self.platform.redis, self.platform.clock.now());
        if !sale.queued || now < sale.starts_at || redis.servers().is_none() {
            return Ok(false);
        }
        match redis.link().filter(|_| sale.paused || now >= sale.ends_at) {
            Some(link) => Ok(self.inspect(&link, sale, &[]).await?.unsettled > 0),
            None => Ok(true),
        }
    }

    pub(super) async fn inspect(&self, link: &Link, sale: &Sale, buckets: &[String]) -> Result<State> {
        let mut script = INSPECT.key(self.gate_key(sale.id));
        let (builder, generation, version, remaining, unsettled, buyers): (
            Option<_>,
            Option<_>,
            Option<_>,
            Option<_>,
            _,
            _,
        ) = link.run(script.key(self.stream_key(sale.id)).key(buckets)).await?;
        let is_current =
            generation >= Some(self.platform.redis.generation()) && version >= Some(sale.version);
        // A gate with newer terms than `sale` cannot be compared with it.
        let remaining = remaining.filter(|_| is_current && version == Some(sale.version));
        Ok(State { builder: builder.filter(|_| is_current), remaining, unsettled, buyers })
    }
}

struct Upkeep {
    gate: Gate,
    last_seen: HashMap<SaleId, State>,
}

impl Chore for Upkeep {
    const NAME: &'static str = "checking the gates of queued sales";
    const PAUSE: Duration = Duration::from_millis(500);

    /// A gate can be compared with the database only if it was at rest both before and after the read.
    /// One that is too strict always comes to rest, since it admits no one.
    async fn step(&mut self) -> Result<()> {
        let (gate, before) = (&self.gate, std::mem::take(&mut self.last_seen));
        let Some(link) = gate.platform.redis.link() else { return Ok(()) };
        let now = gate.platform.clock.now();
        let (sales, with_returns) = (gate.open_sales().await?, gate.sales_with_returns().await?);
        for Stocked { terms: sale, stock, .. } in sales {
            if with_returns.contains(&sale.id.get()) {
                gate.take_back_noted(&sale).await?;
            }
            if now >= sale.ends_at || !sale.queued {
                continue;
            }
            let (state, remaining) = (gate.inspect(&link, &sale, &[]).await?, stock.remaining);
            let is_at_rest = state.unsettled == 0 && before.get(&sale.id) == Some(&state);
            let is_wrong = is_at_rest && state.remaining.is_some_and(|in_gate| in_gate != remaining);
            if is_wrong {
                tracing::warn!(sale = %sale.id, gate = state.remaining, database = remaining, "rebuilding a wrong gate");
                gate.discard(sale.id).await;
            }
            if is_wrong || state.builder.is_none() {
                gate.build_in_background(&sale);
            }
            self.last_seen.insert(sale.id, state);
        }
        Ok(())
    }
}

/// Deletes the keys of sales that are over and settled, and tells the consumers to stop looking.
pub fn closing() -> Job {
    Job::new("sales.close_streams", Duration::from_secs(60), |platform| async move {
        let Some(link) = platform.redis.link() else { return Ok(()) };
        let gate = Gate::new(&platform);
        let is_over = |sale: &Sale| sale.last_chance() + CLOSED_AFTER_END <= platform.clock.steady_now();
        for Stocked { terms: sale, .. } in
            gate.open_sales().await?.into_iter().filter(|sale| is_over(&sale.terms))
        {
            // Under its lock, or an edit could open it again while its stream is deleted.
            let mut transaction = platform.db.begin().await?;
            let sale = sale::store::lock_one(&mut transaction, sale.id).await?.terms;
            if !is_over(&sale) || gate.inspect(&link, &sale, &[]).await?.unsettled > 0 {
                continue;
            }
            let mut unlink = redis::cmd("UNLINK");
            unlink.arg(gate.gate_key(sale.id)).arg(gate.stream_key(sale.id)).arg(gate.all_buyers_keys(&sale));
            link.query::<()>(&unlink).await?;
            returns::forget(&mut transaction, sale.id).await?;
            sale::store::mark_stream_closed(&mut transaction, sale.id).await?;
            transaction.commit().await?;
        }
        Ok(())
    })
}
