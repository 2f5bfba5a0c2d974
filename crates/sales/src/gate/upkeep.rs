//! Builds gates before they are needed, rebuilds those that are wrong, and clears them away afterwards.

use std::collections::HashMap;
use std::sync::LazyLock;
use std::time::Duration;

use jishi_kernel::Result;
use jishi_platform::jobs::Job;
use jishi_platform::redis::Link;
use jishi_platform::tasks::Chore;
use redis::Script;

use super::Gate;
use crate::sale::{self, SaleId, SaleView};

/// Far longer than instances' clocks differ, so that no order arrives in a stream after it is closed.
const CLOSED_AFTER_END: Duration = Duration::from_secs(600);

static INSPECT: LazyLock<Script> = LazyLock::new(|| Script::new(include_str!("inspect.lua")));

#[derive(Clone, Copy, PartialEq)]
struct State {
    /// `None` if there is no gate.
    builder: Option<i64>,
    /// `None` while it is being built.
    remaining: Option<i64>,
    unsettled: i64,
}

impl Gate {
    pub fn keep_right(&self) {
        self.platform.tasks.repeat(Upkeep { gate: self.clone(), last_seen: HashMap::new() });
    }

    async fn inspect(&self, link: &Link, sale_id: SaleId) -> Result<State> {
        let mut script = INSPECT.key(self.gate_key(sale_id));
        let (builder, remaining, unsettled) = link.run(script.key(self.stream_key(sale_id))).await?;
        Ok(State { builder, remaining, unsettled })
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
        for SaleView { terms: sale, remaining } in gate.open_sales().await? {
            if now >= sale.ends_at {
                continue;
            }
            let state = gate.inspect(&link, sale.id).await?;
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
        for SaleView { terms: sale, .. } in gate.open_sales().await? {
            if sale.ends_at + CLOSED_AFTER_END > platform.clock.now()
                || gate.inspect(&link, sale.id).await?.unsettled > 0
            {
                continue;
            }
            let mut unlink = redis::cmd("UNLINK");
            unlink.arg(gate.gate_key(sale.id)).arg(gate.stream_key(sale.id)).arg(gate.all_buyers_keys(&sale));
            link.query::<()>(&unlink).await?;
            sale::store::mark_stream_closed(&platform.db, sale.id).await?;
        }
        Ok(())
    })
}
