//! The tables of sales and of their snapshots.

use std::time::Duration;

use jishi_kernel::input::Choice;
use jishi_kernel::page::PageRequest;
use jishi_kernel::{Cents, Error, Id, Result, SaleId, ShopId, Timestamp, boxed};
use jishi_platform::cache::{Cacheable, Lifetime};
use jishi_platform::db::{Columns, Database, Sql, Table, Transaction};
use serde::Serialize;
use strum::VariantArray;
use utoipa::ToSchema;

use super::content::{self, SaleContent};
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
    price_points: i64,
    face_value_cents: Option<Cents>,
    is_refundable: bool,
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
            price_points: sale.price_points,
            face_value_cents: sale.face_value_cents,
            is_refundable: sale.refundable,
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

/// A sale that costs both points and money counts as `points`.
#[derive(Clone, Copy, Debug, PartialEq, Hash, Serialize, ToSchema, Choice, VariantArray)]
#[serde(rename_all = "snake_case")]
pub enum PricedIn {
    Points,
    Money,
}

/// Which sales to list.
#[derive(Clone, Copy, Default, Hash)]
pub struct SaleFilter {
    pub status: Option<SaleStatus>,
    /// Widens the status `Running`.
    pub include_upcoming: bool,
    pub shop_id: Option<ShopId>,
    pub priced_in: Option<PricedIn>,
}

/// Finish the statement with [`newest_first`].
pub fn select_filtered(filter: SaleFilter, now: Timestamp) -> Sql {
    where_filtered(SaleRow::select(), filter, now)
}

pub fn where_filtered(select: Sql, filter: SaleFilter, now: Timestamp) -> Sql {
    let sql = select.and_eq_if_some(Sale::SHOP_ID, filter.shop_id);
    let sql = match filter.priced_in {
        None => sql,
        Some(PricedIn::Points) => sql.and("price_points > 0"),
        Some(PricedIn::Money) => sql.and("price_points = 0"),
    };
    match filter.status {
        None => sql,
        Some(SaleStatus::Running) if filter.include_upcoming => {
            sql.and("is_paused = 0").and_compare(Sale::ENDS_AT, ">", now)
        }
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

/// Selects that time and the id.
pub fn select_soonest(
    filter: SaleFilter,
    now: Timestamp,
    sort_time: SortTime,
    page: &PageRequest,
) -> Result<Sql> {
    let (last_ms, last_id) = page.last_ranked()?.unwrap_or_default();
    let last_time = Timestamp::from_millis(last_ms);
    let (select, after_last) = match sort_time {
        SortTime::Start => (
            "SELECT starts_at, id FROM sales_sale",
            "starts_at >= ? AND (starts_at > ? OR id > ?) ORDER BY starts_at, id LIMIT ?",
        ),
        SortTime::End => (
            "SELECT ends_at, id FROM sales_sale",
            "ends_at >= ? AND (ends_at > ? OR id > ?) ORDER BY ends_at, id LIMIT ?",
        ),
    };
    let sql = where_filtered(Sql::new(select), filter, now).and(after_last);
    Ok(sql.bind(last_time).bind(last_time).bind(last_id).bind(page.rows_to_fetch()))
}

pub async fn insert(transaction: &mut Transaction, row: &SaleRow, content: &SaleContent) -> Result<()> {
    transaction.insert_row(row).await?;
    insert_edition(transaction, &row.terms, content).await
}

/// The sale must be locked, and `row` must be its next version.
#[boxed]
pub async fn update(transaction: &mut Transaction, row: &SaleRow, content: &SaleContent) -> Result<()> {
    transaction.update_row(row).await?;
    insert_edition(transaction, &row.terms, content).await
}

async fn insert_edition(transaction: &mut Transaction, sale: &Sale, content: &SaleContent) -> Result<()> {
    transaction.insert_row(&SnapshotRow::new(sale)).await?;
    content::insert(transaction, sale.edition(), content, sale.updated_at).await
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
