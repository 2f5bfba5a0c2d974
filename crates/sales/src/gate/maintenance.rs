//! Builds gates before they are needed, rebuilds those that are wrong, and deletes them after the sale.

use std::collections::HashMap;
use std::time::Duration;

use jishi_kernel::{Result, SaleId};
use jishi_platform::jobs::Job;
use jishi_platform::tasks::PeriodicTask;

use super::state::GateState;
use super::{Gate, returns};
use crate::sale;
use crate::sale::model::{Sale, SaleRow};

/// Far longer than instances' clocks differ, so that no order arrives in a stream after it is closed.
const CLOSED_AFTER_END: Duration = Duration::from_secs(600);

impl Gate {
    pub fn start_maintenance(&self) {
        self.platform.tasks.spawn_periodic(MaintenanceTask { gate: self.clone(), last_seen: HashMap::new() });
    }
}

struct MaintenanceTask {
    gate: Gate,
    last_seen: HashMap<SaleId, GateState>,
}

impl PeriodicTask for MaintenanceTask {
    const NAME: &'static str = "checking the gates of queued sales";
    const PAUSE: Duration = Duration::from_millis(500);

    /// A gate can be compared with the database only if it was idle both before and after the read.
    /// A gate with too little stock always becomes idle, since it stops accepting orders.
    async fn step(&mut self) -> Result<()> {
        let gate = &self.gate;
        let before = std::mem::take(&mut self.last_seen);
        let Some(link) = gate.platform.redis.link() else { return Ok(()) };
        let now = gate.platform.clock.now();
        let sales = gate.open_sales().await?;
        let with_pending_units = gate.sales_with_pending_units().await?;
        for SaleRow { terms: sale, remaining, .. } in sales {
            if with_pending_units.contains(&sale.id) {
                gate.return_pending_units(&sale).await?;
            }
            if now >= sale.ends_at || !sale.queued {
                continue;
            }
            let state = gate.read_state(&link, &sale, &[]).await?;
            let is_idle = state.queued_orders == 0 && before.get(&sale.id) == Some(&state);
            let is_wrong = is_idle && state.remaining.is_some_and(|in_gate| in_gate != remaining);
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

/// Deletes the keys of sales that are over and whose orders are all stored. The consumers then stop reading them.
pub fn close_streams_job() -> Job {
    Job::new("sales.close_streams", Duration::from_secs(60), |platform| async move {
        let Some(link) = platform.redis.link() else { return Ok(()) };
        let gate = Gate::new(&platform);
        let is_over =
            |sale: &Sale| sale.latest_order_time() + CLOSED_AFTER_END <= platform.clock.steady_now();
        for SaleRow { terms: sale, .. } in
            gate.open_sales().await?.into_iter().filter(|sale| is_over(&sale.terms))
        {
            // The sale is locked, or an edit could reopen it while its stream is deleted.
            let mut transaction = platform.db.begin().await?;
            let sale = sale::store::lock(&mut transaction, sale.id).await?.terms;
            if !is_over(&sale) || gate.read_state(&link, &sale, &[]).await?.queued_orders > 0 {
                continue;
            }
            let mut unlink = redis::cmd("UNLINK");
            unlink.arg(gate.gate_key(sale.id)).arg(gate.stream_key(sale.id)).arg(gate.all_buyers_keys(&sale));
            link.query::<()>(&unlink).await?;
            returns::delete_all(&mut transaction, sale.id).await?;
            sale::store::mark_stream_closed(&mut transaction, sale.id).await?;
            transaction.commit().await?;
        }
        Ok(())
    })
}
