//! Following and blocking, and taking either back.

use jishi_kernel::{Caller, Id, MemberId, Result, boxed};

use crate::Social;
use crate::model::{Action, Change, Pair};

#[boxed]
impl Social {
    /// A repeat changes nothing. Profiles are another domain, so `app` checks that the other member exists.
    pub async fn change(&self, caller: &Caller, action: Action, other_member_id: MemberId) -> Result<()> {
        let member_id = caller.member()?;
        self.change_throttle.take(member_id.get())?;
        let request = Change { pair: Pair { member_id, other_member_id }, action };
        self.batcher.submit(other_member_id.get(), request).await?
    }
}
