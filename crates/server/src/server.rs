//! The state that every handler has, and how a request is admitted.

use std::ops::Deref;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use axum::http::Version;
use axum::http::request::Parts;
use jishi_app::App;
use jishi_kernel::{Error, Result};
use jishi_platform::compression::Compressor;
use jishi_platform::fair::{Owner, Reservation};
use jishi_platform::request::{self, CallerKind};
use jishi_platform::traffic::RateClass;
use tokio_util::sync::CancellationToken;

use crate::headers::optional_bearer_token;
use crate::load::{ConnectionSlot, Load, RequestPermit};
use crate::run_queue::RunQueue;
use crate::settings::Settings;

/// Finds the token of a request that carries it in a cookie.
pub type SessionReader = fn(&Parts) -> Option<String>;

/// Goes with a request to its route, which refuses it in its own protocol.
#[derive(Clone)]
pub(crate) struct MissedTurn(Error);

/// Aligned, so that no field shares a cache line with the reference count, which every request changes.
#[repr(align(64))]
pub struct Server {
    pub app: Arc<App>,
    pub settings: Settings,
    pub load: Load,
    pub compressor: Compressor,
    /// Cancelled at shutdown. It ends the streams, which would otherwise delay the shutdown.
    pub stopping: CancellationToken,
    pub(crate) run_queue: Arc<RunQueue>,
    read_session: SessionReader,
}

impl Deref for Server {
    type Target = App;

    fn deref(&self) -> &App {
        &self.app
    }
}

impl Server {
    pub fn new(app: Arc<App>, settings: Settings, read_session: SessionReader) -> Arc<Self> {
        let load = Load::start(&app.platform, settings.limits.connections, settings.capacity);
        let compressor = Compressor::new(&app.platform.clock);
        let (run_queue, stopping) = (RunQueue::start(), CancellationToken::new());
        Arc::new(Self { app, settings, load, compressor, stopping, run_queue, read_session })
    }

    /// It comes before admission, since a flood of refusals or of health checks would take the threads too.
    pub(crate) async fn wait_for_turn(&self, parts: &Parts) -> Result<(), MissedTurn> {
        // If too many wait to be identified, it takes its address's turn.
        let _ = self.identify_unadmitted(parts).await;
        // Only its route names a request's caller in the metrics and the log.
        request::set_caller(CallerKind::Anonymous);
        // An HTTP/1 connection has one request at a time, so the bound on connections covers those.
        let is_stream = parts.version >= Version::HTTP_2;
        let _waiting =
            is_stream.then(|| self.load.reserve_waiting_stream()).transpose().map_err(MissedTurn)?;
        self.run_queue.wait_for_turn(request::requester()).await.map_err(MissedTurn)
    }

    /// For a connection's first HTTP/2 request, whose token is looked at only if there is a shortage.
    pub(crate) async fn reserve_http2_connection(&self, parts: &Parts) -> Result<Reservation> {
        let mut reservation = self.load.http2_connections.empty_reservation();
        if !reservation.grow_if_plentiful(1) {
            self.identify_unadmitted(parts).await?;
            reservation.grow(1)?;
        }
        Ok(reservation)
    }

    /// Admits a request. Its token is looked at only if there is a shortage.
    pub async fn acquire_permit(&self, class: RateClass, parts: &Parts) -> Result<RequestPermit> {
        if let Some(MissedTurn(refusal)) = parts.extensions.get() {
            return Err(refusal.clone());
        }
        let mut permit = self.load.permit(class)?;
        let missing_slot = parts.extensions.get::<Arc<ConnectionSlot>>();
        if missing_slot.is_some() || !permit.request.grow_if_plentiful(1) {
            // Boxed, so that the common case does not pay for moving its large state.
            Box::pin(self.identify_unadmitted(parts)).await?;
            if let Some(slot) = missing_slot {
                slot.claim()?;
            }
            permit.request.grow(1)?;
        }
        Ok(permit)
    }

    /// Counts bytes of a body as they arrive, so that merely announcing a large one takes no room.
    pub(crate) async fn count_body_bytes(
        &self,
        permit: &RequestPermit,
        parts: &Parts,
        bytes: usize,
    ) -> Result<()> {
        if self.load.with_body_reservation(permit, |reservation| reservation.grow_if_plentiful(bytes)) {
            return Ok(());
        }
        // Some bodies are read before the token is checked.
        if !permit.is_identified.swap(true, Ordering::Relaxed)
            && matches!(request::requester().owner, Owner::Address(_))
        {
            Box::pin(self.identify_unadmitted(parts)).await?;
        }
        self.load.with_body_reservation(permit, |reservation| reservation.grow(bytes))
    }

    /// Counts the request against its caller's share. With no valid token it stays under the address, and its route refuses it.
    async fn identify_unadmitted(&self, parts: &Parts) -> Result<()> {
        let token =
            optional_bearer_token(&parts.headers).map(str::to_owned).or_else(|| (self.read_session)(parts));
        if let Some(token) = token {
            let _ = self.load.wait_unadmitted(self.recognize(&token, request::client_address())).await?;
        }
        Ok(())
    }
}
