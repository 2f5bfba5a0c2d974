use jishi_kernel::input::{FromJson, Invalid, choice};
use jishi_kernel::{MediaId, MemberId, PostId, SectionId, Timestamp};
use jishi_media::{Focus, Upload};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::ToSchema;

use crate::poll::Poll;
use crate::section::Sections;
use crate::status::ContentStatus;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Post {
    pub id: PostId,
    pub author_id: MemberId,
    /// Where it was filed, which may since have been merged into another.
    pub section_id: SectionId,
    pub title: String,
    pub summary: String,
    pub summary_override: Option<String>,
    pub cover_id: Option<MediaId>,
    pub cover_focus: Focus,
    pub media_count: i64,
    pub has_poll: bool,
    pub pin: Option<Pin>,
    pub pinned_at: Option<Timestamp>,
    pub status: ContentStatus,
    pub version: i64,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
}

/// Where a post stands first: in the feeds of its section and its author, or in the site's as well.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Pin {
    Section = 1,
    Site = 2,
}

impl FromJson for Pin {
    fn from_json(value: Value) -> Result<Self, Invalid> {
        choice(value, "section, site or null")
    }
}

impl Post {
    pub fn is_shown(&self, sections: &Sections) -> bool {
        self.status == ContentStatus::Visible && sections.showing(self.section_id).is_some()
    }

    pub fn is_erased(&self) -> bool {
        self.title.is_empty()
    }

    pub fn shown_summary(&self) -> &String {
        self.summary_override.as_ref().unwrap_or(&self.summary)
    }

    pub fn subject(&self) -> String {
        format!("posts/{}", self.id)
    }
}

/// A whole post.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Content {
    pub post: Post,
    pub body_html: String,
    pub media: Vec<Upload>,
    pub poll: Option<Poll>,
}

impl Content {
    /// A focal point belongs to its image, so a new cover starts at the centre.
    pub fn set_media(&mut self, media: Vec<Upload>) {
        let cover_id = cover_of(&media);
        if cover_id != self.post.cover_id {
            (self.post.cover_id, self.post.cover_focus) = (cover_id, Focus::CENTRE);
        }
        self.post.media_count = media.len() as i64;
        self.media = media;
    }

    pub fn set_poll(&mut self, poll: Option<Poll>) {
        self.post.has_poll = poll.is_some();
        self.poll = poll;
    }

    /// Its text stays for operators to see, and its uploads are let go.
    pub fn delete(&mut self) {
        (self.post.status, self.post.pin) = (ContentStatus::Deleted, None);
        self.set_media(Vec::new());
    }

    pub fn erase(&mut self) {
        self.delete();
        self.set_poll(None);
        self.post.summary_override = None;
        (self.post.title, self.post.summary, self.body_html) = Default::default();
    }
}

pub fn cover_of(media: &[Upload]) -> Option<MediaId> {
    media.iter().find(|upload| upload.is_image()).map(|upload| upload.id)
}

pub fn ids_of(media: &[Upload]) -> Vec<MediaId> {
    media.iter().map(|upload| upload.id).collect()
}
