//! Storing a batch of likes. Concurrent likes of one post share a transaction.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use jishi_events::{Event, LikeData, PostLiked, PostUnliked};
use jishi_kernel::{Id, Result, Timestamp};
use jishi_platform::batcher::BatchHandler;
use jishi_platform::cache::Invalidation;
use jishi_platform::db::Table;
use jishi_platform::{Platform, Write};

use super::recent::RecentPosts;
use super::store::{self, LikeKey};
use crate::errors;
use crate::post::counters::Increments;
use crate::post::model::Post;
use crate::post::store::PostRow;
use crate::status::ContentStatus;

#[derive(Clone, Copy)]
pub struct LikeChange {
    pub key: LikeKey,
    pub is_liked: bool,
}

pub struct LikeBatchHandler(pub Platform);

impl BatchHandler for LikeBatchHandler {
    type Item = LikeChange;
    type Outcome = Result<()>;
    const NAME: &'static str = "likes";

    async fn settle(&self, changes: &[LikeChange]) -> Result<Vec<Result<()>>> {
        let mut write = self.0.write().await?;
        let ids = Vec::from_iter(BTreeSet::from_iter(changes.iter().map(|change| change.key.post_id)));
        let locked: Vec<PostRow> = write.all(PostRow::select().and_in(Post::ID, &ids).for_update()).await?;
        let posts: HashMap<_, _> = locked.iter().map(|row| (row.post.id, row)).collect();

        // If a member changes the same like twice in a batch, the later change wins.
        let mut wanted = BTreeMap::new();
        let accept = |change: &LikeChange| {
            posts
                .get(&change.key.post_id)
                .filter(|row| !change.is_liked || row.post.status == ContentStatus::Visible)
                .ok_or_else(errors::no_post)?;
            wanted.insert(change.key, change.is_liked);
            Ok(())
        };
        let outcomes = changes.iter().map(accept).collect();
        let existing = store::find_existing(&mut write, &Vec::from_iter(wanted.keys().copied())).await?;
        wanted.retain(|key, is_liked| existing.contains(key) != *is_liked);
        if wanted.is_empty() {
            return Ok(outcomes);
        }

        let now = self.0.clock.now();
        let (removed, added): (Vec<LikeKey>, Vec<LikeKey>) =
            wanted.keys().partition(|key| existing.contains(key));
        store::delete(&mut write, &removed).await?;
        store::insert(&mut write, &added, now).await?;

        let mut by_post = BTreeMap::<_, Vec<_>>::new();
        for (key, is_liked) in wanted {
            by_post.entry(key.post_id).or_default().push(LikeChange { key, is_liked });
        }
        for (id, changes) in by_post {
            count_and_emit(&mut write, posts[&id], &changes, now).await?;
        }
        write.commit().await?;
        Ok(outcomes)
    }
}

async fn count_and_emit(
    write: &mut Write,
    row: &PostRow,
    changes: &[LikeChange],
    now: Timestamp,
) -> Result<()> {
    let likes = changes.iter().map(|change| if change.is_liked { 1 } else { -1 }).sum();
    let time = now.after(row.counters.active_at);
    let invalidation = row.add_to_counters(write, Increments { likes, comments: 0 }, time).await?;
    write.invalidate(invalidation);
    for change in changes {
        let LikeKey { member_id, post_id } = change.key;
        let data = LikeData { post_id, member_id, author_id: row.post.author_id };
        write.emit(if change.is_liked { PostLiked(data).at(time) } else { PostUnliked(data).at(time) });
        write.invalidate(Invalidation::of_memo::<RecentPosts>(member_id.get()));
    }
    Ok(())
}
