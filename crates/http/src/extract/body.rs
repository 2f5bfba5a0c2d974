//! JSON bodies.

use std::sync::Arc;

use axum::extract::{FromRequest, Request};
use jishi_server::Server;
use jishi_server::body::{MAX_BODY_BYTES, whole_body};
use jishi_server::problem::Failure;
use serde::de::DeserializeOwned;
use utoipa::ToSchema;

use crate::operation::{Input, JSON, Operation};
use crate::{Result, errors};

/// A JSON object, whatever the content type says: `curl -d` calls everything a form.
pub struct JsonBody<T, const LIMIT: usize = MAX_BODY_BYTES>(pub T);

impl<T: DeserializeOwned, const LIMIT: usize> FromRequest<Arc<Server>> for JsonBody<T, LIMIT> {
    type Rejection = Failure;

    async fn from_request(request: Request, app: &Arc<Server>) -> Result<Self> {
        let bytes = whole_body(request, app, LIMIT).await?;
        Ok(Self(parse_json(&bytes)?))
    }
}

impl<T: ToSchema, const LIMIT: usize> Input for JsonBody<T, LIMIT> {
    fn describe(operation: &mut Operation) {
        operation.add_request_body::<T>(JSON);
    }
}

/// A [`JsonBody`] that is an RFC 7396 merge patch.
pub struct MergePatch<T, const LIMIT: usize = MAX_BODY_BYTES>(pub T);

impl<T: DeserializeOwned, const LIMIT: usize> FromRequest<Arc<Server>> for MergePatch<T, LIMIT> {
    type Rejection = Failure;

    async fn from_request(request: Request, app: &Arc<Server>) -> Result<Self> {
        let JsonBody(patch) = JsonBody::<T, LIMIT>::from_request(request, app).await?;
        Ok(Self(patch))
    }
}

impl<T: ToSchema, const LIMIT: usize> Input for MergePatch<T, LIMIT> {
    fn describe(operation: &mut Operation) {
        operation.add_request_body::<T>(JSON);
        operation.add_request_body::<T>("application/merge-patch+json");
    }
}

pub fn parse_json<T: DeserializeOwned>(body: &[u8]) -> jishi_kernel::Result<T> {
    serde_json::from_slice(body).map_err(|error| errors::not_a_json_object(&error.to_string()))
}
