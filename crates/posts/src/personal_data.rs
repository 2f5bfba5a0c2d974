//! All that a member has contributed, newest first, for their download.

use std::sync::Arc;

use futures_util::{Stream, StreamExt, TryStreamExt, stream};
use jishi_kernel::page::{Page, PageRequest};
use jishi_kernel::{Error, Id, MemberId, PostId, Result, Timestamp};
use jishi_platform::db::Sql;
use serde::Serialize;
use utoipa::ToSchema;

use crate::{CommentView, DraftId, DraftView, PostView, Posts, Report, report};

#[derive(Serialize, ToSchema)]
pub struct Like {
    pub post_id: PostId,
    pub created_at: Timestamp,
}

#[derive(Serialize, ToSchema)]
pub struct Vote {
    pub post_id: PostId,
    pub option: i64,
    pub created_at: Timestamp,
}

/// Gives `sql` its three values: the member, the id to go on below, and the limit.
fn page_of(sql: Sql, member_id: MemberId, page: &PageRequest) -> Sql {
    sql.bind(member_id.get()).bind(page.last.unwrap_or(i64::MAX)).bind(page.rows_to_fetch())
}

impl Posts {
    /// Whatever their status. One at a time, since each can have a megabyte.
    pub async fn posts_of(
        self: Arc<Self>,
        member_id: MemberId,
    ) -> Result<impl Stream<Item = Result<PostView>>> {
        let ids =
            Sql::new("SELECT id FROM posts_post WHERE author_id = ? ORDER BY id DESC").bind(member_id.get());
        Ok(stream::iter(self.platform.db.all(ids).await?).then(move |id| {
            let posts = self.clone();
            async move { posts.show(posts.stored(PostId::new(id)).await?, Some(member_id)).await }
        }))
    }

    /// One at a time, like the posts.
    pub async fn whole_drafts_of(
        self: Arc<Self>,
        member_id: MemberId,
    ) -> Result<impl Stream<Item = Result<DraftView>>> {
        let ids =
            Sql::new("SELECT id FROM posts_draft WHERE member_id = ? ORDER BY id DESC").bind(member_id.get());
        let ids: Vec<i64> = self.platform.db.all(ids).await?;
        Ok(stream::iter(ids).map(Ok).try_filter_map(move |id| {
            let posts = self.clone();
            async move {
                match posts.whole_draft(member_id, DraftId::new(id)).await {
                    // It has expired, or was published meanwhile.
                    Err(Error::NotFound(_)) => Ok(None),
                    draft => draft.map(Some),
                }
            }
        }))
    }

    /// Whatever their status.
    pub async fn comments_of(&self, member_id: MemberId, page: PageRequest) -> Result<Page<CommentView>> {
        self.find_comments(None, Some(member_id), page).await
    }

    pub async fn likes_of(&self, member_id: MemberId, page: PageRequest) -> Result<Page<Like>> {
        let sql = Sql::new(
            "SELECT post_id, created_at FROM posts_like WHERE member_id = ? AND post_id < ? ORDER BY post_id DESC LIMIT ?",
        );
        let rows = self.platform.db.all(page_of(sql, member_id, &page)).await?;
        let likes = rows.into_iter().map(|(id, created_at)| Like { post_id: PostId::new(id), created_at });
        Ok(page.page(likes.collect(), |like| like.post_id.get()))
    }

    pub async fn votes_of(&self, member_id: MemberId, page: PageRequest) -> Result<Page<Vote>> {
        let sql = Sql::new(
            "SELECT post_id, option_index, created_at FROM posts_vote WHERE member_id = ? AND post_id < ? \
             ORDER BY post_id DESC LIMIT ?",
        );
        let rows = self.platform.db.all(page_of(sql, member_id, &page)).await?;
        let votes = rows.into_iter().map(|(id, option, created_at)| Vote {
            post_id: PostId::new(id),
            option,
            created_at,
        });
        Ok(page.page(votes.collect(), |vote| vote.post_id.get()))
    }

    pub async fn reports_of(&self, member_id: MemberId, page: PageRequest) -> Result<Page<Report>> {
        let sql = report::select().push(" WHERE r.reporter_id = ? AND r.id < ? ORDER BY r.id DESC LIMIT ?");
        let reports = self.platform.db.all(page_of(sql, member_id, &page)).await?;
        Ok(page.page(reports, |report: &Report| report.id.get()))
    }
}
