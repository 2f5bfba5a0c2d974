//! Reading one post.

use std::sync::Arc;

use jishi_kernel::{MemberId, PostId, Result, boxed};
use jishi_media::{Access, Audience, Download};
use jishi_platform::cache::{Cacheable, Cached};
use jishi_platform::db::retrying;

use super::model::{FullPost, Post};
use super::view::PostView;
use crate::body::pacing::{paced, wait_for_cached};
use crate::status::ContentStatus;
use crate::{Posts, errors};

#[boxed]
impl Posts {
    /// Counts as a view, if the post is public.
    pub async fn read(&self, viewer: Option<MemberId>, id: PostId) -> Result<PostView> {
        let cached = self.full_post_cache.get(id).await?;
        let sections = self.sections().await?;
        let cached =
            cached.filter(|full| full.post.is_shown_to(viewer, &sections)).ok_or_else(errors::no_post)?;
        let full: &FullPost = &cached;
        wait_for_cached(&full.body_html).await?;
        if full.post.status == ContentStatus::Visible {
            self.view_counter.increment(id);
        }
        self.post_view(full, viewer).await
    }

    /// Returns the cover, and who may fetch it besides its author and the staff.
    pub async fn cover(&self, access: Access<'_>, id: PostId) -> Result<(Download, Audience)> {
        let post = self.post_cache.get(id).await?.ok_or_else(errors::no_post)?;
        let cover_id = post.cover_id.ok_or_else(errors::no_cover)?;
        let sections = self.sections().await?;
        // The author may have put the image of a hidden post into another.
        let audience = if self.media.is_withheld(cover_id).await? {
            Audience::NoOne
        } else if post.is_public(&sections) {
            Audience::Anyone
        } else if post.status == ContentStatus::Pending {
            Audience::WhoeverHasTheKey
        } else {
            Audience::NoOne
        };
        if !self.media.admits(access, audience, cover_id, post.author_id) {
            return Err(errors::no_cover());
        }
        Ok((self.media.cover(cover_id, post.cover_focus).await?, audience))
    }

    pub async fn is_any_pending(&self, ids: &[PostId]) -> Result<bool> {
        let posts = self.post_cache.get_many(ids).await?;
        Ok(posts.iter().flatten().any(|post| post.status == ContentStatus::Pending))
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
        let load = async {
            retrying(|| FullPost::load(&self.platform.db, &ids)).await?.pop().ok_or_else(errors::no_post)
        };
        paced(load, |full| full.body_html.len()).await
    }
}
