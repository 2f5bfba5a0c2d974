//! Another system of the team's, such as its SMS gateway or its token issuer, on loopback.

use std::sync::Arc;

use axum::Router;
use axum::http::{HeaderMap, StatusCode};
use parking_lot::Mutex;
use tokio::net::TcpListener;

#[derive(Default)]
struct State {
    answer: (StatusCode, String),
    requests: Vec<(HeaderMap, String)>,
    turn: Arc<tokio::sync::Mutex<()>>,
}

pub struct Neighbour {
    pub url: String,
    state: Arc<Mutex<State>>,
}

impl Neighbour {
    /// Answers 200 until it is told otherwise, and ends with the test's runtime.
    pub async fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}/", listener.local_addr().unwrap());
        let state = Arc::<Mutex<State>>::default();
        let shared = state.clone();
        let handler = async move |headers: HeaderMap, body: String| {
            shared.lock().requests.push((headers, body));
            let turn = shared.lock().turn.clone();
            drop(turn.lock().await);
            let (status, text) = shared.lock().answer.clone();
            (status, [("location", "/moved")], text)
        };
        tokio::spawn(axum::serve(listener, Router::new().fallback(handler)).into_future());
        Self { url, state }
    }

    pub fn answer(&self, status: u16, body: impl ToString) {
        self.state.lock().answer = (StatusCode::from_u16(status).unwrap(), body.to_string());
    }

    /// No request is answered until the guard is dropped.
    pub async fn hold(&self) -> tokio::sync::OwnedMutexGuard<()> {
        let turn = self.state.lock().turn.clone();
        turn.lock_owned().await
    }

    pub fn requests(&self) -> Vec<(HeaderMap, String)> {
        self.state.lock().requests.clone()
    }
}
