//! Decides when a connection that may use HTTP/2 must pause or close. Unlike HTTP/1, it can send many requests at once.

use std::future::poll_fn;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::task::Poll;

use axum::extract::Request;
use jishi_kernel::Result;
use jishi_platform::fair::{Owner, Reservation};
use tokio::sync::OnceCell;

use super::pacing::ConnectionPacer;
use super::streams::StreamExecutor;
use crate::server::Server;

pub struct Http2Gate {
    app: Arc<Server>,
    pacer: Arc<ConnectionPacer>,
    streams: StreamExecutor,
    peer: Owner,
    /// False until the first request, since the protocol is not known before.
    is_http1: AtomicBool,
    /// Claimed by the first request. A refusal closes the connection.
    slot: OnceCell<Result<Reservation>>,
    /// Whether a stream has missed its turn since the connection last paused.
    has_missed_turn: AtomicBool,
}

impl Http2Gate {
    pub fn new(
        app: &Arc<Server>,
        pacer: &Arc<ConnectionPacer>,
        streams: &StreamExecutor,
        peer: Owner,
    ) -> Self {
        Self {
            app: app.clone(),
            pacer: pacer.clone(),
            streams: streams.clone(),
            peer,
            is_http1: AtomicBool::new(false),
            slot: OnceCell::new(),
            has_missed_turn: AtomicBool::new(false),
        }
    }

    pub fn note_http1(&self) {
        self.is_http1.store(true, Ordering::Relaxed);
    }

    pub fn note_missed_turn(&self) {
        self.has_missed_turn.store(true, Ordering::Relaxed);
    }

    /// A gateway needs none.
    pub fn lacks_slot(&self) -> bool {
        self.peer != Owner::Everyone && !self.slot.get().is_some_and(Result::is_ok)
    }

    /// The requests of a connection share one claim.
    pub async fn claim_slot(&self, request: Request) -> Result<Request> {
        let (parts, body) = request.into_parts();
        self.slot.get_or_init(|| self.app.reserve_http2_connection(&parts)).await;
        self.check_slot()?;
        Ok(Request::from_parts(parts, body))
    }

    fn check_slot(&self) -> Result<()> {
        match self.slot.get() {
            Some(Err(refusal)) => Err(refusal.clone()),
            _ => Ok(()),
        }
    }

    /// It needs no waker, because it matters only when the connection has woken to read or write. One that has just
    /// paused goes on at least once.
    pub fn must_pause(&self, mut has_just_paused: bool) -> impl Future<Output = ()> {
        poll_fn(move |_| {
            if self.is_http1.load(Ordering::Relaxed) {
                return Poll::Pending;
            }
            let must_wait =
                !std::mem::take(&mut has_just_paused) && (self.streams.has_backlog() || self.is_flooding());
            if must_wait || self.check_slot().is_err() { Poll::Ready(()) } else { Poll::Pending }
        })
    }

    /// An error closes the connection.
    pub async fn pause(&self) -> Result<()> {
        self.check_slot()?;
        self.streams.wait_for_room(self.peer).await?;
        if self.is_flooding() {
            self.app.stopping.run_until_cancelled(self.pacer.wait_to_resume(self.peer)).await.transpose()?;
            self.has_missed_turn.store(false, Ordering::Relaxed);
        }
        Ok(())
    }

    /// During a shortage, the other connections of a flooding address pause too. Each could otherwise send 200 requests
    /// that are only refused.
    fn is_flooding(&self) -> bool {
        self.has_missed_turn.load(Ordering::Relaxed)
            || (self.app.load.is_short_of_waiting_streams() && self.pacer.is_pausing(self.peer))
    }
}
