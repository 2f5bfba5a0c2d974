//! Gives a gate back the units of orders that were cancelled, expired or refunded.
//!
//! The transaction that frees a unit also inserts a row, which stays until the gate is known to have the unit.
//! That covers a crash after the commit, and a gate that was being built from older reads.

use std::sync::LazyLock;

use jishi_kernel::{Id, MemberId, OrderId, Result, SaleId, Timestamp};
use jishi_platform::batcher::MAX_BATCH;
use jishi_platform::db::{Columns, Sql, Table, Transaction};
use redis::Script;

use super::Gate;
use super::keys::bucket_of;
use crate::order::model::Order;
use crate::sale::model::Sale;

static RETURN_UNITS: LazyLock<Script> = LazyLock::new(|| Script::new(include_str!("return_units.lua")));

#[derive(Clone, Copy, Columns)]
pub struct ReturnedUnit {
    pub order_id: OrderId,
    pub sale_id: SaleId,
    pub member_id: MemberId,
}

impl ReturnedUnit {
    pub fn of(order: &Order) -> Self {
        Self { order_id: order.id, sale_id: order.sale_id, member_id: order.member_id }
    }
}

/// Rows are only inserted and deleted, so no primary key is declared.
#[derive(Table)]
#[table("sales_gate_return")]
struct ReturnRow {
    #[column(flatten)]
    unit: ReturnedUnit,
    created_at: Timestamp,
}

pub async fn insert(transaction: &mut Transaction, units: &[ReturnedUnit], now: Timestamp) -> Result<()> {
    let rows = Vec::from_iter(units.iter().map(|&unit| ReturnRow { unit, created_at: now }));
    transaction.insert_rows::<ReturnRow>(&rows).await
}

/// For a sale whose gate is deleted and will not be rebuilt.
pub(super) async fn delete_all(transaction: &mut Transaction, sale_id: SaleId) -> Result<()> {
    transaction.execute(ReturnRow::delete().and_eq(ReturnedUnit::SALE_ID, sale_id)).await.map(drop)
}

impl Gate {
    /// Returns whether the gate has the units now.
    pub async fn return_units(&self, sale: &Sale, units: &[ReturnedUnit]) -> Result<bool> {
        let Some(link) = self.platform.redis.link() else { return Ok(false) };
        let mut script = RETURN_UNITS.key(self.gate_key(sale.id));
        script.arg(sale.version);
        for unit in units {
            script.key(self.buyers_key(sale.id, bucket_of(sale, unit.member_id)));
            script.arg(unit.member_id.get()).arg(unit.order_id.get());
        }
        link.run(&script).await
    }

    pub(super) async fn sales_with_pending_units(&self) -> Result<Vec<SaleId>> {
        self.platform.db.all(Sql::new("SELECT DISTINCT sale_id FROM sales_gate_return")).await
    }

    /// Gives the gate the units that have a row, and deletes those rows.
    pub(super) async fn return_pending_units(&self, sale: &Sale) -> Result<()> {
        let db = &self.platform.db;
        loop {
            let pending = ReturnedUnit::select_from(ReturnRow::TABLE)
                .and_eq(ReturnedUnit::SALE_ID, sale.id)
                .push(" ORDER BY order_id LIMIT ?")
                .bind(MAX_BATCH as i64);
            let units: Vec<ReturnedUnit> = db.all(pending).await?;
            if units.is_empty() || !self.return_units(sale, &units).await? {
                return Ok(());
            }
            let order_ids = Vec::from_iter(units.iter().map(|unit| unit.order_id));
            db.execute(ReturnRow::delete().and_in(ReturnedUnit::ORDER_ID, &order_ids)).await?;
            if units.len() < MAX_BATCH {
                return Ok(());
            }
        }
    }
}
