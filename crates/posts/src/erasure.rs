//! Removing all that an erased member wrote, liked and uploaded.
//!
//! That can be too much for one transaction. So the erasure leaves a row, and each thing then goes the way that
//! keeps counters, caches and search right. A job sweeps again later, which finishes after a crash, and catches
//! what other instances accepted before they heard of the erasure.

use std::time::Duration;

use futures_util::future::try_join_all;
use jishi_kernel::{Actor, Id, MemberId, Precondition, Result, Timestamp};
use jishi_platform::db::{Sql, Transaction, retrying};

use crate::Posts;
use crate::comment::Comment;
use crate::post::Content;
use crate::status::ContentStatus;

/// Longer than a write that was under way can take.
pub const SETTLING: Duration = Duration::from_secs(60);
/// How long the erasure's own request works on it.
const PATIENCE: Duration = Duration::from_secs(10);

pub async fn begin_erasure(transaction: &mut Transaction, member_id: MemberId, now: Timestamp) -> Result<()> {
    transaction
        .insert("posts_erasure (member_id, created_at)", vec![[member_id.get().into(), now.into()]])
        .await
}

impl Posts {
    /// For after the commit of [`begin_erasure`]. What it leaves undone, the job does.
    pub async fn hasten_erasure(&self, member_id: MemberId) {
        if let Ok(Err(error)) = tokio::time::timeout(PATIENCE, self.sweep(member_id)).await {
            tracing::warn!(%error, "an erased member's content is left to the job");
        }
    }

    pub(crate) async fn finish_erasures(&self) -> Result<()> {
        let (db, settled) = (&self.platform.db, self.platform.clock.now() - SETTLING);
        // One that was begun under a clock that was ahead must not wait for that time to come.
        let ahead = Sql::new("SELECT member_id FROM posts_erasure WHERE created_at > ?");
        for id in db.all::<i64>(ahead.bind(self.platform.clock.horizon())).await? {
            let sql = Sql::new("UPDATE posts_erasure SET created_at = ? WHERE member_id = ?");
            db.execute(sql.bind(self.platform.clock.now()).bind(id)).await?;
        }
        let mut outcome = Ok(());
        for id in db
            .all(Sql::new("SELECT member_id FROM posts_erasure WHERE created_at <= ?").bind(settled))
            .await?
        {
            match self.sweep(MemberId::new(id)).await {
                Ok(()) => drop(
                    db.execute(Sql::new("DELETE FROM posts_erasure WHERE member_id = ?").bind(id)).await?,
                ),
                // It must not hold up the others.
                failure => outcome = failure,
            }
        }
        outcome
    }

    async fn sweep(&self, member_id: MemberId) -> Result<()> {
        let (db, system) = (&self.platform.db, Actor::system());
        let own = |sql| Sql::new(sql).bind(member_id.get());
        self.media.withdraw_all_of(member_id).await?;
        for id in db.all(own("SELECT id FROM posts_post WHERE author_id = ? AND title <> ''")).await? {
            let erase = |content: &mut Content| {
                content.erase();
                Ok(None)
            };
            self.revise(&system, Id::new(id), Precondition::Any, erase).await?;
        }
        for id in db.all(own("SELECT id FROM posts_comment WHERE author_id = ? AND content <> ''")).await? {
            let erase = |comment: &mut Comment| {
                (comment.status, comment.text) = (ContentStatus::Deleted, String::new());
                Ok(None)
            };
            self.change_comment(Id::new(id), erase).await?;
        }
        for id in db.all(own("SELECT id FROM posts_draft WHERE member_id = ?")).await? {
            self.erase_draft(Id::new(id)).await?;
        }
        for id in db.all(own("SELECT post_id FROM posts_vote WHERE member_id = ?")).await? {
            retrying(|| self.erase_vote(member_id, Id::new(id))).await?;
        }
        for ids in db.all(own("SELECT post_id FROM posts_like WHERE member_id = ?")).await?.chunks(64) {
            try_join_all(ids.iter().map(|id| self.likes.set(member_id, Id::new(*id), false))).await?;
        }
        db.execute(own("DELETE FROM posts_report WHERE reporter_id = ?")).await?;
        db.execute(own("DELETE FROM posts_source WHERE member_id = ?")).await?;
        self.media.remove_withdrawn_of(member_id).await
    }
}
