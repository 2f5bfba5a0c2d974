//! Replies that their clients have not read yet. They count against a budget, and are dropped if they stall.
//!
//! hyper gets a reply in pieces, and frees each once it is in the socket. So the pieces keep the reply's part of
//! the budget for exactly as long as its memory lives, and freeing one is the sign that the client reads.

use std::ops::ControlFlow;
use std::pin::Pin;
use std::sync::atomic::{AtomicU32, AtomicUsize, Ordering};
use std::sync::{Arc, Weak};
use std::task::{Context, Poll, ready};
use std::time::Duration;

use axum::body::Body;
use axum::response::Response;
use bytes::Bytes;
use futures_util::future::AbortHandle;
use hyper::body::{Body as HttpBody, Frame, SizeHint};
use jishi_kernel::Result;
use jishi_platform::fair::{Requester, Reservation};
use jishi_platform::request;
use parking_lot::Mutex;

use super::streams;
use crate::load::{self, Load, SMALL_REPLY_BYTES};

const PIECE_BYTES: usize = 32 * 1024;

/// The unsent replies of one connection.
#[derive(Default)]
pub struct UnsentReplies(Mutex<Vec<Weak<UnsentReply>>>);

struct UnsentReply {
    reservation: Mutex<Reservation>,
    /// The size of the pieces that hyper has not sent yet.
    queued_bytes: AtomicUsize,
    /// How many checks have found it waiting since a piece was last sent.
    stalled_checks: AtomicU32,
    /// `None` on HTTP/1.
    stream: Option<AbortHandle>,
}

impl UnsentReplies {
    /// Fails if the caller has no room left, not even for a refusal.
    pub fn count(&self, load: &Load, response: &mut Response) -> Result<()> {
        let stream = streams::current();
        let body = response.body();
        let is_small = body.size_hint().exact().is_some_and(|size| size <= SMALL_REPLY_BYTES as u64);
        // An HTTP/1 connection has one reply at a time, so the bound on connections covers its small ones.
        if body.is_end_stream() || (is_small && stream.is_none()) {
            return Ok(());
        }
        let unsent = Arc::new(UnsentReply {
            reservation: Mutex::new(load.reservation_for_reply(response)?),
            queued_bytes: AtomicUsize::new(0),
            stalled_checks: AtomicU32::new(0),
            stream,
        });
        let mut replies = self.0.lock();
        if replies.len() == replies.capacity() {
            replies.retain(|reply| reply.strong_count() > 0);
        }
        replies.push(Arc::downgrade(&unsent));
        let counted_bytes = load::expected_bytes(response);
        let requester = request::requester();
        let body = std::mem::take(response.body_mut());
        *response.body_mut() =
            Body::new(CountedBody { body, chunk: Bytes::new(), counted_bytes, requester, unsent });
        Ok(())
    }

    pub fn is_empty(&self) -> bool {
        self.0.lock().iter().all(|reply| reply.strong_count() == 0)
    }

    /// Call it once in each `interval`. It breaks if only closing the connection frees a stalled reply.
    pub fn drop_stalled(&self, interval: Duration, max_stall: Duration) -> ControlFlow<()> {
        let mut replies = self.0.lock();
        replies.retain(|reply| reply.strong_count() > 0);
        for reply in replies.iter().filter_map(Weak::upgrade) {
            // The client is waiting for the server, as on an idle stream of events.
            if reply.queued_bytes.load(Ordering::Relaxed) == 0 {
                continue;
            }
            if interval * reply.stalled_checks.fetch_add(1, Ordering::Relaxed) < max_stall {
                continue;
            }
            match &reply.stream {
                Some(stream) if !stream.is_aborted() => stream.abort(),
                _ => return ControlFlow::Break(()),
            }
        }
        ControlFlow::Continue(())
    }
}

struct CountedBody {
    body: Body,
    /// What is left of the body's last chunk.
    chunk: Bytes,
    /// What the reservation covers. A stream may need more later.
    counted_bytes: usize,
    requester: Requester,
    unsent: Arc<UnsentReply>,
}

impl CountedBody {
    fn start_chunk(&mut self, chunk: Bytes) -> Result<()> {
        let needed = self.unsent.queued_bytes.load(Ordering::Relaxed) + chunk.len();
        if needed > self.counted_bytes {
            self.unsent.reservation.lock().grow_as(self.requester, needed - self.counted_bytes)?;
            self.counted_bytes = needed;
        }
        self.chunk = chunk;
        Ok(())
    }

    fn next_piece(&mut self) -> Bytes {
        let bytes = if self.chunk.len() > PIECE_BYTES {
            self.chunk.split_to(PIECE_BYTES)
        } else {
            std::mem::take(&mut self.chunk)
        };
        self.unsent.queued_bytes.fetch_add(bytes.len(), Ordering::Relaxed);
        Bytes::from_owner(Piece { bytes, unsent: self.unsent.clone() })
    }
}

impl HttpBody for CountedBody {
    type Data = Bytes;
    type Error = axum::Error;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
    ) -> Poll<Option<std::result::Result<Frame<Bytes>, axum::Error>>> {
        while self.chunk.is_empty() {
            let Some(frame) = ready!(Pin::new(&mut self.body).poll_frame(cx)?) else {
                return Poll::Ready(None);
            };
            match frame.into_data() {
                Ok(chunk) => self.start_chunk(chunk).map_err(axum::Error::new)?,
                Err(trailers) => return Poll::Ready(Some(Ok(trailers))),
            }
        }
        Poll::Ready(Some(Ok(Frame::data(self.next_piece()))))
    }

    fn is_end_stream(&self) -> bool {
        self.chunk.is_empty() && self.body.is_end_stream()
    }

    fn size_hint(&self) -> SizeHint {
        match self.body.size_hint().exact() {
            Some(size) => SizeHint::with_exact(size + self.chunk.len() as u64),
            None => SizeHint::new(),
        }
    }
}

struct Piece {
    bytes: Bytes,
    unsent: Arc<UnsentReply>,
}

impl AsRef<[u8]> for Piece {
    fn as_ref(&self) -> &[u8] {
        &self.bytes
    }
}

impl Drop for Piece {
    fn drop(&mut self) {
        self.unsent.queued_bytes.fetch_sub(self.bytes.len(), Ordering::Relaxed);
        self.unsent.stalled_checks.store(0, Ordering::Relaxed);
    }
}
