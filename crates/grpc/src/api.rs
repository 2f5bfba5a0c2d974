use std::sync::Arc;

use jishi_server::Server;

use crate::stream_limit::StreamLimit;

/// Implements every service of proto/.
#[derive(Clone)]
pub struct Api {
    pub app: Arc<Server>,
    pub streams: StreamLimit,
}
