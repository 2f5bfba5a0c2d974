//! Posts as callers see them: with their counts, their authors of today, and whether the caller likes them.

use std::borrow::Borrow;
use std::collections::HashMap;

use jishi_kernel::{Error, MediaId, MemberId, PostId, Result, SectionId, Timestamp};
use jishi_media::{Focus, Upload, UploadView, Variant};
use serde::Serialize;
use utoipa::ToSchema;

use super::{Content, Pin, Post};
use crate::section::Sections;
use crate::status::ContentStatus;
use crate::{Author, PollView, Posts};

/// A post without its body.
#[serde_with::skip_serializing_none]
#[derive(Clone, Serialize, ToSchema)]
pub struct PostItem {
    pub id: PostId,
    /// After a merge, the section that shows it.
    pub section_id: SectionId,
    pub author: Author,
    pub title: String,
    /// Plain text, like the title.
    pub summary: String,
    pub cover: Option<PostCover>,
    pub media_count: i64,
    pub has_poll: bool,
    pub pin: Option<Pin>,
    /// In a feed: whether it stands first in that one.
    pub pinned: bool,
    pub status: ContentStatus,
    pub like_count: i64,
    pub comment_count: i64,
    /// Approximate.
    pub view_count: i64,
    /// By the calling member.
    pub liked: bool,
    pub version: i64,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
}

impl PostItem {
    pub(crate) fn liked(self) -> Self {
        Self { liked: true, ..self }
    }
}

#[serde_with::skip_serializing_none]
#[derive(Clone, Serialize, ToSchema)]
pub struct PostCover {
    /// The upload that it is cropped from.
    pub id: MediaId,
    /// A JPEG in the shape 4:3, up to 640 × 480.
    pub url: String,
    pub focus: Focus,
    /// Of the whole image, as shown.
    pub width: Option<i64>,
    pub height: Option<i64>,
    /// The whole image, as a JPEG within 480 × 480.
    pub thumbnail_url: String,
    /// The whole image, about 1,280 pixels on its longer side.
    pub medium_url: String,
}

#[serde_with::skip_serializing_none]
#[derive(Serialize, ToSchema)]
#[schema(as = Post)]
pub struct PostView {
    #[serde(flatten)]
    pub item: PostItem,
    /// Sanitised.
    pub body_html: String,
    pub media: Vec<UploadView>,
    pub poll: Option<PollView>,
}

impl Posts {
    /// Each part is looked up for all of them at once.
    pub(crate) async fn items(
        &self,
        posts: &[&Post],
        sections: &Sections,
        viewer: Option<MemberId>,
    ) -> Result<Vec<PostItem>> {
        let (ids, author_ids): (Vec<_>, Vec<_>) = posts.iter().map(|post| (post.id, post.author_id)).unzip();
        let cover_ids: Vec<MediaId> = posts.iter().filter_map(|post| post.cover_id).collect();
        let (covers, counts, authors, liked) = tokio::try_join!(
            self.media.describe(&cover_ids),
            self.counts.get_many(&ids),
            self.authors.find(&author_ids),
            self.likes.among(viewer, &ids)
        )?;
        let counts = counts
            .iter()
            .map(|counts| counts.as_ref().map_or([0; 3], |of| [of.likes, of.comments, of.views]));
        let item =
            |((post, [like_count, comment_count, view_count]), author): ((&&Post, [i64; 3]), Author)| {
                PostItem {
                    id: post.id,
                    section_id: sections.current_id(post.section_id),
                    author,
                    title: post.title.clone(),
                    summary: post.shown_summary().clone(),
                    cover: self.cover_of(post, &covers),
                    media_count: post.media_count,
                    has_poll: post.has_poll,
                    pin: post.pin,
                    pinned: post.pin.is_some(),
                    status: post.status,
                    like_count,
                    comment_count,
                    view_count,
                    liked: liked.contains(&post.id),
                    version: post.version,
                    created_at: post.created_at,
                    updated_at: post.updated_at,
                }
            };
        Ok(posts.iter().zip(counts).zip(authors).map(item).collect())
    }

    fn cover_of(&self, post: &Post, uploads: &HashMap<MediaId, Upload>) -> Option<PostCover> {
        let (id, focus @ Focus { x, y }) = (post.cover_id?, post.cover_focus);
        // The query only makes caches fetch a changed cover anew.
        Some(PostCover {
            id,
            url: self.media.urls.of_path(format_args!("/v1/posts/{}/cover?v={id}-{x}-{y}", post.id)),
            focus,
            width: uploads.get(&id).and_then(|upload| upload.width),
            height: uploads.get(&id).and_then(|upload| upload.height),
            thumbnail_url: self.media.urls.of(id, Variant::Thumbnail),
            medium_url: self.media.urls.of(id, Variant::Medium),
        })
    }

    pub(crate) async fn show(
        &self,
        content: impl Borrow<Content>,
        viewer: Option<MemberId>,
    ) -> Result<PostView> {
        let Content { post, body_html, media, poll } = content.borrow();
        let item = self.items(&[post], &*self.sections().await?, viewer).await?.pop();
        let poll = match poll {
            Some(poll) => Some(self.show_poll(post.id, poll.clone(), viewer).await?),
            None => None,
        };
        let media = media.iter().map(|upload| upload.view(&self.media.urls)).collect();
        Ok(PostView {
            item: item.ok_or_else(|| Error::internal("an author went missing"))?,
            // After the last wait, or a thousand waiting readers would each hold a megabyte that no budget counts.
            body_html: body_html.clone(),
            media,
            poll,
        })
    }
}
