//! All that a member has contributed, newest first, for their data export.

use std::sync::Arc;

use futures_util::{Stream, StreamExt, TryStreamExt, stream};
use jishi_kernel::page::{Page, PageRequest};
use jishi_kernel::{CommentId, DraftId, Error, Id, MemberId, PostId, Result, Timestamp, boxed};
use jishi_platform::db::{ColumnName, Sql, Table};
use serde::Serialize;
use utoipa::ToSchema;

use crate::Posts;
use crate::draft::view::DraftView;
use crate::favorite::store::FavoriteRow;
use crate::like::comment_store::CommentLikeRow;
use crate::like::store::LikeRow;
use crate::poll::store::VoteRow;
use crate::post::view::PostView;
use crate::report::model::Report;
use crate::report::store::ReportRow;

#[derive(Serialize, ToSchema)]
pub struct Like {
    pub post_id: PostId,
    pub created_at: Timestamp,
}

#[derive(Serialize, ToSchema)]
pub struct CommentLike {
    pub comment_id: CommentId,
    pub created_at: Timestamp,
}

#[derive(Serialize, ToSchema)]
pub struct Favorite {
    pub post_id: PostId,
    pub created_at: Timestamp,
}

#[derive(Serialize, ToSchema)]
pub struct Vote {
    pub post_id: PostId,
    pub option: i64,
    pub created_at: Timestamp,
}

/// Selects one page of a member's likes, favourites or votes, by descending post id.
fn select_page<T: Table>(
    member_column: ColumnName<MemberId>,
    member_id: MemberId,
    page: &PageRequest,
) -> Sql {
    T::select()
        .and_eq(member_column, member_id)
        .and("post_id < ?")
        .bind(page.last.unwrap_or(i64::MAX))
        .push(" ORDER BY post_id DESC LIMIT ?")
        .bind(page.rows_to_fetch())
}

#[boxed]
impl Posts {
    /// Returns posts of every status. They are loaded one at a time, because each can have a megabyte.
    pub async fn posts_of(
        self: Arc<Self>,
        member_id: MemberId,
    ) -> Result<impl Stream<Item = Result<PostView>>> {
        let select = Sql::new("SELECT id FROM posts_post WHERE author_id = ? ORDER BY id DESC");
        let ids: Vec<PostId> = self.platform.db.all(select.bind(member_id)).await?;
        Ok(stream::iter(ids).then(move |id| {
            let posts = self.clone();
            async move { posts.post_view(posts.load_full_post(id).await?, Some(member_id)).await }
        }))
    }

    /// Returns drafts with their bodies. They are loaded one at a time, like the posts.
    pub async fn whole_drafts_of(
        self: Arc<Self>,
        member_id: MemberId,
    ) -> Result<impl Stream<Item = Result<DraftView>>> {
        let select = Sql::new("SELECT id FROM posts_draft WHERE member_id = ? ORDER BY id DESC");
        let ids: Vec<DraftId> = self.platform.db.all(select.bind(member_id)).await?;
        Ok(stream::iter(ids).map(Ok).try_filter_map(move |id| {
            let posts = self.clone();
            async move {
                match posts.load_full_draft(member_id, id).await {
                    // The draft has expired, or was published meanwhile.
                    Err(Error::NotFound(_)) => Ok(None),
                    draft => draft.map(Some),
                }
            }
        }))
    }

    pub async fn likes_of(&self, member_id: MemberId, page: PageRequest) -> Result<Page<Like>> {
        let select = select_page::<LikeRow>(LikeRow::MEMBER_ID, member_id, &page);
        let rows: Vec<LikeRow> = self.platform.db.all(select).await?;
        let likes = rows.into_iter().map(|row| Like { post_id: row.post_id, created_at: row.created_at });
        Ok(page.page(likes.collect(), |like| like.post_id.get()))
    }

    pub async fn comment_likes_of(
        &self,
        member_id: MemberId,
        page: PageRequest,
    ) -> Result<Page<CommentLike>> {
        let select = CommentLikeRow::select()
            .and_eq(CommentLikeRow::MEMBER_ID, member_id)
            .and_compare(CommentLikeRow::COMMENT_ID, "<", CommentId::new(page.last.unwrap_or(i64::MAX)))
            .push(" ORDER BY comment_id DESC LIMIT ?")
            .bind(page.rows_to_fetch());
        let rows: Vec<CommentLikeRow> = self.platform.db.all(select).await?;
        let to_like =
            |row: CommentLikeRow| CommentLike { comment_id: row.comment_id, created_at: row.created_at };
        Ok(page.page(rows.into_iter().map(to_like).collect(), |like| like.comment_id.get()))
    }

    pub async fn favorites_of(&self, member_id: MemberId, page: PageRequest) -> Result<Page<Favorite>> {
        let select = select_page::<FavoriteRow>(FavoriteRow::MEMBER_ID, member_id, &page);
        let rows: Vec<FavoriteRow> = self.platform.db.all(select).await?;
        let to_favorite = |row: FavoriteRow| Favorite { post_id: row.post_id, created_at: row.created_at };
        Ok(page.page(rows.into_iter().map(to_favorite).collect(), |favorite| favorite.post_id.get()))
    }

    pub async fn votes_of(&self, member_id: MemberId, page: PageRequest) -> Result<Page<Vote>> {
        let select = select_page::<VoteRow>(VoteRow::MEMBER_ID, member_id, &page);
        let rows: Vec<VoteRow> = self.platform.db.all(select).await?;
        let to_vote = |row: VoteRow| Vote {
            post_id: row.post_id,
            option: row.option_index,
            created_at: row.created_at,
        };
        Ok(page.page(rows.into_iter().map(to_vote).collect(), |vote| vote.post_id.get()))
    }

    pub async fn reports_of(&self, member_id: MemberId, page: PageRequest) -> Result<Page<Report>> {
        let select = ReportRow::select()
            .and_eq(ReportRow::REPORTER_ID, member_id)
            .and("id < ?")
            .bind(page.last.unwrap_or(i64::MAX))
            .push(" ORDER BY id DESC LIMIT ?")
            .bind(page.rows_to_fetch());
        let rows: Vec<ReportRow> = self.platform.db.all(select).await?;
        Ok(page.page(rows.into_iter().map(Report::from).collect(), |report| report.id.get()))
    }
}
