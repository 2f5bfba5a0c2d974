//! Publishing a post, at most once for each idempotency key or draft.

use std::time::Duration;

use jishi_kernel::input::{Field, Problems};
use jishi_kernel::{Caller, Error, MemberId, Result, text};
use jishi_media::Focus;
use jishi_platform::db::{Table, retrying};
use jishi_platform::limits::RateLimit;

use super::changes::SaveMode;
use super::model::{FullPost, Post};
use super::patch::PostPatch;
use super::source::{PostSource, SourceRow};
use super::view::PostView;
use crate::status::ContentStatus;
use crate::{Posts, draft, errors};

const POSTS_PER_MINUTE: RateLimit =
    RateLimit { name: "post", what: "posts", max_uses: 10, window: Duration::from_secs(60) };
const POSTS_PER_DAY: RateLimit = RateLimit {
    name: "post_day",
    what: "posts in a day",
    max_uses: 200,
    window: Duration::from_secs(24 * 3600),
};
const MAX_KEY_CHARS: usize = 128;

impl Posts {
    pub async fn publish(&self, caller: &Caller, key: Field<String>, new: PostPatch) -> Result<PostView> {
        let author_id = caller.member()?;
        let mut problems = Problems::default();
        let key = problems.optional_with("Idempotency-Key", key, text::line(MAX_KEY_CHARS));
        problems.finish()?;
        let source = key.map(|key| PostSource::IdempotencyKey { key, fingerprint: new.fingerprint() });
        // This comes before validation: a repeated request must find its post even if the rules would now refuse it.
        if let Some(post) = self.find_published(author_id, source.as_ref()).await? {
            return Ok(post);
        }
        self.publish_once(author_id, source.as_ref(), new).await
    }

    pub(crate) async fn find_published(
        &self,
        author_id: MemberId,
        source: Option<&PostSource>,
    ) -> Result<Option<PostView>> {
        let Some(source) = source else { return Ok(None) };
        let select = SourceRow::select()
            .and_eq(SourceRow::MEMBER_ID, author_id)
            .and_eq(SourceRow::SOURCE_KEY, source.key());
        let Some(row) = self.platform.db.one::<SourceRow>(select).await? else { return Ok(None) };
        if row.fingerprint != source.fingerprint() {
            return Err(jishi_kernel::errors::key_reused("Idempotency-Key"));
        }
        let full = self.load_full_post(row.post_id).await?;
        if full.post.status != ContentStatus::Visible {
            return Err(errors::no_post());
        }
        self.post_view(full, Some(author_id)).await.map(Some)
    }

    pub(crate) async fn publish_once(
        &self,
        author_id: MemberId,
        source: Option<&PostSource>,
        new: PostPatch,
    ) -> Result<PostView> {
        let revision = self.prepare_revision(None, self.build_post(author_id, new).await?).await?;
        let post = &revision.new.post;
        let published = retrying(|| async {
            let mut write = self.platform.write().await?;
            if let Some(source) = source {
                let row = SourceRow {
                    member_id: author_id,
                    source_key: source.key(),
                    fingerprint: source.fingerprint().to_owned(),
                    post_id: post.id,
                    created_at: post.created_at,
                };
                write.insert_row(&row).await?;
            }
            let limits = [POSTS_PER_MINUTE.for_subject(author_id), POSTS_PER_DAY.for_subject(author_id)];
            self.platform.limits.acquire_in(&mut write, &limits).await?;
            if let Some(&PostSource::Draft { id, version }) = source {
                draft::store::delete_at_version(&mut write, id, version, post.created_at).await?;
            }
            revision.insert(&mut write).await?;
            write.commit().await
        });
        match published.await {
            // A concurrent copy of this request committed first.
            Err(Error::Duplicate) => self.find_published(author_id, source).await?.ok_or(Error::Duplicate),
            Err(error) => Err(error),
            Ok(()) => self.post_view(revision.new, Some(author_id)).await,
        }
    }

    async fn build_post(&self, author_id: MemberId, new: PostPatch) -> Result<FullPost> {
        let changes = self.validate_patch(author_id, new, SaveMode::Publish).await?;
        let section_id =
            changes.section_id.flatten().ok_or_else(|| Error::internal("a new post has no section"))?;
        let now = self.platform.clock.now();
        let mut full = FullPost::empty(Post {
            id: self.platform.ids.next()?,
            author_id,
            section_id,
            title: String::new(),
            summary: String::new(),
            summary_override: None,
            cover_id: None,
            cover_focus: Focus::CENTRE,
            media_count: 0,
            has_poll: false,
            pin: None,
            pinned_at: None,
            status: ContentStatus::Visible,
            version: 1,
            created_at: now,
            updated_at: now,
        });
        changes.apply_to(&mut full, &*self.sections().await?)?;
        if let Some(poll) = &full.poll {
            poll.require_open_at(now)?;
        }
        Ok(full)
    }
}
