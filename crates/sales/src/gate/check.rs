//! Compares each gate with the database, buyer by buyer.
//!
//! The two cannot be read at one instant. An order under way differs for a moment, and a fault stays; so a
//! difference counts only if the same gate still has it at a second look.

use std::collections::{BTreeSet, HashMap};
use std::time::Duration;

use jishi_kernel::{Id, MemberId, OrderId, Result};
use jishi_platform::reconcile::{Drift, Reconciliation};
use jishi_platform::redis::Link;

use super::Gate;
use crate::sale::Sale;

/// Longer than the upkeep takes to come round.
const SECOND_LOOK_AFTER: Duration = Duration::from_secs(1);

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Difference {
    /// Its remaining units and its buyers do not add up to the stock.
    Count {
        excess: i64,
    },
    Lacks(MemberId, OrderId),
    Invents(MemberId, OrderId),
}

impl Difference {
    fn detail(&self) -> String {
        match self {
            Self::Count { excess } if *excess > 0 => format!("the gate would sell {excess} too many"),
            Self::Count { excess } => format!("the gate would sell {} too few", -excess),
            Self::Lacks(member, order) => format!("the gate does not know order {order} of member {member}"),
            Self::Invents(member, order) => {
                format!("the gate holds order {order} of member {member}, which is not live")
            }
        }
    }
}

impl Gate {
    pub async fn reconcile(&self, run: &mut Reconciliation) -> Result<()> {
        let (mut sales, now) = (self.open_sales().await?, self.platform.clock.now());
        sales.retain(|sale| sale.terms.queued && now < sale.terms.ends_at);
        for sale in sales.iter().map(|sale| &sale.terms) {
            let Some(link) = self.platform.redis.link() else {
                let why = self.platform.redis.why_absent();
                run.skipped.insert(format!("the gates of queued sales, since {why}"));
                break;
            };
            let first = self.differences(&link, sale).await?;
            run.count("gates", usize::from(first.is_some()));
            let Some((builder, first)) = first.filter(|(_, found)| !found.is_empty()) else { continue };
            tokio::time::sleep(SECOND_LOOK_AFTER).await;
            let second = self
                .differences(&link, sale)
                .await?
                .filter(|second| second.0 == builder)
                .unwrap_or_default()
                .1;
            let drift = |difference: &Difference| Drift {
                check: "sales.gate",
                subject: format!("sales/{}", sale.id),
                detail: difference.detail(),
            };
            let drifts: Vec<_> = first.intersection(&second).map(drift).collect();
            if let Some((actor, drift)) = run.repairer.as_ref().zip(drifts.first()) {
                self.discard(sale.id).await;
                drift.record_repair(&self.platform, actor).await?;
            }
            drifts.iter().for_each(|drift| run.report(drift, run.repairer.is_some()));
        }
        Ok(())
    }

    /// With the gate's builder. `None` for a gate that is yet to be built anew, and so cannot be wrong.
    async fn differences(&self, link: &Link, sale: &Sale) -> Result<Option<(i64, BTreeSet<Difference>)>> {
        let buckets = self.all_buyers_keys(sale);
        let state = self.inspect(link, sale, &buckets).await?;
        let Some((builder, remaining)) = state.builder.zip(state.remaining) else { return Ok(None) };
        let mut in_gate = BTreeSet::new();
        for key in buckets {
            let pairs: HashMap<i64, i64> = link.query(redis::cmd("HGETALL").arg(key)).await?;
            in_gate.extend(pairs.into_iter().map(|(member, order)| (Id::new(member), Id::new(order))));
        }
        let expected = BTreeSet::from_iter(self.buyers(link, sale).await?);
        let excess = remaining - (sale.stock - state.buyers).max(0);
        let mut found = BTreeSet::from_iter((excess != 0).then_some(Difference::Count { excess }));
        found.extend(expected.difference(&in_gate).map(|&(member, order)| Difference::Lacks(member, order)));
        found
            .extend(in_gate.difference(&expected).map(|&(member, order)| Difference::Invents(member, order)));
        Ok((self.inspect(link, sale, &[]).await?.builder == Some(builder)).then_some((builder, found)))
    }
}
