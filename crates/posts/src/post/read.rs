//! Reading one post.

use std::sync::Arc;

use jishi_kernel::{Caller, Error, MemberId, Permission, PostId, Result};
use jishi_media::Download;
use jishi_platform::cache::{Cacheable, Cached};
use jishi_platform::db::retrying;

use super::{Content, Post, PostView, not_found};
use crate::Posts;

impl Posts {
    /// Counts as a view.
    pub async fn read(&self, viewer: Option<MemberId>, id: PostId) -> Result<PostView> {
        let (content, sections) = (self.contents.get(id).await?, self.sections().await?);
        let content = content.filter(|content| content.post.is_shown(&sections)).ok_or_else(not_found)?;
        self.views.count(id);
        let content: &Content = &content;
        self.show(content, viewer).await
    }

    /// With whether anyone may see it. Staff also see the covers of hidden posts.
    pub async fn cover(&self, caller: Option<&Caller>, id: PostId) -> Result<(Download, bool)> {
        let post = self.cards.get(id).await?.ok_or_else(not_found)?;
        let is_public = post.is_shown(&*self.sections().await?);
        let is_staff = caller.is_some_and(|caller| caller.may(Permission::ReadContent));
        let cover_id =
            post.cover_id.filter(|_| is_public || is_staff).ok_or(Error::NotFound("no such cover".into()))?;
        Ok((self.media.cover(cover_id, post.cover_focus).await?, is_public))
    }

    /// Whether the public can see one of these.
    pub async fn shows_any(&self, ids: &[PostId]) -> Result<bool> {
        let sections = self.sections().await?;
        let posts = self.cards.get_many(ids).await?;
        Ok(posts.iter().flatten().any(|post| post.is_shown(&sections)))
    }

    /// From the cache, if the public can see it.
    pub(crate) async fn shown(&self, id: PostId) -> Result<Arc<Cached<Post>>> {
        let (post, sections) = (self.cards.get(id).await?, self.sections().await?);
        post.filter(|post| post.is_shown(&sections)).ok_or_else(not_found)
    }

    /// From the database, whatever its status.
    pub(crate) async fn stored(&self, id: PostId) -> Result<Content> {
        let ids = [id];
        retrying(|| Content::load(&self.platform.db, &ids)).await?.pop().ok_or_else(not_found)
    }
}
