//! Refuses requests before their handler: those that the instance has no room for, writes during maintenance, and
//! calls of a service that is past its quota or whose circuit breaker is open.

use std::sync::Arc;

use axum::body::HttpBody;
use axum::extract::Request;
use axum::response::{IntoResponse, Response};
use jishi_accounts::keys::Keys;
use jishi_kernel::Error;
use jishi_platform::fair::Priority;
use jishi_platform::request;
use jishi_server::headers::optional_bearer_token;
use jishi_server::routing::BoxedHandler;
use jishi_server::{Server, codes};

use crate::Result;
use crate::policy::Policy;
use crate::unknown_fields::{has_unread_input, refuse_unread_fields};

pub async fn run_if_admitted(
    app: &Arc<Server>,
    policy: Policy,
    request: Request,
    handler: &BoxedHandler,
) -> Result<Response> {
    let has_body = !request.method().is_safe() && !request.body().is_end_stream();
    if policy.has_order_priority {
        request::set_requester(request::requester().at_least(Priority::Order));
    }
    let (parts, body) = request.into_parts();
    let mut permit =
        if policy.is_probe { None } else { Some(app.acquire_permit(policy.rate_class, &parts).await?) };
    let mut request = Request::from_parts(parts, body);
    // The body's reader adds to the permit, which must also outlive the request.
    let shared_permit = permit.take_if(|_| has_body).map(Arc::new);
    if let Some(permit) = &shared_permit {
        request.extensions_mut().insert(permit.clone());
    }
    if policy.is_write && !policy.is_open_in_maintenance {
        app.maintenance.require_writable()?;
    }
    let key = optional_bearer_token(request.headers()).filter(|token| Keys::has_form_of_key(token));
    let call_permit = match key {
        Some(key) => match app.keys.acquire_permit(key).await {
            // The route decides, since it may need no token.
            Err(Error::Unauthenticated(_)) => None,
            admitted => admitted?,
        },
        None => None,
    };
    let mut response = match has_unread_input(policy, &request) {
        true => match Box::pin(refuse_unread_fields(app, policy, request)).await {
            Ok(request) => handler(request, app.clone()).await,
            Err(refusal) => refusal.into_response(),
        },
        false => handler(request, app.clone()).await,
    };
    if let Some(call_permit) = call_permit {
        call_permit.record_outcome(codes::is_failure(response.status()));
    }
    if !policy.is_write && !policy.is_probe {
        app.load.reserve_reply(&mut response)?;
    }
    Ok(response)
}
