//! Liking a post or a comment, and taking the like back.

use jishi_kernel::{Caller, CommentId, PostId, Result, boxed};

use super::comment_store::CommentLikeKey;
use crate::{Posts, errors};

#[boxed]
impl Posts {
    /// A like can also be taken back from a post that is no longer shown.
    pub async fn set_like(&self, caller: &Caller, id: PostId, is_liked: bool) -> Result<()> {
        let member_id = self.throttle_reaction(caller)?;
        if is_liked {
            self.public_post(id).await?;
        }
        self.likes.set(member_id, id, is_liked).await
    }

    /// A like can also be taken back from a comment that is no longer shown.
    pub async fn set_comment_like(&self, caller: &Caller, id: CommentId, is_liked: bool) -> Result<()> {
        let member_id = self.throttle_reaction(caller)?;
        let brief = self.comment_briefs(&[id]).await?.pop();
        let brief = brief.filter(|brief| brief.is_shown || !is_liked).ok_or_else(errors::no_comment)?;
        self.likes.set_on_comment(CommentLikeKey { member_id, comment_id: id }, brief.post_id, is_liked).await
    }
}
