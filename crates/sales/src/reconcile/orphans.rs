//! Finds payments and vouchers whose order does not exist.

use jishi_kernel::{Message, OrderId, Result};
use jishi_platform::db::{Database, Sql};
use jishi_platform::reconcile::{Check, Discrepancy, Reconciliation};

use super::checks;
use crate::errors;

const ROWS_PER_READ: i64 = 4096;

const PAYMENTS: &str = "SELECT p.id, p.order_id, o.id IS NULL FROM sales_payment AS p \
    LEFT JOIN sales_order AS o ON o.id = p.order_id WHERE p.id > ? ORDER BY p.id LIMIT ?";
const VOUCHERS: &str = "SELECT v.order_id, v.order_id, o.id IS NULL FROM sales_voucher AS v \
    LEFT JOIN sales_order AS o ON o.id = v.order_id WHERE v.order_id > ? ORDER BY v.order_id LIMIT ?";

pub async fn reconcile(db: &Database, run: &mut Reconciliation) -> Result<()> {
    report_orphans(db, run, PAYMENTS, checks::PAYMENTS, errors::payment_without_order()).await?;
    report_orphans(db, run, VOUCHERS, checks::VOUCHER, errors::voucher_without_order()).await
}

/// Each row of `select_page` has its own key, its order's id, and whether that order is missing.
async fn report_orphans(
    db: &Database,
    run: &mut Reconciliation,
    select_page: &'static str,
    check: Check,
    detail: Message,
) -> Result<()> {
    let mut last = Some(0);
    while let Some(after) = last {
        let rows: Vec<(i64, OrderId, bool)> =
            db.all(Sql::new(select_page).bind(after).bind(ROWS_PER_READ)).await?;
        for (_, order_id, _) in rows.iter().filter(|(.., is_missing)| *is_missing) {
            run.report(
                &Discrepancy { check, subject: format!("orders/{order_id}"), detail: detail.clone() },
                false,
            );
        }
        last = rows.last().map(|(key, ..)| *key);
    }
    Ok(())
}
