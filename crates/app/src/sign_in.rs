//! Starting, refreshing and ending a member's session.

mod demo;
mod holdings;
mod merge;
mod own_phone;
mod wechat;

use std::net::IpAddr;

use jishi_accounts::account::IdentityKind;
use jishi_accounts::codes::PhoneProof;
use jishi_accounts::sessions::{MemberTokens, RefreshToken};
use jishi_kernel::{Actor, Caller, MemberId, Permission, Result, boxed};
use jishi_platform::Write;
use jishi_platform::db::retrying;
use jishi_platform::idempotency::Idempotency;
use serde::Serialize;
use utoipa::ToSchema;

use crate::App;
use crate::callers::{AllowedStatus, check_status};

#[derive(Serialize, ToSchema)]
pub struct SignedIn {
    #[serde(flatten)]
    #[schema(inline)]
    tokens: MemberTokens,
    /// No member had this phone or WeChat account, so one was created, as yet without a nickname.
    is_new_member: bool,
}

#[boxed]
impl App {
    pub async fn mint_tokens(
        &self,
        actor: &Actor,
        key: &Idempotency,
        member_id: MemberId,
    ) -> Result<MemberTokens> {
        actor.caller.require(Permission::MintTokens)?;
        let mint = retrying(|| async {
            self.begin_session(self.platform.write().await?, actor, key, member_id).await
        });
        key.once(mint, |created| self.sessions.resume(created)).await
    }

    pub async fn sign_in_by_code(&self, address: Option<IpAddr>, proof: PhoneProof) -> Result<SignedIn> {
        let guess = self.codes.read(proof)?;
        let signed_in = retrying(|| async {
            let mut write = self.codes.redeem(&guess).await?;
            let member = self
                .find_or_create_member(&mut write, &[IdentityKind::Phone.of(&guess.phone)], address)
                .await?;
            let actor = Actor { caller: Caller::Member(member.member_id), address };
            let tokens = self.begin_session(write, &actor, &Idempotency::NONE, member.member_id).await?;
            Ok(SignedIn { tokens, is_new_member: member.is_new })
        })
        .await?;
        self.record_region(signed_in.tokens.member_id, address).await;
        Ok(signed_in)
    }

    /// The member is signed in already, so a failure must not keep their tokens from them.
    async fn record_region(&self, member_id: MemberId, address: Option<IpAddr>) {
        if self.maintenance.require_writable().is_ok()
            && let Err(error) = self.regions.record(member_id, address).await
        {
            tracing::warn!(%error, "the region of a member's address was not stored");
        }
    }

    async fn begin_session(
        &self,
        mut write: Write,
        actor: &Actor,
        key: &Idempotency,
        member_id: MemberId,
    ) -> Result<MemberTokens> {
        let locked = self.profiles.lock(&mut write, member_id).await?;
        check_status(Some(locked.profile.fields.status), AllowedStatus::AlsoDeactivated)?;
        let tokens = self.sessions.begin(&mut write, actor, key, member_id).await?;
        write.commit().await.map(|()| tokens)
    }

    pub async fn refresh_tokens(
        &self,
        address: Option<IpAddr>,
        request: RefreshToken,
    ) -> Result<MemberTokens> {
        let token = self.sessions.verify_refresh_token(request).await?;
        check_status(self.profiles.status_of(token.member_id).await?, AllowedStatus::AlsoDeactivated)?;
        let actor = Actor { caller: Caller::Member(token.member_id), address };
        let tokens = self.sessions.rotate(&actor, &token).await?;
        self.record_region(token.member_id, address).await;
        Ok(tokens)
    }

    pub async fn end_sessions(&self, actor: &Actor, member_id: MemberId) -> Result<()> {
        actor.caller.require_for(member_id, Permission::EndSessions)?;
        self.profiles.require(member_id).await?;
        self.sessions.sign_out_everywhere(actor, member_id).await
    }
}
