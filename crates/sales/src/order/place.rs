use std::sync::Arc;
use std::time::{Duration, Instant};

use jishi_kernel::{Caller, Id, MemberId, Result, SaleId};
use jishi_platform::cache::Cached;
use jishi_platform::db::Reader;
use jishi_platform::idempotency::Idempotency;

use super::{Attempt, Order, Refusal, Way, rules};
use crate::gate::Answer;
use crate::sale::Sale;
use crate::{Sales, limits};

/// By then the cache has learnt of any edit.
const CATCHES_UP_WITHIN: Duration = Duration::from_secs(2);

impl Sales {
    /// The order is committed, unless its status is `queued`.
    pub async fn place_order(&self, caller: &Caller, key: &Idempotency, sale_id: SaleId) -> Result<Order> {
        let key_digest = key.digest();
        match self.place(caller.member()?, key_digest, sale_id).await {
            // Only now, so that a crowd of losers costs no lookup of their keys.
            Err(refusal)
                if key_digest.is_some()
                    && let Some(id) = refusal.param("order_id") =>
            {
                let order = Box::pin(self.settled_order(id)).await?;
                if order.key_digest == key_digest { Ok(order.shown_to(caller)) } else { Err(refusal) }
            }
            outcome => outcome,
        }
    }

    async fn place(&self, member_id: MemberId, key_digest: Option<i64>, sale_id: SaleId) -> Result<Order> {
        let sale = self.sale(sale_id).await?;
        let at = self.platform.clock.now();
        // The crowds before the start and after the last unit are turned away without I/O.
        if at < sale.starts_at {
            return Err(Refusal::NotStarted.into());
        }
        if let Some(holders) = self.sold_out.holders(&sale).await? {
            rules::admit(&sale, 0, holders.order_of(member_id), at, Way::Direct)?;
        }
        let (order_id, price_cents) = (self.platform.ids.next()?, sale.price_cents);
        let attempt = Attempt { order_id, sale_id, member_id, at, price_cents, key_digest, way: Way::Direct };
        self.decide(sale.clone(), attempt).await?.map_err(|refusal| {
            if refusal == Refusal::SoldOut {
                self.sold_out.check(&sale);
            }
            refusal.into()
        })
    }

    async fn decide(
        &self,
        mut sale: Arc<Cached<Sale>>,
        mut attempt: Attempt,
    ) -> Result<Result<Order, Refusal>> {
        let started = Instant::now();
        let way = loop {
            match self.gate.ask(&sale, &attempt).await? {
                Answer::Accepted => {
                    self.queued.wake();
                    return Ok(Ok(Order::queued(&attempt, &sale)));
                }
                Answer::Refused(refusal) => return Ok(Err(refusal)),
                // Going direct would take a unit behind the gate's back.
                Answer::SaleChanged if started.elapsed() < CATCHES_UP_WITHIN => {
                    tokio::time::sleep(Duration::from_millis(10)).await;
                    sale = self.sale(sale.id).await?;
                    attempt.price_cents = sale.price_cents;
                }
                Answer::MayBeBarred if started.elapsed() < CATCHES_UP_WITHIN => {
                    let mut reader = Reader::Peeking(Some(&self.platform.db));
                    let barred = limits::barred_among(&mut reader, &sale, &[attempt.member_id]).await?;
                    if let Some(refusal) = barred.into_values().next() {
                        return Ok(Err(refusal));
                    }
                    self.gate.unmark_barred(sale.id, attempt.member_id).await;
                }
                Answer::SaleChanged | Answer::MayBeBarred | Answer::NoGate => break Way::Direct,
                Answer::Unknown => break Way::DirectAfterGate,
            }
        };
        self.direct.submit(sale.id.get(), Attempt { way, ..attempt }).await
    }
}
