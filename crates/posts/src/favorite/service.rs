//! Adding, removing and listing favourites. A post does not count them, so they do not lock it.

use jishi_events::{FavoriteData, PostFavorited, PostUnfavorited};
use jishi_kernel::page::{Page, PageQuery};
use jishi_kernel::{Caller, Error, Id, MemberId, PostId, Result, boxed};
use jishi_platform::cache::Invalidation;
use jishi_platform::db::{Table, retrying};

use super::store::FavoriteRow;
use crate::Posts;
use crate::like::recent::RecentPosts;
use crate::post::view::PostItem;

#[boxed]
impl Posts {
    /// A post that is no longer shown can still be removed.
    pub async fn set_favorite(&self, caller: &Caller, id: PostId, is_favorite: bool) -> Result<()> {
        let member_id = self.throttle_reaction(caller)?;
        if !is_favorite {
            return retrying(|| self.remove_favorites(member_id, std::slice::from_ref(&id))).await;
        }
        self.public_post(id).await?;
        match retrying(|| self.add_favorite(member_id, id)).await {
            Err(Error::Duplicate) => Ok(()),
            outcome => outcome,
        }
    }

    async fn add_favorite(&self, member_id: MemberId, post_id: PostId) -> Result<()> {
        let mut write = self.platform.write().await?;
        let created_at = write.now();
        write.insert_row(&FavoriteRow { member_id, post_id, created_at }).await?;
        write.emit(PostFavorited(FavoriteData { post_id, member_id }));
        write.invalidate(Invalidation::of_memo::<RecentPosts>(member_id.get()));
        write.commit().await
    }

    pub(crate) async fn remove_favorites(&self, member_id: MemberId, post_ids: &[PostId]) -> Result<()> {
        let mut write = self.platform.write().await?;
        for &post_id in post_ids {
            let delete = FavoriteRow::delete()
                .and_eq(FavoriteRow::MEMBER_ID, member_id)
                .and_eq(FavoriteRow::POST_ID, post_id);
            if write.execute(delete).await? > 0 {
                write.emit(PostUnfavorited(FavoriteData { post_id, member_id }));
                write.invalidate(Invalidation::of_memo::<RecentPosts>(member_id.get()));
            }
        }
        write.commit().await
    }

    pub async fn own_favorites(
        &self,
        caller: &Caller,
        id: MemberId,
        query: PageQuery,
    ) -> Result<Page<PostItem>> {
        caller.require_self(id)?;
        self.list_marked_posts(FavoriteRow::TABLE, id, query).await
    }
}
