//! Refuses requests before their handler: those that the instance has no room for, writes during maintenance, and
//! calls of a service that is past its quota or whose circuit breaker is open.

use std::sync::Arc;

use axum::http::request::Parts;
use axum::response::{IntoResponse, Response};
use jishi_accounts::keys::{CallPermit, Keys};
use jishi_kernel::Error;
use jishi_platform::fair::Priority;
use jishi_platform::request;
use jishi_server::headers::optional_bearer_token;
use jishi_server::load::RequestPermit;
use jishi_server::problem::Failure;
use jishi_server::{Server, codes};

use crate::Result;
use crate::policy::Policy;

/// What an admitted request holds until its reply is made.
pub struct Admission {
    policy: Policy,
    _permit: Option<RequestPermit>,
    /// In the place of that, if the body's reader adds to it.
    _shared_permit: Option<Arc<RequestPermit>>,
    call_permit: Option<CallPermit>,
}

pub async fn admit(app: &Server, policy: Policy, parts: &mut Parts, has_body: bool) -> Result<Admission> {
    if policy.has_order_priority {
        request::set_requester(request::requester().at_least(Priority::Order));
    }
    let mut permit =
        if policy.is_probe { None } else { Some(app.acquire_permit(policy.rate_class, parts).await?) };
    let shared_permit = permit.take_if(|_| has_body && !parts.method.is_safe()).map(Arc::new);
    if let Some(permit) = &shared_permit {
        parts.extensions.insert(permit.clone());
    }
    if policy.is_write && !policy.is_open_in_maintenance {
        app.maintenance.require_writable()?;
    }
    let key = optional_bearer_token(&parts.headers).filter(|token| Keys::has_form_of_key(token));
    let call_permit = match key {
        Some(key) => match app.keys.acquire_permit(key).await {
            // The route decides, since it may need no token.
            Err(Error::Unauthenticated(_)) => None,
            admitted => admitted?,
        },
        None => None,
    };
    Ok(Admission { policy, _permit: permit, _shared_permit: shared_permit, call_permit })
}

impl Admission {
    /// Tells a service's breaker how the call went. The reply to a read becomes a refusal if there is no room for it.
    pub fn finish(self, app: &Server, response: &mut Response) {
        if let Some(call_permit) = self.call_permit {
            call_permit.record_outcome(codes::is_failure(response.status()));
        }
        if !self.policy.is_write
            && !self.policy.is_probe
            && let Err(refusal) = app.load.reserve_reply(response)
        {
            *response = Failure(refusal).into_response();
        }
    }
}
