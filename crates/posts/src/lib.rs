//! The community: sections, posts, drafts, comments, likes, polls, feeds, search and moderation.
//!
//! A post's row is the lock for all that hangs on it. Locks are taken in the order draft, post, uploads.

mod archive;
mod authors;
mod body;
mod comment;
mod counts;
mod draft;
mod erasure;
pub mod errors;
mod feed;
mod likes;
mod lists;
mod personal_data;
mod poll;
mod post;
mod reconcile;
mod report;
mod search;
mod section;
mod status;
mod views;

use std::num::NonZeroU32;
use std::sync::Arc;
use std::time::Duration;

use jishi_kernel::{Caller, Id, MemberId, Result};
use jishi_media::Media;
use jishi_platform::cache::{Cache, Memo};
use jishi_platform::db::Migration;
use jishi_platform::fair::Turns;
use jishi_platform::jobs::Job;
use jishi_platform::throttle::Throttle;
use jishi_platform::{Platform, migration};
use jishi_words::Words;

pub use crate::authors::{Author, Authors};
pub use crate::body::BodyText;
pub use crate::comment::{CommentModeration, CommentQuery, CommentView, NewComment};
use crate::counts::Counts;
pub use crate::draft::{DraftId, DraftView};
pub use crate::erasure::begin_erasure;
pub use crate::feed::FeedQuery;
use crate::feed::Feeds;
use crate::likes::Likes;
use crate::lists::Lists;
pub use crate::personal_data::{Like, Vote};
use crate::poll::Tally;
pub use crate::poll::{NewVote, Poll, PollOption, PollView};
use crate::post::{Content, Post};
pub use crate::post::{
    MediaPlacement, Pin, PostCover, PostItem, PostModeration, PostPatch, PostQuery, PostView,
};
pub use crate::reconcile::reconcile;
pub use crate::report::{NewReport, QueuedReport, Report, ReportCategory, ReportQuery, ReportStatus};
pub use crate::search::SearchQuery;
use crate::section::Sections;
pub use crate::section::{Section, SectionMerge, SectionPatch, SectionSettings, SectionStatus, Weight};
pub use crate::status::ContentStatus;
use crate::views::Views;

// SHIM: use the names before `as`
pub use crate::{
    BodyText as Reading, CommentModeration as CommentPatch, MediaPlacement as Placement,
    PostModeration as Moderation, SectionMerge as Merge,
};

pub const MIGRATION: Migration = migration!("0008_posts");

/// Enough for an editor that saves twice a second.
const SAVES_PER_MINUTE: NonZeroU32 = NonZeroU32::new(120).unwrap();
const REACTIONS_PER_MINUTE: NonZeroU32 = NonZeroU32::new(300).unwrap();
/// Twice what the longest post has. Storing them holds up other writers on SQLite.
const NEW_TERMS_AT_ONCE: NonZeroU32 = NonZeroU32::new(100_000).unwrap();
const NEW_TERMS_PER_MINUTE: NonZeroU32 = NonZeroU32::new(20_000).unwrap();

pub struct Posts {
    platform: Platform,
    words: Words,
    media: Arc<Media>,
    authors: Box<dyn Authors>,
    sections: Memo<Sections>,
    cards: Cache<Post>,
    contents: Cache<Content>,
    counts: Cache<Counts>,
    tallies: Memo<Tally>,
    threads: Memo<comment::Thread>,
    lists: Lists,
    feeds: Feeds,
    likes: Likes,
    views: Views,
    /// Counts refused saves too, since checking a large body is what costs.
    saves: Throttle,
    /// Counts repeats and refusals too, since each takes a lock.
    reactions: Throttle,
    indexing: Throttle,
    /// So that searches leave connections for the rest.
    searches: Turns,
}

impl Posts {
    /// Starts the tasks that store likes and views.
    pub fn start(platform: &Platform, words: Words, media: Arc<Media>, authors: impl Authors) -> Arc<Self> {
        let caches = &platform.caches;
        Arc::new(Self {
            platform: platform.clone(),
            words,
            media,
            authors: Box::new(authors),
            sections: caches.memo(),
            cards: caches.of(),
            contents: caches.of(),
            counts: caches.of(),
            tallies: caches.memo(),
            threads: caches.memo(),
            lists: Lists::new(caches),
            feeds: Feeds::new(caches),
            likes: Likes::start(platform),
            views: Views::start(platform),
            reactions: Throttle::new(
                platform,
                "likes, comments, votes and reports",
                REACTIONS_PER_MINUTE,
                REACTIONS_PER_MINUTE,
            ),
            indexing: Throttle::new(platform, "long texts", NEW_TERMS_AT_ONCE, NEW_TERMS_PER_MINUTE),
            searches: Turns::new("searches", if platform.db.is_embedded() { 2 } else { 8 }, search::MAX_WAIT),
            saves: Throttle::new(platform, "saves of posts and drafts", SAVES_PER_MINUTE, SAVES_PER_MINUTE),
        })
    }

    /// The calling member, unless they have been too busy.
    fn reacting(&self, caller: &Caller) -> Result<MemberId> {
        let member_id = caller.member()?;
        self.reactions.take(member_id.get()).map(|()| member_id)
    }

    pub fn jobs(self: &Arc<Self>) -> Vec<Job> {
        let (week, ten_minutes) = (Duration::from_secs(7 * 24 * 3600), Duration::from_secs(600));
        vec![
            Job::new("posts.archive", week, |platform| async move { archive::quiet_bodies(&platform).await }),
            Job::of(
                self,
                "posts.expire_drafts",
                ten_minutes,
                |posts| async move { posts.expire_drafts().await },
            ),
            Job::of(self, "posts.finish_erasures", erasure::SETTLING, |posts| async move {
                posts.finish_erasures().await
            }),
            Job::deleting_expired("posts.prune_rankings", "posts_ranking"),
        ]
    }
}
