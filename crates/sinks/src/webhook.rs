//! Delivering to a URL, one event to a request.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use futures_util::future::join_all;
use jishi_kernel::{Error, Result};
use jishi_platform::Platform;
use jishi_platform::outbound::{Endpoint, Guard, SigningSecret};
use jishi_platform::outbox::CloudEvent;
use serde_json::json;

use crate::model::Sink;
use crate::relay::{Progress, Setback};

const SIDE_BY_SIDE: usize = 16;
/// After this no more requests begin, so that the position is stored often.
const ROUND: Duration = Duration::from_secs(1);
/// For an answer that blames the event: about 3 s.
const ATTEMPTS_IF_REFUSED: i64 = 3;
/// For any other failure: about 17 minutes.
const ATTEMPTS: i64 = 11;

pub struct Webhook {
    endpoint: Endpoint,
    secret: SigningSecret,
}

impl Webhook {
    pub fn open(platform: &Platform, sink: &Sink, guard: &Guard) -> Result<Self> {
        let url = sink.url.as_deref().unwrap_or_default().parse().map_err(Error::internal)?;
        let secret = sink.secret.as_deref().unwrap_or_default().parse().map_err(Error::Internal)?;
        Ok(Self { endpoint: Endpoint::guarded(platform, "webhook", url, guard)?, secret })
    }

    pub async fn send(&self, platform: &Platform, event_id: i64, json: String) -> Result<(), Setback> {
        let (cause, status) =
            match self.endpoint.post_event(&self.secret, event_id, platform.clock.now(), json).await {
                Ok(200..300) => return Ok(()),
                Ok(status @ 300..400) => {
                    (format!("it answered {status}, and redirects are not followed"), status)
                }
                Ok(status) => (format!("it answered {status}"), status),
                Err(error) => (error.to_string(), 0),
            };
        let patience = if matches!(status, 400 | 413 | 422) { ATTEMPTS_IF_REFUSED } else { ATTEMPTS };
        Err(Setback { cause, patience: Some(patience).filter(|_| status != 410), is_gone: status == 410 })
    }

    /// Neighbours of different subjects go side by side.
    pub async fn deliver(&self, platform: &Platform, events: &[&CloudEvent]) -> Progress {
        let (started, mut delivered) = (Instant::now(), 0);
        while delivered < events.len() && started.elapsed() < ROUND {
            let mut subjects = HashSet::new();
            let together = events[delivered..]
                .iter()
                .take(SIDE_BY_SIDE)
                .take_while(|event| subjects.insert(&event.subject));
            let sending: Vec<_> = together
                .map(|event| {
                    self.send(platform, event.id.parse().unwrap_or_default(), json!(event).to_string())
                })
                .collect();
            for outcome in join_all(sending).await {
                match outcome {
                    Ok(()) => delivered += 1,
                    Err(setback) => return (delivered, Some(setback)),
                }
            }
        }
        (delivered, None)
    }
}
