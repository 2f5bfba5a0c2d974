//! Serves the requests of one connection, and closes it if its client is too slow.

use std::net::{IpAddr, SocketAddr};
use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use axum::extract::Request;
use axum::http::header::{ACCEPT_LANGUAGE, CONNECTION};
use axum::http::{HeaderValue, Version};
use axum::response::{IntoResponse, Response};
use futures_util::FutureExt;
use futures_util::future::Either;
use hyper::body::Incoming;
use hyper::service::service_fn;
use hyper_util::rt::TokioIo;
use hyper_util::server::conn::auto::Builder;
use jishi_kernel::Result;
use jishi_platform::fair::{Owner, Requester};
use jishi_platform::request;
use tokio::net::TcpStream;
use tokio::sync::oneshot;
use tokio_util::task::AbortOnDropHandle;

use super::activity::Activity;
use super::http2_gate::Http2Gate;
use super::pacing::ConnectionPacer;
use super::read_turns::{ReadCount, ReadTurns};
use super::socket::{self, Socket};
use super::streams::StreamExecutor;
use super::unread;
use super::unsent::UnsentReplies;
use crate::address;
use crate::headers::{self, REQUEST_ID};
use crate::load::ConnectionSlot;
use crate::problem::Failure;
use crate::routing::Dispatcher;
use crate::server::Server;

const SLOT_CLAIM_TIMEOUT: Duration = Duration::from_secs(1);

/// A gateway's connections carry everyone's requests, so they count against no single address.
fn requester_of_peer(app: &Server, peer: IpAddr) -> Requester {
    let is_gateway = app.settings.trusted_proxies.iter().any(|proxy| proxy.contains(&peer.to_canonical()));
    if is_gateway { Requester::EVERYONE } else { Requester::anonymous(peer) }
}

pub struct Connection {
    app: Arc<Server>,
    dispatcher: Arc<dyn Dispatcher>,
    peer: SocketAddr,
    /// Whose share the connection itself counts against.
    requester: Requester,
    slot: Arc<ConnectionSlot>,
    activity: Activity,
    read_count: ReadCount,
    /// Whether the client may still be sending a request that has been answered.
    has_unread_body: AtomicBool,
    pacer: Arc<ConnectionPacer>,
    http2: Http2Gate,
    replies: UnsentReplies,
}

impl Connection {
    pub fn new(
        app: &Arc<Server>,
        dispatcher: &Arc<dyn Dispatcher>,
        pacer: &Arc<ConnectionPacer>,
        streams: &StreamExecutor,
        peer: SocketAddr,
    ) -> Arc<Self> {
        let requester = requester_of_peer(app, peer.ip());
        Arc::new(Self {
            app: app.clone(),
            dispatcher: dispatcher.clone(),
            peer,
            requester,
            slot: app.load.connection_slot(requester),
            activity: Activity::default(),
            read_count: ReadCount::default(),
            has_unread_body: AtomicBool::new(false),
            pacer: pacer.clone(),
            http2: Http2Gate::new(app, pacer, streams, requester.owner),
            replies: UnsentReplies::default(),
        })
    }

    pub fn has_slot(&self) -> bool {
        self.slot.is_granted()
    }

    /// One without a slot is closed when `evicted` ends, unless it has claimed a slot by then.
    pub async fn run(
        self: Arc<Self>,
        protocols: Arc<Builder<StreamExecutor>>,
        stream: TcpStream,
        evicted: Option<oneshot::Receiver<()>>,
    ) {
        // One without a slot has only a moment to show who is calling, so it does not wait for its address's turn.
        let paced_as = if self.has_slot() { self.requester.owner } else { Owner::Everyone };
        let Ok(_serving) = self.pacer.wait_to_serve(paced_as).await else { return };
        let serving = self.serve(&protocols, stream);
        let Some(evicted) = evicted else { return serving.await };
        tokio::select! {
            biased;
            () = Box::pin(serving) => {}
            () = self.rejected_without_slot(evicted) => {}
        }
    }

    async fn serve(self: &Arc<Self>, protocols: &Builder<StreamExecutor>, stream: TcpStream) {
        let turns = ReadTurns::new(self.app.run_queue.clone(), self.requester, self.read_count.clone());
        let (socket, returned) = Socket::new(stream, turns);
        if !self.serve_requests(protocols, socket).await {
            return;
        }
        if let Ok(stream) = returned.await {
            socket::close_lingering(stream, self.has_unread_body.load(Ordering::Relaxed)).await;
        }
    }

    /// Returns false if the client was cut off.
    async fn serve_requests(self: &Arc<Self>, protocols: &Builder<StreamExecutor>, socket: Socket) -> bool {
        let this = self.clone();
        let service = service_fn(move |request| this.clone().start_answering(request));
        let mut serving = pin!(protocols.serve_connection(TokioIo::new(socket), service));
        // In a task of its own it is polled only when it wakes, and not with each request.
        let this = self.clone();
        let watching = async move { this.app.stopping.run_until_cancelled(this.too_slow()).await };
        let mut watch = AbortOnDropHandle::new(tokio::spawn(watching));
        let mut has_just_paused = false;
        loop {
            tokio::select! {
                biased;
                () = self.http2.must_pause(has_just_paused) => {
                    if self.http2.pause().await.is_err() {
                        return false;
                    }
                    has_just_paused = true;
                }
                _ = &mut serving => return true,
                too_slow = &mut watch => match too_slow {
                    Ok(Some(())) => return false,
                    _ => break,
                },
            }
        }
        serving.as_mut().graceful_shutdown();
        let _ = serving.await;
        true
    }

    /// Returns when the connection must be closed for the client's slowness.
    async fn too_slow(&self) {
        let limits = self.app.settings.limits;
        tokio::time::sleep(limits.client_timeout).await;
        let interval = limits.client_timeout.min(limits.idle_timeout);
        loop {
            let max_stall = if self.app.load.is_short_of_replies() { interval } else { limits.idle_timeout };
            if self.replies.drop_stalled(interval, max_stall).is_break()
                || self.activity.is_abandoned(interval, limits.idle_timeout, !self.replies.is_empty())
            {
                return;
            }
            tokio::time::sleep(interval).await;
        }
    }

    /// Returns when a connection without a slot has had its chance to show who is calling.
    async fn rejected_without_slot(&self, evicted: oneshot::Receiver<()>) {
        let _ = tokio::time::timeout(SLOT_CLAIM_TIMEOUT, evicted).await;
        if self.has_slot() {
            std::future::pending().await
        }
    }

    /// hyper reads on before it polls the answer. If the request still holds the read buffer then, it allocates another.
    /// So an HTTP/1 request is polled here first, which is all that a reply from memory needs.
    fn start_answering(
        self: Arc<Self>,
        request: Request<Incoming>,
    ) -> impl Future<Output = Result<Response>> {
        let is_http1 = request.version() < Version::HTTP_2;
        let given_id = request.headers().get(&REQUEST_ID).cloned();
        let given_id = given_id.as_ref().map(HeaderValue::as_bytes);
        let mut answering = Box::pin(request::with_id(given_id, self.answer(request)));
        match is_http1.then(|| answering.as_mut().now_or_never()).flatten() {
            Some(answer) => Either::Left(std::future::ready(answer)),
            None => Either::Right(answering),
        }
    }

    /// An error resets the stream, or closes an HTTP/1 connection.
    async fn answer(self: Arc<Self>, request: Request<Incoming>) -> Result<Response> {
        self.activity.mark_busy();
        let is_http1 = request.version() < Version::HTTP_2;
        let (mut request, unread) = unread::watch(request);
        if !self.has_slot() {
            request.extensions_mut().insert(self.slot.clone());
        }
        let headers = request.headers();
        request::set_client_address(address::of_client(
            self.peer.ip(),
            headers,
            &self.app.settings.trusted_proxies,
        ));
        if let Some(accept_language) = headers.get(ACCEPT_LANGUAGE) {
            request::set_accept_language(accept_language.clone());
        }
        // Both waits are boxed, so that the common case does not pay for moving their large state.
        if is_http1 {
            self.http2.note_http1();
        } else if self.http2.lacks_slot() {
            request = Box::pin(self.http2.claim_slot(request)).await?;
        }
        if self.app.run_queue.is_behind() {
            request = Box::pin(self.wait_for_turn(request)).await;
        }

        let mut response = match headers::override_method(&mut request) {
            Ok(()) => self.dispatcher.dispatch(request).await,
            Err(error) => Failure(error).into_response(),
        };
        self.replies.count(&self.app.load, &mut response)?;

        let is_request_whole = match unread {
            Some(unread) => unread.drain().await,
            None => true,
        };
        if !is_request_whole {
            self.has_unread_body.store(true, Ordering::Relaxed);
        }
        // Unless it is told, a gateway sends its next request on a connection that is about to close.
        if is_http1 && !(is_request_whole && self.has_slot()) {
            response.headers_mut().insert(CONNECTION, HeaderValue::from_static("close"));
        }
        if is_http1 {
            self.activity.mark_idle();
        }
        self.read_count.reset();
        Ok(response)
    }

    async fn wait_for_turn(&self, request: Request) -> Request {
        let (mut parts, body) = request.into_parts();
        if let Err(missed_turn) = self.app.wait_for_turn(&parts).await {
            parts.extensions.insert(missed_turn);
            self.http2.note_missed_turn();
        }
        Request::from_parts(parts, body)
    }
}
