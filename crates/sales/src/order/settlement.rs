//! The one place where orders are decided: a batch at a time, under the lock of each sale's row.

use std::collections::{BTreeSet, HashMap};

use jishi_kernel::{Error, Result};
use jishi_platform::batcher::Settle;
use jishi_platform::db::Reader;
use jishi_platform::stream::Streamed;
use jishi_platform::{Platform, Write};

use super::rules::Book;
use super::{Attempt, Order, OrderStatus, Refusal, Way, store};
use crate::gate::{Gate, Return};
use crate::limits;
use crate::sale::{self, Stock, Stocked};

pub struct Settlement {
    platform: Platform,
    gate: Gate,
}

impl Settlement {
    pub fn new(platform: &Platform, gate: Gate) -> Self {
        Self { platform: platform.clone(), gate }
    }
}

impl Settle for Settlement {
    type Item = Attempt;
    type Outcome = Result<Order, Refusal>;
    const NAME: &'static str = "orders";

    async fn settle(&self, attempts: &[Attempt]) -> Result<Vec<Self::Outcome>> {
        let sale_ids =
            Vec::from_iter(attempts.iter().map(|attempt| attempt.sale_id).collect::<BTreeSet<_>>());
        let mut write = self.platform.write().await?;
        let mut books = HashMap::new();
        for sale in write.all::<Stocked>(sale::store::select(&sale_ids).for_update()).await? {
            let book = open_book(&mut write, &sale, attempts).await?;
            books.insert(sale.terms.id, (sale, book));
        }
        let now = self.platform.clock.now();
        let decide = |attempt: &Attempt| {
            Ok(books
                .get_mut(&attempt.sale_id)
                .ok_or(Error::NotFound("no such sale".into()))?
                .1
                .decide(attempt, now))
        };
        let outcomes: Vec<_> = attempts.iter().map(decide).collect::<Result<_>>()?;
        let mut for_gates = Vec::new();
        for (sale, book) in books.values() {
            save(&mut write, sale.stock, book).await?;
            let returns = self.gate.note_returns(&mut write, sale, rejected_as_barred(book)).await?;
            if !returns.is_empty() {
                for_gates.push((&sale.terms, returns));
            }
        }
        write.commit().await?;

        for (sale, returns) in for_gates {
            self.gate.mark_barred(returns.iter().map(|(member_id, _)| (*member_id, sale.id))).await;
            // If it fails, the gate's upkeep repeats it.
            let _ = self.gate.take_back(sale, &returns).await;
        }
        // A gate that let through what the database refuses is wrong, and is built anew. But it need not know who
        // is barred, and a barred member must not be able to hold up the sale with rebuilds.
        let blames_gate = |outcome: &Self::Outcome| {
            !matches!(
                outcome,
                Ok(_) | Err(Refusal::TooManyUnpaid | Refusal::OrderedByFormerBuyer | Refusal::Repeat { .. })
            )
        };
        let refused = attempts
            .iter()
            .zip(&outcomes)
            .filter(|(attempt, outcome)| attempt.way == Way::Queued && blames_gate(outcome));
        for sale_id in refused.map(|(attempt, _)| attempt.sale_id).collect::<BTreeSet<_>>() {
            self.gate.discard(sale_id).await;
        }
        Ok(outcomes)
    }
}

impl Streamed for Settlement {
    async fn streams(&self) -> Result<Vec<String>> {
        Ok(self.gate.open_sales().await?.iter().map(|sale| self.gate.stream_key(sale.terms.id)).collect())
    }
}

async fn open_book(write: &mut Write, sale: &Stocked, attempts: &[Attempt]) -> Result<Book> {
    let attempts: Vec<_> = attempts.iter().filter(|attempt| attempt.sale_id == sale.terms.id).collect();
    let members: Vec<_> = attempts.iter().map(|attempt| attempt.member_id).collect();
    let barred = if sale.has_barred_buyers {
        limits::barred_among(&mut Reader::Locking(write), &sale.terms, &members).await?
    } else {
        HashMap::new()
    };
    let holders = store::holders_among(write, sale.terms.id, members).await?;
    let with_keys = attempts.iter().filter(|attempt| attempt.key_digest.is_some());
    let keyed =
        store::keyed_among(write, sale.terms.id, with_keys.map(|attempt| attempt.member_id).collect())
            .await?;
    let repeatable: Vec<_> = attempts
        .iter()
        .filter(|attempt| attempt.way != Way::Direct)
        .map(|attempt| attempt.order_id)
        .collect();
    let settled: Vec<Order> =
        if repeatable.is_empty() { Vec::new() } else { write.all(store::select(&repeatable)).await? };
    let settled = settled.into_iter().map(|order| (order.id, order)).collect();
    Ok(Book {
        sale: sale.terms.clone(),
        remaining: sale.stock.remaining,
        holders,
        barred,
        keyed,
        settled,
        new_orders: Vec::new(),
    })
}

/// The gate has reserved a unit for each of them.
fn rejected_as_barred(book: &Book) -> Vec<Return> {
    let is_barred = |order: &&Order| {
        let is_repeat = book.placed_by(order.member_id, order.key_digest).is_some();
        order.status == OrderStatus::Rejected && (is_repeat || book.barred.contains_key(&order.member_id))
    };
    book.new_orders.iter().filter(is_barred).map(|order| (order.member_id, order.id)).collect()
}

async fn save(write: &mut Write, before: Stock, book: &Book) -> Result<()> {
    if book.remaining != before.remaining {
        sale::store::set_stock(write, before.becoming(book.remaining)).await?;
    }
    store::insert(write, &book.new_orders).await?;
    store::insert_vouchers(write, &book.new_orders).await?;
    for order in &book.new_orders {
        // A free voucher is created and paid at once.
        if order.status == OrderStatus::Paid {
            write.emit(order.event(OrderStatus::PendingPayment.event_type()));
        }
        write.emit(order.event(order.status.event_type()));
    }
    Ok(())
}
