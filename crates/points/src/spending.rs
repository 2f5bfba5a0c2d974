//! The points that orders cost. They are taken and returned in the orders' own transaction, a batch at a time.
//!
//! The lock order is sale, order, points account.

use std::collections::HashMap;

use jishi_kernel::{Error, MemberId, OrderId, Result, boxed, text};
use jishi_platform::db::Reader;
use jishi_platform::{Ids, Write};

use crate::batch::PostingBatch;
use crate::entry::Kind;
use crate::posting::{Intent, MAX_POINTS, Posting, Refusal, reversal_source};
use crate::{Points, store};

const MAX_REASON_CHARS: usize = 255;

/// An order whose price may include points.
#[derive(Clone, Copy, Debug)]
pub struct OrderPoints {
    pub member_id: MemberId,
    pub order_id: OrderId,
}

impl OrderPoints {
    /// The prefix keeps the price apart from the award for the same order.
    fn source(self) -> String {
        format!("spends/orders/{}", self.order_id)
    }
}

/// The locked accounts of the members whose orders one transaction decides.
pub struct Spending {
    ids: Ids,
    batch: PostingBatch,
}

#[boxed]
impl Spending {
    /// Returns false, and takes nothing, if the member has too few points. They see `title` in their statement.
    ///
    /// The order must be new, so the ledger is not searched for it. Its unique key fails a second take.
    pub fn take(&mut self, order: OrderPoints, amount: i64, title: &str) -> Result<bool> {
        if !(1..=MAX_POINTS).contains(&amount) {
            return Err(Error::internal(format!("an order cannot cost {amount} points")));
        }
        let intent = Intent::Given { kind: Kind::OrderSpend, amount: -amount };
        let mut posting = Posting::new(self.ids.next()?, order.member_id, order.source(), intent);
        posting.reason = Some(text::truncate(title, MAX_REASON_CHARS).to_owned());
        match self.batch.post(&posting) {
            Ok(_) => Ok(true),
            Err(Refusal::Insufficient) => Ok(false),
            Err(refusal) => Err(refusal.into()),
        }
    }

    pub async fn save(self, write: &mut Write) -> Result<()> {
        self.batch.save(write).await
    }
}

#[boxed]
impl Points {
    /// Lets the entries that were answered with 202 settle, so that an order neither misses a credit nor overtakes
    /// a spend. Call it before the order's transaction. It does nothing unless write-behind has been on.
    pub async fn wait_for_queued(&self, member_id: MemberId) -> Result<()> {
        self.write_behind.wait_for_queued(member_id).await
    }

    /// Locks the members' accounts, in one statement.
    pub async fn begin_spending(&self, write: &mut Write, members: &[MemberId]) -> Result<Spending> {
        let rules = self.ledger.rules.get();
        let batch = self.ledger.open_batch_with(&mut Reader::Locking(write), &[], members, rules).await?;
        Ok(Spending { ids: self.platform.ids.clone(), batch })
    }

    /// Gives back what these orders took, once. The lifetime earnings do not rise.
    pub async fn return_to_members(&self, write: &mut Write, orders: &[OrderPoints]) -> Result<()> {
        let ids = &self.platform.ids;
        let mut postings = Vec::with_capacity(orders.len());
        for order in orders {
            let posting = Posting::reversal(ids.next()?, order.member_id, Kind::OrderReturn, order.source());
            postings.push(Posting { collection_id: Some(ids.next()?), ..posting });
        }
        let mut batch = self.ledger.open_batch(&mut Reader::Locking(write), &postings).await?;
        for (order, mut posting) in orders.iter().zip(postings) {
            if let Some(spend) = batch.find(order.member_id, &order.source()) {
                posting.reason = spend.reason.clone();
                batch.post(&posting)?;
                batch.expire_due_of(order.member_id, ids)?;
            }
        }
        batch.save(write).await
    }
}

/// What the ledger says about an order's price.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct OrderLedger {
    pub taken: i64,
    pub is_returned: bool,
}

/// Leaves out the orders that took no points.
#[boxed]
pub async fn order_ledger(
    reader: &mut Reader<'_>,
    orders: &[OrderPoints],
) -> Result<HashMap<OrderId, OrderLedger>> {
    let spend_of = |order: &OrderPoints| (order.member_id, order.source());
    let return_of = |order: &OrderPoints| (order.member_id, reversal_source(&order.source()));
    let sources = orders.iter().flat_map(|order| [spend_of(order), return_of(order)]);
    let entries = store::by_source(reader, sources.collect()).await?;
    let ledger_of = |order: &OrderPoints| {
        let taken = -entries.get(&spend_of(order))?.amount;
        Some((order.order_id, OrderLedger { taken, is_returned: entries.contains_key(&return_of(order)) }))
    };
    Ok(orders.iter().filter_map(ledger_of).collect())
}
