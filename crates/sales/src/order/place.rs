//! Placing an order: through the gate of a queued sale, or directly in the database.

use std::sync::Arc;
use std::time::{Duration, Instant};

use jishi_kernel::{Caller, Error, Id, MemberId, Result, SaleId, boxed};
use jishi_platform::cache::Cached;
use jishi_platform::db::Reader;
use jishi_platform::idempotency::{HEADER, Idempotency};

use super::attempt::{OrderAttempt, OrderPath, OrderRefusal};
use super::max_price::MaxPrice;
use super::model::Order;
use super::rules;
use crate::gate::reserve::GateReply;
use crate::sale::model::Sale;
use crate::sale::offer::Offer;
use crate::{Sales, errors, limits};

/// How long an order keeps asking the gate again. Within this time, the cache has seen any edit of the sale.
const GATE_RETRY_TIMEOUT: Duration = Duration::from_secs(2);

#[boxed]
impl Sales {
    /// The order is committed, unless its status is `queued`.
    pub async fn place_order(
        &self,
        caller: &Caller,
        key: &Idempotency,
        sale_id: SaleId,
        max_price: MaxPrice,
    ) -> Result<Order> {
        let key_digest = key.digest();
        match self.place(caller.member()?, key_digest, sale_id, max_price).await {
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

    async fn place(
        &self,
        member_id: MemberId,
        key_digest: Option<i64>,
        sale_id: SaleId,
        max_price: MaxPrice,
    ) -> Result<Order> {
        let offer = self.cached_sale(sale_id).await?;
        let sale = &offer.terms;
        if sale.max_per_member > 1 && key_digest.is_none() {
            return Err(Error::invalid(HEADER, errors::key_required()));
        }
        let at = self.platform.clock.now();
        // Requests before the start and after the last unit are refused from memory.
        if at < sale.starts_at {
            return Err(OrderRefusal::NotStarted.into());
        }
        if let Some(buyers) = self.sold_out.buyers(sale).await? {
            match buyers.orders_of(member_id)[..] {
                [] => rules::check_is_open(sale, 0, at, OrderPath::Direct)?,
                [order_id] if sale.max_per_member == 1 => return Err(errors::already_ordered(order_id)),
                // Only the database knows which of the member's orders has this key, if any does.
                _ => {}
            }
        }
        if sale.price_points > 0 || sale.min_tier_level.is_some() {
            self.points.wait_for_queued(member_id).await?;
        }
        let known_refusal = self.known_refusal(member_id, max_price, sale).await?;
        let order_id = self.platform.ids.next()?;
        let price_cents = sale.price_cents;
        let attempt = OrderAttempt {
            order_id,
            sale_id,
            member_id,
            at,
            price_cents,
            key_digest,
            max_price,
            known_refusal,
            path: OrderPath::Direct,
        };
        // Boxed, so that a refusal from memory does not pay for moving its large state.
        Box::pin(self.decide(offer.clone(), attempt)).await?.map_err(|refusal| {
            if refusal == OrderRefusal::SoldOut {
                self.sold_out.refresh(sale);
            }
            refusal.into()
        })
    }

    /// What must refuse an attempt before the gate accepts it.
    async fn known_refusal(
        &self,
        member_id: MemberId,
        max_price: MaxPrice,
        sale: &Sale,
    ) -> Result<Option<OrderRefusal>> {
        if let Some(min_level) = sale.min_tier_level
            && !self.points.has_tier(member_id, min_level).await?
        {
            return Ok(Some(OrderRefusal::TierTooLow));
        }
        Ok((!max_price.allows(sale)).then_some(OrderRefusal::PriceChanged))
    }

    async fn decide(
        &self,
        mut offer: Arc<Cached<Offer>>,
        mut attempt: OrderAttempt,
    ) -> Result<Result<Order, OrderRefusal>> {
        let started = Instant::now();
        let path = loop {
            if attempt.known_refusal.is_some() {
                break OrderPath::Direct;
            }
            let sale = &offer.terms;
            match self.reservations.reserve(&offer, &attempt).await? {
                GateReply::Accepted => {
                    self.queued_orders.wake();
                    return Ok(Ok(Order::queued(&attempt, sale)));
                }
                GateReply::Refused(refusal) => return Ok(Err(refusal)),
                // The direct path would take a unit that the gate does not know of, so wait for the new terms.
                GateReply::SaleChanged if started.elapsed() < GATE_RETRY_TIMEOUT => {
                    tokio::time::sleep(Duration::from_millis(10)).await;
                    offer = self.cached_sale(attempt.sale_id).await?;
                    attempt.price_cents = offer.terms.price_cents;
                    attempt.known_refusal =
                        self.known_refusal(attempt.member_id, attempt.max_price, &offer.terms).await?;
                }
                GateReply::MayBeBarred if started.elapsed() < GATE_RETRY_TIMEOUT => {
                    let mut reader = Reader::Peeking(Some(&self.platform.db));
                    let barred =
                        limits::barring::barred_among(&mut reader, sale, &[attempt.member_id]).await?;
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
        let attempt = OrderAttempt { path, ..attempt };
        let (outcome, eviction) = self.direct_orders.submit(attempt.sale_id.get(), attempt).await?;
        eviction.await;
        Ok(outcome)
    }
}
