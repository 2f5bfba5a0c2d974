//! The one place where orders are decided: a batch at a time, under the lock of each sale's row.

use std::collections::{BTreeSet, HashMap};

use jishi_kernel::{Error, Result, Timestamp};
use jishi_platform::batcher::Settle;
use jishi_platform::outbox::Event;
use jishi_platform::stream::Streamed;
use jishi_platform::{Platform, Write};
use serde_json::json;

use super::model::{Attempt, Order, Refusal, Way};
use super::rules::Book;
use super::store;
use crate::gate::Gate;
use crate::sale::{self, SaleView};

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
        for sale in write.all::<SaleView>(sale::store::select(&sale_ids).for_update()).await? {
            books.insert(sale.terms.id, open_book(&mut write, sale, attempts).await?);
        }
        let now = self.platform.clock.now();
        let decide = |attempt: &Attempt| {
            Ok(books.get_mut(&attempt.sale_id).ok_or(Error::NotFound("sale"))?.decide(attempt, now))
        };
        let outcomes: Vec<_> = attempts.iter().map(decide).collect::<Result<_>>()?;
        for book in books.values() {
            save(&mut write, book, now).await?;
        }
        write.commit().await?;

        // A gate that let through what the database refuses is wrong, and is built anew.
        let refused = attempts
            .iter()
            .zip(&outcomes)
            .filter(|(attempt, outcome)| attempt.way == Way::Queued && outcome.is_err());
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

async fn open_book(write: &mut Write, sale: SaleView, attempts: &[Attempt]) -> Result<Book> {
    let attempts: Vec<_> = attempts.iter().filter(|attempt| attempt.sale_id == sale.terms.id).collect();
    let members = attempts.iter().map(|attempt| attempt.member_id).collect();
    let holders = store::holders_among(write, sale.terms.id, members).await?;
    let repeatable: Vec<_> = attempts
        .iter()
        .filter(|attempt| attempt.way != Way::Direct)
        .map(|attempt| attempt.order_id)
        .collect();
    let settled: Vec<Order> =
        if repeatable.is_empty() { Vec::new() } else { write.all(store::select(&repeatable)).await? };
    let settled = settled.into_iter().map(|order| (order.id, order)).collect();
    Ok(Book { sale: sale.terms, remaining: sale.remaining, holders, settled, new_orders: Vec::new() })
}

async fn save(write: &mut Write, book: &Book, now: Timestamp) -> Result<()> {
    let sold = book.new_orders.iter().filter(|order| order.status.is_live()).count();
    if sold > 0 {
        sale::store::take_stock(write, book.sale.id, sold as i64).await?;
    }
    store::insert(write, &book.new_orders).await?;
    for order in &book.new_orders {
        let kind = if order.status.is_live() { "jishi.order.created" } else { "jishi.order.rejected" };
        let data = json!({"order_id": order.id, "sale_id": order.sale_id, "member_id": order.member_id, "status": order.status});
        write.emit(Event::new(kind, format!("orders/{}", order.id), now, data));
    }
    Ok(())
}
