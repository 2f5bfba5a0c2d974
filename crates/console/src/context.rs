//! What a page knows about the request that it answers.

use std::ops::Deref;
use std::sync::Arc;

use jishi_accounts::operators::Operator;
use jishi_app::App;
use jishi_kernel::{Actor, Caller, Id, Permission, Result};
use jishi_platform::idempotency::Idempotency;
use jishi_server::Server;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::browser::Browser;
use crate::errors;
use crate::form::{Refusal, request};
use crate::route::Route;
use crate::traffic::Traffic;

const PAGE_SIZE: &str = "50";

pub struct Context {
    pub server: Arc<Server>,
    pub traffic: Arc<Traffic>,
    pub browser: Arc<Browser>,
    pub actor: Actor,
    pub operator: Operator,
    pub route: &'static Route,
    pub all_routes: &'static [Route],
    /// The variable part of the path, if it has one.
    pub path_parameter: String,
    /// Set while the page is built only to find the action of this form.
    pub sent_form_id: Option<String>,
    /// Made from the nonce of the form that was sent, for a use case that creates something.
    pub idempotency: Idempotency,
    pub refusal: Option<Refusal>,
}

impl Deref for Context {
    type Target = App;

    fn deref(&self) -> &App {
        &self.server
    }
}

impl Context {
    pub fn caller(&self) -> &Caller {
        &self.actor.caller
    }

    pub fn may(&self, permission: Permission) -> bool {
        self.actor.caller.may(permission)
    }

    /// `path` is written as it is in the list of routes, such as `/shops/{id}`.
    pub fn may_open(&self, path: &str) -> bool {
        self.all_routes.iter().any(|route| route.path == path && route.access.check(self.caller()).is_ok())
    }

    /// If so, the page that is being built will not be shown.
    pub fn is_handling_form(&self) -> bool {
        self.sent_form_id.is_some()
    }

    /// The id of the row whose form, named `ACTION-ID`, was sent. Newer rows may have pushed it off the page.
    pub fn sent_row_id<T: Id>(&self, action: &str) -> Option<T> {
        T::parse(self.sent_form_id.as_ref()?.strip_prefix(action)?.strip_prefix('-')?)
    }

    pub fn path_id<T: Id>(&self) -> Result<T> {
        T::parse(&self.path_parameter).ok_or_else(errors::no_id)
    }

    /// The query for the page of a list that the URL asks for.
    pub fn page_query<Q: DeserializeOwned>(&self) -> Result<Q> {
        self.page_query_with(json!({}))
    }

    pub fn page_query_with<Q: DeserializeOwned>(&self, mut filter: Value) -> Result<Q> {
        filter["limit"] = PAGE_SIZE.into();
        let cursor = self.browser.query.get("cursor");
        if !cursor.is_empty() {
            filter["cursor"] = cursor.into();
        }
        request(filter)
    }
}
