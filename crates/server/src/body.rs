//! Reading a request's body, within bounds of size and time.

use std::sync::Arc;
use std::time::Duration;

use axum::body::{Body, HttpBody};
use axum::extract::Request;
use bytes::Bytes;
use futures_util::{Stream, StreamExt, TryStreamExt, stream};
use jishi_kernel::{Error, Result};
use jishi_platform::fair::Bandwidth;
use tokio::time::{Instant, timeout_at};

use crate::errors;
use crate::load::RequestPermit;
use crate::server::Server;

pub const MAX_BODY_BYTES: usize = 128 * 1024;
/// For the routes that take long lists.
pub const LARGE_BODY_BYTES: usize = 2 * 1024 * 1024;
/// For a post's megabyte, of which a JSON encoder may write each byte as six.
pub const POST_BODY_BYTES: usize = 7 * 1024 * 1024;
/// An order or a payment is smaller, so it never waits for [`LONG_BODIES`].
const UNPACED_BODY_BYTES: usize = 16 * 1024;
const PACED_BLOCK_BYTES: usize = 128 * 1024;
const UPLOAD_IDLE_TIMEOUT: Duration = Duration::from_secs(20);
/// Long enough for the largest video over a poor mobile link.
const UPLOAD_TIMEOUT: Duration = Duration::from_secs(600);

static LONG_BODIES: Bandwidth = Bandwidth::new("long requests");

pub async fn whole_body(request: Request, app: &Server, limit_bytes: usize) -> Result<Vec<u8>> {
    let reading =
        tokio::time::timeout(app.settings.limits.client_timeout, read_body(request, app, limit_bytes));
    reading.await.map_err(|_| errors::incomplete_body())?
}

async fn read_body(request: Request, app: &Server, limit_bytes: usize) -> Result<Vec<u8>> {
    let (parts, body) = request.into_parts();
    let permit = parts.extensions.get::<Arc<RequestPermit>>();
    if body.size_hint().lower() > limit_bytes as u64 {
        return Err(Error::TooLarge { limit_bytes });
    }
    let mut chunks = body.into_data_stream();
    let mut bytes = Vec::new();
    while let Some(chunk) = chunks.try_next().await.map_err(|_| errors::incomplete_body())? {
        if bytes.len() + chunk.len() > limit_bytes {
            return Err(Error::TooLarge { limit_bytes });
        }
        if let Some(permit) = permit {
            app.count_body_bytes(permit, &parts, chunk.len()).await?;
        }
        append_paced(&mut bytes, &chunk).await?;
    }
    Ok(bytes)
}

/// Waits once for each block that `chunk` begins.
async fn append_paced(bytes: &mut Vec<u8>, chunk: &[u8]) -> Result<()> {
    let blocks_in = |length: usize| length.saturating_sub(UNPACED_BODY_BYTES).div_ceil(PACED_BLOCK_BYTES);
    for _ in blocks_in(bytes.len())..blocks_in(bytes.len() + chunk.len()) {
        LONG_BODIES.wait_for(PACED_BLOCK_BYTES).await?;
    }
    bytes.extend_from_slice(chunk);
    Ok(())
}

/// The chunks of an upload. The stream fails if the client pauses too long, or is too slow in all.
pub fn in_time(body: Body) -> impl Stream<Item = Result<Bytes>> {
    let deadline = Instant::now() + UPLOAD_TIMEOUT;
    stream::try_unfold(body.into_data_stream(), move |mut chunks| async move {
        match timeout_at(deadline.min(Instant::now() + UPLOAD_IDLE_TIMEOUT), chunks.next()).await {
            Ok(Some(Ok(chunk))) => Ok(Some((chunk, chunks))),
            Ok(None) => Ok(None),
            _ => Err(errors::incomplete_body()),
        }
    })
}

#[cfg(test)]
mod tests {
    use std::future::poll_fn;
    use std::pin::pin;

    use super::*;

    async fn waits_of_a_body(body_bytes: usize, chunk_bytes: usize) -> usize {
        let body = vec![7; body_bytes];
        let mut appending = pin!(async {
            let mut bytes = Vec::new();
            for chunk in body.chunks(chunk_bytes) {
                append_paced(&mut bytes, chunk).await.unwrap();
            }
            assert!(bytes == body);
        });
        let mut waits = 0;
        poll_fn(|context| {
            let poll = appending.as_mut().poll(context);
            waits += usize::from(poll.is_pending());
            poll
        })
        .await;
        waits
    }

    #[tokio::test]
    async fn a_long_body_waits_for_each_block_however_it_is_cut_and_a_short_one_never_waits() {
        for chunk_bytes in [1000, PACED_BLOCK_BYTES, LARGE_BODY_BYTES] {
            assert_eq!(waits_of_a_body(UNPACED_BODY_BYTES, chunk_bytes).await, 0);
            assert_eq!(waits_of_a_body(UNPACED_BODY_BYTES + 1, chunk_bytes).await, 1);
            assert_eq!(waits_of_a_body(LARGE_BODY_BYTES, chunk_bytes).await, 16);
        }
    }
}
