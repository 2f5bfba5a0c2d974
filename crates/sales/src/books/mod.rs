//! Checks that each sale's stock, orders, vouchers and payments agree.

mod orphans;

use jishi_kernel::{Actor, Error, Id, OrderId, Result, SaleId};
use jishi_platform::Platform;
use jishi_platform::db::{FromRow, Row, Sql, Transaction};
use jishi_platform::reconcile::{Drift, Reconciliation};

use crate::OrderStatus::{Paid, PendingPayment, Redeemed};
use crate::sale::{Sale, Stocked};
use crate::{OrderStatus, PaymentStatus, order, sale};

const ROWS_PER_READ: i64 = 4096;

/// An order, as far as other rows and columns must agree with its status.
struct Entry {
    id: OrderId,
    status: OrderStatus,
    member_id: i64,
    live_member_id: Option<i64>,
    has_deadline: bool,
    has_voucher: bool,
    price_cents: i64,
    applied_cents: i64,
}

impl FromRow for Entry {
    fn from_row(row: &Row) -> Result<Self> {
        Ok(Self {
            id: row.id("id")?,
            status: row.variant("status", &OrderStatus::STORED, |status| status as i64)?,
            member_id: row.get("member_id")?,
            live_member_id: row.optional("live_member_id")?,
            has_deadline: row.get("has_deadline")?,
            has_voucher: row.get("has_voucher")?,
            price_cents: row.get("price_cents")?,
            applied_cents: row.optional("applied_cents")?.unwrap_or(0),
        })
    }
}

/// While its statistics are stale, as after a burst or a restore, MySQL would scan all payments for each order.
fn select_entries(sale_id: SaleId, after: i64) -> Sql {
    let sql = Sql::new(
        "SELECT o.id, o.status, o.member_id, o.live_member_id, o.price_cents, o.pay_by IS NOT NULL AS has_deadline, \
         EXISTS (SELECT 1 FROM sales_voucher AS v WHERE v.order_id = o.id) AS has_voucher, \
         (SELECT CAST(SUM(CASE WHEN p.status = ? THEN p.amount_cents ELSE 0 END) AS SIGNED) \
          FROM sales_payment AS p /*! FORCE INDEX (idx_order) */ WHERE p.order_id = o.id) AS applied_cents \
         FROM sales_order AS o",
    ).push(order::store::BY_SALE).push(" WHERE o.sale_id = ? AND o.id > ? ORDER BY o.id LIMIT ?");
    sql.bind(PaymentStatus::Applied as i64).bind(sale_id.get()).bind(after).bind(ROWS_PER_READ)
}

enum Repair {
    Order(OrderId),
    Stock,
    /// Money or goods are in question, so a person must decide.
    ByHand,
}

impl Entry {
    fn faults(&self) -> impl Iterator<Item = (Drift, Repair)> {
        let (status, is_paid) = (serde_json::json!(self.status), matches!(self.status, Paid | Redeemed));
        let drift = |check, detail| Drift { check, subject: format!("orders/{}", self.id), detail };
        let is_unsound = self.live_member_id != self.status.is_live().then_some(self.member_id)
            || self.has_deadline != (self.status == PendingPayment);
        let due = if is_paid { self.price_cents } else { 0 };
        let faults = [
            is_unsound.then(|| {
                let detail = format!("its hold on a unit, or its deadline, does not fit the status {status}");
                (drift("sales.order", detail), Repair::Order(self.id))
            }),
            (is_paid && !self.has_voucher).then(|| {
                (drift("sales.voucher", format!("it is {status}, but has no voucher")), Repair::ByHand)
            }),
            (self.applied_cents != due).then(|| {
                let detail =
                    format!("it is {status}, with {} cents applied instead of {due}", self.applied_cents);
                (drift("sales.payments", detail), Repair::ByHand)
            }),
        ];
        faults.into_iter().flatten()
    }
}

pub async fn reconcile(platform: &Platform, run: &mut Reconciliation) -> Result<()> {
    let mut last = 0;
    loop {
        let page = Sql::new("SELECT id FROM sales_sale WHERE id > ? ORDER BY id LIMIT ?");
        let ids: Vec<i64> = platform.db.all(page.bind(last).bind(ROWS_PER_READ)).await?;
        run.count("sales", ids.len());
        for id in ids.iter().copied().map(SaleId::new) {
            for (drift, how) in faults_of(&mut platform.db.snapshot().await?, id, run).await? {
                let is_repaired = run.try_repair(|actor| repair(platform, id, &how, &drift, actor)).await?;
                run.report(&drift, is_repaired);
            }
        }
        let Some(&next) = ids.last() else { return orphans::reconcile(&platform.db, run).await };
        last = next;
    }
}

/// The stock comes last, since its repair counts the orders.
async fn faults_of(
    snapshot: &mut Transaction,
    id: SaleId,
    run: &mut Reconciliation,
) -> Result<Vec<(Drift, Repair)>> {
    let sale: Stocked =
        snapshot.one(sale::store::select(&[id])).await?.ok_or(Error::NotFound("no such sale".into()))?;
    let (mut faults, mut live, mut last) = (Vec::new(), 0, 0);
    loop {
        let entries: Vec<Entry> = snapshot.all(select_entries(id, last)).await?;
        run.count("orders", entries.len());
        live += entries.iter().filter(|entry| entry.status.is_live()).count() as i64;
        faults.extend(entries.iter().flat_map(Entry::faults));
        let Some(entry) = entries.get(ROWS_PER_READ as usize - 1) else { break };
        last = entry.id.get();
    }
    let (stock, remaining) = (sale.terms.stock, sale.stock.remaining);
    if remaining != stock - live {
        let detail =
            format!("{remaining} remain, but a stock of {stock} less {live} live orders is {}", stock - live);
        faults.push((Drift { check: "sales.stock", subject: format!("sales/{id}"), detail }, Repair::Stock));
    }
    Ok(faults)
}

/// Returns whether it is right now. An oversold sale is paused, with a stock that covers its orders: what
/// becomes of those is for a person to decide.
async fn repair(platform: &Platform, id: SaleId, how: &Repair, drift: &Drift, actor: &Actor) -> Result<bool> {
    let mut write = platform.write().await?;
    let sale = sale::store::lock_one(&mut write, id).await?;
    let is_right = match how {
        Repair::ByHand => return Ok(false),
        Repair::Order(order_id) => {
            let sql = Sql::new(
                "UPDATE sales_order SET pay_by = CASE WHEN status = ? THEN COALESCE(pay_by, ?) END, \
                 live_member_id = CASE WHEN status IN (?, ?, ?) THEN member_id END WHERE id = ?",
            );
            let sql = sql.bind(PendingPayment as i64).bind(sale.terms.deadline_from(platform.clock.now()));
            let sql = sql.bind_all(OrderStatus::LIVE.map(|status| (status as i64).into()));
            match write.execute(sql.bind(order_id.get())).await {
                // The member holds another order too.
                Err(Error::Duplicate) => return Ok(false),
                outcome => outcome.map(|_| true)?,
            }
        }
        Repair::Stock => {
            let count = Sql::new("SELECT COUNT(*) FROM sales_order WHERE sale_id = ? AND status IN");
            let count = count.bind(id.get()).push_list(OrderStatus::LIVE.map(|status| status as i64));
            let live = write.one::<i64>(count).await?.unwrap_or(0);
            let remaining = sale.terms.stock - live;
            if remaining == sale.stock.remaining {
                return Ok(true);
            } else if remaining >= 0 {
                sale::store::set_stock(&mut write, sale.stock.becoming(remaining)).await?;
            } else {
                let covered = Sale { stock: live, paused: true, ..sale.terms.clone() };
                sale::save_edit(&mut write, &sale, covered, 0, actor, &drift.detail, &platform.clock).await?;
            }
            remaining >= 0
        }
    };
    write.audit(drift.audit(actor));
    write.commit().await.map(|()| is_right)
}
