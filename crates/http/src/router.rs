//! Finds what answers a request's path.

use std::collections::BTreeMap;
use std::convert::Infallible;
use std::sync::Arc;

use axum::extract::Request;
use axum::response::Response;
use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use jishi_server::routing::{Dispatcher, Endpoint};
use jishi_server::{Server, cors};
use tower::{Layer, Service, service_fn};
use tower_http::cors::CorsLayer;

use crate::policy::Policy;
use crate::resource::Resource;
use crate::route::Route;
use crate::{openapi, routes};

struct Router {
    api: Arc<Api>,
    resources: matchit::Router<Resource>,
    /// gRPC and the documents, which libraries serve.
    others: axum::Router,
}

/// What all resources share.
struct Api {
    server: Arc<Server>,
    cors: Option<CorsLayer>,
}

/// The API and its documents, beside `grpc`. The console's `pages` are admitted, timed and logged like the API's routes.
pub fn router(server: &Arc<Server>, pages: Vec<Endpoint>, grpc: axum::Router) -> Arc<dyn Dispatcher> {
    let mut by_template: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for Route { endpoint, policy, .. } in routes::all() {
        by_template.entry(endpoint.template.clone()).or_default().push((endpoint, policy));
    }
    for page in pages {
        let policy = Policy::outside_api(&page.method, &page.template);
        by_template.entry(page.template.clone()).or_default().push((page, policy));
    }
    let mut resources = matchit::Router::new();
    for (template, endpoints) in by_template {
        let inserted = resources.insert(template.clone(), Resource::new(template, endpoints));
        inserted.expect("no two templates match the same paths");
    }

    let cors = server.settings.cors_origins.clone().map(cors::layer);
    let api = Arc::new(Api { server: server.clone(), cors });
    let answer_unknown = {
        let api = api.clone();
        let unknown = Arc::new(Resource::unknown());
        move |request: Request| async move { api.answer(&unknown, request).await }
    };
    let others = grpc.merge(openapi::pages(server.clone())).fallback(answer_unknown);
    Arc::new(Router { api, resources, others })
}

impl Dispatcher for Router {
    fn dispatch(&self, request: Request) -> BoxFuture<'_, Response> {
        match self.resources.at(request.uri().path()).map(|found| found.value) {
            Ok(resource) => self.api.answer(resource, request),
            Err(_) => self.others.clone().call(request).map(|Ok(response)| response).boxed(),
        }
    }
}

impl Api {
    fn answer<'a>(&'a self, resource: &'a Resource, request: Request) -> BoxFuture<'a, Response> {
        let answer = move |request| resource.answer(&self.server, request).boxed();
        let Some(cors) = &self.cors else { return answer(request) };
        let service = service_fn(move |request| answer(request).map(Ok::<_, Infallible>));
        cors.layer(service).call(request).map(|Ok(response)| response).boxed()
    }
}

/// The OpenAPI document.
pub fn document() -> serde_json::Value {
    openapi::build(&routes::all())
}

/// The names that two different types have in the document. A test checks that there are none.
pub fn clashing_schema_names() -> Vec<String> {
    Vec::from_iter(openapi::Schemas::of(&routes::all()).clashes)
}
