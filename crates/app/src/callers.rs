//! Authentication. It needs accounts for the token, and profiles for the member's status.

use std::net::IpAddr;
use std::sync::Arc;

use jishi_accounts::account::IdentityKind;
use jishi_accounts::issuer::VerifiedToken;
use jishi_kernel::{Caller, Result, boxed};
use jishi_platform::cache::Cached;
use jishi_platform::db::retrying;
use jishi_platform::request;
use jishi_profiles::{MemberStatus, Profile};

use crate::{App, errors};

/// A deactivated member can only read profiles, download or erase their data, sign out, and come back.
#[derive(Clone, Copy, PartialEq)]
pub enum AllowedStatus {
    Active,
    AlsoDeactivated,
}

impl App {
    /// A member's token comes first, and costs no I/O while their profile is cached.
    pub async fn authenticate(
        &self,
        token: &str,
        address: Option<IpAddr>,
        allowed: AllowedStatus,
    ) -> Result<Caller> {
        self.authenticate_with_profile(token, address, allowed).await.map(|(caller, _)| caller)
    }

    /// Like [`Self::authenticate`], with the profile by which a member's status was checked.
    pub async fn authenticate_with_profile(
        &self,
        token: &str,
        address: Option<IpAddr>,
        allowed: AllowedStatus,
    ) -> Result<(Caller, Option<Arc<Cached<Profile>>>)> {
        let caller = self.recognize(token, address).await?;
        let Caller::Member(id) = caller else { return Ok((caller, None)) };
        let profile = self.profiles.find(id).await?;
        check_status(profile.as_ref().map(|profile| profile.fields.status), allowed)?;
        // A day begins with a new minute in every time zone.
        let minute = (self.platform.clock.coarse_now().as_seconds() / 60) as u32;
        if profile.as_ref().is_some_and(|profile| profile.is_first_use_in(minute)) {
            self.statistics.record_visit(id);
        }
        Ok((caller, profile))
    }

    /// Names the current request's caller. A route also needs a member's status, which [`Self::authenticate`] checks.
    pub async fn recognize(&self, token: &str, address: Option<IpAddr>) -> Result<Caller> {
        let cached = self.issuer.as_ref().and_then(|issuer| issuer.cached_credential(token));
        let caller = match cached.or_else(|| self.tokens.member(token)) {
            Some(credential) => Caller::Member(self.sessions.authenticate(credential?)?),
            None => self.identify(token, address).await?,
        };
        request::set_authenticated(&caller);
        Ok(caller)
    }
}

#[boxed]
impl App {
    /// A first request creates the member, so it is refused during maintenance.
    async fn refuse_new_member_if_read_only(&self, subject: &str) -> Result<()> {
        let Err(refusal) = self.maintenance.require_writable() else { return Ok(()) };
        self.platform
            .db
            .one::<i64>(IdentityKind::Subject.of(subject).select_holder())
            .await?
            .map(drop)
            .ok_or(refusal)
    }

    pub(crate) async fn identify(&self, token: &str, address: Option<IpAddr>) -> Result<Caller> {
        if self.tokens.is_admin(token) {
            return Ok(Caller::Admin);
        }
        if let Some(service) = self.keys.identify(token).await? {
            return Ok(service);
        }
        if let Some(operator) = self.operators.identify(token).await? {
            return Ok(operator);
        }
        match self
            .issuer
            .as_ref()
            .ok_or_else(errors::unknown_token)?
            .verify_token(token)
            .await?
            .ok_or_else(errors::unknown_token)?
        {
            VerifiedToken::Member(credential) => self.sessions.authenticate(credential).map(Caller::Member),
            VerifiedToken::UnknownSubject(subject) => {
                self.refuse_new_member_if_read_only(&subject).await?;
                let member = retrying(|| async {
                    let mut write = self.platform.write().await?;
                    let member = self
                        .find_or_create_member(&mut write, &[IdentityKind::Subject.of(&subject)], address)
                        .await?;
                    write.commit().await.map(|()| member)
                });
                Ok(Caller::Member(member.await?.member_id))
            }
        }
    }
}

pub(crate) fn check_status(status: Option<MemberStatus>, allowed: AllowedStatus) -> Result<()> {
    match status {
        Some(MemberStatus::Deactivated) if allowed == AllowedStatus::Active => {
            Err(errors::member_deactivated())
        }
        Some(MemberStatus::Active | MemberStatus::Deactivated) => Ok(()),
        Some(MemberStatus::Disabled) => Err(jishi_profiles::errors::member_disabled()),
        Some(MemberStatus::Erased) | None => Err(errors::token_member_missing()),
    }
}
