//! Removing an erased member from the inboxes.

use std::collections::BTreeSet;

use jishi_events::NotificationKind;
use jishi_kernel::{MemberId, NotificationId, Result, boxed};
use jishi_platform::Write;
use jishi_platform::db::{Sql, Table, Transaction, retrying};

use super::former_like::FormerLike;
use super::model::{Key, Notification};
use super::receipt::Receipt;
use super::{store, unread};
use crate::Notifications;

const ROWS_PER_STEP: i64 = 512;

/// Deletes the member's own inbox, and what is remembered of their likes.
#[boxed]
pub async fn erase_inbox(transaction: &mut Transaction, member_id: MemberId) -> Result<()> {
    transaction.execute(Notification::delete().and_eq(Key::MEMBER_ID, member_id)).await?;
    transaction.execute(FormerLike::delete().and_eq(FormerLike::MEMBER_ID, member_id)).await?;
    transaction.execute(Receipt::delete().and_eq(Receipt::MEMBER_ID, member_id)).await.map(drop)
}

/// For a repair.
#[boxed]
pub async fn delete_notification(write: &mut Write, notification: &Notification) -> Result<()> {
    unread::emit_change(write, notification.key.member_id);
    store::delete(write, &[notification.id]).await
}

/// Returns whose notifications it deleted. Likes get another name instead, when the erasure takes them back.
pub async fn delete_some_by_actor(
    transaction: &mut Transaction,
    actor_id: MemberId,
) -> Result<BTreeSet<MemberId>> {
    let select = Sql::new("SELECT id, member_id FROM notifications_notification")
        .and_eq(Notification::ACTOR_ID, actor_id)
        .and_compare(Notification::KIND, "<>", NotificationKind::Like)
        .push(" LIMIT ?")
        .bind(ROWS_PER_STEP);
    let rows: Vec<(NotificationId, MemberId)> = transaction.all(select).await?;
    let (ids, member_ids): (Vec<_>, BTreeSet<_>) = rows.into_iter().unzip();
    store::delete(transaction, &ids).await.map(|()| member_ids)
}

#[boxed]
impl Notifications {
    /// Removes an erased member from the inboxes of others. What a crash leaves is not shown, and the nightly
    /// reconciliation deletes it.
    pub async fn erase_actor(&self, actor_id: MemberId) -> Result<()> {
        let step = || async {
            let mut write = self.platform.write().await?;
            let member_ids = delete_some_by_actor(&mut write, actor_id).await?;
            for &member_id in &member_ids {
                unread::emit_change(&mut write, member_id);
            }
            write.commit().await.map(|()| !member_ids.is_empty())
        };
        while retrying(step).await? {}
        Ok(())
    }
}
