//! The tables of sales and of their snapshots.

use std::time::Duration;

use jishi_kernel::page::PageRequest;
use jishi_kernel::{Error, Id, Result, SaleId, ShopId, Timestamp};
use jishi_platform::cache::{Cacheable, Lifetime};
use jishi_platform::db::{Columns, Database, Sql, Table, Transaction};

use super::model::{Sale, SaleRow, SaleStatus, Stock};
use crate::errors;

/// The terms of one version of a sale, as far as its orders need them later.
#[derive(Table)]
#[table("sales_edition")]
struct SnapshotRow {
    #[column(key)]
    sale_id: SaleId,
    #[column(key)]
    version: i64,
    shop_id: ShopId,
    title: String,
    voucher_valid_from: Option<Timestamp>,
    voucher_valid_seconds: i64,
    created_at: Timestamp,
}

impl SnapshotRow {
    fn new(sale: &Sale) -> Self {
        Self {
            sale_id: sale.id,
            version: sale.version,
            shop_id: sale.shop_id,
            title: sale.title.clone(),
            voucher_valid_from: sale.voucher_valid_from,
            voucher_valid_seconds: sale.voucher_valid_seconds,
            created_at: sale.updated_at,
        }
    }
}

/// Selects rows of [`Sale`] or [`SaleRow`], in the order in which they must be locked.
pub fn select(ids: &[SaleId]) -> Sql {
    SaleRow::select().and_in(Sale::ID, ids).push(" ORDER BY id")
}

/// Every transaction that changes a sale's orders holds this lock.
pub async fn lock(transaction: &mut Transaction, id: SaleId) -> Result<SaleRow> {
    transaction.one(select(&[id]).for_update()).await?.ok_or_else(errors::no_sale)
}

/// Selects the shop's sales that take orders, now or later.
pub fn select_active(shop_id: ShopId, now: Timestamp) -> Sql {
    SaleRow::select()
        .and_eq(Sale::SHOP_ID, shop_id)
        .and_compare(Sale::ENDS_AT, ">", now)
        .and("is_paused = 0")
        .push(" ORDER BY id")
}

/// Reads the queued sales that start by `time` and whose streams have not been closed.
pub async fn with_streams(db: &Database, time: Timestamp) -> Result<Vec<SaleRow>> {
    db.all(SaleRow::select().and("has_stream = 1").and_compare(Sale::STARTS_AT, "<=", time)).await
}

/// Finish the statement with [`newest_first`] or [`soonest_first`].
pub fn select_filtered(status: Option<SaleStatus>, shop_id: Option<ShopId>, now: Timestamp) -> Sql {
    let sql = SaleRow::select().and_eq_if_some(Sale::SHOP_ID, shop_id);
    match status {
        None => sql,
        Some(SaleStatus::Upcoming) => sql.and("is_paused = 0").and_compare(Sale::STARTS_AT, ">", now),
        Some(SaleStatus::Running) => sql
            .and("is_paused = 0")
            .and_compare(Sale::STARTS_AT, "<=", now)
            .and_compare(Sale::ENDS_AT, ">", now),
        Some(SaleStatus::Paused) => sql.and("is_paused = 1").and_compare(Sale::ENDS_AT, ">", now),
        Some(SaleStatus::Ended) => sql.and_compare(Sale::ENDS_AT, "<=", now),
    }
}

pub fn newest_first(filtered: Sql, page: &PageRequest) -> Sql {
    filtered
        .and_compare(Sale::ID, "<", SaleId::new(page.last.unwrap_or(i64::MAX)))
        .push(" ORDER BY id DESC LIMIT ?")
        .bind(page.rows_to_fetch())
}

/// The time by which a public list is sorted.
#[derive(Clone, Copy)]
pub enum SortTime {
    Start,
    End,
}

impl SortTime {
    pub fn of(self, sale: &Sale) -> Timestamp {
        match self {
            Self::Start => sale.starts_at,
            Self::End => sale.ends_at,
        }
    }
}

pub fn soonest_first(filtered: Sql, sort_time: SortTime, page: &PageRequest) -> Result<Sql> {
    let (last_ms, last_id) = page.last_ranked()?.unwrap_or_default();
    let last_time = Timestamp::from_millis(last_ms);
    let sql = filtered.and(match sort_time {
        SortTime::Start => "starts_at >= ? AND (starts_at > ? OR id > ?) ORDER BY starts_at, id LIMIT ?",
        SortTime::End => "ends_at >= ? AND (ends_at > ? OR id > ?) ORDER BY ends_at, id LIMIT ?",
    });
    Ok(sql.bind(last_time).bind(last_time).bind(last_id).bind(page.rows_to_fetch()))
}

pub async fn insert(transaction: &mut Transaction, row: &SaleRow) -> Result<()> {
    transaction.insert_row(row).await?;
    transaction.insert_row(&SnapshotRow::new(&row.terms)).await
}

/// The sale must be locked, and `row` must be its next version.
pub async fn update(transaction: &mut Transaction, row: &SaleRow) -> Result<()> {
    transaction.update_row(row).await?;
    transaction.insert_row(&SnapshotRow::new(&row.terms)).await
}

/// Replaces only the version before that of `stock`. So a caller that forgot the lock still cannot oversell.
pub async fn set_stock(transaction: &mut Transaction, stock: Stock) -> Result<()> {
    let sql = SaleRow::update()
        .set(Stock::REMAINING, stock.remaining)
        .set(Stock::VERSION, stock.version)
        .and_eq(Stock::SALE_ID, stock.sale_id)
        .and_eq(Stock::VERSION, stock.version - 1);
    match transaction.execute(sql).await? {
        1 => Ok(()),
        _ => Err(Error::Contended("the stock changed while orders were settled".into())),
    }
}

/// From now on, the orders of these sales check whether their members are barred.
pub async fn set_has_barred_buyers(transaction: &mut Transaction, ids: &[SaleId]) -> Result<()> {
    let sql = SaleRow::update().set(SaleRow::HAS_BARRED_BUYERS, true).and_in(Sale::ID, ids);
    transaction.execute(sql).await.map(drop)
}

pub async fn mark_stream_closed(transaction: &mut Transaction, id: SaleId) -> Result<()> {
    let sql = SaleRow::update().set(SaleRow::HAS_STREAM, false).and_eq(Sale::ID, id);
    transaction.execute(sql).await.map(drop)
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
    /// An entry is invalidated when units come back. Orders are too many to do that, so it expires soon.
    const LIFETIME: Lifetime =
        Lifetime { fresh: Duration::from_millis(500), in_process: Duration::from_secs(2), in_redis: None };

    fn id(&self) -> SaleId {
        self.sale_id
    }

    fn version(&self) -> i64 {
        self.version
    }

    async fn load(db: &Database, ids: &[SaleId]) -> Result<Vec<Self>> {
        db.all(Self::select_from(SaleRow::TABLE).and_in(Self::SALE_ID, ids)).await
    }
}
