//! The parts of a request, each refused in the API's own terms.

use std::convert::Infallible;
use std::net::IpAddr;
use std::sync::Arc;

use axum::extract::{FromRequest, FromRequestParts, RawPathParams, Request};
use axum::http::header::{AUTHORIZATION, IF_MATCH};
use axum::http::request::Parts;
use jishi_app::Admits;
use jishi_kernel::input::Field;
use jishi_kernel::{Actor, Caller, Error, Id, MemberId, Precondition};
use jishi_server::Server;
use jishi_server::body::{MAX_BODY_BYTES, whole_body};
use jishi_server::headers::bearer_token;
use jishi_server::problem::Failure;
use serde::de::DeserializeOwned;
use utoipa::IntoParams;

use crate::{Result, errors};

/// The caller that the bearer token stands for.
pub struct Signed(pub Actor);

impl FromRequestParts<Arc<Server>> for Signed {
    type Rejection = Failure;

    async fn from_request_parts(parts: &mut Parts, app: &Arc<Server>) -> Result<Self> {
        authenticate(parts, app, Admits::Active).await.map(Self)
    }
}

/// Like [`Signed`], for the few routes that a deactivated member may call.
pub struct SignedEvenIfDeactivated(pub Actor);

impl FromRequestParts<Arc<Server>> for SignedEvenIfDeactivated {
    type Rejection = Failure;

    async fn from_request_parts(parts: &mut Parts, app: &Arc<Server>) -> Result<Self> {
        authenticate(parts, app, Admits::AlsoDeactivated).await.map(Self)
    }
}

/// For what anyone may read, and some see more of. A token that is sent must be good.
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
        Ok(Self(Some(authenticate(parts, app, Admits::AlsoDeactivated).await?.caller)))
    }
}

async fn authenticate(parts: &Parts, app: &Server, admits: Admits) -> Result<Actor> {
    let address = app.client_address(parts);
    Ok(Actor { caller: app.authenticate(bearer_token(&parts.headers)?, address, admits).await?, address })
}

/// The client's IP address.
pub struct Address(pub Option<IpAddr>);

impl FromRequestParts<Arc<Server>> for Address {
    type Rejection = Infallible;

    async fn from_request_parts(
        parts: &mut Parts,
        app: &Arc<Server>,
    ) -> std::result::Result<Self, Infallible> {
        Ok(Self(app.client_address(parts)))
    }
}

/// The id in the path after `SKIPPED` others. Text that is no id names nothing.
pub struct PathId<T, const SKIPPED: usize = 0>(pub T);

impl<S: Send + Sync, T: Id, const SKIPPED: usize> FromRequestParts<S> for PathId<T, SKIPPED> {
    type Rejection = Failure;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self> {
        read_path(parts, SKIPPED, T::parse).await.map(Self)
    }
}

/// A member's id in the path, or `me`.
pub struct PathMember(Option<MemberId>);

impl PathMember {
    pub fn resolve(self, caller: &Caller) -> jishi_kernel::Result<MemberId> {
        self.0.map_or_else(|| caller.member(), Ok)
    }
}

impl<S: Send + Sync> FromRequestParts<S> for PathMember {
    type Rejection = Failure;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self> {
        read_path(parts, 0, |text| if text == "me" { Some(None) } else { MemberId::parse(text).map(Some) })
            .await
            .map(Self)
    }
}

async fn read_path<T>(parts: &mut Parts, skipped: usize, parse: impl FnOnce(&str) -> Option<T>) -> Result<T> {
    let parameters = RawPathParams::from_request_parts(parts, &()).await.ok();
    let value = parameters.and_then(|parameters| parse(parameters.iter().nth(skipped)?.1));
    Ok(value.ok_or_else(errors::no_id)?)
}

/// A JSON object, whatever the content type says: `curl -d` calls everything a form.
pub struct JsonBody<T, const LIMIT: usize = MAX_BODY_BYTES>(pub T);

impl<T: DeserializeOwned, const LIMIT: usize> FromRequest<Arc<Server>> for JsonBody<T, LIMIT> {
    type Rejection = Failure;

    async fn from_request(request: Request, app: &Arc<Server>) -> Result<Self> {
        let bytes = whole_body(request, app, LIMIT).await?;
        Ok(Self(parse_json(&bytes)?))
    }
}

pub fn parse_json<T: DeserializeOwned>(body: &[u8]) -> jishi_kernel::Result<T> {
    serde_json::from_slice(body).map_err(|error| errors::not_a_json_object(&error.to_string()))
}

/// The query string, read like a JSON object of strings.
pub struct Query<T>(pub T);

impl<S: Send + Sync, T: DeserializeOwned> FromRequestParts<S> for Query<T> {
    type Rejection = Failure;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self> {
        let mut object = serde_json::Map::new();
        let pairs = form_urlencoded::parse(parts.uri.query().unwrap_or_default().as_bytes());
        // Clients send `cursor=` for the first page.
        for (name, value) in pairs.filter(|(_, value)| !value.is_empty()) {
            if object.insert(name.to_string(), value.into()).is_some() {
                return Err(Error::invalid(&name, errors::repeated()).into());
            }
        }
        let query = serde_json::from_value(object.into());
        Ok(Self(query.map_err(|error| errors::unreadable_query(&error.to_string()))?))
    }
}

#[derive(IntoParams)]
#[into_params(names("If-Match"), parameter_in = Header)]
pub struct IfMatch(
    /// The ETag that the edit is based on.
    #[param(value_type = Option<String>, nullable = false)]
    pub Precondition,
);

impl<S: Send + Sync> FromRequestParts<S> for IfMatch {
    type Rejection = Infallible;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> std::result::Result<Self, Infallible> {
        let headers = parts.headers.get_all(IF_MATCH).iter();
        let tags: Vec<_> =
            headers.flat_map(|value| value.to_str().unwrap_or_default().split(',')).map(str::trim).collect();
        if tags.is_empty() || tags.contains(&"*") {
            return Ok(Self(Precondition::Any));
        }
        // A proxy that compresses a reply makes its tag weak, but the version is still exact.
        let version = |tag: &&str| tag.trim_start_matches("W/").trim_matches('"').parse().ok();
        Ok(Self(Precondition::OneOf(tags.iter().filter_map(version).collect())))
    }
}

#[derive(IntoParams)]
#[into_params(names("Idempotency-Key"), parameter_in = Header)]
pub struct IdempotencyKey(
    /// Names this write among the member's, for good.
    #[param(value_type = String, min_length = 1, max_length = 128)]
    pub Field<String>,
);

impl<S: Send + Sync> FromRequestParts<S> for IdempotencyKey {
    type Rejection = Infallible;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> std::result::Result<Self, Infallible> {
        Ok(Self(match Vec::from_iter(parts.headers.get_all("idempotency-key"))[..] {
            [] => Field::Absent,
            [key] => str::from_utf8(key.as_bytes())
                .map_or_else(|_| Field::Bad(errors::not_utf8()), |key| Field::Set(key.into())),
            _ => Field::Bad(errors::repeated()),
        }))
    }
}
