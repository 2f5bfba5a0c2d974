//! Compares each gate with the database, buyer by buyer.
//!
//! The two cannot be read at one instant. An order in flight differs for a moment, but a fault stays. So a
//! difference counts only if the same gate still has it at a second comparison.

use std::collections::{BTreeSet, HashMap};
use std::time::Duration;

use jishi_kernel::{Id, MemberId, Message, OrderId, Result};
use jishi_platform::reconcile::{Discrepancy, Reconciliation};
use jishi_platform::redis::Link;

use super::Gate;
use crate::errors;
use crate::reconcile::checks;
use crate::sale::model::Sale;

/// Longer than the interval of the maintenance task.
const SECOND_COMPARISON_DELAY: Duration = Duration::from_secs(1);

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Difference {
    /// The gate's remaining units and its buyers do not add up to the stock.
    Count {
        excess: i64,
    },
    Missing(MemberId, OrderId),
    Extra(MemberId, OrderId),
}

impl Difference {
    fn detail(&self) -> Message {
        match *self {
            Self::Count { excess } if excess > 0 => errors::gate_oversells(excess),
            Self::Count { excess } => errors::gate_undersells(-excess),
            Self::Missing(member_id, order_id) => errors::gate_lacks_order(order_id, member_id),
            Self::Extra(member_id, order_id) => errors::gate_holds_closed_order(order_id, member_id),
        }
    }
}

/// The differences that one comparison found.
struct Comparison {
    /// The id of the build that made the gate.
    builder: i64,
    differences: BTreeSet<Difference>,
}

impl Gate {
    pub async fn reconcile(&self, run: &mut Reconciliation) -> Result<()> {
        let mut sales = self.open_sales().await?;
        let now = self.platform.clock.now();
        sales.retain(|sale| sale.terms.queued && now < sale.terms.ends_at);
        for sale in sales.iter().map(|sale| &sale.terms) {
            let Some(link) = self.platform.redis.link() else {
                run.skip(match self.platform.redis.servers() {
                    Some(servers) => errors::gates_skipped_while_redis_is_down(servers.to_string()),
                    None => errors::gates_skipped_without_redis(),
                });
                break;
            };
            let first = self.compare(&link, sale).await?;
            run.count(errors::gates(), usize::from(first.is_some()));
            let Some(first) = first.filter(|first| !first.differences.is_empty()) else { continue };
            tokio::time::sleep(SECOND_COMPARISON_DELAY).await;
            let second = self.compare(&link, sale).await?;
            let Some(second) = second.filter(|second| second.builder == first.builder) else { continue };
            let discrepancy = |difference: &Difference| Discrepancy {
                check: checks::GATE,
                subject: format!("sales/{}", sale.id),
                detail: difference.detail(),
            };
            let discrepancies: Vec<_> =
                first.differences.intersection(&second.differences).map(discrepancy).collect();
            if let Some((actor, discrepancy)) = run.repairer.as_ref().zip(discrepancies.first()) {
                self.discard(sale.id).await;
                discrepancy.record_repair(&self.platform, actor).await?;
            }
            discrepancies.iter().for_each(|discrepancy| run.report(discrepancy, run.repairer.is_some()));
        }
        Ok(())
    }

    /// Returns `None` for a gate that is yet to be rebuilt, and so cannot be wrong.
    async fn compare(&self, link: &Link, sale: &Sale) -> Result<Option<Comparison>> {
        let buckets = self.all_buyers_keys(sale);
        let state = self.read_state(link, sale, &buckets).await?;
        let Some((builder, remaining)) = state.builder.zip(state.remaining) else { return Ok(None) };
        let mut in_gate = BTreeSet::new();
        for key in buckets {
            let pairs: HashMap<i64, i64> = link.query(redis::cmd("HGETALL").arg(key)).await?;
            in_gate.extend(pairs.into_iter().map(|(member, order)| (Id::new(member), Id::new(order))));
        }
        let expected = BTreeSet::from_iter(self.buyers(link, sale).await?);
        let excess = remaining - (sale.stock - state.buyers).max(0);
        let mut found = BTreeSet::from_iter((excess != 0).then_some(Difference::Count { excess }));
        found
            .extend(expected.difference(&in_gate).map(|&(member, order)| Difference::Missing(member, order)));
        found.extend(in_gate.difference(&expected).map(|&(member, order)| Difference::Extra(member, order)));
        let is_same_gate = self.read_state(link, sale, &[]).await?.builder == Some(builder);
        Ok(is_same_gate.then_some(Comparison { builder, differences: found }))
    }
}
