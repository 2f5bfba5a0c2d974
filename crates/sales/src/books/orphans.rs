//! Finds payments and vouchers whose order is gone.

use jishi_kernel::Result;
use jishi_platform::db::{Database, Sql};
use jishi_platform::reconcile::{Drift, Reconciliation};

use super::ROWS_PER_READ;

/// The check, what it is about, and a page of: the row's key, its order, and whether that is missing.
const KINDS: [(&str, &str, &str); 2] = [
    (
        "sales.payments",
        "a payment",
        "SELECT p.id, p.order_id, o.id IS NULL FROM sales_payment AS p \
         LEFT JOIN sales_order AS o ON o.id = p.order_id WHERE p.id > ? ORDER BY p.id LIMIT ?",
    ),
    (
        "sales.voucher",
        "a voucher",
        "SELECT v.order_id, v.order_id, o.id IS NULL FROM sales_voucher AS v \
         LEFT JOIN sales_order AS o ON o.id = v.order_id WHERE v.order_id > ? ORDER BY v.order_id LIMIT ?",
    ),
];

pub async fn reconcile(db: &Database, run: &mut Reconciliation) -> Result<()> {
    for (check, thing, page) in KINDS {
        let mut last = Some(0);
        while let Some(after) = last {
            let rows: Vec<(i64, i64, bool)> = db.all(Sql::new(page).bind(after).bind(ROWS_PER_READ)).await?;
            for (_, order_id, _) in rows.iter().filter(|(.., is_missing)| *is_missing) {
                let detail = format!("it has {thing}, but is gone");
                run.report(&Drift { check, subject: format!("orders/{order_id}"), detail }, false);
            }
            last = rows.last().map(|(key, ..)| *key);
        }
    }
    Ok(())
}
