//! The endpoints of one template, and the steps that every request takes: admission, its handler, and the metrics.

use std::borrow::Cow;
use std::sync::Arc;
use std::time::Instant;

use axum::body::{Body, HttpBody};
use axum::extract::Request;
use axum::http::Method;
use axum::http::header::{ALLOW, CONTENT_LENGTH};
use axum::response::{IntoResponse, Response};
use futures_util::FutureExt;
use jishi_platform::request;
use jishi_server::Server;
use jishi_server::headers::REQUEST_ID;
use jishi_server::problem::{self, Failure};
use jishi_server::routing::{BoxedHandler, Endpoint};

use crate::admission::admit;
use crate::errors;
use crate::observe::Observer;
use crate::policy::Policy;
use crate::unknown_fields::refuse_unread_fields;

pub struct Resource {
    template: Cow<'static, str>,
    endpoints: Vec<(Endpoint, Policy)>,
    /// Answers the methods that have no endpoint.
    refusal: BoxedHandler,
    observer: Observer,
}

impl Resource {
    pub fn new(template: Cow<'static, str>, endpoints: Vec<(Endpoint, Policy)>) -> Self {
        let names = endpoints.iter().map(|(endpoint, _)| match endpoint.method {
            Method::GET => "GET,HEAD",
            ref method => method.as_str(),
        });
        let allowed = Vec::from_iter(names).join(",");
        let refusal: BoxedHandler = Box::new(move |_, _| {
            let allow = [(ALLOW, allowed.clone())];
            async move { (allow, problem::method_not_allowed()).into_response() }.boxed()
        });
        Self { observer: Observer::new(&template), template, endpoints, refusal }
    }

    /// Stands for every path that matches no template.
    pub fn unknown() -> Self {
        let refusal: BoxedHandler =
            Box::new(|_, _| async { Failure(errors::no_route()).into_response() }.boxed());
        Self { refusal, ..Self::new("unknown".into(), Vec::new()) }
    }

    pub async fn answer(&self, app: &Arc<Server>, request: Request) -> Response {
        let started = Instant::now();
        let method = request.method().clone();
        let (handler, policy) = self.find(&method);
        request::set_template(self.template.clone());
        // The steps borrow the request and the reply, which are large to move.
        let (mut parts, mut body) = request.into_parts();
        let mut response = match admit(app, policy, &mut parts, !body.is_end_stream()).await {
            Ok(admission) => {
                let mut response = match refuse_unread_fields(app, policy, &mut parts, &mut body).await {
                    Ok(()) => handler(Request::from_parts(parts, body), app.clone()).await,
                    Err(refusal) => refusal.into_response(),
                };
                admission.finish(app, &mut response);
                response
            }
            Err(refusal) => refusal.into_response(),
        };

        self.observer.record(app, &method, response.status(), started.elapsed());
        if let Some(id) = request::id_header() {
            response.headers_mut().insert(&REQUEST_ID, id);
        }
        if method == Method::HEAD {
            remove_body(&mut response);
        }
        response
    }

    fn find(&self, method: &Method) -> (&BoxedHandler, Policy) {
        let wanted = if method == Method::HEAD { &Method::GET } else { method };
        match self.endpoints.iter().find(|(endpoint, _)| endpoint.method == wanted) {
            Some((endpoint, policy)) => (&endpoint.handler, *policy),
            None => (&self.refusal, Policy::outside_api(method, &self.template)),
        }
    }
}

fn remove_body(response: &mut Response) {
    let body = std::mem::replace(response.body_mut(), Body::empty());
    if let Some(length) = body.size_hint().exact() {
        response.headers_mut().entry(CONTENT_LENGTH).or_insert(length.into());
    }
}
