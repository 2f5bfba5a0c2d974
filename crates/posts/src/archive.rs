//! The job that compresses the bodies of inactive posts, and moves them out of the busy table.

use std::time::Duration;

use jishi_kernel::{Id, PostId, Result, Timestamp};
use jishi_platform::Platform;
use jishi_platform::db::{Sql, Table, retrying};

use crate::body::limits::WORKERS;
use crate::post::body_store::{ArchivedBodyRow, BodyRow, compress};
use crate::post::model::Post;

const ARCHIVE_AFTER: Duration = Duration::from_secs(183 * 24 * 3600);
const POSTS_PER_READ: i64 = 2048;
/// Each body can have a megabyte.
const POSTS_PER_TRANSACTION: usize = 16;

struct CompressedBody {
    post_id: PostId,
    version: i64,
    gzip: Vec<u8>,
}

pub async fn archive_inactive_bodies(platform: &Platform) -> Result<()> {
    let inactive_since = platform.clock.now() - ARCHIVE_AFTER;
    let mut last_id = Some(PostId::new(0));
    while let Some(after) = last_id {
        let page = Sql::new(
            "SELECT b.post_id, (SELECT active_at FROM posts_post WHERE id = b.post_id) FROM posts_body AS b \
             WHERE b.post_id > ? ORDER BY b.post_id LIMIT ?",
        );
        let posts: Vec<(PostId, Timestamp)> = platform.db.all(page.bind(after).bind(POSTS_PER_READ)).await?;
        let inactive = posts.iter().filter(|(_, active_at)| *active_at < inactive_since);
        let inactive_ids = Vec::from_iter(inactive.map(|(id, _)| *id));
        for ids in inactive_ids.chunks(POSTS_PER_TRANSACTION) {
            retrying(|| archive(platform, ids, inactive_since)).await?;
        }
        last_id = posts.last().map(|(id, _)| *id);
    }
    Ok(())
}

/// Compresses before it locks, and skips a post that has become active meanwhile.
async fn archive(platform: &Platform, ids: &[PostId], inactive_since: Timestamp) -> Result<()> {
    let mut bodies = compress_bodies(platform, ids).await?;

    let mut transaction = platform.db.begin().await?;
    let lock = Sql::new("SELECT id, version FROM posts_post WHERE active_at < ?").bind(inactive_since);
    let inactive: Vec<(PostId, i64)> = transaction.all(lock.and_in(Post::ID, ids).for_update()).await?;
    bodies.retain(|body| inactive.contains(&(body.post_id, body.version)));
    let archived_ids = Vec::from_iter(bodies.iter().map(|body| body.post_id));
    transaction.execute(BodyRow::delete().and_in(BodyRow::POST_ID, &archived_ids)).await?;
    let created_at = platform.clock.now();
    let to_row =
        |body: CompressedBody| ArchivedBodyRow { post_id: body.post_id, body_gzip: body.gzip, created_at };
    let rows = Vec::from_iter(bodies.into_iter().map(to_row));
    transaction.replace_rows::<ArchivedBodyRow>(&rows).await?;
    transaction.commit().await
}

async fn compress_bodies(platform: &Platform, ids: &[PostId]) -> Result<Vec<CompressedBody>> {
    let select = Sql::new(
        "SELECT p.id, p.version, b.body_html FROM posts_post AS p JOIN posts_body AS b ON b.post_id = p.id WHERE p.id IN",
    );
    let bodies: Vec<(PostId, i64, String)> = platform.db.all(select.push_list(ids.iter().copied())).await?;
    let compress_all = move || {
        bodies
            .into_iter()
            .map(|(post_id, version, html)| Ok(CompressedBody { post_id, version, gzip: compress(&html)? }))
            .collect()
    };
    WORKERS.run(compress_all).await?
}
