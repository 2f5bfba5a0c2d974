//! Tokens belong to accounts, and members to profiles. Knowing who calls takes both.

use std::net::IpAddr;

use jishi_accounts::account::Handle;
use jishi_accounts::issuer::Bearer;
use jishi_kernel::{Caller, Error, Result};
use jishi_platform::db::retrying;
use jishi_platform::request;
use jishi_profiles::Status;

use crate::App;

fn unknown_token() -> Error {
    Error::Unauthenticated(
    "the token is not the admin token, a service key, an operator's session, or a JWT signed in a way that is set up here".into())
}

/// A deactivated member can only read profiles, download or erase their data, sign out, and come back.
#[derive(Clone, Copy, PartialEq)]
pub enum Admits {
    Active,
    AlsoDeactivated,
}

impl App {
    /// A member's token comes first, and costs no I/O while their profile is cached.
    pub async fn authenticate(&self, token: &str, address: Option<IpAddr>, admits: Admits) -> Result<Caller> {
        let recalled = self.issuer.as_ref().and_then(|issuer| issuer.recall(token));
        let caller = match recalled.or_else(|| self.tokens.member(token)) {
            Some(credential) => Caller::Member(self.sessions.admit(credential?)?),
            // Boxed, so that the common case does not pay for moving its large state.
            None => Box::pin(self.identify(token, address)).await?,
        };
        request::set_authenticated(&caller);
        if let Caller::Member(id) = caller {
            admit(self.profiles.status_of(id).await?, admits)?;
        }
        Ok(caller)
    }

    /// Even a read would create them.
    async fn refuse_stranger_if_read_only(&self, subject: &str) -> Result<()> {
        let Err(refusal) = self.maintenance.require_writable() else { return Ok(()) };
        self.platform
            .db
            .one::<i64>(Handle::Subject(subject.into()).select_holder())
            .await?
            .map(drop)
            .ok_or(refusal)
    }

    async fn identify(&self, token: &str, address: Option<IpAddr>) -> Result<Caller> {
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
            .ok_or_else(unknown_token)?
            .verify(token)
            .await?
            .ok_or_else(unknown_token)?
        {
            Bearer::Member(credential) => self.sessions.admit(credential).map(Caller::Member),
            Bearer::Stranger(subject) => {
                self.refuse_stranger_if_read_only(&subject).await?;
                let arrival = retrying(|| async {
                    let mut write = self.platform.write().await?;
                    let arrival =
                        self.find_or_enrol(&mut write, Handle::Subject(subject.clone()), address).await?;
                    write.commit().await.map(|()| arrival)
                });
                Ok(Caller::Member(arrival.await?.member_id))
            }
        }
    }
}

pub(crate) fn admit(status: Option<Status>, admits: Admits) -> Result<()> {
    match status {
        Some(Status::Deactivated) if admits == Admits::Active => Err(Error::Forbidden(
            "this member is deactivated; PUT /v1/members/me/status brings them back".into(),
        )),
        Some(Status::Active | Status::Deactivated) => Ok(()),
        Some(Status::Disabled) => Err(Error::Forbidden("this member is disabled".into())),
        Some(Status::Erased) | None => {
            Err(Error::Unauthenticated("the token's member does not exist".into()))
        }
    }
}
