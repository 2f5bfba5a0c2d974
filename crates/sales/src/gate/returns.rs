//! Gives a gate back the units of orders that were cancelled, expired or refunded.
//!
//! Each is a row in the transaction that freed it, until the gate is known to have it. That covers a crash
//! after the commit, and a gate that was being built from older reads.

use std::sync::LazyLock;

use jishi_kernel::{Id, MemberId, OrderId, Result, SaleId};
use jishi_platform::batcher::MAX_BATCH;
use jishi_platform::db::{Sql, Transaction};
use redis::Script;

use super::{Gate, bucket_of};
use crate::sale::{Sale, Stocked};

pub type Return = (MemberId, OrderId);

static TAKE_BACK: LazyLock<Script> = LazyLock::new(|| Script::new(include_str!("take_back.lua")));

impl Gate {
    /// Returns those that it noted: none, if the sale has no gate.
    pub async fn note_returns(
        &self,
        transaction: &mut Transaction,
        sale: &Stocked,
        returns: Vec<Return>,
    ) -> Result<Vec<Return>> {
        if !sale.has_stream || self.platform.redis.servers().is_none() {
            return Ok(Vec::new());
        }
        let (sale_id, now) = (sale.terms.id.get(), self.platform.clock.now());
        let row = |(member_id, order_id): &Return| {
            [order_id.get().into(), sale_id.into(), member_id.get().into(), now.into()]
        };
        let target = "sales_gate_return (order_id, sale_id, member_id, created_at)";
        transaction.insert(target, returns.iter().map(row).collect()).await.map(|()| returns)
    }

    /// Whether the gate has them now.
    pub async fn take_back(&self, sale: &Sale, returns: &[Return]) -> Result<bool> {
        let Some(link) = self.platform.redis.link() else { return Ok(false) };
        let mut script = TAKE_BACK.key(self.gate_key(sale.id));
        script.arg(sale.version);
        for (member_id, order_id) in returns {
            script
                .key(self.buyers_key(sale.id, bucket_of(sale, *member_id)))
                .arg(member_id.get())
                .arg(order_id.get());
        }
        link.run(&script).await
    }

    pub(super) async fn sales_with_returns(&self) -> Result<Vec<i64>> {
        self.platform.db.all(Sql::new("SELECT DISTINCT sale_id FROM sales_gate_return")).await
    }

    pub(super) async fn take_back_noted(&self, sale: &Sale) -> Result<()> {
        let db = &self.platform.db;
        loop {
            let noted = Sql::new(
                "SELECT member_id, order_id FROM sales_gate_return WHERE sale_id = ? ORDER BY order_id LIMIT ?",
            );
            let noted: Vec<(i64, i64)> = db.all(noted.bind(sale.id.get()).bind(MAX_BATCH as i64)).await?;
            let returns: Vec<_> =
                noted.iter().map(|&(member, order)| (Id::new(member), Id::new(order))).collect();
            if returns.is_empty() || !self.take_back(sale, &returns).await? {
                return Ok(());
            }
            let done = Sql::new("DELETE FROM sales_gate_return WHERE order_id IN");
            db.execute(done.push_list(noted.iter().map(|(_, order)| *order))).await?;
            if noted.len() < MAX_BATCH {
                return Ok(());
            }
        }
    }
}

/// For a sale whose gate is gone for good.
pub(super) async fn forget(transaction: &mut Transaction, sale_id: SaleId) -> Result<()> {
    transaction
        .execute(Sql::new("DELETE FROM sales_gate_return WHERE sale_id = ?").bind(sale_id.get()))
        .await
        .map(drop)
}
