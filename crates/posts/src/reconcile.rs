//! Checks the counters against the rows that they count.

use jishi_kernel::{Actor, Id, PostId, Result};
use jishi_platform::Platform;
use jishi_platform::cache::Invalidation;
use jishi_platform::db::{FromRow, Row, Sql};
use jishi_platform::outbox::NewEvent;
use jishi_platform::reconcile::{Drift, Reconciliation};
use serde_json::json;

use crate::poll::Tally;
use crate::post::Content;
use crate::{lists, post};

const POSTS_PER_READ: i64 = 1024;

struct Counter {
    check: &'static str,
    /// What it counts, with `{}` for the `part`.
    what: &'static str,
    /// For a range of posts. One statement sees one moment, so traffic makes no false alarm.
    select: &'static str,
    /// Takes the value, the post and the part.
    update: &'static str,
}

const COUNTERS: [Counter; 5] = [
    Counter {
        check: "posts.media_count",
        what: "images and videos",
        select: "SELECT p.id AS post_id, p.id AS part, p.media_count AS kept, (SELECT COUNT(*) FROM media_use \
            WHERE holder_id = p.id AND holder_kind = 1) AS actual FROM posts_post AS p WHERE p.id BETWEEN ? AND ?",
        update: "UPDATE posts_post SET media_count = ?, version = version + 1 WHERE id = ? AND id = ?",
    },
    Counter {
        check: "posts.like_count",
        what: "likes",
        select: "SELECT p.id AS post_id, p.id AS part, p.like_count AS kept, \
            (SELECT COUNT(*) FROM posts_like WHERE post_id = p.id) AS actual FROM posts_post AS p WHERE p.id BETWEEN ? AND ?",
        update: "UPDATE posts_post SET like_count = ? WHERE id = ? AND id = ?",
    },
    Counter {
        check: "posts.comment_count",
        what: "visible comments",
        select: "SELECT p.id AS post_id, p.id AS part, p.comment_count AS kept, \
            (SELECT COUNT(*) FROM posts_comment AS c LEFT JOIN posts_comment AS above ON above.id = c.parent_id \
            WHERE c.post_id = p.id AND c.status = 1 AND (c.parent_id = 0 OR above.status = 1)) AS actual \
            FROM posts_post AS p WHERE p.id BETWEEN ? AND ?",
        update: "UPDATE posts_post SET comment_count = ? WHERE id = ? AND id = ?",
    },
    Counter {
        check: "posts.reply_count",
        what: "visible replies to comment {}",
        select: "SELECT c.post_id, c.id AS part, c.reply_count AS kept, (SELECT COUNT(*) FROM posts_comment AS r \
            WHERE r.post_id = c.post_id AND r.parent_id = c.id AND r.status = 1) AS actual \
            FROM posts_comment AS c WHERE c.post_id BETWEEN ? AND ?",
        update: "UPDATE posts_comment SET reply_count = ? WHERE post_id = ? AND id = ?",
    },
    Counter {
        check: "posts.vote_count",
        what: "votes for option {}",
        select: "SELECT t.post_id, t.option_index AS part, t.vote_count AS kept, (SELECT COUNT(*) FROM posts_vote AS v \
            WHERE v.post_id = t.post_id AND v.option_index = t.option_index) AS actual \
            FROM posts_tally AS t WHERE t.post_id BETWEEN ? AND ?",
        update: "UPDATE posts_tally SET vote_count = ? WHERE post_id = ? AND option_index = ?",
    },
];

struct Miscount {
    post_id: i64,
    part: i64,
    kept: i64,
    actual: i64,
}

impl FromRow for Miscount {
    fn from_row(row: &Row) -> Result<Self> {
        Ok(Self {
            post_id: row.get("post_id")?,
            part: row.get("part")?,
            kept: row.get("kept")?,
            actual: row.get("actual")?,
        })
    }
}

impl Counter {
    fn miscounts(&self, first: i64, last: i64) -> Sql {
        let sql = Sql::new("SELECT post_id, part, kept, actual FROM (").push(self.select);
        sql.bind(first).bind(last).push(") AS counted WHERE kept <> actual")
    }

    async fn repair(&self, platform: &Platform, id: i64, drift: &Drift, actor: &Actor) -> Result<bool> {
        let mut write = platform.write().await?;
        let locked = post::store::lock(&mut write, PostId::new(id)).await?;
        for Miscount { part, actual, .. } in write.all(self.miscounts(id, id)).await? {
            write.execute(Sql::new(self.update).bind(actual).bind(id).bind(part)).await?;
        }
        let counts = locked.counts.add(&mut write, 0, 0, locked.counts.active_at).await?;
        let data = json!({"post_id": locked.post.id});
        let event =
            NewEvent::new("jishi.post.recounted", format!("posts/{id}/counts"), platform.clock.now(), data);
        let post = post::store::lock(&mut write, locked.post.id).await?.post;
        let card = Invalidation::of(&post);
        let content =
            Invalidation::of(&Content { post, body_html: String::new(), media: Vec::new(), poll: None });
        let outdated = [card, content, counts, lists::outdating(id), Invalidation::of_memo::<Tally>(id)];
        write.emit(outdated.into_iter().fold(event, NewEvent::invalidating));
        write.audit(drift.audit(actor));
        write.commit().await.map(|()| true)
    }
}

pub async fn reconcile(platform: &Platform, run: &mut Reconciliation) -> Result<()> {
    let mut after = 0;
    loop {
        let page = Sql::new("SELECT id FROM posts_post WHERE id > ? ORDER BY id LIMIT ?");
        let ids: Vec<i64> = platform.db.all(page.bind(after).bind(POSTS_PER_READ)).await?;
        run.count("posts", ids.len());
        let Some(&last) = ids.last() else { return Ok(()) };
        for counter in &COUNTERS {
            for Miscount { post_id, part, kept, actual } in
                platform.db.all(counter.miscounts(after + 1, last)).await?
            {
                let detail = format!(
                    "it counts {kept} {}, but there are {actual}",
                    counter.what.replace("{}", &part.to_string())
                );
                let drift = Drift { check: counter.check, subject: format!("posts/{post_id}"), detail };
                let is_repaired =
                    run.try_repair(|actor| counter.repair(platform, post_id, &drift, actor)).await?;
                run.report(&drift, is_repaired);
            }
        }
        after = last;
    }
}
