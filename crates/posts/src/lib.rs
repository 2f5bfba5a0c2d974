//! The community: sections, posts, drafts, comments, likes, polls, feeds, search and moderation.
//!
//! The lock on a post's row also guards its comments, likes, votes and reports. Locks are taken in the order draft,
//! post, uploads.

mod archive;
mod authors;
mod body;
pub mod comment;
mod draft;
mod erasure;
pub mod errors;
pub mod favorite;
pub mod feed;
mod hiding;
mod hold;
mod join;
pub mod like;
mod list_versions;
pub mod personal_data;
mod poll;
mod post;
pub mod rating;
mod reconcile;
pub mod report;
pub mod search;
mod section;
mod settings;
mod status;
pub mod takedown;
pub mod topic;
mod view_counter;

use std::num::NonZeroU32;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

pub use jishi_events::ReportCategory;
use jishi_kernel::{Caller, Id, MemberId, Result, boxed};
use jishi_media::Media;
use jishi_platform::cache::{Cache, Memo};
use jishi_platform::db::Migration;
use jishi_platform::documents::LiveDocument;
use jishi_platform::jobs::Job;
use jishi_platform::throttle::Throttle;
use jishi_platform::{Platform, migration};
use jishi_words::Words;

pub use crate::authors::{Author, Authors};
pub use crate::body::portable::foreign_pictures;
pub use crate::body::text::BodyText;
use crate::comment::page::CommentPage;
pub use crate::comment::request::{CommentModeration, CommentQuery, NewComment};
pub use crate::comment::view::CommentView;
pub use crate::draft::patch::DraftPatch;
pub use crate::draft::view::DraftView;
pub use crate::erasure::begin_erasure;
use crate::feed::caches::FeedCaches;
pub use crate::hiding::Hiding;
use crate::like::service::Likes;
use crate::list_versions::ListVersions;
pub use crate::personal_data::{Like, Vote};
pub use crate::poll::model::Poll;
use crate::poll::model::VoteCounts;
pub use crate::poll::view::{PollOption, PollView};
pub use crate::poll::vote::NewVote;
pub use crate::post::brief::PostBrief;
use crate::post::counters::PostCounters;
pub use crate::post::edit::MediaPlacement;
pub use crate::post::model::Pin;
use crate::post::model::{FullPost, Post};
pub use crate::post::moderate::{PostModeration, PostQuery};
pub use crate::post::own::OwnPostQuery;
pub use crate::post::patch::{MAX_MEDIA, NewPost, PostPatch};
pub use crate::post::queue::{HeldPost, HeldPostQuery};
pub use crate::post::redeemed;
pub use crate::post::view::{PostCover, PostItem, PostShop, PostView};
pub use crate::reconcile::reconcile;
pub use crate::report::create::NewReport;
pub use crate::report::model::{QueuedReport, Report, ReportStatus};
pub use crate::report::queue::{ReportOrder, ReportQuery};
pub use crate::section::model::{Section, SectionSettings, SectionStatus, Weight};
pub use crate::section::patch::{NewSection, SectionMerge, SectionPatch};
use crate::section::tree::SectionTree;
pub use crate::settings::{PostSettings, PostSettingsPatch, SiteSettings};
pub use crate::status::{ContentStatus, HoldReason, Verdict};
use crate::view_counter::ViewCounter;

pub const MIGRATION: Migration = migration!("0008_posts");
pub const REVIEWS_MIGRATION: Migration = migration!("0025_post_reviews");
pub const REPORT_EDITS_MIGRATION: Migration = migration!("0037_report_edits");

/// Enough for an editor that saves twice a second.
const SAVES_PER_MINUTE: NonZeroU32 = NonZeroU32::new(120).unwrap();
const REACTIONS_PER_MINUTE: NonZeroU32 = NonZeroU32::new(300).unwrap();

const ARCHIVE_INTERVAL: Duration = Duration::from_secs(7 * 24 * 3600);
const DRAFT_EXPIRY_INTERVAL: Duration = Duration::from_secs(600);

pub struct Posts {
    platform: Platform,
    words: Words,
    media: Arc<Media>,
    authors: Box<dyn Authors>,
    settings: Arc<LiveDocument<SiteSettings>>,
    needs_content_check: AtomicBool,
    section_cache: Memo<SectionTree>,
    post_cache: Cache<Post>,
    full_post_cache: Cache<FullPost>,
    counter_cache: Cache<PostCounters>,
    vote_count_cache: Memo<VoteCounts>,
    comment_page_cache: Memo<CommentPage>,
    feed_caches: FeedCaches,
    list_versions: ListVersions,
    likes: Likes,
    view_counter: ViewCounter,
    /// Counts refused saves too, because checking a large body is the expensive part.
    save_throttle: Throttle,
    /// Counts repeats and refusals too, because each takes a lock.
    reaction_throttle: Throttle,
}

#[boxed]
impl Posts {
    /// Starts the tasks that store likes and views.
    pub async fn open(
        platform: &Platform,
        words: Words,
        media: Arc<Media>,
        authors: Box<dyn Authors>,
    ) -> Result<Arc<Self>> {
        let caches = &platform.caches;
        Ok(Arc::new(Self {
            platform: platform.clone(),
            words,
            media,
            authors,
            settings: LiveDocument::open(platform).await?,
            needs_content_check: AtomicBool::new(false),
            section_cache: caches.memo(),
            post_cache: caches.of(),
            full_post_cache: caches.of(),
            counter_cache: caches.of(),
            vote_count_cache: caches.memo(),
            comment_page_cache: caches.memo(),
            feed_caches: FeedCaches::new(caches),
            list_versions: ListVersions::new(caches),
            likes: Likes::start(platform),
            view_counter: ViewCounter::start(platform),
            save_throttle: Throttle::new(
                platform,
                "saves of posts and drafts",
                SAVES_PER_MINUTE,
                SAVES_PER_MINUTE,
            ),
            reaction_throttle: Throttle::new(
                platform,
                "likes, comments, votes and reports",
                REACTIONS_PER_MINUTE,
                REACTIONS_PER_MINUTE,
            ),
        }))
    }

    /// Counts a like, comment, vote or report against the calling member's rate limit, and returns that member.
    fn throttle_reaction(&self, caller: &Caller) -> Result<MemberId> {
        let member_id = caller.member()?;
        self.reaction_throttle.take(member_id.get())?;
        Ok(member_id)
    }

    pub fn jobs(self: &Arc<Self>) -> Vec<Job> {
        vec![
            Job::new("posts.archive", ARCHIVE_INTERVAL, |platform| async move {
                archive::archive_inactive_bodies(&platform).await
            }),
            Job::of(self, "posts.expire_drafts", DRAFT_EXPIRY_INTERVAL, |posts| async move {
                posts.expire_drafts().await
            }),
            Job::of(self, "posts.finish_erasures", erasure::FINAL_PASS_DELAY, |posts| async move {
                posts.finish_erasures().await
            }),
            Job::deleting_expired("posts.prune_rankings", "posts_ranking"),
        ]
    }
}
