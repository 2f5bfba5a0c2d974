//! Publishing a post, at most once for each idempotency key or draft.

use std::time::Duration;

use jishi_kernel::input::{Field, Problems};
use jishi_kernel::{Actor, Error, MemberId, Permission, Result, boxed, text};
use jishi_platform::audit::Audit;
use jishi_platform::db::{Table, retrying};
use jishi_platform::limits::RateLimit;

use super::changes::SaveMode;
use super::model::{FullPost, Post};
use super::patch::PostPatch;
use super::source::{PostSource, SourceRow};
use super::view::PostView;
use crate::status::ContentStatus;
use crate::takedown::mute::require_unmuted;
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

/// Who publishes a post.
#[derive(Clone, Copy)]
pub struct Writer<'a> {
    pub actor: &'a Actor,
    pub author_id: MemberId,
}

impl Writer<'_> {
    /// An operator writes in the name of the official account.
    fn is_official(self) -> bool {
        !self.actor.caller.is(self.author_id)
    }
}

#[boxed]
impl Posts {
    pub async fn publish_post(&self, actor: &Actor, key: Field<String>, new: PostPatch) -> Result<PostView> {
        self.publish_as(Writer { actor, author_id: actor.caller.member()? }, key, new).await
    }

    /// `author_id` is the official account. The post is not held, and no limit for members applies.
    pub async fn publish_official(
        &self,
        actor: &Actor,
        author_id: MemberId,
        key: Field<String>,
        new: PostPatch,
    ) -> Result<PostView> {
        actor.caller.require(Permission::ManageContent)?;
        self.publish_as(Writer { actor, author_id }, key, new).await
    }

    async fn publish_as(&self, writer: Writer<'_>, key: Field<String>, new: PostPatch) -> Result<PostView> {
        let mut problems = Problems::default();
        let key = problems.optional_with("Idempotency-Key", key, text::line(MAX_KEY_CHARS));
        problems.finish()?;
        let source = key.map(|key| PostSource::IdempotencyKey { key, fingerprint: new.fingerprint() });
        // This comes before validation: a repeated request must find its post even if the rules would now refuse it.
        if let Some(post) = self.find_published(writer.author_id, source.as_ref()).await? {
            return Ok(post);
        }
        self.publish_once(writer, source.as_ref(), new).await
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
        if !matches!(full.post.status, ContentStatus::Visible | ContentStatus::Pending) {
            return Err(errors::no_post());
        }
        self.post_view(full, Some(author_id)).await.map(Some)
    }

    pub(crate) async fn publish_once(
        &self,
        writer: Writer<'_>,
        source: Option<&PostSource>,
        new: PostPatch,
    ) -> Result<PostView> {
        let author_id = writer.author_id;
        let revision = self.prepare_revision(None, self.build_post(writer, new).await?).await?;
        let post = &revision.new.post;
        let published = retrying(|| async {
            let mut write = self.platform.write().await?;
            if !writer.is_official() {
                require_unmuted(&mut write, author_id).await?;
            }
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
            if writer.is_official() {
                let audit = Audit::new(writer.actor, "post.published", post.audit_target());
                write.audit(Audit { version: Some(post.version), ..audit });
            } else {
                let limits = [POSTS_PER_MINUTE.for_subject(author_id), POSTS_PER_DAY.for_subject(author_id)];
                self.platform.limits.acquire_in(&mut write, &limits).await?;
            }
            if let Some(&PostSource::Draft { id, version }) = source {
                draft::store::delete_at_version(&mut write, id, version, post.created_at).await?;
            }
            self.insert_revision(&mut write, &revision).await?;
            write.commit().await
        });
        match published.await {
            // A concurrent copy of this request committed first.
            Err(Error::Duplicate) => self.find_published(author_id, source).await?.ok_or(Error::Duplicate),
            Err(error) => Err(error),
            Ok(()) => self.post_view(revision.new, Some(author_id)).await,
        }
    }

    async fn build_post(&self, writer: Writer<'_>, new: PostPatch) -> Result<FullPost> {
        let is_official = writer.is_official();
        let ip_region = if is_official { None } else { self.authors.check_writer(writer.actor).await? };
        let changes = self.validate_patch(writer.author_id, new, SaveMode::Publish, None).await?;
        let section_id =
            changes.section_id.flatten().ok_or_else(|| Error::internal("a new post has no section"))?;
        let now = self.platform.clock.now();
        let blank = Post::blank(self.platform.ids.next()?, writer.author_id, section_id, now);
        let mut full = FullPost::empty(Post { ip_region, is_official, ..blank });
        let sections = self.sections().await?;
        changes.apply_to(&mut full, &sections)?;
        if full.is_blank() {
            return Err(Error::invalid("body_html", errors::blank_post()));
        }
        if !is_official
            && let Some(reason) = self.hold_reason_in(&sections, section_id, changes.has_review_word)
        {
            self.require_reviewable(&sections, &full)?;
            full.post.hold(reason, now);
            full.post.is_published = false;
        }
        if let Some(poll) = &full.poll {
            poll.require_open_at(now)?;
        }
        Ok(full)
    }
}
