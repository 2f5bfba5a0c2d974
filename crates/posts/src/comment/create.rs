//! Writing a comment.

use std::time::Duration;

use jishi_kernel::input::Problems;
use jishi_kernel::{Actor, CommentId, Error, Id, MemberId, PostId, Result, boxed};
use jishi_platform::db::retrying;
use jishi_platform::idempotency::{EarlierResult, Idempotency};
use jishi_platform::limits::RateLimit;

use super::errors::comment_blocked;
use super::model::{Comment, ParentId};
use super::render::Audience;
use super::request::NewComment;
use super::save::save_new;
use super::store::{self, CommentWithParent};
use super::view::CommentView;
use crate::post::store::PostRow;
use crate::status::ContentStatus;
use crate::takedown::mute::require_unmuted;
use crate::{Posts, errors};

const COMMENTS_PER_MINUTE: RateLimit =
    RateLimit { name: "comment", what: "comments", max_uses: 30, window: Duration::from_secs(60) };

fn unknown_parent() -> Error {
    Error::invalid("parent_id", errors::unknown_parent_comment())
}

#[boxed]
impl Posts {
    pub async fn create_comment(
        &self,
        actor: &Actor,
        key: &Idempotency,
        post_id: PostId,
        new: NewComment,
    ) -> Result<CommentView> {
        let author_id = self.throttle_reaction(&actor.caller)?;
        let find = |earlier: EarlierResult| async move {
            let found: Option<Comment> = self.platform.db.one(store::select_by_id(earlier.id())).await?;
            found.filter(|comment| comment.status != ContentStatus::Deleted).ok_or_else(errors::no_comment)
        };
        let comment = key.once(self.store_new_comment(actor, key, post_id, new), find).await?;
        self.comment_view(comment, Audience::Reader(Some(author_id))).await
    }

    async fn store_new_comment(
        &self,
        actor: &Actor,
        key: &Idempotency,
        post_id: PostId,
        new: NewComment,
    ) -> Result<Comment> {
        let author_id = actor.caller.member()?;
        let post = self.public_post(post_id).await?;
        let mut problems = Problems::new(&new.unknown);
        let text =
            problems.required_with("text", new.text, |text| self.words.filter().check(&text).map(|()| text));
        let answered_id = problems.optional("parent_id", new.parent_id);
        let mention_ids = problems.optional("mention_ids", new.mention_ids).unwrap_or_default();
        let text = problems.finish_with(|| text)?;

        let ip_region = self.authors.check_writer(actor).await?;
        let mut addressee_ids = vec![post.author_id];
        if let Some(id) = answered_id {
            addressee_ids.push(self.author_of_answered(post_id, id).await?);
        }
        if !self.authors.with_block(author_id, &addressee_ids).await?.is_empty() {
            return Err(comment_blocked());
        }
        let mention_ids = self.mentionable(author_id, mention_ids).await?;
        let hold_reason = self.hold_reason(post.section_id, &[text.as_str()]).await?;

        retrying(|| async {
            let mut write = self.platform.write().await?;
            require_unmuted(&mut write, author_id).await?;
            let locked = PostRow::lock(&mut write, post_id).await?;
            if locked.post.status != ContentStatus::Visible {
                return Err(errors::no_post());
            }
            self.platform
                .limits
                .acquire_in(&mut write, &[COMMENTS_PER_MINUTE.for_subject(author_id)])
                .await?;
            let mut parent = None;
            let mut reply_to_id = None;
            if let Some(id) = answered_id {
                let answered = CommentWithParent::find(&mut write, id).await?;
                let answered = answered.filter(CommentWithParent::is_shown).ok_or_else(unknown_parent)?;
                reply_to_id = answered.parent.is_some().then_some(answered.comment.author_id);
                parent = answered.parent.or(Some(answered.comment));
            }
            let now = self.platform.clock.now();
            let comment = Comment {
                id: self.platform.ids.next()?,
                post_id,
                parent_id: ParentId(parent.as_ref().map(|parent| parent.id)),
                author_id,
                reply_to_id,
                text: text.clone(),
                mention_ids: mention_ids.clone(),
                ip_region: ip_region.clone(),
                status: hold_reason.map_or(ContentStatus::Visible, |_| ContentStatus::Pending),
                status_reason: None,
                hold_reason,
                held_at: hold_reason.map(|_| now),
                reply_count: 0,
                like_count: 0,
                version: 1,
                created_at: now,
                updated_at: now,
            };
            key.record(&mut write, comment.id.get()).await?;
            save_new(&mut write, &locked, parent.as_ref(), &comment).await?;
            write.commit().await.map(|()| comment)
        })
        .await
    }

    async fn author_of_answered(&self, post_id: PostId, id: CommentId) -> Result<MemberId> {
        let found: Option<Comment> = self.platform.db.one(store::select_by_id(id)).await?;
        found
            .filter(|comment| comment.post_id == post_id && comment.status == ContentStatus::Visible)
            .map(|comment| comment.author_id)
            .ok_or_else(unknown_parent)
    }
}
