//! Placing an order: through the gate of a queued sale, or directly in the database.

use std::sync::Arc;
use std::time::{Duration, Instant};

use jishi_kernel::{Caller, Id, MemberId, Result, SaleId};
use jishi_platform::cache::Cached;
use jishi_platform::db::Reader;
use jishi_platform::idempotency::Idempotency;

use super::attempt::{OrderAttempt, OrderPath, OrderRefusal};
use super::model::Order;
use super::rules;
use crate::gate::reserve::GateReply;
use crate::sale::model::Sale;
use crate::{Sales, limits};

/// How long an order keeps asking the gate again. Within this time, the cache has seen any edit of the sale.
const GATE_RETRY_TIMEOUT: Duration = Duration::from_secs(2);

impl Sales {
    /// The order is committed, unless its status is `queued`.
    pub async fn place_order(&self, caller: &Caller, key: &Idempotency, sale_id: SaleId) -> Result<Order> {
        let key_digest = key.digest();
        match self.place(caller.member()?, key_digest, sale_id).await {
            // A key is looked up only for a member who has an order, so a `sold_out` costs no query.
            Err(refusal)
                if key_digest.is_some()
                    && let Some(id) = refusal.param("order_id") =>
            {
                let order = Box::pin(self.await_stored_order(id)).await?;
                if order.key_digest == key_digest { Ok(order.shown_to(caller)) } else { Err(refusal) }
            }
            outcome => outcome,
        }
    }

    async fn place(&self, member_id: MemberId, key_digest: Option<i64>, sale_id: SaleId) -> Result<Order> {
        let sale = self.cached_sale(sale_id).await?;
        let at = self.platform.clock.now();
        // Requests before the start and after the last unit are refused from memory.
        if at < sale.starts_at {
            return Err(OrderRefusal::NotStarted.into());
        }
        if let Some(buyers) = self.sold_out.buyers(&sale).await? {
            rules::check_can_order(&sale, 0, buyers.order_of(member_id), at, OrderPath::Direct)?;
        }
        let order_id = self.platform.ids.next()?;
        let price_cents = sale.price_cents;
        let attempt = OrderAttempt {
            order_id,
            sale_id,
            member_id,
            at,
            price_cents,
            key_digest,
            path: OrderPath::Direct,
        };
        self.decide(sale.clone(), attempt).await?.map_err(|refusal| {
            if refusal == OrderRefusal::SoldOut {
                self.sold_out.refresh(&sale);
            }
            refusal.into()
        })
    }

    async fn decide(
        &self,
        mut sale: Arc<Cached<Sale>>,
        mut attempt: OrderAttempt,
    ) -> Result<Result<Order, OrderRefusal>> {
        let started = Instant::now();
        let path = loop {
            match self.gate.reserve(&sale, &attempt).await? {
                GateReply::Accepted => {
                    self.queued_orders.wake();
                    return Ok(Ok(Order::queued(&attempt, &sale)));
                }
                GateReply::Refused(refusal) => return Ok(Err(refusal)),
                // The direct path would take a unit that the gate does not know of, so wait for the new terms.
                GateReply::SaleChanged if started.elapsed() < GATE_RETRY_TIMEOUT => {
                    tokio::time::sleep(Duration::from_millis(10)).await;
                    sale = self.cached_sale(sale.id).await?;
                    attempt.price_cents = sale.price_cents;
                }
                GateReply::MayBeBarred if started.elapsed() < GATE_RETRY_TIMEOUT => {
                    let mut reader = Reader::Peeking(Some(&self.platform.db));
                    let barred =
                        limits::barring::barred_among(&mut reader, &sale, &[attempt.member_id]).await?;
                    if let Some(refusal) = barred.into_values().next() {
                        return Ok(Err(refusal));
                    }
                    self.gate.unmark_barred(sale.id, attempt.member_id).await;
                }
                GateReply::SaleChanged | GateReply::MayBeBarred | GateReply::NoGate => {
                    break OrderPath::Direct;
                }
                GateReply::Unknown => break OrderPath::DirectAfterGate,
            }
        };
        self.direct_orders.submit(sale.id.get(), OrderAttempt { path, ..attempt }).await
    }
}
