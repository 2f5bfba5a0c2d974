//! The limits on a body's size, and on the work of parsing it.

use std::time::Duration;

use jishi_kernel::input::Invalid;
use jishi_platform::workers::WorkerPool;

use crate::errors;

pub const MAX_BYTES: usize = 1 << 20;
pub const MAX_DEPTH: usize = 100;
pub const MAX_NODES: usize = 300_000;
/// Catches what no count of nodes shows in time, such as one tag with 100,000 attributes.
pub const MAX_PARSE_TIME: Duration = Duration::from_secs(if cfg!(debug_assertions) { 30 } else { 1 });

/// The threads that parse and compress bodies. A member gets one, since all four could take every core.
pub static WORKERS: WorkerPool = WorkerPool::capped("posts", 4, 1, Duration::from_secs(10));

pub fn too_long() -> Invalid {
    errors::body_too_long(MAX_BYTES)
}

pub fn too_complex() -> Invalid {
    errors::body_too_complex(MAX_DEPTH, MAX_NODES)
}

#[cfg(test)]
mod tests {
    use std::sync::{Arc, mpsc};

    use futures_util::FutureExt;
    use futures_util::future::join_all;
    use jishi_kernel::{Id, MemberId};
    use jishi_platform::fair::Requester;
    use jishi_platform::request;
    use parking_lot::Mutex;

    use super::*;

    async fn work_for(member: i64, work: impl FnOnce() + Send + 'static) {
        let in_request = async {
            request::set_requester(Requester::member(MemberId::new(member)));
            WORKERS.run(work).await.unwrap();
        };
        request::with_id(None, in_request).await;
    }

    #[tokio::test]
    async fn a_members_bodies_wait_for_one_thread_and_leave_the_others_free() {
        let (release, released) = mpsc::channel::<()>();
        let released = Arc::new(Mutex::new(released));
        let mut flood = Vec::from_iter((0..10).map(|_| {
            let released = released.clone();
            Box::pin(work_for(1, move || _ = released.lock().recv()))
        }));
        assert!(flood.iter_mut().all(|body| body.now_or_never().is_none()));
        work_for(2, || {}).await;
        drop(release);
        join_all(flood).await;
    }
}
