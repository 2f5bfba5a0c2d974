//! Likes. A crowd on one post shares a transaction.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Duration;

use jishi_kernel::{Caller, Id, MemberId, PostId, Result};
use jishi_platform::Platform;
use jishi_platform::batcher::{Batcher, Settle};
use jishi_platform::cache::{Invalidation, Memo, Memoized};
use jishi_platform::db::{Sql, Transaction, Value};
use jishi_platform::outbox::NewEvent;
use serde_json::json;

use crate::Posts;
use crate::post::not_found;
use crate::post::store::{self, Counted};
use crate::status::ContentStatus;

const RECENT: usize = 500;
const PAIRS_PER_STATEMENT: usize = 128;

type Pair = (MemberId, PostId);

pub struct Likes {
    platform: Platform,
    batcher: Batcher<Settlement>,
    recent: Memo<Recent>,
}

/// The newest posts that a member likes, newest first. They answer for nearly every page.
struct Recent(Vec<PostId>);

impl Memoized for Recent {
    const NAME: &'static str = "posts:likes";

    fn bytes(&self) -> usize {
        size_of_val(&*self.0)
    }

    fn lifetime(&self) -> Duration {
        Duration::from_secs(300)
    }
}

impl Likes {
    pub fn start(platform: &Platform) -> Self {
        Self {
            platform: platform.clone(),
            batcher: Batcher::start(platform, Arc::new(Settlement(platform.clone()))),
            recent: platform.caches.memo(),
        }
    }

    pub async fn set(&self, member_id: MemberId, post_id: PostId, is_liked: bool) -> Result<()> {
        self.batcher.submit(post_id.get(), ((member_id, post_id), is_liked)).await?
    }

    /// Those of `ids` that `viewer` likes.
    pub async fn among(&self, viewer: Option<MemberId>, ids: &[PostId]) -> Result<Vec<PostId>> {
        let Some(member_id) = viewer else { return Ok(Vec::new()) };
        let own = || Sql::new("SELECT post_id FROM posts_like WHERE member_id = ?").bind(member_id.get());
        let find =
            async |sql| Ok(Vec::from_iter(self.platform.db.all(sql).await?.into_iter().map(PostId::new)));
        let load = || async {
            find(own().push(" ORDER BY post_id DESC LIMIT ?").bind(RECENT as i64)).await.map(Recent)
        };
        let Recent(recent) = &*self.recent.get(member_id.get(), load).await?;
        if recent.get(RECENT - 1).is_some_and(|oldest| ids.iter().any(|id| id < oldest)) {
            return Box::pin(find(own().push(" AND post_id IN").push_ids(ids))).await;
        }
        Ok(ids.iter().copied().filter(|id| recent.binary_search_by(|liked| id.cmp(liked)).is_ok()).collect())
    }
}

impl Posts {
    /// A like can be taken back also from a post that is no longer shown.
    pub async fn set_like(&self, caller: &Caller, id: PostId, is_liked: bool) -> Result<()> {
        let member_id = self.reacting(caller)?;
        if is_liked {
            self.shown(id).await?;
        }
        self.likes.set(member_id, id, is_liked).await
    }
}

struct Settlement(Platform);

fn matching(start: &'static str, pairs: &[Pair]) -> Sql {
    let values = pairs.iter().map(|(member_id, post_id)| [member_id.get(), post_id.get()].map(Value::from));
    Sql::new(start).push(" FROM posts_like WHERE ").push_any("(member_id = ? AND post_id = ?)", values)
}

async fn stored_among(transaction: &mut Transaction, pairs: &[Pair]) -> Result<BTreeSet<Pair>> {
    let mut stored = BTreeSet::new();
    for pairs in pairs.chunks(PAIRS_PER_STATEMENT) {
        let rows: Vec<(i64, i64)> = transaction.all(matching("SELECT member_id, post_id", pairs)).await?;
        stored.extend(rows.into_iter().map(|(member_id, post_id)| (Id::new(member_id), Id::new(post_id))));
    }
    Ok(stored)
}

impl Settle for Settlement {
    type Item = (Pair, bool);
    type Outcome = Result<()>;
    const NAME: &'static str = "likes";

    async fn settle(&self, items: &[(Pair, bool)]) -> Result<Vec<Result<()>>> {
        let mut write = self.0.write().await?;
        let ids = Vec::from_iter(BTreeSet::from_iter(items.iter().map(|((_, post_id), _)| *post_id)));
        let locked: Vec<Counted> = write.all(store::select(&ids).for_update()).await?;
        let posts: BTreeMap<_, _> = locked.iter().map(|locked| (locked.post.id, locked)).collect();

        // A member's last word counts.
        let mut wishes = BTreeMap::new();
        let decide = |&(pair, is_liked): &(Pair, bool)| {
            posts
                .get(&pair.1)
                .filter(|locked| !is_liked || locked.post.status == ContentStatus::Visible)
                .ok_or_else(not_found)?;
            wishes.insert(pair, is_liked);
            Ok(())
        };
        let outcomes = items.iter().map(decide).collect();
        let stored = stored_among(&mut write, &Vec::from_iter(wishes.keys().copied())).await?;
        wishes.retain(|pair, is_liked| stored.contains(pair) != *is_liked);
        if wishes.is_empty() {
            return Ok(outcomes);
        }

        let now = self.0.clock.now();
        let (gone, new): (Vec<Pair>, Vec<Pair>) = wishes.keys().partition(|pair| stored.contains(pair));
        for pairs in gone.chunks(PAIRS_PER_STATEMENT) {
            write.execute(matching("DELETE", pairs)).await?;
        }
        let rows =
            new.iter().map(|(member_id, post_id)| [member_id.get().into(), post_id.get().into(), now.into()]);
        write.insert("posts_like (member_id, post_id, created_at)", rows.collect()).await?;

        let mut by_post = BTreeMap::<_, Vec<_>>::new();
        wishes.into_iter().for_each(|((member_id, id), is_liked)| {
            by_post.entry(id).or_default().push((member_id, is_liked))
        });
        for (id, members) in by_post {
            let (Counted { post, counts }, increment) =
                (posts[&id], members.iter().map(|wish| if wish.1 { 1 } else { -1 }).sum());
            let at = now.after(counts.active_at);
            let mut outdated = Some(counts.add(&mut write, increment, 0, at).await?);
            for (member_id, is_liked) in members {
                let kind = if is_liked { "jishi.post.liked" } else { "jishi.post.unliked" };
                let data = json!({"post_id": id, "member_id": member_id, "author_id": post.author_id});
                let event = NewEvent::new(kind, format!("posts/{id}/likes/{member_id}"), at, data);
                let event = event.invalidating(Invalidation::of_memo::<Recent>(member_id.get()));
                write.emit(outdated.take().into_iter().fold(event, NewEvent::invalidating));
            }
        }
        write.commit().await.map(|()| outcomes)
    }
}
