//! What stands between a connection and a handler.
//!
//! Handlers are axum's, but its router is not used for them. It clones and boxes each layer for every request, which
//! takes longer than a cached read.

use std::borrow::Cow;
use std::sync::Arc;

use axum::extract::Request;
use axum::handler::Handler;
use axum::http::Method;
use axum::http::request::Parts;
use axum::response::Response;
use futures_util::future::BoxFuture;
use jishi_platform::request;
use percent_encoding::percent_decode;

use crate::server::Server;

/// Answers the requests of every connection.
pub trait Dispatcher: Send + Sync {
    fn dispatch(&self, request: Request) -> BoxFuture<'_, Response>;
}

pub type BoxedHandler = Box<dyn Fn(Request, Arc<Server>) -> BoxFuture<'static, Response> + Send + Sync>;

/// A handler, and the requests that it answers. One for `GET` also answers `HEAD`.
pub struct Endpoint {
    pub method: Method,
    /// Such as `/v1/shops/{id}`.
    pub template: Cow<'static, str>,
    pub handler: BoxedHandler,
}

impl Endpoint {
    pub fn new<T>(
        method: Method,
        template: impl Into<Cow<'static, str>>,
        handler: impl Handler<T, Arc<Server>, Future = BoxFuture<'static, Response>>,
    ) -> Self {
        let handler = Box::new(move |request, server| handler.clone().call(request, server));
        Self { method, template: template.into(), handler }
    }
}

/// The segment of the path that stands at the template's placeholder number `index`, decoded.
pub fn path_parameter(parts: &Parts, index: usize) -> Option<Cow<'_, str>> {
    let template = request::template();
    let mut values =
        segments(&template).zip(segments(parts.uri.path())).filter(|(pattern, _)| pattern.starts_with(b"{"));
    let (_, value) = values.nth(index)?;
    percent_decode(value).decode_utf8().ok()
}

fn segments(path: &str) -> impl Iterator<Item = &[u8]> {
    path.as_bytes().split(|byte| *byte == b'/')
}
