//! Checks the lists of topics and shops against the posts.

use std::collections::BTreeMap;

use jishi_events::PostRecounted;
use jishi_kernel::{Actor, Id, PostId, Result, boxed};
use jishi_platform::Platform;
use jishi_platform::db::{Columns, Sql, Table, Transaction};
use jishi_platform::reconcile::{Check, Discrepancy, Reconciliation};

use super::errors;
use super::listings::Listings;
use crate::post::model::Post;
use crate::post::store::PostRow;
use crate::rating::ShopRatings;
use crate::rating::store::ShopPostRow;
use crate::topic::store::TopicPostRow;

const LISTINGS: Check = Check { name: "posts.listings", title: errors::listings_check };
const POSTS_PER_READ: i64 = 1024;

/// The stored rows of the posts from `first` to `last`.
async fn load(
    transaction: &mut Transaction,
    first: PostId,
    last: PostId,
) -> Result<BTreeMap<PostId, Listings>> {
    let in_range = |select: Sql| select.and("post_id BETWEEN ? AND ?").bind(first).bind(last);
    let mut topic_rows: Vec<TopicPostRow> = transaction.all(in_range(TopicPostRow::select())).await?;
    topic_rows.sort_by_key(|row| row.topic_id);
    let mut listings = BTreeMap::<PostId, Listings>::new();
    for row in topic_rows {
        listings.entry(row.post_id).or_default().topics.push(row);
    }
    for row in transaction.all::<ShopPostRow>(in_range(ShopPostRow::select())).await? {
        listings.entry(row.post_id).or_default().shops.push(row);
    }
    Ok(listings)
}

#[boxed]
pub async fn reconcile(platform: &Platform, shops: &dyn ShopRatings, run: &mut Reconciliation) -> Result<()> {
    let mut next = Some(PostId::new(1));
    while let Some(first) = next {
        let mut snapshot = platform.db.snapshot().await?;
        let page = Post::select_from(PostRow::TABLE).and_compare(Post::ID, ">=", first);
        let posts: Vec<Post> = snapshot.all(page.push(" ORDER BY id LIMIT ?").bind(POSTS_PER_READ)).await?;
        // The last range is open, so that rows without a post are found too.
        let last = posts.last().map_or(PostId::new(i64::MAX), |post| post.id);
        let mut stored = load(&mut snapshot, first, last).await?;
        drop(snapshot);

        let differs = |post: &&Post| stored.remove(&post.id).unwrap_or_default() != Listings::of(post);
        let mut wrong_ids = Vec::from_iter(posts.iter().filter(differs).map(|post| post.id));
        wrong_ids.extend(stored.into_keys());
        for id in wrong_ids {
            let detail = errors::listings_differ();
            let discrepancy = Discrepancy { check: LISTINGS, subject: format!("posts/{id}"), detail };
            let is_repaired =
                run.try_repair(|actor| repair(platform, shops, id, &discrepancy, actor)).await?;
            run.report(&discrepancy, is_repaired);
        }
        next = last.get().checked_add(1).map(PostId::new);
    }
    Ok(())
}

async fn repair(
    platform: &Platform,
    shops: &dyn ShopRatings,
    id: PostId,
    discrepancy: &Discrepancy,
    actor: &Actor,
) -> Result<bool> {
    let mut write = platform.write().await?;
    let select = Post::select_from(PostRow::TABLE).and_eq(Post::ID, id);
    let post: Option<Post> = write.one(select.for_update()).await?;
    let stored = load(&mut write, id, id).await?.remove(&id).unwrap_or_default();
    stored.replace(&mut write, shops, &post.as_ref().map(Listings::of).unwrap_or_default()).await?;
    write.emit(PostRecounted { post_id: id });
    write.audit(discrepancy.audit(actor));
    write.commit().await.map(|()| true)
}
