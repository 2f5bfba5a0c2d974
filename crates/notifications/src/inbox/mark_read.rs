//! Marking notifications as read.

use jishi_events::NotificationKind;
use jishi_kernel::input::{Field, List, Problems, Request, Unknown};
use jishi_kernel::{Id, MemberId, NotificationId, Result, boxed};
use jishi_platform::db::{Sql, Table, retrying};
use serde_json::json;

use super::model::{Key, Notification};
use super::receipt::{self, Receipt};
use super::unread;
use crate::{Notifications, RETENTION};

const MAX_IDS: usize = 100;

/// With neither field, all are marked.
#[derive(Debug, Request)]
#[request(name = "NotificationsToMark", example = json!({"kind": "like"}))]
pub struct ReadRequest {
    /// Only these. An id that is not in the inbox is ignored.
    ids: Field<List<NotificationId, MAX_IDS>>,
    /// Only this kind.
    kind: Field<NotificationKind>,
    unknown: Unknown,
}

#[boxed]
impl Notifications {
    pub async fn mark_read(&self, member_id: MemberId, request: ReadRequest) -> Result<()> {
        self.inbox_throttle.take(member_id.get())?;
        let mut problems = Problems::new(&request.unknown);
        let ids = problems.optional("ids", request.ids);
        let kind = problems.optional("kind", request.kind);
        problems.finish()?;

        let where_chosen = |sql: Sql| {
            let sql = sql.and_eq(Key::MEMBER_ID, member_id).and("is_read = 0");
            let sql = sql.and_eq_if_some(Notification::KIND, kind);
            match &ids {
                Some(ids) => sql.and_in(Notification::ID, ids),
                None => sql,
            }
        };
        let mut receipts = match kind {
            None | Some(NotificationKind::Announcement) => self.missing_receipts(member_id).await?,
            Some(_) => Vec::new(),
        };
        if let Some(ids) = &ids {
            receipts.retain(|receipt| ids.contains(&Id::new(receipt.announcement_id.get())));
        }
        // An app may call this whenever it shows the inbox, which then should cost no write.
        let any_unread = where_chosen(Sql::new("SELECT id FROM notifications_notification")).push(" LIMIT 1");
        if receipts.is_empty() && self.platform.db.one::<i64>(any_unread).await?.is_none() {
            return Ok(());
        }
        retrying(|| async {
            let mut write = self.platform.write().await?;
            let update = Notification::update()
                .set(Notification::IS_READ, true)
                .set(Notification::UPDATED_AT, write.now())
                .push(", read_through = created_at");
            write.execute(where_chosen(update)).await?;
            write.replace_rows::<Receipt>(&receipts).await?;
            unread::emit_change(&mut write, member_id);
            write.commit().await
        })
        .await
    }

    /// One for each running announcement that the member has not read.
    async fn missing_receipts(&self, member_id: MemberId) -> Result<Vec<Receipt>> {
        let read_ids = receipt::read_ids(&self.platform.db, member_id).await?;
        let current = self.current().await?;
        let now = self.platform.clock.now();
        let unread =
            current.announcements(now, true).filter(|announcement| !read_ids.contains(&announcement.id));
        let receipts = unread.map(|announcement| Receipt {
            member_id,
            announcement_id: announcement.id,
            expires_at: now + RETENTION,
            created_at: now,
        });
        Ok(receipts.collect())
    }
}
