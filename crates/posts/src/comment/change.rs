//! Deleting, hiding, restoring and approving one comment.

use jishi_kernel::input::{Edit, Problems};
use jishi_kernel::{Actor, CommentId, Id, Permission, Precondition, Result, boxed};
use jishi_platform::audit::Audit;
use jishi_platform::db::retrying;
use serde_json::json;

use super::errors::may_not_delete_comment;
use super::model::Comment;
use super::render::Audience;
use super::request::CommentModeration;
use super::save::{Cause, save_change};
use super::store::CommentWithParent;
use super::view::CommentView;
use crate::post::model::Post;
use crate::status::{ContentStatus, HoldReason, Verdict};
use crate::{Posts, errors};

/// Sets the status, and returns the audit record of that.
fn decide(comment: &mut Comment, status: ContentStatus, actor: &Actor, reason: &str) -> Audit {
    let action = match status {
        ContentStatus::Hidden => "comment.hidden",
        _ if comment.was_ever_public() => "comment.restored",
        _ => "comment.approved",
    };
    let before = json!({"status": comment.status});
    comment.set_status(status, reason);
    Audit {
        member_id: Some(comment.author_id),
        reason: Some(reason.to_owned()),
        before,
        after: json!({"status": status}),
        ..Audit::new(actor, action, format!("comments/{}", comment.id))
    }
}

#[boxed]
impl Posts {
    /// The author of the post may also delete a comment that is visible.
    pub async fn delete_comment(&self, actor: &Actor, id: CommentId) -> Result<()> {
        let member_id = self.throttle_reaction(&actor.caller)?;
        let delete = |comment: &mut Comment, post: &Post| {
            if comment.author_id == member_id {
                comment.delete();
                return Ok(None);
            }
            match (post.author_id == member_id, comment.status) {
                (true, ContentStatus::Visible) => {
                    comment.delete();
                    // The record is about the comment's author, so no erasure would clear the caller's address.
                    let actor = Actor { address: None, ..actor.clone() };
                    let audit = Audit::new(&actor, "comment.removed", format!("comments/{id}"));
                    Ok(Some(Audit { member_id: Some(comment.author_id), ..audit }))
                }
                (true, ContentStatus::Deleted) if comment.was_ever_public() => Ok(None),
                (false, ContentStatus::Visible) => Err(may_not_delete_comment()),
                _ => Err(errors::no_comment()),
            }
        };
        self.change_comment(id, Cause::default(), delete).await.map(drop)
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
        let change = |comment: &mut Comment, _: &Post| {
            expected.check(comment.version)?;
            comment.status.require_not_deleted()?;
            Ok(status.map(|status| decide(comment, status, actor, &reason)))
        };
        let comment = self.change_comment(id, Cause::default(), change).await?;
        if status == Some(ContentStatus::Hidden) {
            self.keep_hidden(actor, comment.post_id, id.get(), &reason).await?;
        }
        self.comment_view(comment, Audience::Staff).await
    }

    /// Applies the verdict of the content check. It does nothing unless the comment still waits for that.
    pub async fn decide_comment(&self, actor: &Actor, id: CommentId, verdict: Verdict) -> Result<()> {
        actor.caller.require(Permission::ModerateContent)?;
        let change = |comment: &mut Comment, _: &Post| {
            if comment.status != ContentStatus::Pending
                || comment.hold_reason != Some(HoldReason::ContentCheck)
            {
                return Ok(None);
            }
            match &verdict {
                // Every comment passes here, which is too many for the audit log.
                Verdict::Approve => comment.set_status(ContentStatus::Visible, ""),
                Verdict::Reject(reason) => {
                    return Ok(Some(decide(comment, ContentStatus::Hidden, actor, reason)));
                }
                Verdict::Hold(reason) => comment.hold_reason = Some(*reason),
            }
            Ok(None)
        };
        let cause = Cause { is_automatic: matches!(verdict, Verdict::Approve), ..Cause::default() };
        self.change_comment(id, cause, change).await.map(drop)
    }

    /// Applies `change` under the lock of the comment's post. If it changes nothing, nothing is stored.
    pub(crate) async fn change_comment(
        &self,
        id: CommentId,
        cause: Cause,
        change: impl Fn(&mut Comment, &Post) -> Result<Option<Audit>>,
    ) -> Result<Comment> {
        retrying(|| async {
            let mut write = self.platform.write().await?;
            let (locked, found) = CommentWithParent::lock(&mut write, id).await?;
            let mut new = found.comment.clone();
            let audit = change(&mut new, &locked.post)?;
            if new == found.comment {
                return Ok(new);
            }
            let new = save_change(&mut write, &locked, &found, new, cause).await?;
            if let Some(audit) = audit {
                write.audit(Audit { version: Some(new.version), ..audit });
            }
            write.commit().await.map(|()| new)
        })
        .await
    }
}
