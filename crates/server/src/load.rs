//! Bounds the work under way, for HTTP and gRPC alike, with rates, and the budgets of connections, requests, bodies
//! and replies.

use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use axum::body::HttpBody;
use axum::http::header::CONTENT_TYPE;
use axum::response::Response;
use futures_util::FutureExt;
use jishi_kernel::Result;
use jishi_platform::fair::{Budget, Requester, Reservation};
use jishi_platform::metrics::Counter;
use jishi_platform::traffic::{RateClass, TrafficLimiter};
use jishi_platform::{Platform, request};
use parking_lot::Mutex;

use crate::settings::Capacity;

/// Replies up to this size have a budget of their own, so that large ones leave room for refusals and orders.
pub const SMALL_REPLY_BYTES: usize = 32 * 1024;
/// The memory of a stream's task and buffers.
const REPLY_OVERHEAD_BYTES: usize = 8 * 1024;
const MAX_UNADMITTED_REQUESTS: i64 = 1024;
/// An HTTP/2 connection can hold the memory of so many others: the state of 200 streams, and a window of unread bodies.
const CONNECTIONS_PER_HTTP2_CONNECTION: i64 = 20;
const MIN_HTTP2_CONNECTIONS: i64 = 50;

pub struct Load {
    traffic: TrafficLimiter,
    over_rate: Counter,
    connections: Budget,
    pub(crate) http2_connections: Budget,
    requests: Budget,
    /// Requests that wait before they are admitted, such as for the database to identify the caller.
    unadmitted: Budget,
    /// HTTP/2 requests that wait for their turn.
    waiting_streams: Budget,
    body_bytes: Budget,
    reply_bytes: Budget,
    small_reply_bytes: Budget,
}

/// A connection's place in the budget. If its address has no share left, its first caller's share can pay.
pub struct ConnectionSlot {
    reservation: Mutex<Reservation>,
    is_granted: AtomicBool,
}

/// One request's place in the budgets, until it is dropped.
pub struct RequestPermit {
    pub(crate) request: Reservation,
    body_bytes: Mutex<Option<Reservation>>,
    pub(crate) is_identified: AtomicBool,
}

/// Carries a reply's reservation from [`Load::reserve_reply`] to the connection.
#[derive(Clone)]
struct ReservedReply(Arc<Reservation>);

impl Load {
    pub fn start(platform: &Platform, connections: i64, capacity: Capacity) -> Self {
        let budget = |what, capacity: i64| Budget::new(&platform.metrics, what, capacity as usize);
        let http2_connections = (connections / CONNECTIONS_PER_HTTP2_CONNECTION).max(MIN_HTTP2_CONNECTIONS);
        Self {
            traffic: TrafficLimiter::start(platform, capacity.rates),
            over_rate: Budget::refusals(&platform.metrics, "rate"),
            connections: budget("connections", connections),
            http2_connections: budget("http2_connections", http2_connections),
            requests: budget("requests", capacity.requests),
            unadmitted: budget("unadmitted_requests", MAX_UNADMITTED_REQUESTS),
            waiting_streams: budget("waiting_streams", capacity.requests),
            body_bytes: budget("body_bytes", capacity.body_bytes),
            reply_bytes: budget("reply_bytes", capacity.body_bytes),
            small_reply_bytes: budget("small_reply_bytes", capacity.body_bytes / 4),
        }
    }

    pub fn connection_slot(&self, peer: Requester) -> Arc<ConnectionSlot> {
        let mut reservation = self.connections.empty_reservation();
        let is_granted = reservation.grow_if_allowed(peer, 1);
        Arc::new(ConnectionSlot {
            reservation: Mutex::new(reservation),
            is_granted: AtomicBool::new(is_granted),
        })
    }

    /// Counts a request against its rate. The permit holds no place among the requests yet.
    pub(crate) fn permit(&self, class: RateClass) -> Result<RequestPermit> {
        self.traffic.try_acquire(class).inspect_err(|_| _ = self.over_rate.inc())?;
        Ok(RequestPermit {
            request: self.requests.empty_reservation(),
            body_bytes: Mutex::new(None),
            is_identified: AtomicBool::new(false),
        })
    }

    pub(crate) fn with_body_reservation<T>(
        &self,
        permit: &RequestPermit,
        change: impl FnOnce(&mut Reservation) -> T,
    ) -> T {
        change(permit.body_bytes.lock().get_or_insert_with(|| self.body_bytes.empty_reservation()))
    }

    /// Bounds what a request waits for before it is admitted. Work that is ready at once is never refused.
    pub async fn wait_unadmitted<T>(&self, work: impl Future<Output = T>) -> Result<T> {
        let mut work = pin!(work);
        if let Some(outcome) = work.as_mut().now_or_never() {
            return Ok(outcome);
        }
        let _waiting = self.unadmitted.reserve(1)?;
        Ok(work.await)
    }

    pub(crate) fn reserve_waiting_stream(&self) -> Result<Reservation> {
        self.waiting_streams.reserve(1)
    }

    /// Reserves room for the reply to a read, while the reply can still be replaced with a refusal.
    pub fn reserve_reply(&self, response: &mut Response) -> Result<()> {
        if is_large(response) {
            let reservation = self.reply_bytes.reserve(expected_bytes(response) + REPLY_OVERHEAD_BYTES)?;
            response.extensions_mut().insert(ReservedReply(Arc::new(reservation)));
        }
        Ok(())
    }

    /// Takes room for a reply that is about to be sent. It may report a committed write, so either budget will do.
    pub fn reservation_for_reply(&self, response: &mut Response) -> Result<Reservation> {
        let reserved = response.extensions_mut().remove::<ReservedReply>();
        if let Some(reservation) =
            reserved.and_then(|ReservedReply(reservation)| Arc::into_inner(reservation))
        {
            return Ok(reservation);
        }
        let bytes = expected_bytes(response) + REPLY_OVERHEAD_BYTES;
        if is_large(response) {
            let mut reservation = self.reply_bytes.empty_reservation();
            if reservation.grow_if_allowed(request::requester(), bytes) {
                return Ok(reservation);
            }
        }
        self.small_reply_bytes.reserve(bytes)
    }

    /// Dropping stalled replies this early ends a shortage for good.
    pub fn is_short_of_replies(&self) -> bool {
        is_half_used(&self.reply_bytes) || is_half_used(&self.small_reply_bytes)
    }

    pub(crate) fn is_short_of_waiting_streams(&self) -> bool {
        is_half_used(&self.waiting_streams)
    }
}

fn is_half_used(budget: &Budget) -> bool {
    budget.used() > budget.capacity() / 2
}

/// The memory that a reply's body takes, as far as that is known before it is sent.
pub fn expected_bytes(response: &Response) -> usize {
    match response.body().size_hint().exact() {
        Some(size) => size as usize,
        None if is_grpc(response) => 0,
        None => SMALL_REPLY_BYTES + 1,
    }
}

fn is_large(response: &Response) -> bool {
    expected_bytes(response) > SMALL_REPLY_BYTES
}

fn is_grpc(response: &Response) -> bool {
    response.headers().get(CONTENT_TYPE).is_some_and(|kind| kind == "application/grpc")
}

impl ConnectionSlot {
    pub fn is_granted(&self) -> bool {
        self.is_granted.load(Ordering::Relaxed)
    }

    pub(crate) fn claim(&self) -> Result<()> {
        let mut reservation = self.reservation.lock();
        if !self.is_granted() {
            reservation.grow(1)?;
            self.is_granted.store(true, Ordering::Relaxed);
        }
        Ok(())
    }
}
