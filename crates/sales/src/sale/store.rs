use std::time::Duration;

use jishi_kernel::page::PageRequest;
use jishi_kernel::{Cents, Error, Id, Result, SaleId, ShopId, Timestamp};
use jishi_platform::cache::{Cacheable, Lifetime};
use jishi_platform::db::{Database, FromRow, Row, Sql, Transaction, Value};

use super::{Sale, SaleStatus, Stock, Stocked};

const SELECT: &str = "SELECT id, shop_id, title, price_cents, stock, remaining, stock_version, starts_at, ends_at, \
    pay_within_seconds, voucher_valid_from, voucher_valid_seconds, is_paused, is_queued, has_stream, version, \
    max_unpaid_per_member, has_barred_buyers, created_at, updated_at FROM sales_sale";

/// Rows of [`Sale`] or [`Stocked`], in the order in which they must be locked.
pub fn select(ids: &[SaleId]) -> Sql {
    Sql::new(SELECT).push(" WHERE id IN").push_list(ids.iter().map(|id| id.get())).push(" ORDER BY id")
}

/// Whoever changes a sale's orders holds this lock.
pub async fn lock_one(transaction: &mut Transaction, id: SaleId) -> Result<Stocked> {
    transaction.one(select(&[id]).for_update()).await?.ok_or(Error::NotFound("no such sale".into()))
}

/// The shop's sales that take orders, now or later.
pub fn select_selling(shop_id: ShopId, now: Timestamp) -> Sql {
    let sql = Sql::new(SELECT).push(" WHERE shop_id = ? AND ends_at > ? AND is_paused = 0 ORDER BY id");
    sql.bind(shop_id.get()).bind(now)
}

/// The queued sales that start by `time` and whose streams have not been closed.
pub async fn with_streams(db: &Database, time: Timestamp) -> Result<Vec<Stocked>> {
    db.all(Sql::new(SELECT).push(" WHERE has_stream = 1 AND starts_at <= ?").bind(time)).await
}

/// To be finished by one of the two orders below.
pub fn select_fitting(status: Option<SaleStatus>, shop_id: Option<ShopId>, now: Timestamp) -> Sql {
    let sql = Sql::new(SELECT).push(" WHERE ");
    let sql = match shop_id {
        Some(shop_id) => sql.push("shop_id = ? AND ").bind(shop_id.get()),
        None => sql,
    };
    match status {
        None => sql,
        Some(SaleStatus::Upcoming) => sql.push("is_paused = 0 AND starts_at > ? AND ").bind(now),
        Some(SaleStatus::Running) => {
            sql.push("is_paused = 0 AND starts_at <= ? AND ends_at > ? AND ").bind(now).bind(now)
        }
        Some(SaleStatus::Paused) => sql.push("is_paused = 1 AND ends_at > ? AND ").bind(now),
        Some(SaleStatus::Ended) => sql.push("ends_at <= ? AND ").bind(now),
    }
}

pub fn newest_first(fitting: Sql, page: &PageRequest) -> Sql {
    fitting
        .push("id < ? ORDER BY id DESC LIMIT ?")
        .bind(page.last.unwrap_or(i64::MAX))
        .bind(page.rows_to_fetch())
}

pub fn soonest_first(fitting: Sql, column: &'static str, page: &PageRequest) -> Result<Sql> {
    let (last_ms, last_id) = page.last_ranked()?.unwrap_or_default();
    let last = Timestamp::from_millis(last_ms);
    let sql =
        fitting.push(column).push(" >= ? AND (").push(column).push(" > ? OR id > ?) ORDER BY ").push(column);
    Ok(sql.push(", id LIMIT ?").bind(last).bind(last).bind(last_id).bind(page.rows_to_fetch()))
}

impl FromRow for Sale {
    fn from_row(row: &Row) -> Result<Self> {
        Ok(Self {
            id: row.id("id")?,
            shop_id: row.id("shop_id")?,
            title: row.get("title")?,
            price_cents: Cents(row.get("price_cents")?),
            stock: row.get("stock")?,
            starts_at: row.get("starts_at")?,
            ends_at: row.get("ends_at")?,
            pay_within_seconds: row.get("pay_within_seconds")?,
            max_unpaid_per_member: row.get("max_unpaid_per_member")?,
            voucher_valid_from: row.optional("voucher_valid_from")?,
            voucher_valid_seconds: row.get("voucher_valid_seconds")?,
            paused: row.get("is_paused")?,
            queued: row.get("is_queued")?,
            version: row.get("version")?,
            created_at: row.get("created_at")?,
            updated_at: row.get("updated_at")?,
        })
    }
}

impl FromRow for Stocked {
    fn from_row(row: &Row) -> Result<Self> {
        Ok(Self {
            terms: Sale::from_row(row)?,
            stock: Stock::from_row(row)?,
            has_stream: row.get("has_stream")?,
            has_barred_buyers: row.get("has_barred_buyers")?,
        })
    }
}

impl FromRow for Stock {
    fn from_row(row: &Row) -> Result<Self> {
        Ok(Self {
            sale_id: row.id("id")?,
            remaining: row.get("remaining")?,
            version: row.get("stock_version")?,
        })
    }
}

impl Cacheable for Sale {
    type Id = SaleId;
    const NAME: &'static str = "sales:sale";

    fn id(&self) -> SaleId {
        self.id
    }

    fn version(&self) -> i64 {
        self.version
    }

    async fn load(db: &Database, ids: &[SaleId]) -> Result<Vec<Self>> {
        db.all(select(ids)).await
    }
}

impl Cacheable for Stock {
    type Id = SaleId;
    const NAME: &'static str = "sales:stock";
    /// Invalidated when units come back, but not by orders, which are too many.
    const LIFETIME: Lifetime =
        Lifetime { fresh: Duration::from_millis(500), in_process: Duration::from_secs(2), in_redis: None };

    fn id(&self) -> SaleId {
        self.sale_id
    }

    fn version(&self) -> i64 {
        self.version
    }

    async fn load(db: &Database, ids: &[SaleId]) -> Result<Vec<Self>> {
        let sql = Sql::new("SELECT id, remaining, stock_version FROM sales_sale WHERE id IN");
        db.all(sql.push_list(ids.iter().map(|id| id.get()))).await
    }
}

/// In the order of both statements below.
fn values(sale: &Sale, stock: Stock, has_stream: bool) -> [Value; 19] {
    [
        sale.shop_id.get().into(),
        sale.title.as_str().into(),
        sale.price_cents.0.into(),
        sale.stock.into(),
        stock.remaining.into(),
        stock.version.into(),
        sale.starts_at.into(),
        sale.ends_at.into(),
        sale.pay_within_seconds.into(),
        sale.voucher_valid_from.into(),
        sale.voucher_valid_seconds.into(),
        sale.paused.into(),
        sale.queued.into(),
        has_stream.into(),
        sale.version.into(),
        sale.max_unpaid_per_member.into(),
        sale.created_at.into(),
        sale.updated_at.into(),
        sale.id.get().into(),
    ]
}

pub async fn insert(transaction: &mut Transaction, sale: &Sale) -> Result<()> {
    let target = "sales_sale (shop_id, title, price_cents, stock, remaining, stock_version, starts_at, ends_at, \
                  pay_within_seconds, voucher_valid_from, voucher_valid_seconds, is_paused, is_queued, has_stream, \
                  version, max_unpaid_per_member, created_at, updated_at, id)";
    let stock = Stock { sale_id: sale.id, remaining: sale.stock, version: 1 };
    transaction.insert(target, vec![values(sale, stock, sale.queued)]).await?;
    insert_edition(transaction, sale).await
}

async fn insert_edition(transaction: &mut Transaction, sale: &Sale) -> Result<()> {
    let target = "sales_edition (sale_id, version, shop_id, title, voucher_valid_from, voucher_valid_seconds, created_at)";
    let row = [
        sale.id.get().into(),
        sale.version.into(),
        sale.shop_id.get().into(),
        sale.title.as_str().into(),
        sale.voucher_valid_from.into(),
        sale.voucher_valid_seconds.into(),
        sale.updated_at.into(),
    ];
    transaction.insert(target, vec![row]).await
}

/// The sale must be locked, and `sale` its next version.
pub async fn update(
    transaction: &mut Transaction,
    sale: &Sale,
    stock: Stock,
    has_stream: bool,
) -> Result<()> {
    let sql = Sql::new(
        "UPDATE sales_sale SET shop_id = ?, title = ?, price_cents = ?, stock = ?, remaining = ?, stock_version = ?, \
         starts_at = ?, ends_at = ?, pay_within_seconds = ?, voucher_valid_from = ?, voucher_valid_seconds = ?, \
         is_paused = ?, is_queued = ?, has_stream = ?, version = ?, max_unpaid_per_member = ?, \
         created_at = ?, updated_at = ? WHERE id = ?",
    );
    transaction.execute(sql.bind_all(values(sale, stock, has_stream))).await?;
    insert_edition(transaction, sale).await
}

/// Replaces the version before `stock`'s and no other, which holds the stock even if a caller forgot the lock.
pub async fn set_stock(transaction: &mut Transaction, stock: Stock) -> Result<()> {
    let sql =
        Sql::new("UPDATE sales_sale SET remaining = ?, stock_version = ? WHERE id = ? AND stock_version = ?");
    let sql = sql.bind(stock.remaining).bind(stock.version).bind(stock.sale_id.get()).bind(stock.version - 1);
    match transaction.execute(sql).await? {
        1 => Ok(()),
        _ => Err(Error::Contended("the stock changed while orders were settled".into())),
    }
}

/// From now on, the orders of these sales check whether their members are barred.
pub async fn note_barred_buyers(transaction: &mut Transaction, ids: &[SaleId]) -> Result<()> {
    let sql = Sql::new("UPDATE sales_sale SET has_barred_buyers = 1 WHERE id IN");
    transaction.execute(sql.push_ids(ids)).await.map(drop)
}

pub async fn mark_stream_closed(transaction: &mut Transaction, id: SaleId) -> Result<()> {
    transaction
        .execute(Sql::new("UPDATE sales_sale SET has_stream = 0 WHERE id = ?").bind(id.get()))
        .await
        .map(drop)
}
