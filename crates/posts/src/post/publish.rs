//! Publishing, once for each key or draft.

use std::time::Duration;

use jishi_kernel::input::{Field, Problems};
use jishi_kernel::{Caller, Error, Id, MemberId, PostId, Result, text};
use jishi_media::Focus;
use jishi_platform::db::{Sql, retrying};
use jishi_platform::limits::Limit;

use super::{Content, Post, PostPatch, PostView, Purpose};
use crate::status::ContentStatus;
use crate::{DraftId, Posts, draft};

const PER_MINUTE: Limit = Limit { name: "post", what: "posts", most: 10, window: Duration::from_secs(60) };
const PER_DAY: Limit =
    Limit { name: "post_day", what: "posts in a day", most: 200, window: Duration::from_secs(24 * 3600) };

/// What makes a post, and can do so only once.
pub enum Source {
    Key { key: String, fingerprint: String },
    Draft { id: DraftId, version: i64 },
}

impl Source {
    /// The key and the fingerprint.
    fn stored(&self) -> (String, &str) {
        match self {
            Self::Key { key, fingerprint } => (format!("keys/{key}"), fingerprint),
            Self::Draft { id, .. } => (format!("drafts/{id}"), ""),
        }
    }
}

impl Posts {
    pub async fn publish(&self, caller: &Caller, key: Field<String>, new: PostPatch) -> Result<PostView> {
        let (author_id, mut problems) = (caller.member()?, Problems::default());
        let key = problems.optional_with("Idempotency-Key", key, text::line(128));
        problems.finish()?;
        let source = key.map(|key| Source::Key { key, fingerprint: new.fingerprint() });
        // Before the rules: a repeat must find its post even if they would refuse it by now.
        if let Some(post) = self.published_before(author_id, source.as_ref()).await? {
            return Ok(post);
        }
        self.publish_once(author_id, source.as_ref(), new).await
    }

    pub(crate) async fn published_before(
        &self,
        author_id: MemberId,
        source: Option<&Source>,
    ) -> Result<Option<PostView>> {
        let Some((key, fingerprint)) = source.map(Source::stored) else { return Ok(None) };
        let find =
            Sql::new("SELECT fingerprint, post_id FROM posts_source WHERE member_id = ? AND source_key = ?");
        match self.platform.db.one::<(String, i64)>(find.bind(author_id.get()).bind(key)).await? {
            None => Ok(None),
            Some((stored, _)) if stored != fingerprint => {
                Err(jishi_kernel::errors::key_reused("Idempotency-Key"))
            }
            Some((_, id)) => self.show(self.stored(PostId::new(id)).await?, Some(author_id)).await.map(Some),
        }
    }

    pub(crate) async fn publish_once(
        &self,
        author_id: MemberId,
        source: Option<&Source>,
        new: PostPatch,
    ) -> Result<PostView> {
        let revision = self.prepare(None, self.compose(author_id, new).await?).await?;
        let post = &revision.new.post;
        let published = retrying(|| async {
            let mut write = self.platform.write().await?;
            if let Some((key, fingerprint)) = source.map(Source::stored) {
                let row = [
                    author_id.get().into(),
                    key.into(),
                    fingerprint.into(),
                    post.id.get().into(),
                    post.created_at.into(),
                ];
                write
                    .insert(
                        "posts_source (member_id, source_key, fingerprint, post_id, created_at)",
                        vec![row],
                    )
                    .await?;
            }
            self.platform
                .limits
                .take_within(&mut write, &[PER_MINUTE.of(author_id), PER_DAY.of(author_id)])
                .await?;
            if let Some(&Source::Draft { id, version }) = source {
                draft::consume(&mut write, id, version, post.created_at).await?;
            }
            revision.insert(&mut write).await?;
            write.commit().await
        });
        match published.await {
            // A copy of this request came first.
            Err(Error::Duplicate) => self.published_before(author_id, source).await?.ok_or(Error::Duplicate),
            Err(error) => Err(error),
            Ok(()) => self.show(revision.new, Some(author_id)).await,
        }
    }

    async fn compose(&self, author_id: MemberId, new: PostPatch) -> Result<Content> {
        let changes = self.check_patch(author_id, new, Purpose::Publishing).await?;
        let now = self.platform.clock.now();
        let post = Post {
            id: self.platform.ids.next()?,
            author_id,
            section_id: changes
                .section_id
                .flatten()
                .ok_or_else(|| Error::internal("a new post has no section"))?,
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
        };
        let mut content = Content { post, body_html: String::new(), media: Vec::new(), poll: None };
        content.apply(&changes, &*self.sections().await?)?;
        content.poll.iter().try_for_each(|poll| poll.require_open_at(now))?;
        Ok(content)
    }
}
