//! Writing, hiding, restoring and deleting comments. Each change updates the counters in the same transaction.

use std::time::Duration;

use jishi_events::{CommentCreated, CommentData, CommentDeleted, CommentHidden, CommentRestored, Event};
use jishi_kernel::input::{Edit, Problems};
use jishi_kernel::{Actor, Caller, CommentId, Error, Id, MemberId, Permission, PostId, Precondition, Result};
use jishi_platform::Write;
use jishi_platform::audit::Audit;
use jishi_platform::db::{Sql, retrying};
use jishi_platform::idempotency::{EarlierResult, Idempotency};
use jishi_platform::limits::RateLimit;
use serde_json::json;

use super::model::{Comment, ParentId};
use super::request::{CommentModeration, NewComment};
use super::store::{self, CommentWithParent};
use super::view::CommentView;
use crate::list_versions::CachedList;
use crate::post::counters::Increments;
use crate::post::store::PostRow;
use crate::report::model::ReportTarget;
use crate::status::ContentStatus;
use crate::{Posts, errors, report};

const COMMENTS_PER_MINUTE: RateLimit =
    RateLimit { name: "comment", what: "comments", max_uses: 30, window: Duration::from_secs(60) };

/// `old` is `None` for a new comment.
async fn save(
    write: &mut Write,
    locked: &PostRow,
    parent: Option<&Comment>,
    old: Option<&Comment>,
    new: &Comment,
) -> Result<()> {
    match old {
        None => write.insert_row(new).await?,
        Some(_) => write.execute(store::update(new)).await.map(drop)?,
    }
    let increment = |parent| new.shown_count(parent) - old.map_or(0, |old| old.shown_count(parent));
    if let Some(parent) = parent {
        // A parent counts its visible replies even while it is hidden itself.
        let add = Sql::new("UPDATE posts_comment SET reply_count = reply_count + ?").bind(increment(None));
        write.execute(add.and_eq(Comment::ID, parent.id)).await?;
    }
    if old.is_some() {
        report::store::on_status_change(write, ReportTarget::Comment(new.id), new.status, new.updated_at)
            .await?;
    }
    let increments = Increments { likes: 0, comments: increment(parent) };
    let invalidation = locked.add_to_counters(write, increments, new.created_at).await?;
    write.invalidate(invalidation);
    write.invalidate(CachedList::Comments(new.post_id).invalidation());

    let data = CommentData {
        comment_id: new.id,
        post_id: new.post_id,
        parent_id: new.parent_id.0,
        member_id: new.author_id,
        post_author_id: Some(locked.post.author_id),
        reply_to_member_id: new.reply_to_id.or(parent.map(|parent| parent.author_id)),
    };
    write.emit(match (old, new.status) {
        (None, _) => CommentCreated(data).at(new.updated_at),
        (_, ContentStatus::Visible) => CommentRestored(data).at(new.updated_at),
        (_, ContentStatus::Hidden) => CommentHidden(data).at(new.updated_at),
        (_, ContentStatus::Deleted) => CommentDeleted(data).at(new.updated_at),
    });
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
        let author_id = self.throttle_reaction(caller)?;
        let find = |earlier: EarlierResult| async move {
            let found: Option<Comment> = self.platform.db.one(store::select_by_id(earlier.id())).await?;
            found.filter(|comment| comment.status == ContentStatus::Visible).ok_or_else(errors::no_comment)
        };
        let comment = key.once(self.store_new_comment(author_id, key, post_id, new), find).await?;
        self.comment_view(comment).await
    }

    async fn store_new_comment(
        &self,
        author_id: MemberId,
        key: &Idempotency,
        post_id: PostId,
        new: NewComment,
    ) -> Result<Comment> {
        self.public_post(post_id).await?;
        let mut problems = Problems::new(&new.unknown);
        let text =
            problems.required_with("text", new.text, |text| self.words.filter().check(&text).map(|()| text));
        let answered_id = problems.optional("parent_id", new.parent_id);
        let text = problems.finish_with(|| text)?;

        retrying(|| async {
            let mut write = self.platform.write().await?;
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
                let answered = CommentWithParent::find(&mut write, id)
                    .await?
                    .filter(|found| found.comment.post_id == post_id && found.is_shown())
                    .ok_or_else(|| Error::invalid("parent_id", errors::unknown_parent_comment()))?;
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
        let member_id = self.throttle_reaction(caller)?;
        let delete = |comment: &mut Comment| {
            if comment.author_id != member_id {
                let is_visible = comment.status == ContentStatus::Visible;
                return Err(if is_visible { errors::not_the_author() } else { errors::no_comment() });
            }
            comment.status = ContentStatus::Deleted;
            Ok(None)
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
        let status = problems.replacement_with("status", patch.status, ContentStatus::check_operator_may_set);
        problems.finish()?;
        let change = |comment: &mut Comment| {
            expected.check(comment.version)?;
            comment.status.require_not_deleted()?;
            let old_status = comment.status;
            comment.status = status.unwrap_or(old_status);
            let action =
                if comment.status == ContentStatus::Hidden { "comment.hidden" } else { "comment.restored" };
            Ok(Some(Audit {
                member_id: Some(comment.author_id),
                reason: Some(reason.clone()),
                before: json!({"status": old_status}),
                after: json!({"status": comment.status}),
                ..Audit::new(actor, action, format!("comments/{id}"))
            }))
        };
        self.comment_view(self.change_comment(id, change).await?).await
    }

    pub(crate) async fn change_comment(
        &self,
        id: CommentId,
        change: impl Fn(&mut Comment) -> Result<Option<Audit>>,
    ) -> Result<Comment> {
        retrying(|| async {
            let mut write = self.platform.write().await?;
            let (locked, CommentWithParent { comment: old, parent }) =
                CommentWithParent::lock(&mut write, id).await?;
            let mut new = old.clone();
            let audit = change(&mut new)?;
            if new == old {
                return Ok(old);
            }
            new.version = old.version + 1;
            new.updated_at = self.platform.clock.now_after(old.updated_at);
            save(&mut write, &locked, parent.as_ref(), Some(&old), &new).await?;
            if let Some(audit) = audit {
                write.audit(Audit { version: Some(new.version), ..audit });
            }
            write.commit().await.map(|()| new)
        })
        .await
    }
}
