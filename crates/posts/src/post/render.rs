//! Building the views of posts: with their counters, their authors, and whether the caller likes them.

use std::borrow::Borrow;
use std::collections::HashMap;

use jishi_kernel::{Error, MediaId, MemberId, Result};
use jishi_media::{Focus, Upload, Variant};

use super::model::{FullPost, Post};
use super::view::{PostCover, PostItem, PostView};
use crate::Posts;
use crate::section::tree::SectionTree;

impl Posts {
    /// Looks up each part for all the posts at once.
    pub(crate) async fn post_items(
        &self,
        posts: &[&Post],
        sections: &SectionTree,
        viewer: Option<MemberId>,
    ) -> Result<Vec<PostItem>> {
        let ids = Vec::from_iter(posts.iter().map(|post| post.id));
        let author_ids = Vec::from_iter(posts.iter().map(|post| post.author_id));
        let cover_ids = Vec::from_iter(posts.iter().filter_map(|post| post.cover_id));
        let (covers, all_counters, authors, liked_ids) = tokio::try_join!(
            self.media.describe(&cover_ids),
            self.counter_cache.get_many(&ids),
            self.authors.find(&author_ids),
            self.likes.filter_liked(viewer, &ids)
        )?;
        let mut items = Vec::with_capacity(posts.len());
        for ((post, cached), author) in posts.iter().zip(&all_counters).zip(authors) {
            let counters = cached.as_ref().map(|cached| &cached.counters);
            items.push(PostItem {
                id: post.id,
                section_id: sections.resolve_id(post.section_id),
                author,
                title: post.title.clone(),
                summary: post.effective_summary().clone(),
                cover: self.cover_view(post, &covers),
                media_count: post.media_count,
                has_poll: post.has_poll,
                pin: post.pin,
                pinned: post.pin.is_some(),
                status: post.status,
                like_count: counters.map_or(0, |counters| counters.like_count),
                comment_count: counters.map_or(0, |counters| counters.comment_count),
                view_count: counters.map_or(0, |counters| counters.view_count),
                liked: liked_ids.contains(&post.id),
                version: post.version,
                created_at: post.created_at,
                updated_at: post.updated_at,
            });
        }
        Ok(items)
    }

    fn cover_view(&self, post: &Post, uploads: &HashMap<MediaId, Upload>) -> Option<PostCover> {
        let id = post.cover_id?;
        let Focus { x, y } = post.cover_focus;
        Some(PostCover {
            id,
            // The query string only makes HTTP caches fetch a changed cover again.
            url: self.media.urls.of_path(format_args!("/v1/posts/{}/cover?v={id}-{x}-{y}", post.id)),
            focus: post.cover_focus,
            width: uploads.get(&id).and_then(|upload| upload.width),
            height: uploads.get(&id).and_then(|upload| upload.height),
            thumbnail_url: self.media.urls.of(id, Variant::Thumbnail),
            medium_url: self.media.urls.of(id, Variant::Medium),
        })
    }

    pub(crate) async fn post_view(
        &self,
        full: impl Borrow<FullPost>,
        viewer: Option<MemberId>,
    ) -> Result<PostView> {
        let FullPost { post, body_html, media, poll } = full.borrow();
        let item = self.post_items(&[post], &*self.sections().await?, viewer).await?.pop();
        let poll = match poll {
            Some(poll) => Some(self.poll_view(post.id, poll.clone(), viewer).await?),
            None => None,
        };
        let media = media.iter().map(|upload| upload.view(&self.media.urls)).collect();
        Ok(PostView {
            item: item.ok_or_else(|| Error::internal("an author went missing"))?,
            // Copied after the last `await`. Otherwise each waiting reader would hold a megabyte outside any budget.
            body_html: body_html.clone(),
            media,
            poll,
        })
    }
}
