//! What is left of an HTTP/1 request's body when its reply is ready, as after a 401.
//!
//! The connection can serve another request only if the rest is read. HTTP/2 simply ends the one stream.

use std::pin::Pin;
use std::task::{Context, Poll, ready};
use std::time::Duration;

use axum::body::Body;
use axum::extract::Request;
use axum::http::Version;
use axum::http::header::EXPECT;
use bytes::Bytes;
use futures_util::StreamExt;
use hyper::body::{Body as HttpBody, Frame, Incoming, SizeHint};
use tokio::sync::oneshot;

use super::chunks::{self, MIN_CHUNK_BYTES};

/// Discarding a remainder that is this small, and arrives this soon, costs less than a new connection.
const MAX_DRAINED_BYTES: usize = 128 * 1024;
const BODY_DRAIN_TIMEOUT: Duration = Duration::from_millis(250);

pub struct UnreadBody {
    rest: oneshot::Receiver<Incoming>,
    /// Such a client sends its body only when it is asked to, and reading would ask.
    awaits_continue: bool,
}

/// A body that is sent back to its connection if it is dropped before its end.
struct WatchedBody(Option<(Incoming, oneshot::Sender<Incoming>)>);

pub fn watch(request: Request<Incoming>) -> (Request, Option<UnreadBody>) {
    if request.body().is_end_stream() {
        return (request.map(|_| Body::empty()), None);
    }
    if request.version() >= Version::HTTP_2 {
        return (request.map(Body::new), None);
    }
    let (sender, rest) = oneshot::channel();
    let unread = UnreadBody { rest, awaits_continue: request.headers().contains_key(EXPECT) };
    (request.map(|body| chunks::paced(Body::new(WatchedBody(Some((body, sender)))))), Some(unread))
}

impl UnreadBody {
    /// Discards a short rest, and returns whether the body has now been read to its end.
    pub async fn drain(mut self) -> bool {
        let rest = match self.rest.try_recv() {
            Ok(rest) => rest,
            Err(oneshot::error::TryRecvError::Closed) => return true,
            // A task still holds the body.
            Err(oneshot::error::TryRecvError::Empty) => return false,
        };
        if self.awaits_continue || rest.size_hint().lower() > MAX_DRAINED_BYTES as u64 {
            return false;
        }
        let draining = async {
            let mut chunks = Body::new(rest).into_data_stream();
            let mut drained = 0;
            while drained <= MAX_DRAINED_BYTES {
                match chunks.next().await {
                    Some(Ok(chunk)) => drained += chunk.len().max(MIN_CHUNK_BYTES),
                    Some(Err(_)) => return false,
                    None => return true,
                }
            }
            false
        };
        // Boxed, so that a request that was read whole does not pay for moving its large state.
        Box::pin(tokio::time::timeout(BODY_DRAIN_TIMEOUT, draining)).await.unwrap_or(false)
    }
}

impl HttpBody for WatchedBody {
    type Data = Bytes;
    type Error = hyper::Error;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
    ) -> Poll<Option<hyper::Result<Frame<Bytes>>>> {
        let Some((body, _)) = &mut self.0 else { return Poll::Ready(None) };
        let frame = ready!(Pin::new(&mut *body).poll_frame(cx));
        if frame.is_none() || body.is_end_stream() {
            self.0 = None;
        }
        Poll::Ready(frame)
    }

    fn is_end_stream(&self) -> bool {
        self.0.is_none()
    }

    fn size_hint(&self) -> SizeHint {
        self.0.as_ref().map_or_else(|| SizeHint::with_exact(0), |(body, _)| body.size_hint())
    }
}

impl Drop for WatchedBody {
    fn drop(&mut self) {
        if let Some((body, sender)) = self.0.take() {
            let _ = sender.send(body);
        }
    }
}
