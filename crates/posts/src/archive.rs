//! The bodies of posts that have long been quiet are kept compressed, out of the table that is busy.

use std::io::Read;
use std::time::Duration;

use flate2::Compression;
use flate2::read::{GzDecoder, GzEncoder};
use jishi_kernel::{Error, Id, PostId, Result, Timestamp};
use jishi_platform::Platform;
use jishi_platform::db::{Sql, Transaction, retrying};

use crate::body::WORKERS;

const QUIET_FOR: Duration = Duration::from_secs(183 * 24 * 3600);
const POSTS_PER_LOOK: i64 = 2048;
/// Up to this many megabytes.
const POSTS_PER_MOVE: usize = 16;

fn pack(html: &str) -> Result<Vec<u8>> {
    let mut gzip = Vec::new();
    GzEncoder::new(html.as_bytes(), Compression::default())
        .read_to_end(&mut gzip)
        .map_err(Error::internal)?;
    Ok(gzip)
}

pub fn unpack(gzip: &[u8]) -> Result<String> {
    std::io::read_to_string(GzDecoder::new(gzip)).map_err(Error::internal)
}

/// Returns whether the body was archived.
pub async fn forget(transaction: &mut Transaction, id: PostId) -> Result<bool> {
    Ok(transaction
        .execute(Sql::new("DELETE FROM posts_archived_body WHERE post_id = ?").bind(id.get()))
        .await?
        == 1)
}

pub async fn quiet_bodies(platform: &Platform) -> Result<()> {
    let (quiet_since, mut last) = (platform.clock.now() - QUIET_FOR, Some(0));
    while let Some(after) = last {
        let page = Sql::new(
            "SELECT b.post_id, (SELECT active_at FROM posts_post WHERE id = b.post_id) FROM posts_body AS b \
             WHERE b.post_id > ? ORDER BY b.post_id LIMIT ?",
        );
        let posts: Vec<(i64, Timestamp)> = platform.db.all(page.bind(after).bind(POSTS_PER_LOOK)).await?;
        let quiet: Vec<_> = posts.iter().filter(|post| post.1 < quiet_since).map(|post| post.0).collect();
        for ids in quiet.chunks(POSTS_PER_MOVE) {
            retrying(|| archive(platform, ids, quiet_since)).await?;
        }
        last = posts.last().map(|post| post.0);
    }
    Ok(())
}

/// Compresses before it locks, and leaves alone a post that has stirred meanwhile.
async fn archive(platform: &Platform, ids: &[i64], quiet_since: Timestamp) -> Result<()> {
    let bodies = Sql::new(
        "SELECT p.id, p.version, b.body_html FROM posts_post AS p JOIN posts_body AS b ON b.post_id = p.id WHERE p.id IN",
    );
    let bodies: Vec<(i64, i64, String)> = platform.db.all(bodies.push_list(ids.iter().copied())).await?;
    let packing = move || {
        bodies
            .iter()
            .map(|(id, version, html)| Ok(((*id, *version), pack(html)?)))
            .collect::<Result<Vec<_>>>()
    };
    let mut packed = WORKERS.run(packing).await??;

    let mut transaction = platform.db.begin().await?;
    let lock = Sql::new("SELECT id, version FROM posts_post WHERE active_at < ? AND id IN").bind(quiet_since);
    let quiet: Vec<(i64, i64)> = transaction.all(lock.push_list(ids.iter().copied()).for_update()).await?;
    packed.retain(|(post, _)| quiet.contains(post));
    let delete =
        Sql::new("DELETE FROM posts_body WHERE post_id IN").push_list(packed.iter().map(|((id, _), _)| *id));
    transaction.execute(delete).await?;
    let rows =
        packed.into_iter().map(|((id, _), gzip)| [id.into(), gzip.into(), platform.clock.now().into()]);
    transaction.replace("posts_archived_body (post_id, body_gzip, created_at)", rows.collect()).await?;
    transaction.commit().await
}
