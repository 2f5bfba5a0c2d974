//! The hot order. Scores move all the time, so later pages read the ranking that the first one came from.

use std::sync::Arc;
use std::time::Duration;

use jishi_kernel::page::{Cursor, PageRequest};
use jishi_kernel::{Error, Id, PostId, Result, SectionId, Timestamp};
use jishi_platform::cache::Memoized;
use jishi_platform::db::{FromRow, Row, Sql};
use sha2::{Digest, Sha256};
use tokio::sync::OnceCell;

use super::{Listed, Scope};
use crate::{Posts, lists};

const CANDIDATES: i64 = 10_000;
const RANKED: usize = 1_000;
/// Equal rankings within this time share a row.
const PERIOD: Duration = Duration::from_secs(10 * 60);
/// A cursor works at least this long.
const KEPT_FOR: Duration = Duration::from_secs(30 * 60);
const CURSOR_PREFIX: &str = "hot:";
/// In a cursor whose ranking the database did not take. The next page comes from the ranking of that moment.
const UNSTORED: i64 = 0;

/// docs/feeds.md gives this formula.
fn score(weight: f64, likes: i64, comments: i64, age_ms: i64) -> f64 {
    let age_hours = age_ms.max(0) as f64 / 3_600_000.0;
    weight * (1 + likes + 2 * comments) as f64 / (age_hours + 2.0).powf(1.5)
}

struct Candidate {
    id: PostId,
    section_id: SectionId,
    likes: i64,
    comments: i64,
    created_at: Timestamp,
}

impl FromRow for Candidate {
    fn from_row(row: &Row) -> Result<Self> {
        Ok(Self {
            id: PostId::new(row.get(0)?),
            section_id: SectionId::new(row.get(1)?),
            likes: row.get(2)?,
            comments: row.get(3)?,
            created_at: row.get(4)?,
        })
    }
}

pub struct Ranking {
    ids: Vec<PostId>,
    /// Of the lists that it was made from.
    version: u64,
    /// Its row's id. It is stored when the first cursor names it.
    stored: OnceCell<i64>,
}

impl Ranking {
    fn is_small(&self) -> bool {
        self.ids.len() < RANKED
    }
}

impl Memoized for Ranking {
    const NAME: &'static str = "posts:ranking";

    fn bytes(&self) -> usize {
        size_of_val(&*self.ids)
    }

    fn lifetime(&self) -> Duration {
        Duration::from_secs(if self.is_small() { 2 } else { 30 })
    }
}

impl Posts {
    pub(super) async fn hot(&self, scope: &Scope, page: &PageRequest) -> Result<Listed> {
        let (ranking, start) = match page.last {
            None => (self.current_ranking(scope).await?, 0),
            Some(id) => {
                let start =
                    page.last_key.strip_prefix(CURSOR_PREFIX).and_then(|start| start.parse::<u16>().ok());
                let start =
                    start.ok_or_else(|| Error::invalid("cursor", jishi_kernel::errors::not_a_cursor()))?;
                let ranking = match id {
                    UNSTORED => self.current_ranking(scope).await?,
                    _ => self.feeds.rankings.get(id, || self.stored_ranking(id)).await?,
                };
                (ranking, usize::from(start))
            }
        };
        let (end, mut next_cursor) = (start + page.limit as usize, None);
        if end < ranking.ids.len() {
            let id = self.id_for_cursor(&ranking).await?;
            next_cursor = Some(Cursor { id, key: format!("{CURSOR_PREFIX}{end}") });
        }
        Ok(Listed { ids: ranking.ids.iter().take(end).skip(start).copied().collect(), next_cursor })
    }

    async fn id_for_cursor(&self, ranking: &Ranking) -> Result<i64> {
        if self.platform.db.is_read_only() {
            return Ok(ranking.stored.get().copied().unwrap_or(UNSTORED));
        }
        match ranking.stored.get_or_try_init(|| Box::pin(self.store_ranking(&ranking.ids))).await {
            Err(error) if error.is_transient() => Ok(UNSTORED),
            stored => stored.copied(),
        }
    }

    /// A change to the sections or the pins ranks anew at once. So does a new post, where ranking costs little.
    async fn current_ranking(&self, scope: &Scope) -> Result<Arc<Ranking>> {
        let (rankings, version) = (&self.feeds.rankings, self.lists.version_of(scope.lists()).await?);
        let key = (scope.key(), self.lists.version_of([lists::RANKINGS]).await?);
        let ranking = rankings.get(rankings.id_of(key), || self.rank(scope, version)).await?;
        if ranking.version == version || !ranking.is_small() {
            return Ok(ranking);
        }
        rankings.get(rankings.id_of((scope.key(), version)), || self.rank(scope, version)).await
    }

    async fn rank(&self, scope: &Scope, version: u64) -> Result<Ranking> {
        let sql = Sql::new("SELECT p.id, p.section_id, p.like_count, p.comment_count, p.created_at FROM (");
        let sql = scope
            .push_newest(sql, None, CANDIDATES)
            .push(") AS candidate JOIN posts_post AS p ON p.id = candidate.id");
        let (candidates, pinned) =
            tokio::try_join!(self.platform.db.all::<Candidate>(sql), self.pinned_in(scope))?;
        let now_ms = self.platform.clock.now().as_millis();
        let scored = candidates.into_iter().filter_map(|post| {
            let weight = scope.sections.showing(post.section_id)?.weight();
            Some((score(weight, post.likes, post.comments, now_ms - post.created_at.as_millis()), post.id))
        });
        let mut scored: Vec<_> = scored.collect();
        scored.sort_unstable_by(|a, b| b.0.total_cmp(&a.0).then(b.1.cmp(&a.1)));
        let pinned: Vec<_> = pinned.iter().map(|post| post.id).collect();
        let rest = scored.into_iter().map(|(_, id)| id).filter(|id| !pinned.contains(id)).take(RANKED);
        Ok(Ranking { ids: pinned.iter().copied().chain(rest).collect(), version, stored: OnceCell::new() })
    }

    async fn store_ranking(&self, ids: &[PostId]) -> Result<i64> {
        let (now, period_ms) = (self.platform.clock.now(), PERIOD.as_millis() as i64);
        let expires_at = Timestamp::from_millis(now.as_millis() / period_ms * period_ms) + PERIOD + KEPT_FOR;
        let packed: Vec<u8> = ids.iter().flat_map(|id| id.get().to_be_bytes()).collect();
        let digest =
            Sha256::new().chain_update(expires_at.as_millis().to_be_bytes()).chain_update(&packed).finalize();
        let id = digest[..8].iter().fold(0, |id, byte| id << 8 | i64::from(*byte)) & i64::MAX;
        let insert =
            Sql::new("INSERT INTO posts_ranking (id, post_ids, expires_at, created_at) VALUES (?, ?, ?, ?)");
        self.platform
            .db
            .insert_if_absent(insert.bind(id).bind(packed).bind(expires_at).bind(now))
            .await
            .map(|()| id)
    }

    async fn stored_ranking(&self, id: i64) -> Result<Ranking> {
        let find = Sql::new("SELECT post_ids FROM posts_ranking WHERE id = ? AND expires_at > ?");
        let packed: Option<Vec<u8>> =
            self.platform.db.one(find.bind(id).bind(self.platform.clock.now())).await?;
        let packed = packed.ok_or(Error::CursorExpired)?;
        let ids = packed.as_chunks().0.iter().map(|bytes| PostId::new(i64::from_be_bytes(*bytes))).collect();
        Ok(Ranking { ids, version: 0, stored: id.into() })
    }
}

#[cfg(test)]
mod tests {
    use super::score;

    #[test]
    fn the_score_is_as_documented() {
        let hours = |count: i64| count * 3_600_000;
        assert_eq!(
            [score(1.0, 3, 2, hours(2)), score(2.0, 3, 2, hours(2)), score(1.0, 3, 2, hours(14))],
            [1.0, 2.0, 0.125]
        );
    }
}
