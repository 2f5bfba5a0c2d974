//! The query string.

use std::marker::PhantomData;

use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use jishi_kernel::Error;
use jishi_server::problem::Failure;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use utoipa::IntoParams;

use crate::operation::{Input, Operation};
use crate::{Result, errors};

/// The query string, read like a JSON object of strings.
pub struct Query<T>(pub T);

impl<S: Send + Sync, T: DeserializeOwned> FromRequestParts<S> for Query<T> {
    type Rejection = Failure;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self> {
        let query = serde_json::from_value(query_object(parts)?);
        Ok(Self(query.map_err(|error| errors::unreadable_query(&error.to_string()))?))
    }
}

fn query_object(parts: &Parts) -> Result<Value> {
    let mut object = serde_json::Map::new();
    let pairs = form_urlencoded::parse(parts.uri.query().unwrap_or_default().as_bytes());
    // Clients send `cursor=` for the first page.
    for (name, value) in pairs.filter(|(_, value)| !value.is_empty()) {
        if object.insert(name.to_string(), value.into()).is_some() {
            return Err(Error::invalid(&name, errors::repeated()).into());
        }
    }
    Ok(object.into())
}

impl<T: IntoParams> Input for Query<T> {
    fn describe(operation: &mut Operation) {
        operation.parameters.extend(T::into_params(|| None).iter().map(|parameter| json!(parameter)));
    }
}

/// A query whose names are not all fixed. It is read as a `T`, and `Fixed` describes the fixed ones.
pub struct QueryAs<T, Fixed>(pub T, pub PhantomData<Fixed>);

impl<S: Send + Sync, T: DeserializeOwned, Fixed> FromRequestParts<S> for QueryAs<T, Fixed> {
    type Rejection = Failure;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self> {
        let Query(query) = Query::from_request_parts(parts, state).await?;
        Ok(Self(query, PhantomData))
    }
}

impl<T, Fixed: IntoParams> Input for QueryAs<T, Fixed> {
    fn describe(operation: &mut Operation) {
        Query::<Fixed>::describe(operation);
    }
}
