//! Checks that all that a takedown lists as hidden is hidden.

use jishi_kernel::{Actor, Result, boxed};
use jishi_platform::Platform;
use jishi_platform::db::{Sql, Table};
use jishi_platform::reconcile::{Check, Discrepancy, Reconciliation};

use super::store::{self, ItemRow};
use crate::comment::errors;
use crate::post::store::PostRow;
use crate::status::ContentStatus;

const ITEMS_PER_READ: i64 = 1024;
const ITEM_CHECK: Check = Check { name: "posts.takedown_item", title: errors::takedown_item_check };

/// One statement sees one moment, so traffic causes no false alarm.
fn select_not_hidden(first_id: i64, last_id: i64) -> Sql {
    ItemRow::select()
        .and("target_id BETWEEN ? AND ?")
        .bind(first_id)
        .bind(last_id)
        .and(
            "COALESCE((SELECT status FROM posts_comment WHERE id = target_id), \
             (SELECT status FROM posts_post WHERE id = target_id), 0) <> ?",
        )
        .bind(ContentStatus::Hidden)
}

/// Takes the item off the list. The post or comment stays as it is.
async fn repair(
    platform: &Platform,
    item: &ItemRow,
    discrepancy: &Discrepancy,
    actor: &Actor,
) -> Result<bool> {
    let mut write = platform.write().await?;
    PostRow::lock(&mut write, item.post_id).await?;
    if write.one::<ItemRow>(select_not_hidden(item.target_id, item.target_id)).await?.is_some() {
        store::release(&mut write, item.target_id).await?;
        write.audit(discrepancy.audit(actor));
    }
    write.commit().await.map(|()| true)
}

#[boxed]
pub async fn reconcile(platform: &Platform, run: &mut Reconciliation) -> Result<()> {
    let mut after_id = 0;
    loop {
        let page = Sql::new(
            "SELECT target_id FROM posts_takedown_item WHERE target_id > ? ORDER BY target_id LIMIT ?",
        );
        let ids: Vec<i64> = platform.db.all(page.bind(after_id).bind(ITEMS_PER_READ)).await?;
        let Some(&last_id) = ids.last() else { return Ok(()) };
        run.count(errors::takedown_items(), ids.len());
        for item in platform.db.all::<ItemRow>(select_not_hidden(after_id + 1, last_id)).await? {
            let discrepancy = Discrepancy {
                check: ITEM_CHECK,
                subject: format!("takedowns/{}", item.takedown_id),
                detail: errors::takedown_item_not_hidden(item.target_id.to_string()),
            };
            let is_repaired = run.try_repair(|actor| repair(platform, &item, &discrepancy, actor)).await?;
            run.report(&discrepancy, is_repaired);
        }
        after_id = last_id;
    }
}
