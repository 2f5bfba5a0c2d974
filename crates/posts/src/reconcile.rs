//! Checks the counters against the rows that they count.

use jishi_events::PostRecounted;
use jishi_kernel::{Actor, CommentId, Id, Message, PostId, Result, boxed};
use jishi_platform::Platform;
use jishi_platform::cache::Invalidation;
use jishi_platform::db::{Columns, Sql};
use jishi_platform::reconcile::{Check, Discrepancy, Reconciliation};

use crate::list_versions::CachedList;
use crate::poll::model::VoteCounts;
use crate::post::counters::Increments;
use crate::post::model::FullPost;
use crate::post::store::PostRow;
use crate::{comment, errors};

const POSTS_PER_READ: i64 = 1024;

struct CounterCheck {
    check: Check,
    /// Says what is counted, given the [`Mismatch::part`].
    describe: fn(i64) -> Message,
    /// Compares the counters in a range of post ids. One statement sees one moment, so traffic causes no false alarm.
    select: &'static str,
    /// Its parameters are the right value, the post's id and the part.
    update: &'static str,
}

const CHECKS: [CounterCheck; 6] = [
    CounterCheck {
        check: Check { name: "posts.media_count", title: errors::media_count_check },
        describe: |_| errors::counted_media(),
        select: "SELECT p.id AS post_id, p.id AS part, p.media_count AS stored_count, (SELECT COUNT(*) FROM media_use \
            WHERE holder_id = p.id AND holder_kind = 1) AS actual_count FROM posts_post AS p WHERE p.id BETWEEN ? AND ?",
        update: "UPDATE posts_post SET media_count = ?, version = version + 1 WHERE id = ? AND id = ?",
    },
    CounterCheck {
        check: Check { name: "posts.like_count", title: errors::like_count_check },
        describe: |_| errors::counted_likes(),
        select: "SELECT p.id AS post_id, p.id AS part, p.like_count AS stored_count, \
            (SELECT COUNT(*) FROM posts_like WHERE post_id = p.id) AS actual_count FROM posts_post AS p WHERE p.id BETWEEN ? AND ?",
        update: "UPDATE posts_post SET like_count = ? WHERE id = ? AND id = ?",
    },
    CounterCheck {
        check: Check { name: "posts.comment_count", title: errors::comment_count_check },
        describe: |_| errors::counted_comments(),
        // `+ 0` keeps SQLite off the index of the review queue, which starts with the status.
        select: "SELECT p.id AS post_id, p.id AS part, p.comment_count AS stored_count, \
            (SELECT COUNT(*) FROM posts_comment AS c LEFT JOIN posts_comment AS above ON above.id = c.parent_id \
            WHERE c.post_id = p.id AND c.status + 0 = 1 AND (c.parent_id = 0 OR above.status = 1)) AS actual_count \
            FROM posts_post AS p WHERE p.id BETWEEN ? AND ?",
        update: "UPDATE posts_post SET comment_count = ? WHERE id = ? AND id = ?",
    },
    CounterCheck {
        check: Check { name: "posts.reply_count", title: errors::reply_count_check },
        describe: |id| errors::counted_replies(CommentId::new(id)),
        select: "SELECT c.post_id, c.id AS part, c.reply_count AS stored_count, (SELECT COUNT(*) FROM posts_comment AS r \
            WHERE r.post_id = c.post_id AND r.parent_id = c.id AND r.status = 1) AS actual_count \
            FROM posts_comment AS c WHERE c.post_id BETWEEN ? AND ?",
        update: "UPDATE posts_comment SET reply_count = ? WHERE post_id = ? AND id = ?",
    },
    CounterCheck {
        check: Check { name: "posts.comment_like_count", title: comment::errors::comment_like_count_check },
        describe: |id| comment::errors::counted_comment_likes(CommentId::new(id)),
        select: "SELECT c.post_id, c.id AS part, c.like_count AS stored_count, \
            (SELECT COUNT(*) FROM posts_comment_like WHERE comment_id = c.id) AS actual_count \
            FROM posts_comment AS c WHERE c.post_id BETWEEN ? AND ?",
        update: "UPDATE posts_comment SET like_count = ? WHERE post_id = ? AND id = ?",
    },
    CounterCheck {
        check: Check { name: "posts.vote_count", title: errors::vote_count_check },
        describe: errors::counted_votes,
        select: "SELECT t.post_id, t.option_index AS part, t.vote_count AS stored_count, (SELECT COUNT(*) FROM posts_vote AS v \
            WHERE v.post_id = t.post_id AND v.option_index = t.option_index) AS actual_count \
            FROM posts_tally AS t WHERE t.post_id BETWEEN ? AND ?",
        update: "UPDATE posts_tally SET vote_count = ? WHERE post_id = ? AND option_index = ?",
    },
];

#[derive(Columns)]
struct Mismatch {
    post_id: PostId,
    /// The comment or the poll option that has the counter. For a counter of the post itself, the post's id again.
    part: i64,
    stored_count: i64,
    actual_count: i64,
}

impl CounterCheck {
    fn select_mismatches(&self, first_id: i64, last_id: i64) -> Sql {
        let sql = Mismatch::select_from("(").push(self.select).bind(first_id).bind(last_id);
        sql.push(") AS counted WHERE stored_count <> actual_count")
    }

    fn discrepancy(&self, mismatch: &Mismatch) -> Discrepancy {
        let counted = (self.describe)(mismatch.part);
        let detail = errors::counter_differs(mismatch.stored_count, counted, mismatch.actual_count);
        Discrepancy { check: self.check, subject: format!("posts/{}", mismatch.post_id), detail }
    }

    async fn repair(
        &self,
        platform: &Platform,
        id: PostId,
        discrepancy: &Discrepancy,
        actor: &Actor,
    ) -> Result<bool> {
        let mut write = platform.write().await?;
        let locked = PostRow::lock(&mut write, id).await?;
        for Mismatch { part, actual_count, .. } in
            write.all(self.select_mismatches(id.get(), id.get())).await?
        {
            write.execute(Sql::new(self.update).bind(actual_count).bind(id).bind(part)).await?;
        }
        let counters =
            locked.add_to_counters(&mut write, Increments::NONE, locked.counters.active_at).await?;
        // The repair of `media_count` raises the post's version, so the post is read again.
        let post = PostRow::lock(&mut write, id).await?.post;
        write.invalidate(Invalidation::of(&post));
        write.invalidate(Invalidation::of(&FullPost::empty(post)));
        write.invalidate(counters);
        write.invalidate(CachedList::Comments(id).invalidation());
        write.invalidate(Invalidation::of_memo::<VoteCounts>(id.get()));
        write.emit(PostRecounted { post_id: id });
        write.audit(discrepancy.audit(actor));
        write.commit().await.map(|()| true)
    }
}

#[boxed]
pub async fn reconcile(platform: &Platform, run: &mut Reconciliation) -> Result<()> {
    let mut after_id = 0;
    loop {
        let page = Sql::new("SELECT id FROM posts_post WHERE id > ? ORDER BY id LIMIT ?");
        let ids: Vec<i64> = platform.db.all(page.bind(after_id).bind(POSTS_PER_READ)).await?;
        run.count(errors::posts(), ids.len());
        let Some(&last_id) = ids.last() else { return Ok(()) };
        for counter in &CHECKS {
            for mismatch in
                platform.db.all::<Mismatch>(counter.select_mismatches(after_id + 1, last_id)).await?
            {
                let discrepancy = counter.discrepancy(&mismatch);
                let is_repaired = run
                    .try_repair(|actor| counter.repair(platform, mismatch.post_id, &discrepancy, actor))
                    .await?;
                run.report(&discrepancy, is_repaired);
            }
        }
        after_id = last_id;
    }
}
