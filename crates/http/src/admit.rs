//! What is turned away before its handler: more than the instance can take, writes during maintenance, and
//! services past their quota or cut off.

use std::sync::Arc;

use axum::extract::Request;
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use jishi_accounts::keys::Keys;
use jishi_kernel::Error;
use jishi_platform::fair::Priority;
use jishi_platform::request;
use jishi_platform::traffic::Class;
use jishi_server::headers::bearer_token;
use jishi_server::load::PROBES;
use jishi_server::{Server, codes};

use super::Result;
use super::unknown_fields::{has_unread_input, refuse_unread_fields};

const CONSOLE: &str = "/console";
/// Placing an order and asking for its outcome may use the reserve of each budget. So may any call of a service.
const ORDER_ROUTES: [&str; 2] = ["/v1/sales/{id}/orders", "/v1/orders/{id}"];
const READS_BY_POST: [&str; 3] =
    ["/v1/members/batch-get", "/v1/admin/accounts/lookup", "/v1/admin/words/check"];
/// What keeps people signed in or able to end the maintenance, and paths that name no route.
const OPEN_IN_MAINTENANCE: [&str; 5] =
    ["/v1/auth/refresh", "/v1/auth/revoke", "/v1/auth/operator-session", "/v1/admin/maintenance", "unknown"];
/// What a migration needs, and no import overwrites.
const OPEN_BELOW: [&str; 3] = ["/v1/admin/sinks", "/v1/admin/service-keys", "/v1/admin/members/{id}/erasure"];

fn is_open_in_maintenance(route: &str) -> bool {
    // The console decides for each form.
    route.starts_with(CONSOLE)
        || OPEN_IN_MAINTENANCE.contains(&route)
        || OPEN_BELOW.iter().any(|open| route.starts_with(open))
}

pub async fn admit(app: &Server, route: &str, request: Request, next: Next) -> Response {
    try_admit(app, route, request, next).await.unwrap_or_else(IntoResponse::into_response)
}

async fn try_admit(app: &Server, route: &str, request: Request, next: Next) -> Result<Response> {
    let has_body = !request.method().is_safe();
    let is_write = has_body && !READS_BY_POST.contains(&route);
    let class = match is_write {
        _ if route.starts_with("/v1/admin/") || route.starts_with(CONSOLE) => Class::Administration,
        true => Class::Write,
        false => Class::Read,
    };
    if ORDER_ROUTES.contains(&route) {
        request::set_claimant(request::claimant().at_least(Priority::Order));
    }
    let (parts, body) = request.into_parts();
    let mut ticket = if PROBES.contains(&route) { None } else { Some(app.enter(class, &parts).await?) };
    let mut request = Request::from_parts(parts, body);
    // The body's reader adds to it, and the request is gone by the time that it is answered.
    let shared_ticket = ticket.take_if(|_| has_body).map(Arc::new);
    if let Some(ticket) = &shared_ticket {
        request.extensions_mut().insert(ticket.clone());
    }
    if is_write && !is_open_in_maintenance(route) {
        app.maintenance.require_writable()?;
    }
    let key = bearer_token(request.headers()).ok().filter(|token| Keys::has_form_of_key(token));
    let admission = match key {
        // Boxed, so that members' requests do not pay for moving its large state.
        Some(key) => match Box::pin(app.keys.admit(key)).await {
            // Left to the route, which may need no token.
            Err(Error::Unauthenticated(_)) => None,
            admitted => admitted?,
        },
        None => None,
    };
    let mut response = match has_unread_input(route, &request) {
        true => match Box::pin(refuse_unread_fields(app, route, request)).await {
            Ok(request) => next.run(request).await,
            Err(refusal) => refusal.into_response(),
        },
        false => next.run(request).await,
    };
    admission.into_iter().for_each(|admission| admission.conclude(codes::is_failure(response.status())));
    if !is_write && !PROBES.contains(&route) {
        app.load.reserve_reply(&mut response)?;
    }
    Ok(response)
}
