//! A request that creates something, with its optional `Idempotency-Key`.

use std::sync::Arc;

use axum::extract::{FromRequest, FromRequestParts, Request};
use axum::http::request::Parts;
use jishi_kernel::input::Problems;
use jishi_kernel::{Actor, text};
use jishi_platform::idempotency::{HEADER, Idempotency, KeyedRequest, MAX_KEY_CHARS};
use jishi_platform::request;
use jishi_server::Server;
use jishi_server::body::MAX_BODY_BYTES;
use jishi_server::headers::bearer_token;
use jishi_server::problem::Failure;
use serde::de::DeserializeOwned;
use serde_json::Value;
use serde_json::value::RawValue;
use utoipa::ToSchema;

use super::body::{JsonBody, parse_json};
use super::caller::Signed;
use super::headers::{IdempotencyKey, OptionalIdempotencyKey, describe_idempotency_key};
use crate::Result;
use crate::operation::{Input, Operation};

/// The caller and their key, before the body is read.
pub struct Creator {
    pub actor: Actor,
    sent: Option<SentKey>,
}

struct SentKey {
    key: String,
    token: String,
    route: String,
    path: String,
}

impl FromRequestParts<Arc<Server>> for Creator {
    type Rejection = Failure;

    async fn from_request_parts(parts: &mut Parts, app: &Arc<Server>) -> Result<Self> {
        let Signed(actor) = Signed::from_request_parts(parts, app).await?;
        let Ok(IdempotencyKey(key)) = OptionalIdempotencyKey::from_request_parts(parts, app).await;
        let mut problems = Problems::default();
        let key = problems.optional_with(HEADER, key, text::line(MAX_KEY_CHARS));
        problems.finish()?;
        let Some(key) = key else { return Ok(Self { actor, sent: None }) };
        let sent = SentKey {
            key,
            token: bearer_token(&parts.headers)?.to_owned(),
            route: request::template().into_owned(),
            path: parts.uri.path().to_owned(),
        };
        Ok(Self { actor, sent: Some(sent) })
    }
}

impl Input for Creator {
    fn describe(operation: &mut Operation) {
        Signed::describe(operation);
        let description =
            "For a day, a repeat with this key makes nothing new, and answers with what was made.";
        describe_idempotency_key(operation, description, false);
    }
}

impl Creator {
    /// `body` is what a repeat must have in common with this request, besides the path.
    pub fn key(&self, app: &Server, body: &[u8]) -> jishi_kernel::Result<Idempotency> {
        let Some(SentKey { key, token, route, path }) = &self.sent else { return Ok(Idempotency::NONE) };
        let content = [path.as_bytes(), b" ", body].concat();
        let request = KeyedRequest { caller: &self.actor.caller, token, route, key, content: &content };
        Idempotency::new(&app.platform, request)
    }
}

/// The caller, their key, and the JSON of what is to be made.
pub struct Creation<T, const LIMIT: usize = MAX_BODY_BYTES> {
    pub actor: Actor,
    pub key: Idempotency,
    pub new: T,
}

impl<T: DeserializeOwned, const LIMIT: usize> FromRequest<Arc<Server>> for Creation<T, LIMIT> {
    type Rejection = Failure;

    async fn from_request(request: Request, app: &Arc<Server>) -> Result<Self> {
        let (mut parts, body) = request.into_parts();
        let creator = Creator::from_request_parts(&mut parts, app).await?;
        let request = Request::from_parts(parts, body);
        let JsonBody(json) = JsonBody::<Box<RawValue>, LIMIT>::from_request(request, app).await?;
        let new = parse_json(json.get().as_bytes())?;
        let key = match creator.sent {
            // The body is serialised again, so that the order of its fields and its spaces do not matter.
            Some(_) => {
                creator.key(app, parse_json::<Value>(json.get().as_bytes())?.to_string().as_bytes())?
            }
            None => Idempotency::NONE,
        };
        Ok(Self { actor: creator.actor, key, new })
    }
}

impl<T: ToSchema, const LIMIT: usize> Input for Creation<T, LIMIT> {
    fn describe(operation: &mut Operation) {
        Creator::describe(operation);
        JsonBody::<T>::describe(operation);
    }
}
