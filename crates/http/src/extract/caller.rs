//! Who is calling.

use std::convert::Infallible;
use std::net::IpAddr;
use std::sync::Arc;

use axum::extract::FromRequestParts;
use axum::http::header::AUTHORIZATION;
use axum::http::request::Parts;
use jishi_app::AllowedStatus;
use jishi_kernel::{Actor, Caller, MemberId};
use jishi_platform::cache::Cached;
use jishi_platform::request;
use jishi_profiles::Profile;
use jishi_server::Server;
use jishi_server::headers::bearer_token;
use jishi_server::problem::Failure;
use serde_json::json;

use crate::Result;
use crate::operation::{Input, Operation};

/// The caller that the bearer token stands for.
pub struct Signed(pub Actor);

impl FromRequestParts<Arc<Server>> for Signed {
    type Rejection = Failure;

    async fn from_request_parts(parts: &mut Parts, app: &Arc<Server>) -> Result<Self> {
        authenticate(parts, app, AllowedStatus::Active).await.map(Self)
    }
}

impl Input for Signed {
    fn describe(operation: &mut Operation) {
        operation.security = Some(json!([{"bearer": []}]));
    }
}

/// Like [`Signed`], for the few routes that a deactivated member may call.
pub struct SignedEvenIfDeactivated(pub Actor);

impl FromRequestParts<Arc<Server>> for SignedEvenIfDeactivated {
    type Rejection = Failure;

    async fn from_request_parts(parts: &mut Parts, app: &Arc<Server>) -> Result<Self> {
        authenticate(parts, app, AllowedStatus::AlsoDeactivated).await.map(Self)
    }
}

impl Input for SignedEvenIfDeactivated {
    fn describe(operation: &mut Operation) {
        Signed::describe(operation);
    }
}

/// Like [`SignedEvenIfDeactivated`], with a member's own profile.
pub struct SignedWithProfile(pub Caller, pub Option<Arc<Cached<Profile>>>);

impl FromRequestParts<Arc<Server>> for SignedWithProfile {
    type Rejection = Failure;

    async fn from_request_parts(parts: &mut Parts, app: &Arc<Server>) -> Result<Self> {
        let address = request::client_address();
        let token = bearer_token(&parts.headers)?;
        let (caller, profile) =
            app.authenticate_with_profile(token, address, AllowedStatus::AlsoDeactivated).await?;
        Ok(Self(caller, profile))
    }
}

impl Input for SignedWithProfile {
    fn describe(operation: &mut Operation) {
        Signed::describe(operation);
    }
}

/// For a route that needs no token, but shows more with one. A token that is sent must be valid.
pub struct MaybeSigned(pub Option<Caller>);

impl MaybeSigned {
    pub fn member(&self) -> Option<MemberId> {
        self.0.as_ref()?.member().ok()
    }
}

impl FromRequestParts<Arc<Server>> for MaybeSigned {
    type Rejection = Failure;

    async fn from_request_parts(parts: &mut Parts, app: &Arc<Server>) -> Result<Self> {
        if !parts.headers.contains_key(AUTHORIZATION) {
            return Ok(Self(None));
        }
        Ok(Self(Some(authenticate(parts, app, AllowedStatus::AlsoDeactivated).await?.caller)))
    }
}

impl Input for MaybeSigned {
    fn describe(operation: &mut Operation) {
        operation.security = Some(json!([{}, {"bearer": []}]));
    }
}

/// Like [`MaybeSigned`], with a member's own profile.
pub struct MaybeSignedWithProfile(pub Option<Caller>, pub Option<Arc<Cached<Profile>>>);

impl FromRequestParts<Arc<Server>> for MaybeSignedWithProfile {
    type Rejection = Failure;

    async fn from_request_parts(parts: &mut Parts, app: &Arc<Server>) -> Result<Self> {
        if !parts.headers.contains_key(AUTHORIZATION) {
            return Ok(Self(None, None));
        }
        let SignedWithProfile(caller, profile) = SignedWithProfile::from_request_parts(parts, app).await?;
        Ok(Self(Some(caller), profile))
    }
}

impl Input for MaybeSignedWithProfile {
    fn describe(operation: &mut Operation) {
        MaybeSigned::describe(operation);
    }
}

async fn authenticate(parts: &Parts, app: &Server, allowed: AllowedStatus) -> Result<Actor> {
    let address = request::client_address();
    Ok(Actor { caller: app.authenticate(bearer_token(&parts.headers)?, address, allowed).await?, address })
}

/// The client's IP address.
pub struct Address(pub Option<IpAddr>);

impl FromRequestParts<Arc<Server>> for Address {
    type Rejection = Infallible;

    async fn from_request_parts(_: &mut Parts, _: &Arc<Server>) -> std::result::Result<Self, Infallible> {
        Ok(Self(request::client_address()))
    }
}

impl Input for Address {
    fn describe(_: &mut Operation) {}
}
