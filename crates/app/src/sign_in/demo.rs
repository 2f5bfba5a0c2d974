//! The demo's sign-in, which needs no SMS and no WeChat. No setting turns it on: only `jishi serve --demo` does.

use jishi_accounts::account::IdentityKind;
use jishi_kernel::{Actor, Caller, Result, boxed};
use jishi_platform::db::retrying;
use jishi_platform::idempotency::Idempotency;

use super::SignedIn;
use crate::App;
use crate::callers::{AllowedStatus, check_status};
use crate::wechat::errors;

/// No real phone has this number.
const STAND_IN_PHONE: &str = "+8610000000000";

#[boxed]
impl App {
    /// Signs in as the demo's visitor. If the visitor has left or was disabled, a new member stands in.
    pub async fn sign_in_to_demo(&self) -> Result<SignedIn> {
        let visitor = self.demo.ok_or_else(errors::demo_only)?.member_id;
        let status = self.profiles.status_of(visitor).await?;
        let has_left = check_status(status, AllowedStatus::AlsoDeactivated).is_err();
        retrying(|| async {
            let mut write = self.platform.write().await?;
            let (member_id, is_new_member) = if has_left {
                let identity = IdentityKind::Phone.of(STAND_IN_PHONE);
                let member = self.find_or_create_member(&mut write, &[identity], None).await?;
                (member.member_id, member.is_new)
            } else {
                (visitor, false)
            };
            let actor = Actor { caller: Caller::Member(member_id), address: None };
            let tokens = self.begin_session(write, &actor, &Idempotency::NONE, member_id).await?;
            Ok(SignedIn { tokens, is_new_member })
        })
        .await
    }
}
