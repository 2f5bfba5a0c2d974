//! Writing, hiding, restoring and deleting comments. Each moves the counters in its own transaction.

use std::time::Duration;

use jishi_kernel::input::{Edit, Field, Invalid, Problems, Unknown};
use jishi_kernel::{
    Actor, Caller, CommentId, Error, Id, MemberId, Permission, PostId, Precondition, Result, text,
};
use jishi_platform::Write;
use jishi_platform::audit::Audit;
use jishi_platform::db::{Sql, retrying};
use jishi_platform::idempotency::{Created, Idempotency};
use jishi_platform::limits::Limit;
use jishi_platform::outbox::NewEvent;
use serde::Deserialize;
use serde_json::json;
use utoipa::ToSchema;

use super::store::{self, Located};
use super::{Comment, CommentView, not_found};
use crate::post::store::Counted;
use crate::status::ContentStatus;
use crate::{Posts, lists, post, report};

const MAX_CHARS: usize = 1000;
const COMMENTS: Limit =
    Limit { name: "comment", what: "comments", most: 30, window: Duration::from_secs(60) };

#[derive(Deserialize, ToSchema)]
pub struct NewComment {
    /// Plain text.
    #[serde(default)]
    #[schema(value_type = String, required, min_length = 1, max_length = 1000, example = "我也去过 👍")]
    text: Field<String>,
    /// The comment that this answers. An answer to a reply stands under the same comment as that reply.
    #[serde(default)]
    #[schema(value_type = Option<CommentId>)]
    parent_id: Field<CommentId>,
    #[serde(flatten)]
    #[schema(ignore, value_type = Object)]
    unknown: Unknown,
}

#[derive(Deserialize, ToSchema)]
pub struct CommentModeration {
    /// `hidden` or `visible`. Its replies go and come with it, and hiding upholds its open reports.
    #[serde(default)]
    #[schema(value_type = Option<ContentStatus>, nullable = false)]
    status: Field<ContentStatus>,
    #[serde(flatten)]
    #[schema(ignore, value_type = Object)]
    unknown: Unknown,
}

/// `old` is `None` for a new comment.
async fn save(
    write: &mut Write,
    post: &Counted,
    parent: Option<&Comment>,
    old: Option<&Comment>,
    new: &Comment,
) -> Result<()> {
    write.execute(if old.is_some() { store::update(new) } else { store::insert(new) }).await?;
    let increment = |parent| new.weight(parent) - old.map_or(0, |old| old.weight(parent));
    if let Some(parent) = parent {
        let add = Sql::new("UPDATE posts_comment SET reply_count = reply_count + ? WHERE id = ?");
        write.execute(add.bind(increment(None)).bind(parent.id.get())).await?;
    }
    if old.is_some() {
        report::follow(write, new.id.get(), new.status, new.updated_at).await?;
    }
    let counts = post.counts.add(write, 0, increment(parent), new.created_at).await?;
    let kind = match (old, new.status) {
        (None, _) => "jishi.comment.created",
        (_, ContentStatus::Visible) => "jishi.comment.restored",
        (_, ContentStatus::Hidden) => "jishi.comment.hidden",
        (_, ContentStatus::Deleted) => "jishi.comment.deleted",
    };
    let data = json!({"comment_id": new.id, "post_id": new.post_id, "parent_id": new.parent_id, "member_id": new.author_id});
    let event = NewEvent::new(kind, new.subject(), new.updated_at, data);
    write.emit(event.invalidating(counts).invalidating(lists::outdating(new.post_id.get())));
    Ok(())
}

impl Posts {
    pub async fn comment(
        &self,
        caller: &Caller,
        key: &Idempotency,
        post_id: PostId,
        new: NewComment,
    ) -> Result<CommentView> {
        let author_id = self.reacting(caller)?;
        let find = |created: Created| async move {
            self.platform.db.one(store::select(&[created.id()])).await?.ok_or_else(not_found)
        };
        let comment = key.once(self.store_new_comment(author_id, key, post_id, new), find).await?;
        self.show_comment(comment).await
    }

    async fn store_new_comment(
        &self,
        author_id: MemberId,
        key: &Idempotency,
        post_id: PostId,
        new: NewComment,
    ) -> Result<Comment> {
        let mut problems = Problems::new(&new.unknown);
        self.shown(post_id).await?;
        let text = problems.required_with("text", new.text, |text| {
            let text = text::paragraph(MAX_CHARS)(text).and_then(text::not_blank)?;
            self.words.filter().check(&text).map(|()| text)
        });
        let answered_id = problems.optional_with("parent_id", new.parent_id, Ok);
        let text = problems.finish_with(|| text)?;

        retrying(|| async {
            let mut write = self.platform.write().await?;
            let locked = post::store::lock(&mut write, post_id).await?;
            (locked.post.status == ContentStatus::Visible).then_some(()).ok_or_else(post::not_found)?;
            self.platform.limits.take_within(&mut write, &[COMMENTS.of(author_id)]).await?;
            let (mut parent, mut reply_to_id) = (None, None);
            if let Some(id) = answered_id {
                let found = Located::find(&mut write, id)
                    .await?
                    .filter(|found| found.comment.post_id == post_id && found.is_shown());
                let refusal = || {
                    Error::invalid("parent_id", Invalid::new("not_found", "names no comment on this post"))
                };
                let Located { comment: answered, parent: above } = found.ok_or_else(refusal)?;
                reply_to_id = above.is_some().then_some(answered.author_id);
                parent = above.or(Some(answered));
            }
            let now = self.platform.clock.now();
            let comment = Comment {
                id: self.platform.ids.next()?,
                post_id,
                parent_id: parent.as_ref().map(|parent| parent.id),
                author_id,
                reply_to_id,
                text: text.clone(),
                status: ContentStatus::Visible,
                reply_count: 0,
                version: 1,
                created_at: now,
                updated_at: now,
            };
            key.record(&mut write, comment.id.get()).await?;
            save(&mut write, &locked, parent.as_ref(), None, &comment).await?;
            write.commit().await.map(|()| comment)
        })
        .await
    }

    pub async fn delete_comment(&self, caller: &Caller, id: CommentId) -> Result<()> {
        let member_id = self.reacting(caller)?;
        let delete = |comment: &mut Comment| match (comment.author_id == member_id, comment.status) {
            (true, _) => {
                comment.status = ContentStatus::Deleted;
                Ok(None)
            }
            (false, ContentStatus::Visible) => Err(Error::Forbidden("only its author may do this".into())),
            (false, _) => Err(not_found()),
        };
        self.change_comment(id, delete).await.map(drop)
    }

    pub async fn moderate_comment(
        &self,
        actor: &Actor,
        id: CommentId,
        expected: Precondition,
        edit: Edit<CommentModeration>,
    ) -> Result<CommentView> {
        actor.caller.require(Permission::ModerateContent)?;
        let (reason, patch) = edit.check()?;
        let mut problems = Problems::new(&patch.unknown);
        let status = problems.replacement_with("status", patch.status, ContentStatus::by_operator);
        problems.finish()?;
        let change = |comment: &mut Comment| {
            expected.check(comment.version)?;
            comment.status.require_not_deleted()?;
            let before = json!({"status": comment.status});
            comment.status = status.unwrap_or(comment.status);
            let action =
                if comment.status == ContentStatus::Hidden { "comment.hidden" } else { "comment.restored" };
            let (member_id, reason, after) =
                (Some(comment.author_id), Some(reason.clone()), json!({"status": comment.status}));
            Ok(Some(Audit {
                member_id,
                reason,
                before,
                after,
                ..Audit::new(actor, action, comment.subject())
            }))
        };
        self.show_comment(self.change_comment(id, change).await?).await
    }

    pub(crate) async fn change_comment(
        &self,
        id: CommentId,
        change: impl Fn(&mut Comment) -> Result<Option<Audit>>,
    ) -> Result<Comment> {
        retrying(|| async {
            let mut write = self.platform.write().await?;
            let (post, Located { comment: old, parent }) = Located::lock(&mut write, id).await?;
            let mut new = old.clone();
            let record = change(&mut new)?;
            if new == old {
                return Ok(old);
            }
            (new.version, new.updated_at) = (old.version + 1, self.platform.clock.now_after(old.updated_at));
            save(&mut write, &post, parent.as_ref(), Some(&old), &new).await?;
            record.into_iter().for_each(|record| write.audit(Audit { version: Some(new.version), ..record }));
            write.commit().await.map(|()| new)
        })
        .await
    }
}
