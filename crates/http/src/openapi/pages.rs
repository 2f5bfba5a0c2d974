//! `/openapi.json`, and `/docs` with its assets in the binary.

use std::sync::{Arc, LazyLock};

use axum::Router;
use axum::body::HttpBody;
use axum::extract::{Request, State};
use axum::http::header::CONTENT_TYPE;
use axum::middleware::{Next, from_fn_with_state};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use jishi_platform::fair::Bandwidth;
use jishi_platform::traffic::RateClass;
use jishi_server::Server;
use tokio::sync::OnceCell;
use utoipa_swagger_ui::{Config, SwaggerUi};

use super::build;
use crate::operation::JSON;
use crate::{Result, routes};

const DOCUMENT_PATH: &str = "/openapi.json";

/// Most servers are never asked for it, so it costs neither their start nor their memory.
static DOCUMENT: LazyLock<String> = LazyLock::new(|| build(&routes::all()).to_string());
/// Lets one caller build the document while the others wait without a thread.
static IS_BUILT: OnceCell<()> = OnceCell::const_new();
static SENDING: Bandwidth = Bandwidth::new("downloads of the documents");

#[expect(clippy::disallowed_methods, reason = "the document does not list itself")]
pub fn pages(server: Arc<Server>) -> Router {
    // The page's validator badge would call an outside service.
    let config = Config::from(DOCUMENT_PATH).validator_url("none").use_base_layout();
    Router::from(SwaggerUi::new("/docs").config(config))
        .route(DOCUMENT_PATH, get(document))
        .route_layer(from_fn_with_state(server, pace))
}

/// Anyone may ask for these files, and they are large.
async fn pace(State(server): State<Arc<Server>>, request: Request, next: Next) -> Result<Response> {
    let (parts, body) = request.into_parts();
    let _permit = server.acquire_permit(RateClass::Read, &parts).await?;
    let response = next.run(Request::from_parts(parts, body)).await;
    SENDING.wait_for(response.body().size_hint().lower() as usize).await?;
    Ok(response)
}

async fn document() -> impl IntoResponse {
    let build = || async { drop(tokio::task::spawn_blocking(|| DOCUMENT.len()).await) };
    IS_BUILT.get_or_init(build).await;
    ([(CONTENT_TYPE, JSON)], DOCUMENT.as_str())
}
