//! Reading one post.

use std::sync::Arc;

use jishi_kernel::{Caller, MemberId, Permission, PostId, Result};
use jishi_media::Download;
use jishi_platform::cache::{Cacheable, Cached};
use jishi_platform::db::retrying;
use jishi_platform::fair::Bandwidth;

use super::model::{FullPost, Post};
use super::view::PostView;
use crate::{Posts, errors};

const LONG_BODY_BYTES: usize = 128 * 1024;
static LONG_BODIES: Bandwidth = Bandwidth::new("long posts");

impl Posts {
    /// Counts as a view.
    pub async fn read(&self, viewer: Option<MemberId>, id: PostId) -> Result<PostView> {
        let cached = self.full_post_cache.get(id).await?;
        let sections = self.sections().await?;
        let cached = cached.filter(|full| full.post.is_public(&sections)).ok_or_else(errors::no_post)?;
        let full: &FullPost = &cached;
        if full.body_html.len() > LONG_BODY_BYTES {
            LONG_BODIES.wait_for(full.body_html.len()).await?;
        }
        self.view_counter.increment(id);
        self.post_view(full, viewer).await
    }

    /// Returns the cover, and whether it is public. Staff also see the covers of hidden posts.
    pub async fn cover(&self, caller: Option<&Caller>, id: PostId) -> Result<(Download, bool)> {
        let post = self.post_cache.get(id).await?.ok_or_else(errors::no_post)?;
        let cover_id = post.cover_id.ok_or_else(errors::no_cover)?;
        // The author may have put the image of a hidden post into another.
        let is_public =
            post.is_public(&*self.sections().await?) && !self.media.has_hidden_use(cover_id).await?;
        let is_staff = caller.is_some_and(|caller| caller.may(Permission::ReadContent));
        if !is_public && !is_staff {
            return Err(errors::no_cover());
        }
        Ok((self.media.cover(cover_id, post.cover_focus).await?, is_public))
    }

    /// Whether any of these posts is public.
    pub async fn shows_any(&self, ids: &[PostId]) -> Result<bool> {
        let sections = self.sections().await?;
        let posts = self.post_cache.get_many(ids).await?;
        Ok(posts.iter().flatten().any(|post| post.is_public(&sections)))
    }

    /// Reads from the cache. A post that is not public is not found.
    pub(crate) async fn public_post(&self, id: PostId) -> Result<Arc<Cached<Post>>> {
        let post = self.post_cache.get(id).await?;
        let sections = self.sections().await?;
        post.filter(|post| post.is_public(&sections)).ok_or_else(errors::no_post)
    }

    /// Reads a post of any status from the database.
    pub(crate) async fn load_full_post(&self, id: PostId) -> Result<FullPost> {
        let ids = [id];
        retrying(|| FullPost::load(&self.platform.db, &ids)).await?.pop().ok_or_else(errors::no_post)
    }
}
