use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use futures_util::stream::{self, BoxStream};
use futures_util::{StreamExt, TryStreamExt};
use jishi_app::Admits;
use jishi_kernel::page::STAFF_MAX_LIMIT;
use jishi_kernel::{Caller, Error, KeyId};
use jishi_platform::outbox::{self, EventPage};
use serde_json::{Value, json};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tonic::{Request, Response, Status};

use super::call::{self, Call, given, message};
use super::v1::event_service_server::EventService;
use super::v1::{StreamEventsRequest, StreamEventsResponse};
use super::{Api, status};

const PAUSE: Duration = Duration::from_millis(250);
/// Each polls the database.
const MAX_STREAMS_OF_A_KEY: usize = 32;

/// Callers without a key share one allowance.
#[derive(Clone, Default)]
pub struct Turns(Arc<Mutex<HashMap<Option<KeyId>, Arc<Semaphore>>>>);

impl Turns {
    fn take(&self, caller: &Caller) -> jishi_kernel::Result<OwnedSemaphorePermit> {
        let key = if let Caller::Service(service) = caller { Some(service.key_id) } else { None };
        let mut by_key = self.0.lock().expect("nothing panics while it is held");
        let turns = by_key.entry(key).or_insert_with(|| Semaphore::new(MAX_STREAMS_OF_A_KEY).into()).clone();
        turns.try_acquire_owned().map_err(|_| Error::Unavailable("this key has too many streams open".into()))
    }
}

impl Api {
    /// The token is checked for each page, so that revoking a key ends its streams.
    async fn events_after(&self, token: &str, cursor: Value) -> jishi_kernel::Result<EventPage> {
        if self.app.stopping.is_cancelled() {
            return Err(Error::Unavailable("this instance is stopping".into()));
        }
        let caller = self.app.authenticate(token, None, Admits::Active).await?;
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
            let turn = self.streams.take(&actor.caller)?;
            let start = stream::iter(messages(&first));
            let later = stream::try_unfold(
                (self.clone(), token, turn, first),
                |(api, token, turn, last)| async move {
                    if (last.items.len() as i64) < STAFF_MAX_LIMIT {
                        tokio::time::sleep(PAUSE).await;
                    }
                    let page = api.events_after(&token, json!(last.next_cursor)).await?;
                    Ok::<_, Error>(Some((stream::iter(messages(&page)), (api, token, turn, page))))
                },
            );
            Ok(start.chain(later.try_flatten()).map_err(|error| status::of(&error)).boxed())
        })
        .await
    }
}
