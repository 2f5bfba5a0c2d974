//! Stores a batch of requests in one transaction, under the lock of each sale's row.

use std::collections::BTreeSet;

use jishi_kernel::{Error, Id, Result};
use jishi_platform::batcher::Settle;
use jishi_platform::cache::Invalidation;
use jishi_platform::{Platform, Write};

use super::journal::{Journal, Outcome};
use super::{Request, Step};
use crate::gate::{Gate, Return};
use crate::sale::{self, Stocked};
use crate::{limits, order, payment};

pub struct Transitions {
    platform: Platform,
    gate: Gate,
}

impl Settle for Transitions {
    type Item = Request;
    type Outcome = Outcome;
    const NAME: &'static str = "order_steps";

    async fn settle(&self, requests: &[Request]) -> Result<Vec<Outcome>> {
        let sale_ids =
            Vec::from_iter(requests.iter().map(|request| request.sale_id).collect::<BTreeSet<_>>());
        let mut write = self.platform.write().await?;
        let mut outcomes: Vec<Outcome> = vec![Err(Error::NotFound("no such order".into())); requests.len()];
        let mut for_gates = Vec::new();
        let mut barred_from_gates = Vec::new();
        // Each sale is stored before the next is read, which then sees its references.
        for sale in write.all::<Stocked>(sale::store::select(&sale_ids).for_update()).await? {
            let (places, own): (Vec<_>, Vec<_>) =
                requests.iter().enumerate().filter(|(_, request)| request.sale_id == sale.terms.id).unzip();
            let mut journal = self.open(&mut write, &own).await?;
            places.into_iter().zip(own).for_each(|(place, request)| outcomes[place] = journal.enter(request));
            let left_unpaid = journal.members_who_left_unpaid();
            // The same reference may be on its way to another sale; the next try will find it.
            let returns = self.save(&mut write, &sale, journal).await.map_err(Error::retry_if_duplicate)?;
            let barred = limits::note_unpaid(&mut write, &sale, &left_unpaid).await?;
            if sale.terms.queued {
                barred_from_gates.extend(barred.into_iter().map(|member_id| (member_id, sale.terms.id)));
            }
            for_gates.extend((!returns.is_empty()).then_some((sale.terms, returns)));
        }
        write.commit().await?;
        self.gate.mark_barred(barred_from_gates).await;
        for (sale, returns) in for_gates {
            // So that the member can order again at once. If it fails, the gate's upkeep repeats it.
            let _ = self.gate.take_back(&sale, &returns).await;
        }
        Ok(outcomes)
    }
}

impl Transitions {
    pub fn new(platform: &Platform, gate: Gate) -> Self {
        Self { platform: platform.clone(), gate }
    }

    async fn open(&self, write: &mut Write, requests: &[&Request]) -> Result<Journal> {
        let (mut references, mut refunded, mut payments) = (Vec::new(), Vec::new(), Vec::new());
        for Request { order_id, step, .. } in requests {
            match step {
                Step::Pay { reference, .. } => references.push(reference.as_str()),
                Step::Refund { .. } => refunded.push(*order_id),
                _ => {}
            }
        }
        if !references.is_empty() {
            payments.extend(write.all(payment::store::select_by_references(references)).await?);
        }
        if !refunded.is_empty() {
            payments.extend(write.all(payment::store::select_of_orders(refunded.into_iter())).await?);
        }
        let ids: Vec<_> = requests.iter().map(|request| request.order_id).collect();
        let orders = write.all(order::store::select(&ids)).await?;
        Ok(Journal::new(orders, payments, self.platform.clock.now()))
    }

    /// Returns the units that the sale's gate must get back.
    async fn save(&self, write: &mut Write, sale: &Stocked, journal: Journal) -> Result<Vec<Return>> {
        let Journal { orders, mut changes, .. } = journal;
        let moved: Vec<_> = changes.moved.iter().filter_map(|id| orders.get(id)).collect();
        order::store::update_statuses(write, moved.iter().copied()).await?;
        order::store::insert_vouchers(write, &changes.newly_paid).await?;
        payment::store::insert(write, &changes.new_payments).await?;
        for payment in &changes.refunded_payments {
            payment::store::update(write, payment).await?;
        }
        for (key, order_id) in &changes.keys {
            key.record(write, order_id.get()).await?;
        }
        let released = moved.iter().filter(|order| !order.status.is_live());
        let returns: Vec<_> = released.map(|order| (order.member_id, order.id)).collect();
        if !returns.is_empty() {
            // Capped, so that a count that was changed by hand cannot stop every expiry.
            let stock =
                sale.stock.becoming(sale.terms.stock.min(sale.stock.remaining + returns.len() as i64));
            sale::store::set_stock(write, stock).await?;
            // This drops the sold-out flags.
            let last = changes.events.pop().map(|event| event.invalidating(Invalidation::of(&stock)));
            changes.events.extend(last);
        }
        changes.events.into_iter().for_each(|event| write.emit(event));
        changes.audits.into_iter().for_each(|audit| write.audit(audit));
        self.gate.note_returns(write, sale, returns).await
    }
}
