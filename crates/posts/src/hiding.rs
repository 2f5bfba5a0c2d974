//! Who hid a post or a comment. The audit log knows, or else the takedown that lists it.

use std::collections::HashMap;

use jishi_kernel::{Caller, CommentId, Id, Permission, PostId, Result, TakedownId, Timestamp, boxed};
use jishi_platform::audit::{Audit, AuditRecord};
use jishi_platform::db::Table;

use crate::Posts;
use crate::takedown::store::ItemRow;

const HIDING_ACTIONS: [&str; 4] = ["post.hidden", "post.rejected", "comment.hidden", "takedown.started"];

pub struct Hiding {
    /// As the audit log writes it, such as `operator:7`.
    pub actor: String,
    pub at: Timestamp,
    pub takedown_id: Option<TakedownId>,
}

#[boxed]
impl Posts {
    /// For posts that are hidden. One whose audit record has been pruned is left out.
    pub async fn post_hidings(&self, caller: &Caller, ids: &[PostId]) -> Result<HashMap<PostId, Hiding>> {
        self.hidings(caller, "posts", ids).await
    }

    /// Like [`Self::post_hidings`].
    pub async fn comment_hidings(
        &self,
        caller: &Caller,
        ids: &[CommentId],
    ) -> Result<HashMap<CommentId, Hiding>> {
        self.hidings(caller, "comments", ids).await
    }

    async fn hidings<T: Id>(&self, caller: &Caller, kind: &str, ids: &[T]) -> Result<HashMap<T, Hiding>> {
        caller.require(Permission::ReadAudit)?;
        if ids.is_empty() {
            return Ok(HashMap::new());
        }
        let db = &self.platform.db;
        let target_ids = Vec::from_iter(ids.iter().map(|id| id.get()));
        let items: Vec<ItemRow> = db.all(ItemRow::select().and_in(ItemRow::TARGET_ID, &target_ids)).await?;
        let takedown_of =
            |id: T| items.iter().find(|item| item.target_id == id.get()).map(|item| item.takedown_id);
        let target_of = |id: T| match takedown_of(id) {
            Some(takedown_id) => format!("takedowns/{takedown_id}"),
            None => format!("{kind}/{id}"),
        };
        let targets = Vec::from_iter(ids.iter().copied().map(target_of));
        let mut records: Vec<AuditRecord> =
            db.all(AuditRecord::select().and_in(Audit::TARGET, &targets)).await?;
        records.retain(|record| HIDING_ACTIONS.contains(&record.audit.action.as_str()));

        let mut hidings = HashMap::new();
        for (&id, target) in ids.iter().zip(&targets) {
            let own = records.iter().filter(|record| record.audit.target == *target);
            if let Some(record) = own.max_by_key(|record| record.id) {
                let actor = record.audit.actor.clone();
                hidings.insert(id, Hiding { actor, at: record.created_at, takedown_id: takedown_of(id) });
            }
        }
        Ok(hidings)
    }
}
