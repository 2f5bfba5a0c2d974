//! Hiding and restoring a member's content, one short transaction at a time.
//!
//! The request takes the first steps, and a job takes the rest. A step commits only if the takedown is as it was when
//! the step began, so two workers do no harm.

use std::sync::Arc;
use std::time::Duration;

use jishi_events::TakedownFinished;
use jishi_kernel::{CommentId, Id, PostId, Result, TakedownId, boxed};
use jishi_platform::Write;
use jishi_platform::db::{Sql, Table, retrying};
use jishi_platform::jobs::{Job, make_due};

use super::model::TakedownStatus;
use super::mute::WRITERS_LOCK;
use super::store::{self, ItemRow, TakedownRow};
use crate::Posts;
use crate::comment::model::Comment;
use crate::comment::save::{Cause, save_change};
use crate::comment::store::CommentWithParent;
use crate::post::store::PostRow;
use crate::status::ContentStatus;

const JOB: &str = "posts.takedowns";
/// A request makes the job due at once. This pause matters only after a crash.
const JOB_INTERVAL: Duration = Duration::from_secs(30);
/// Enough for most spammers.
const STEPS_IN_REQUEST: usize = 16;
/// Each post can have a megabyte.
const POSTS_PER_STEP: usize = 8;
const COMMENTS_PER_STEP: usize = 16;
const TAKEDOWNS_PER_ROUND: i64 = 100;
const STATUSES_TO_HIDE: [ContentStatus; 2] = [ContentStatus::Visible, ContentStatus::Pending];

/// Where the next step starts, after one that asked for `limit` ids and got `ids`, newest first.
fn next_id(ids: &[i64], limit: usize) -> i64 {
    ids.last().filter(|_| ids.len() == limit).map_or(0, |oldest| oldest - 1)
}

/// Gives the comment another status in the name of a takedown. Its post must be locked.
async fn set_comment_status(
    write: &mut Write,
    post: &PostRow,
    found: &CommentWithParent,
    status: ContentStatus,
    takedown: &TakedownRow,
) -> Result<()> {
    let mut new = found.comment.clone();
    new.set_status(status, &takedown.reason);
    let cause = Cause { takedown_id: Some(takedown.id), ..Cause::default() };
    save_change(write, post, found, new, cause).await.map(drop)
}

#[boxed]
impl Posts {
    pub fn takedown_job(self: &Arc<Self>) -> Job {
        Job::of(self, JOB, JOB_INTERVAL, |posts| async move { posts.finish_takedowns().await })
    }

    /// Takes the first steps, after the beginning of a takedown or of an undo has committed.
    pub async fn continue_takedown(&self, id: TakedownId) {
        let first_steps = async {
            for _ in 0..STEPS_IN_REQUEST {
                if !self.take_step(id).await? {
                    return Ok(());
                }
            }
            let mut transaction = self.platform.db.begin().await?;
            make_due(&mut transaction, JOB, self.platform.clock.now()).await?;
            transaction.commit().await
        };
        if let Err(error) = self.platform.in_bulk(first_steps).await {
            tracing::warn!(%error, "a takedown is left to the job");
        }
    }

    /// Gives each takedown a step in turn, so that a long one or a failing one does not delay the others.
    async fn finish_takedowns(&self) -> Result<()> {
        let unfinished = Sql::new("SELECT id FROM posts_takedown")
            .and_in(TakedownRow::STATUS, &[TakedownStatus::Hiding, TakedownStatus::Restoring])
            .push(" LIMIT ?")
            .bind(TAKEDOWNS_PER_ROUND);
        loop {
            let mut outcome = Ok(());
            let mut has_progress = false;
            for id in self.platform.db.all(unfinished.clone()).await? {
                match self.take_step(id).await {
                    Ok(_) => has_progress = true,
                    Err(error) => outcome = Err(error),
                }
            }
            if !has_progress {
                return outcome;
            }
        }
    }

    /// Returns false if there was nothing to do.
    async fn take_step(&self, id: TakedownId) -> Result<bool> {
        retrying(|| async {
            // The member may have been erased meanwhile.
            let found = self.platform.db.one::<TakedownRow>(TakedownRow::select_by_id(id)).await?;
            let Some(row) = found.filter(|row| row.status.has_work_left()) else { return Ok(false) };
            if row.status == TakedownStatus::Restoring {
                self.restore_items(row).await?;
            } else if row.next_post_id > 0 {
                self.hide_posts(row).await?;
            } else {
                self.hide_comments(row).await?;
            }
            Ok(true)
        })
        .await
    }

    /// Locks the takedown. Returns `None` if another step or an undo has changed it since it was read.
    async fn begin_step(&self, row: &TakedownRow) -> Result<Option<Write>> {
        let mut write = self.platform.write().await?;
        // A newer takedown then either sees what this step restores, or is seen by it.
        let now = write.now();
        write.lock_shared(WRITERS_LOCK, now).await?;
        let locked = write.one::<TakedownRow>(TakedownRow::select_by_id(row.id).for_update()).await?;
        Ok((locked.as_ref() == Some(row)).then_some(write))
    }

    async fn commit_step(&self, mut write: Write, mut row: TakedownRow) -> Result<()> {
        if row.status == TakedownStatus::Hiding && row.next_post_id == 0 && row.next_comment_id == 0 {
            row.status = TakedownStatus::Finished;
            write.emit(TakedownFinished(row.event_data()));
        }
        row.updated_at = self.platform.clock.now_after(row.updated_at);
        write.update_row(&row).await?;
        write.commit().await
    }

    async fn hide_posts(&self, mut row: TakedownRow) -> Result<()> {
        // One branch for each status, so that both read the author's index in order.
        let branches = STATUSES_TO_HIDE.map(|status| {
            [row.member_id.into(), status.into(), row.next_post_id.into(), (POSTS_PER_STEP as i64).into()]
        });
        let select = Sql::new("").push_union(
            "SELECT id FROM (SELECT id FROM posts_post /*! FORCE INDEX (idx_author) */ \
             WHERE author_id = ? AND status = ? AND id <= ? ORDER BY id DESC LIMIT ?) AS branch",
            branches,
        );
        let mut ids: Vec<i64> = self.platform.db.all(select).await?;
        ids.sort_unstable_by_key(|id| std::cmp::Reverse(*id));
        ids.truncate(POSTS_PER_STEP);
        let mut changes = Vec::new();
        for id in ids.iter().rev().copied().map(PostId::new) {
            let change = self.prepare_status(id, ContentStatus::Hidden, Some(&row.reason), row.id).await?;
            changes.push((id, change));
        }

        let Some(mut write) = self.begin_step(&row).await? else { return Ok(()) };
        for (post_id, change) in &changes {
            let old_status = change.old_status();
            if STATUSES_TO_HIDE.contains(&old_status) {
                change.save(&mut write).await?;
                record_item(&mut write, &row, post_id.get(), *post_id, old_status).await?;
                row.post_count += 1;
            }
        }
        row.next_post_id = next_id(&ids, POSTS_PER_STEP);
        self.commit_step(write, row).await
    }

    async fn hide_comments(&self, mut row: TakedownRow) -> Result<()> {
        let select = Sql::new("SELECT post_id, id FROM posts_comment")
            .and_eq(Comment::AUTHOR_ID, row.member_id)
            .and_compare(Comment::ID, "<=", CommentId::new(row.next_comment_id))
            .push(" ORDER BY id DESC LIMIT ?")
            .bind(COMMENTS_PER_STEP as i64);
        let mut comments: Vec<(PostId, CommentId)> = self.platform.db.all(select).await?;
        let next_comment_id =
            next_id(&Vec::from_iter(comments.iter().map(|(_, id)| id.get())), COMMENTS_PER_STEP);
        comments.sort();

        let Some(mut write) = self.begin_step(&row).await? else { return Ok(()) };
        for (post_id, id) in comments {
            let (post, found) = CommentWithParent::lock_in_post(&mut write, post_id, id).await?;
            let old_status = found.comment.status;
            if STATUSES_TO_HIDE.contains(&old_status) {
                set_comment_status(&mut write, &post, &found, ContentStatus::Hidden, &row).await?;
                record_item(&mut write, &row, id.get(), post_id, old_status).await?;
                row.comment_count += 1;
            }
        }
        row.next_comment_id = next_comment_id;
        self.commit_step(write, row).await
    }

    async fn restore_items(&self, mut row: TakedownRow) -> Result<()> {
        let select = ItemRow::select()
            .and_eq(ItemRow::TAKEDOWN_ID, row.id)
            .push(" ORDER BY target_id LIMIT ?")
            .bind(COMMENTS_PER_STEP as i64);
        let mut changes = Vec::new();
        let mut post_count = 0;
        for item in self.platform.db.all::<ItemRow>(select).await? {
            if post_count == POSTS_PER_STEP {
                break;
            }
            let mut post_change = None;
            if item.comment_id().is_none() {
                post_change = Some(self.prepare_status(item.post_id, item.old_status, None, row.id).await?);
                post_count += 1;
            }
            changes.push((item, post_change));
        }
        changes.sort_by_key(|(item, _)| item.post_id);

        let Some(mut write) = self.begin_step(&row).await? else { return Ok(()) };
        if changes.is_empty() {
            row.status = TakedownStatus::Undone;
        }
        let mut successor = lock_successor(&mut write, &row).await?;
        for (item, post_change) in &changes {
            PostRow::lock(&mut write, item.post_id).await?;
            // An operator or the author may have changed it since the list was read.
            if !store::take_item(&mut write, item).await? {
                continue;
            }
            if let Some(successor) = &mut successor {
                record_item(&mut write, successor, item.target_id, item.post_id, item.old_status).await?;
                match item.comment_id() {
                    Some(_) => successor.comment_count += 1,
                    None => successor.post_count += 1,
                }
                continue;
            }
            if let Some(id) = item.comment_id() {
                let (post, found) = CommentWithParent::lock_in_post(&mut write, item.post_id, id).await?;
                if found.comment.status == ContentStatus::Hidden {
                    set_comment_status(&mut write, &post, &found, item.old_status, &row).await?;
                    row.restored_count += 1;
                }
            }
            if let Some(change) =
                post_change.as_ref().filter(|change| change.old_status() == ContentStatus::Hidden)
            {
                change.save(&mut write).await?;
                row.restored_count += 1;
            }
        }
        if let Some(successor) = &successor {
            write.update_row(successor).await?;
        }
        self.commit_step(write, row).await
    }
}

/// Finds a later takedown that hides all of the same member's content. It takes over what an undo would restore.
async fn lock_successor(write: &mut Write, takedown: &TakedownRow) -> Result<Option<TakedownRow>> {
    let select = TakedownRow::select()
        .and_eq(TakedownRow::MEMBER_ID, takedown.member_id)
        .and_compare(TakedownRow::ID, ">", takedown.id)
        .and_eq(TakedownRow::IS_HIDING_ALL, true)
        .and_compare(TakedownRow::STATUS, "<>", TakedownStatus::Restoring)
        .and_compare(TakedownRow::STATUS, "<>", TakedownStatus::Undone);
    write.one(select.push(" ORDER BY id LIMIT 1").for_update()).await
}

async fn record_item(
    write: &mut Write,
    takedown: &TakedownRow,
    target_id: i64,
    post_id: PostId,
    old_status: ContentStatus,
) -> Result<()> {
    let item = ItemRow { target_id, takedown_id: takedown.id, post_id, old_status, created_at: write.now() };
    write.insert_row(&item).await
}
