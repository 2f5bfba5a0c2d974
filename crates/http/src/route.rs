//! A handler with its policy and its OpenAPI operation. `#[route]` makes one, and its options are the methods here.

use std::sync::Arc;

use axum::handler::Handler;
use axum::http::header::CACHE_CONTROL;
use axum::http::{HeaderValue, Method};
use axum::response::Response;
use futures_util::FutureExt;
use futures_util::future::BoxFuture;
pub use jishi_http_macros::route;
use jishi_platform::traffic::RateClass;
use jishi_server::Server;
use jishi_server::routing::Endpoint;
use serde_json::json;

use crate::operation::Operation;
use crate::policy::Policy;

pub struct Route {
    pub endpoint: Endpoint,
    pub policy: Policy,
    pub operation: Operation,
}

/// Puts routes under one heading of the document.
pub fn tagged<const COUNT: usize>(tag: &'static str, routes: [fn() -> Route; COUNT]) -> Vec<Route> {
    let tagged = routes.into_iter().map(|declare| {
        let mut route = declare();
        route.operation.tag = tag;
        route
    });
    tagged.collect()
}

impl Route {
    pub fn new<T>(
        method: Method,
        operation: Operation,
        handler: impl Handler<T, Arc<Server>, Future = BoxFuture<'static, Response>>,
    ) -> Self {
        Self::with_default_policy(Endpoint::new(method, operation.path, handler), operation)
    }

    fn with_default_policy(endpoint: Endpoint, operation: Operation) -> Self {
        let policy = Policy {
            refuses_query: !operation.has_parameter_in("query"),
            refuses_body: operation.request_body.is_none(),
            ..Policy::by_default(&endpoint.method, operation.path)
        };
        Self { endpoint, policy, operation }
    }

    /// For a `POST` that changes nothing. It is open in maintenance, and does not count against the rate of writes.
    pub fn read_only(mut self) -> Self {
        self.policy.is_write = false;
        if self.policy.rate_class == RateClass::Write {
            self.policy.rate_class = RateClass::Read;
        }
        self
    }

    /// For a write that keeps people signed in or ends the maintenance, or that a migration needs and no import
    /// overwrites.
    pub fn open_in_maintenance(mut self) -> Self {
        self.policy.is_open_in_maintenance = true;
        self
    }

    /// Its requests may use the reserve of each budget, as any call of a service may.
    pub fn order_priority(mut self) -> Self {
        self.policy.has_order_priority = true;
        self
    }

    /// It is exempt from rates and budgets, so that an overloaded instance can still be monitored.
    pub fn probe(mut self) -> Self {
        self.policy.is_probe = true;
        self.policy.refuses_body = false;
        self.ignores_query()
    }

    /// For a URL to which CDNs and image components add parameters of their own.
    pub fn ignores_query(mut self) -> Self {
        self.policy.refuses_query = false;
        self
    }

    /// No cache may keep a reply unless the handler allows it. That includes the handler's refusals.
    pub fn no_store_by_default(mut self) -> Self {
        let forbid_storing = |mut response: Response| {
            response.headers_mut().entry(CACHE_CONTROL).or_insert(HeaderValue::from_static("no-store"));
            response
        };
        let handler = self.endpoint.handler;
        self.endpoint.handler =
            Box::new(move |request, server| handler(request, server).map(forbid_storing).boxed());
        self
    }

    /// Says more about the successful reply than its type does.
    pub fn returns(self, description: &str) -> Self {
        let status = *self.operation.responses.keys().next().expect("each return type has a reply");
        self.returns_status(status, description)
    }

    /// Like [`Self::returns`], for a return type with several statuses.
    pub fn returns_status(mut self, status: u16, description: &str) -> Self {
        let reply = self.operation.responses.get_mut(&status).expect("the return type has this status");
        reply["description"] = json!(description);
        self
    }

    /// Documents a refusal of the use case. Those that follow from the handler's arguments are added anyway.
    pub fn refuses(mut self, status: u16, description: &str) -> Self {
        self.operation.responses.insert(status, json!({"description": description}));
        self
    }

    /// Replaces the description and the default of a parameter, such as `limit`, whose type several routes share.
    pub fn parameter(mut self, name: &str, description: &str) -> Self {
        for parameter in self.operation.parameters.iter_mut().filter(|parameter| parameter["name"] == name) {
            parameter["description"] = json!(description);
            if let Some(schema) = parameter["schema"].as_object_mut() {
                schema.remove("default");
            }
        }
        self
    }
}
