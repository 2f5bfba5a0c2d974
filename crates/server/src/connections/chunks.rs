//! Paces an HTTP/1 body that comes in very short chunks. Each takes a step to decode, so they cost far more than
//! their bytes.

use axum::BoxError;
use axum::body::{Body, HttpBody};
use futures_util::StreamExt;
use jishi_platform::fair::Bandwidth;

/// A shorter chunk counts as this long.
pub const MIN_CHUNK_BYTES: usize = 1024;
const SHORT_CHUNKS_PER_WAIT: usize = 128;

static SHORT_CHUNKS: Bandwidth = Bandwidth::new("bodies in short chunks");

pub fn paced(body: Body) -> Body {
    let is_chunked = body.size_hint().exact().is_none();
    if !is_chunked {
        return body;
    }
    let mut short_count = 0;
    Body::from_stream(body.into_data_stream().then(move |chunk| {
        let is_short = chunk.as_ref().is_ok_and(|chunk| chunk.len() < MIN_CHUNK_BYTES);
        short_count += usize::from(is_short);
        let must_wait = is_short && short_count.is_multiple_of(SHORT_CHUNKS_PER_WAIT);
        async move {
            if must_wait {
                SHORT_CHUNKS.wait_for(SHORT_CHUNKS_PER_WAIT * MIN_CHUNK_BYTES).await?;
            }
            Ok::<_, BoxError>(chunk?)
        }
    }))
}

#[cfg(test)]
mod tests {
    use std::future::poll_fn;
    use std::pin::pin;

    use futures_util::stream;

    use super::*;

    async fn waits_of_a_body(chunk_count: usize, chunk_bytes: usize) -> usize {
        let chunks = (0..chunk_count).map(move |_| Ok::<_, BoxError>(vec![7; chunk_bytes]));
        let mut reading =
            pin!(axum::body::to_bytes(paced(Body::from_stream(stream::iter(chunks))), usize::MAX));
        let mut waits = 0;
        let bytes = poll_fn(|context| {
            let poll = reading.as_mut().poll(context);
            waits += usize::from(poll.is_pending());
            poll
        });
        assert!(bytes.await.unwrap() == vec![7; chunk_count * chunk_bytes]);
        waits
    }

    #[tokio::test]
    async fn only_many_short_chunks_wait_and_the_body_stays_whole() {
        assert_eq!(waits_of_a_body(127, 1).await, 0);
        assert_eq!(waits_of_a_body(400, 1).await, 3);
        assert_eq!(waits_of_a_body(400, MIN_CHUNK_BYTES).await, 0);
    }
}
