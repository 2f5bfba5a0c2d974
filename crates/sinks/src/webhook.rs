//! Delivering to a URL, one event to a request.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use futures_util::future::join_all;
use jishi_kernel::{Error, Result, boxed};
use jishi_platform::Platform;
use jishi_platform::outbound::{AddressGuard, Endpoint, SigningSecret};
use jishi_platform::outbox::CloudEvent;
use serde_json::json;

use crate::delivery::{DeliveryFailure, Progress};
use crate::model::Sink;

const MAX_CONCURRENT_REQUESTS: usize = 16;
/// After this no more requests begin, so that the position is stored often.
pub const MAX_ROUND_DURATION: Duration = Duration::from_secs(1);
/// For an answer that blames the event: about 3 s.
const MAX_ATTEMPTS_IF_REFUSED: i64 = 3;
/// For any other failure: about 17 minutes.
const MAX_ATTEMPTS: i64 = 11;
const GONE: u16 = 410;

pub struct Webhook {
    endpoint: Endpoint,
    secret: SigningSecret,
}

#[boxed]
impl Webhook {
    pub fn open(platform: &Platform, sink: &Sink, guard: &AddressGuard) -> Result<Self> {
        let url = sink.url.as_deref().unwrap_or_default().parse().map_err(Error::internal)?;
        let secret = sink.secret.as_deref().unwrap_or_default().parse().map_err(Error::Internal)?;
        Ok(Self { endpoint: Endpoint::guarded(platform, "webhook", url, guard)?, secret })
    }

    pub async fn send(
        &self,
        platform: &Platform,
        event_id: i64,
        json: String,
    ) -> Result<(), DeliveryFailure> {
        let sent = self.endpoint.post_event(&self.secret, event_id, platform.clock.now(), json).await;
        let status = sent.map_err(|error| DeliveryFailure {
            cause: error.to_string(),
            max_attempts: Some(MAX_ATTEMPTS),
            is_gone: false,
            blames_event: false,
        })?;
        let cause = match status {
            200..300 => return Ok(()),
            300..400 => format!("it answered {status}, and redirects are not followed"),
            _ => format!("it answered {status}"),
        };
        let blames_event = matches!(status, 400 | 413 | 422);
        let max_attempts = match status {
            GONE => None,
            _ if blames_event => Some(MAX_ATTEMPTS_IF_REFUSED),
            _ => Some(MAX_ATTEMPTS),
        };
        Err(DeliveryFailure { cause, max_attempts, is_gone: status == GONE, blames_event })
    }

    /// Consecutive events of different subjects are sent concurrently.
    pub async fn deliver(&self, platform: &Platform, events: &[&CloudEvent]) -> Progress {
        let started = Instant::now();
        let mut delivered = 0;
        while delivered < events.len() && started.elapsed() < MAX_ROUND_DURATION {
            let mut subjects = HashSet::new();
            let concurrent = events[delivered..]
                .iter()
                .take(MAX_CONCURRENT_REQUESTS)
                .take_while(|event| subjects.insert(&event.subject));
            let sending: Vec<_> = concurrent
                .map(|event| {
                    self.send(platform, event.id.parse().unwrap_or_default(), json!(event).to_string())
                })
                .collect();
            for outcome in join_all(sending).await {
                match outcome {
                    Ok(()) => delivered += 1,
                    Err(failure) => return Progress { delivered, failure: Some(failure) },
                }
            }
        }
        Progress { delivered, failure: None }
    }
}
