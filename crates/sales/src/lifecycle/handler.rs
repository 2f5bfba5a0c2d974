//! Stores a batch of transitions in one transaction, under the lock of each sale's row.

use std::collections::BTreeSet;

use jishi_kernel::{Error, Id, Result};
use jishi_platform::batcher::BatchHandler;
use jishi_platform::cache::Invalidation;
use jishi_platform::{Platform, Write};

use super::batch::TransitionBatch;
use super::transition::{Outcome, Transition, TransitionRequest};
use crate::gate::Gate;
use crate::gate::returns::{self, ReturnedUnit};
use crate::payment::model::Payment;
use crate::sale::model::SaleRow;
use crate::{errors, limits, order, payment, sale};

pub struct TransitionHandler {
    platform: Platform,
    gate: Gate,
}

impl BatchHandler for TransitionHandler {
    type Item = TransitionRequest;
    type Outcome = Outcome;
    const NAME: &'static str = "order_steps";

    async fn settle(&self, requests: &[TransitionRequest]) -> Result<Vec<Outcome>> {
        let sale_ids = Vec::from_iter(BTreeSet::from_iter(requests.iter().map(|request| request.sale_id)));
        let mut write = self.platform.write().await?;
        let mut outcomes: Vec<Outcome> = vec![Err(errors::no_order()); requests.len()];
        let mut returns_by_sale = Vec::new();
        let mut barred_from_gates = Vec::new();
        // Each sale is stored before the next is read, so that the next one sees its payments' references.
        for sale in write.all::<SaleRow>(sale::store::select(&sale_ids).for_update()).await? {
            let sale_id = sale.terms.id;
            let (indexes, of_sale): (Vec<_>, Vec<_>) =
                requests.iter().enumerate().filter(|(_, request)| request.sale_id == sale_id).unzip();
            let mut batch = self.load_batch(&mut write, &of_sale).await?;
            for (index, request) in indexes.into_iter().zip(of_sale) {
                outcomes[index] = batch.apply(request);
            }
            let with_unpaid_orders = batch.members_with_unpaid_orders();
            // Another transaction may insert the same reference for another sale. The next attempt will find it.
            let units = self.save(&mut write, &sale, batch).await.map_err(Error::retry_if_duplicate)?;
            let barred = limits::barring::after_unpaid_orders(&mut write, &sale, &with_unpaid_orders).await?;
            if sale.terms.queued {
                barred_from_gates.extend(barred.into_iter().map(|member_id| (member_id, sale_id)));
            }
            if !units.is_empty() {
                returns_by_sale.push((sale.terms, units));
            }
        }
        write.commit().await?;

        self.gate.mark_barred(barred_from_gates).await;
        for (sale, units) in returns_by_sale {
            // This lets the member order again at once. If it fails, the gate's maintenance task repeats it.
            let _ = self.gate.return_units(&sale, &units).await;
        }
        Ok(outcomes)
    }
}

impl TransitionHandler {
    pub fn new(platform: &Platform, gate: Gate) -> Self {
        Self { platform: platform.clone(), gate }
    }

    async fn load_batch(
        &self,
        write: &mut Write,
        requests: &[&TransitionRequest],
    ) -> Result<TransitionBatch> {
        let mut references = Vec::new();
        let mut refunded_ids = Vec::new();
        for request in requests {
            match &request.transition {
                Transition::Pay { reference, .. } => references.push(reference.clone()),
                Transition::Refund { .. } => refunded_ids.push(request.order_id),
                _ => {}
            }
        }
        let mut payments = Vec::new();
        if !references.is_empty() {
            payments.extend(write.all(payment::store::select_by_references(&references)).await?);
        }
        if !refunded_ids.is_empty() {
            payments.extend(write.all(payment::store::select_of_orders(&refunded_ids)).await?);
        }
        let ids = Vec::from_iter(requests.iter().map(|request| request.order_id));
        let orders = write.all(order::store::select(&ids)).await?;
        Ok(TransitionBatch::new(orders, payments, self.platform.clock.now()))
    }

    /// Returns the units that the sale's gate must get back.
    async fn save(
        &self,
        write: &mut Write,
        sale: &SaleRow,
        batch: TransitionBatch,
    ) -> Result<Vec<ReturnedUnit>> {
        let TransitionBatch { orders, changes, .. } = batch;
        let changed = Vec::from_iter(changes.changed_orders.iter().filter_map(|id| orders.get(id)));
        order::store::update_statuses(write, &changed).await?;
        order::store::insert_vouchers(write, &Vec::from_iter(&changes.newly_paid)).await?;
        write.insert_rows::<Payment>(&changes.new_payments).await?;
        for payment in &changes.refunded_payments {
            payment::store::update_status(write, payment).await?;
        }
        for (key, order_id) in &changes.redemption_keys {
            key.record(write, order_id.get()).await?;
        }
        changes.events.into_iter().for_each(|event| write.emit(event));
        changes.audits.into_iter().for_each(|audit| write.audit(audit));

        let closed = changed.into_iter().filter(|order| !order.status.is_live());
        let units = Vec::from_iter(closed.map(ReturnedUnit::of));
        if units.is_empty() {
            return Ok(units);
        }
        // The cap keeps a count that was changed by hand from failing every expiry.
        let remaining = sale.terms.stock.min(sale.remaining + units.len() as i64);
        let stock = sale.stock().next_version(remaining);
        sale::store::set_stock(write, stock).await?;
        // This also clears the sold-out flags.
        write.invalidate(Invalidation::of(&stock));
        if !self.gate.exists_for(sale) {
            return Ok(Vec::new());
        }
        returns::insert(write, &units, self.platform.clock.now()).await?;
        Ok(units)
    }
}
