//! Liking a post, and taking the like back.

use jishi_kernel::{Caller, PostId, Result};

use crate::Posts;

impl Posts {
    /// A like can also be taken back from a post that is no longer shown.
    pub async fn set_like(&self, caller: &Caller, id: PostId, is_liked: bool) -> Result<()> {
        let member_id = self.throttle_reaction(caller)?;
        if is_liked {
            self.public_post(id).await?;
        }
        self.likes.set(member_id, id, is_liked).await
    }
}
