//! AllowedStatus a call and reads its message before tonic does, which would wait for it without any bound.

use std::sync::Arc;

use axum::body::Body;
use axum::extract::{Request, State};
use axum::middleware::Next;
use axum::response::Response;
use jishi_kernel::{Error, Result};
use jishi_platform::traffic::RateClass;
use jishi_server::body::{MAX_BODY_BYTES, whole_body};
use jishi_server::{Server, language};
use tonic::Status;

use crate::{errors, status};

/// For the requests of the health and reflection services, which hold a name.
pub const MAX_STANDARD_MESSAGE_BYTES: usize = 1024;
/// How the name of a method that only reads starts.
const READ_VERBS: [&str; 4] = ["Get", "BatchGet", "Search", "Stream"];
/// A flag and a length come before each message. These say that it is empty.
const EMPTY_MESSAGE: &[u8] = &[0; 5];

/// A refused call goes on with this and an empty message, so that `Api::call` records it like any other result.
#[derive(Clone)]
pub struct Refusal(pub Error);

pub async fn admit_call(State(app): State<Arc<Server>>, request: Request, next: Next) -> Response {
    let (mut parts, body) = request.into_parts();
    let method = parts.uri.path().rsplit('/').next().unwrap_or_default();
    let class = if READ_VERBS.iter().any(|verb| method.starts_with(verb)) {
        RateClass::Read
    } else {
        RateClass::Write
    };
    let admitted: Result<_> = async {
        let permit = Arc::new(app.acquire_permit(class, &parts).await?);
        let mut reading = Request::from_parts(parts.clone(), body);
        reading.extensions_mut().insert(permit.clone());
        let message = whole_body(reading, &app, EMPTY_MESSAGE.len() + MAX_BODY_BYTES).await?;
        Ok((permit, message))
    }
    .await;
    match admitted {
        Ok((_ticket, message)) => next.run(Request::from_parts(parts, Body::from(message))).await,
        // tonic itself answers a message that is too large with this status.
        Err(Error::TooLarge { .. }) => {
            let message = errors::message_too_large(MAX_BODY_BYTES);
            Status::out_of_range(message.text(language::current())).into_http()
        }
        Err(error) => {
            parts.extensions.insert(Refusal(error));
            next.run(Request::from_parts(parts, Body::from(EMPTY_MESSAGE))).await
        }
    }
}

/// A health check is refused only if its message is late.
pub async fn admit_probe(State(app): State<Arc<Server>>, request: Request, next: Next) -> Response {
    let (parts, body) = request.into_parts();
    let reading = whole_body(Request::new(body), &app, MAX_STANDARD_MESSAGE_BYTES);
    match app.load.wait_unadmitted(reading).await.flatten() {
        Ok(message) => next.run(Request::from_parts(parts, Body::from(message))).await,
        Err(error) => status::of(&error, language::current()).into_http(),
    }
}
