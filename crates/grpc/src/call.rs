//! What every call goes through, and the translation between messages and the use cases' JSON shapes.

use std::sync::LazyLock;
use std::time::Instant;

use jishi_app::AllowedStatus;
use jishi_kernel::input::FromJson;
use jishi_kernel::{Actor, Error, Result};
use jishi_platform::metrics::{Histogram, SECONDS};
use jishi_platform::request;
use jishi_server::headers::{REQUEST_ID, bearer_token};
use jishi_server::{codes, language};
use prost::{Message, Name};
use prost_reflect::{DescriptorPool, DeserializeOptions, DynamicMessage};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use tonic::{Request, Response, Status};

use crate::admission::Refusal;
use crate::api::Api;
use crate::{DESCRIPTORS, status};

static POOL: LazyLock<DescriptorPool> =
    LazyLock::new(|| DescriptorPool::decode(DESCRIPTORS).expect("the build made the descriptors"));

pub struct Call<T> {
    pub actor: Actor,
    pub token: String,
    pub request: T,
}

impl Api {
    /// Authenticates, times and logs a call, and gives its reply the request id.
    pub async fn call<T: Name, R, F: Future<Output = Result<R>>>(
        &self,
        request: Request<T>,
        work: impl FnOnce(Call<T>) -> F,
    ) -> std::result::Result<Response<R>, Status> {
        let mut reply = Box::pin(self.answer(request, work)).await;
        if let Some(Ok(id)) = request::id().map(|id| id.parse()) {
            reply
                .as_mut()
                .map_or_else(Status::metadata_mut, Response::metadata_mut)
                .insert(REQUEST_ID.as_str(), id);
        }
        reply
    }

    async fn answer<T: Name, R, F: Future<Output = Result<R>>>(
        &self,
        request: Request<T>,
        work: impl FnOnce(Call<T>) -> F,
    ) -> std::result::Result<Response<R>, Status> {
        let started = Instant::now();
        let (metadata, extensions, request) = request.into_parts();
        let method = T::NAME.trim_end_matches("Request");
        let outcome = async {
            if let Some(Refusal(error)) = extensions.get() {
                return Err(error.clone());
            }
            let headers = metadata.into_headers();
            let token = bearer_token(&headers)?.to_owned();
            let address = request::client_address();
            let call_permit = self.app.keys.acquire_permit(&token).await?;
            let actor = Actor {
                caller: self.app.authenticate(&token, address, AllowedStatus::Active).await?,
                address,
            };
            let outcome = work(Call { actor, token, request }).await;
            let has_failed =
                outcome.as_ref().is_err_and(|error| codes::is_failure(codes::status_and_code(error).0));
            if let Some(call_permit) = call_permit {
                call_permit.record_outcome(has_failed);
            }
            outcome
        }
        .await;
        let result = outcome.as_ref().map_or_else(|error| codes::status_and_code(error).1, |_| "ok");
        let caller = request::caller().to_string();
        let seconds = started.elapsed().as_secs_f64();
        let labels = [("method", method), ("result", result), ("caller", &caller)];
        let metrics = &self.app.platform.metrics;
        metrics
            .histogram("grpc_request_seconds", "Time to answer", &labels, || Histogram::new(SECONDS))
            .observe(seconds);
        if self.app.settings.has_access_log {
            let ms = (seconds * 1e4).round() / 10.0;
            tracing::info!(request_id = request::id(), method, result, caller, ms, "answered");
        }
        outcome.map(Response::new).map_err(|error| status::of(&error, language::current()))
    }
}

pub fn id<T: FromJson>(field: &str, raw: i64) -> Result<T> {
    T::from_json(raw.to_string().into()).map_err(|invalid| Error::invalid(field, invalid))
}

/// Proto3 has no null, so an empty text counts as absent.
pub fn given(text: String) -> Option<String> {
    Some(text).filter(|text| !text.is_empty())
}

pub fn request<T: DeserializeOwned>(json: Value) -> Result<T> {
    serde_json::from_value(json).map_err(Error::internal)
}

/// Our JSON is proto3's JSON for the same names. A test checks that the messages lack none of them.
pub fn message<M: Message + Name + Default>(reply: &impl Serialize) -> Result<M> {
    let descriptor = POOL
        .get_message_by_name(&M::full_name())
        .ok_or_else(|| Error::internal("a message has no descriptor"))?;
    let json = serde_json::to_value(reply).map_err(Error::internal)?;
    let options = DeserializeOptions::new().deny_unknown_fields(false);
    let dynamic =
        DynamicMessage::deserialize_with_options(descriptor, json, &options).map_err(Error::internal)?;
    dynamic.transcode_to().map_err(Error::internal)
}
