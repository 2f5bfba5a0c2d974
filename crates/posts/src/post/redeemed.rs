//! A post about a shop says whether its author has redeemed a voucher there, also if they do so after writing it.

use jishi_events::{Event, PostChanged};
use jishi_kernel::{Id, MemberId, PostId, Result, ShopId, boxed};
use jishi_platform::Write;
use jishi_platform::cache::Invalidation;
use jishi_platform::db::{Columns, Database, Sql, Table, Transaction};

use super::model::{FullPost, Post};
use super::store::PostRow;

/// A post that names a shop, and does not say that its author has redeemed a voucher there.
#[derive(Columns)]
pub struct UnmarkedPost {
    pub id: PostId,
    pub author_id: MemberId,
    pub shop_id: ShopId,
}

fn select_unmarked() -> Sql {
    UnmarkedPost::select_from(PostRow::TABLE).and("shop_id IS NOT NULL AND has_redeemed_voucher = 0")
}

/// In ascending order, which is also the order in which to lock them.
#[boxed]
pub async fn unmarked_of(
    transaction: &mut Transaction,
    author_ids: &[MemberId],
) -> Result<Vec<UnmarkedPost>> {
    let mut posts: Vec<UnmarkedPost> =
        transaction.all(select_unmarked().and_in(Post::AUTHOR_ID, author_ids)).await?;
    posts.sort_unstable_by_key(|post| post.id);
    Ok(posts)
}

/// Reads the `count` posts that follow `after`. Returns the last id among them, and those that are unmarked.
#[boxed]
pub async fn unmarked_after(
    db: &Database,
    after: PostId,
    count: i64,
) -> Result<Option<(PostId, Vec<UnmarkedPost>)>> {
    let page = Sql::new("SELECT id FROM posts_post WHERE id > ? ORDER BY id LIMIT ?");
    let ids: Vec<PostId> = db.all(page.bind(after).bind(count)).await?;
    let Some(&last_id) = ids.last() else { return Ok(None) };
    let in_page = select_unmarked().and("id BETWEEN ? AND ?").bind(after.get() + 1).bind(last_id);
    Ok(Some((last_id, db.all(in_page).await?)))
}

/// Does nothing if the post names another shop by now. It is no edit, so `updated_at` stays.
#[boxed]
pub async fn mark(write: &mut Write, unmarked: &UnmarkedPost) -> Result<()> {
    let mut row = PostRow::lock(write, unmarked.id).await?;
    if row.post.has_redeemed_voucher || row.post.shop_id != Some(unmarked.shop_id) {
        return Ok(());
    }
    row.post.has_redeemed_voucher = true;
    row.post.version += 1;
    write.update_row(&row).await?;
    let now = write.now();
    write.emit(PostChanged(row.post.event_data(vec!["has_redeemed_voucher".into()])).at(now));
    write.invalidate(Invalidation::of(&row.post));
    write.invalidate(Invalidation::of(&FullPost::empty(row.post)));
    Ok(())
}
