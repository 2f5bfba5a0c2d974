use std::time::Duration;

use jishi_kernel::{Cents, Error, Id, Result, Timestamp};
use jishi_platform::cache::{Cacheable, Lifetime};
use jishi_platform::db::{Database, FromRow, Row, Sql, Transaction};

use super::{Sale, SaleId, SaleView, Stock};

const SELECT: &str = "SELECT id, shop_id, title, price_cents, stock, remaining, starts_at, ends_at, \
    pay_within_seconds, is_queued, version, created_at, updated_at FROM sales_sale";

/// Rows of [`Sale`] or [`SaleView`], in the order in which they must be locked.
pub fn select(ids: &[SaleId]) -> Sql {
    Sql::new(SELECT).push(" WHERE id IN").push_list(ids.iter().map(|id| id.get())).push(" ORDER BY id")
}

/// The queued sales that start by `time` and whose streams have not been closed.
pub async fn with_streams(db: &Database, time: Timestamp) -> Result<Vec<SaleView>> {
    db.all(Sql::new(SELECT).push(" WHERE has_stream = 1 AND starts_at <= ?").bind(time)).await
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
            queued: row.get("is_queued")?,
            version: row.get("version")?,
            created_at: row.get("created_at")?,
            updated_at: row.get("updated_at")?,
        })
    }
}

impl FromRow for SaleView {
    fn from_row(row: &Row) -> Result<Self> {
        Ok(Self { terms: Sale::from_row(row)?, remaining: row.get("remaining")? })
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
    /// Never invalidated: it changes too often, and may lag five seconds.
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

pub async fn insert(transaction: &mut Transaction, sale: &Sale) -> Result<()> {
    let target = "sales_sale (id, shop_id, title, price_cents, stock, remaining, stock_version, starts_at, ends_at, \
                  pay_within_seconds, is_queued, has_stream, version, created_at, updated_at)";
    let row = [
        sale.id.get().into(),
        sale.shop_id.get().into(),
        sale.title.as_str().into(),
        sale.price_cents.0.into(),
        sale.stock.into(),
        sale.stock.into(),
        1.into(),
        sale.starts_at.into(),
        sale.ends_at.into(),
        sale.pay_within_seconds.into(),
        sale.queued.into(),
        sale.queued.into(),
        sale.version.into(),
        sale.created_at.into(),
        sale.updated_at.into(),
    ];
    transaction.insert(target, vec![row]).await
}

/// The condition holds the stock even if a caller forgot the lock.
pub async fn take_stock(transaction: &mut Transaction, id: SaleId, count: i64) -> Result<()> {
    let sql = Sql::new(
        "UPDATE sales_sale SET remaining = remaining - ?, stock_version = stock_version + 1 \
         WHERE id = ? AND remaining >= ?",
    );
    match transaction.execute(sql.bind(count).bind(id.get()).bind(count)).await? {
        1 => Ok(()),
        _ => Err(Error::Contended("the stock changed while orders were settled".into())),
    }
}

pub async fn mark_stream_closed(db: &Database, id: SaleId) -> Result<()> {
    db.execute(Sql::new("UPDATE sales_sale SET has_stream = 0 WHERE id = ?").bind(id.get())).await.map(drop)
}
