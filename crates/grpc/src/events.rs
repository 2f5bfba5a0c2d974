use std::time::Duration;

use futures_util::stream::{self, BoxStream};
use futures_util::{StreamExt, TryStreamExt};
use jishi_app::AllowedStatus;
use jishi_kernel::Error;
use jishi_kernel::page::STAFF_MAX_LIMIT;
use jishi_platform::outbox::{self, EventPage};
use jishi_server::language;
use serde_json::{Value, json};
use tonic::{Request, Response, Status};

use crate::api::Api;
use crate::call::{self, Call, given, message};
use crate::status;
use crate::v1::event_service_server::EventService;
use crate::v1::{StreamEventsRequest, StreamEventsResponse};

const POLL_INTERVAL: Duration = Duration::from_millis(250);

impl Api {
    /// The token is checked for each page, so that revoking a key ends its streams.
    async fn events_after(&self, token: &str, cursor: Value) -> jishi_kernel::Result<EventPage> {
        if self.app.stopping.is_cancelled() {
            return Err(Error::Unavailable("this instance is stopping".into()));
        }
        let caller = self.app.authenticate(token, None, AllowedStatus::Active).await?;
        let query = call::request(json!({"cursor": cursor, "limit": STAFF_MAX_LIMIT.to_string()}))?;
        outbox::list(&self.app.platform, &caller, query).await
    }
}

fn messages(page: &EventPage) -> Vec<jishi_kernel::Result<StreamEventsResponse>> {
    page.items.iter().map(|event| message(&json!({"event": event, "cursor": event.cursor()}))).collect()
}

#[tonic::async_trait]
impl EventService for Api {
    type StreamEventsStream = BoxStream<'static, Result<StreamEventsResponse, Status>>;

    async fn stream_events(
        &self,
        request: Request<StreamEventsRequest>,
    ) -> Result<Response<Self::StreamEventsStream>, Status> {
        self.call(request, |Call { actor, token, request }| async move {
            let first = self.events_after(&token, json!(given(request.cursor))).await?;
            let permit = self.streams.acquire(&actor.caller)?;
            let start = stream::iter(messages(&first));
            let later = stream::try_unfold(
                (self.clone(), token, permit, first),
                |(api, token, permit, last)| async move {
                    if (last.items.len() as i64) < STAFF_MAX_LIMIT {
                        tokio::time::sleep(POLL_INTERVAL).await;
                    }
                    let page = api.events_after(&token, json!(last.next_cursor)).await?;
                    Ok::<_, Error>(Some((stream::iter(messages(&page)), (api, token, permit, page))))
                },
            );
            // The stream outlives the task-local values of its request.
            let language = language::current();
            Ok(start.chain(later.try_flatten()).map_err(move |error| status::of(&error, language)).boxed())
        })
        .await
    }
}
