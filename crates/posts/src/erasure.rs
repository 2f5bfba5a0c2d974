//! Removing all that an erased member wrote, liked and uploaded.
//!
//! That can be too much for one transaction. So the erasure stores a row, and each item is then removed by its usual
//! use case, which keeps counters and caches right, and emits its events. A job makes a final pass later. That pass finishes the
//! work after a crash, and removes what other instances accepted before they learned of the erasure.

use std::time::Duration;

use futures_util::future::try_join_all;
use jishi_kernel::{Actor, CommentId, MemberId, PostId, Precondition, Result, Timestamp, boxed};
use jishi_platform::db::{Sql, Table, Transaction, retrying};

use crate::Posts;
use crate::comment::model::Comment;
use crate::comment::save::Cause;
use crate::like::comment_store::CommentLikeKey;
use crate::post::model::{FullPost, Post};
use crate::post::source::SourceRow;
use crate::post::store::PostRow;
use crate::report::store::{self as report_store, ReportRow};
use crate::takedown::store::TakedownRow;

/// Longer than any write that was under way at the erasure can take.
pub const FINAL_PASS_DELAY: Duration = Duration::from_secs(60);
/// How long the request that erases a member works on their content.
const FIRST_PASS_TIMEOUT: Duration = Duration::from_secs(10);
const LIKES_PER_BATCH: usize = 64;

#[derive(Table)]
#[table("posts_erasure")]
struct ErasureRow {
    #[column(key)]
    member_id: MemberId,
    created_at: Timestamp,
}

#[boxed]
pub async fn begin_erasure(transaction: &mut Transaction, member_id: MemberId, now: Timestamp) -> Result<()> {
    transaction.insert_row(&ErasureRow { member_id, created_at: now }).await
}

#[boxed]
impl Posts {
    /// Makes the first pass, after [`begin_erasure`] has committed. The job does whatever is left.
    pub async fn continue_erasure(&self, member_id: MemberId) {
        if let Ok(Err(error)) = tokio::time::timeout(FIRST_PASS_TIMEOUT, self.erase_content(member_id)).await
        {
            tracing::warn!(%error, "an erased member's content is left to the job");
        }
    }

    pub(crate) async fn finish_erasures(&self) -> Result<()> {
        let db = &self.platform.db;
        let clock = &self.platform.clock;
        let due_until = clock.now() - FINAL_PASS_DELAY;
        // An erasure that began while the clock was ahead must not wait until that time comes.
        let in_the_future = ErasureRow::select().and_compare(ErasureRow::CREATED_AT, ">", clock.horizon());
        for erasure in db.all::<ErasureRow>(in_the_future).await? {
            let reset = ErasureRow::update().set(ErasureRow::CREATED_AT, clock.now());
            db.execute(reset.and_eq(ErasureRow::MEMBER_ID, erasure.member_id)).await?;
        }
        let mut outcome = Ok(());
        let due = ErasureRow::select().and_compare(ErasureRow::CREATED_AT, "<=", due_until);
        for ErasureRow { member_id, .. } in db.all(due).await? {
            match self.erase_content(member_id).await {
                Ok(()) => {
                    db.execute(ErasureRow::delete().and_eq(ErasureRow::MEMBER_ID, member_id)).await?;
                }
                // One failure must not delay the other erasures.
                failure => outcome = failure,
            }
        }
        outcome
    }

    async fn erase_content(&self, member_id: MemberId) -> Result<()> {
        let db = &self.platform.db;
        let system = Actor::system();
        let of_member = |sql| Sql::new(sql).bind(member_id);
        // The lists of what they hid go with each post and comment below.
        db.execute(TakedownRow::delete().and_eq(TakedownRow::MEMBER_ID, member_id)).await?;
        self.media.withdraw_all_of(member_id).await?;
        for id in db.all(of_member("SELECT id FROM posts_post WHERE author_id = ? AND is_erased = 0")).await?
        {
            let erase = |full: &mut FullPost| {
                full.erase();
                Ok(None)
            };
            self.change_post(&system, id, Precondition::Any, erase).await?;
        }
        for id in
            db.all(of_member("SELECT id FROM posts_comment WHERE author_id = ? AND content <> ''")).await?
        {
            let erase = |comment: &mut Comment, _: &Post| {
                comment.erase();
                Ok(None)
            };
            self.change_comment(id, Cause::default(), erase).await?;
        }
        for id in db.all(of_member("SELECT id FROM posts_draft WHERE member_id = ?")).await? {
            self.erase_draft(id).await?;
        }
        for id in db.all(of_member("SELECT post_id FROM posts_vote WHERE member_id = ?")).await? {
            retrying(|| self.erase_vote(member_id, id)).await?;
        }
        self.erase_likes_and_favorites(member_id).await?;
        for report in
            db.all::<ReportRow>(ReportRow::select().and_eq(ReportRow::REPORTER_ID, member_id)).await?
        {
            retrying(|| self.erase_report(&report)).await?;
        }
        db.execute(SourceRow::delete().and_eq(SourceRow::MEMBER_ID, member_id)).await?;
        self.media.remove_withdrawn_of(member_id).await
    }

    async fn erase_report(&self, report: &ReportRow) -> Result<()> {
        let mut transaction = self.platform.db.begin().await?;
        PostRow::lock(&mut transaction, report.post_id).await?;
        report_store::delete(&mut transaction, report).await?;
        transaction.commit().await
    }

    async fn erase_likes_and_favorites(&self, member_id: MemberId) -> Result<()> {
        let db = &self.platform.db;
        let of_member = |sql| Sql::new(sql).bind(member_id);
        let liked_ids = db.all(of_member("SELECT post_id FROM posts_like WHERE member_id = ?")).await?;
        for ids in liked_ids.chunks(LIKES_PER_BATCH) {
            try_join_all(ids.iter().map(|id| self.likes.set(member_id, *id, false))).await?;
        }
        let select_liked = of_member(
            "SELECT c.id, c.post_id FROM posts_comment_like AS l JOIN posts_comment AS c ON c.id = l.comment_id \
             WHERE l.member_id = ?",
        );
        for liked in db.all::<(CommentId, PostId)>(select_liked).await?.chunks(LIKES_PER_BATCH) {
            let unlike = |&(comment_id, post_id): &(CommentId, PostId)| {
                self.likes.set_on_comment(CommentLikeKey { member_id, comment_id }, post_id, false)
            };
            try_join_all(liked.iter().map(unlike)).await?;
        }
        let favorite_ids =
            db.all(of_member("SELECT post_id FROM posts_favorite WHERE member_id = ?")).await?;
        for ids in favorite_ids.chunks(LIKES_PER_BATCH) {
            retrying(|| self.remove_favorites(member_id, ids)).await?;
        }
        Ok(())
    }
}
