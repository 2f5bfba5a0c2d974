//! Sharing the cores and the memory that decoding takes. Members are served in rotation.

use std::time::Duration;

use bytes::Bytes;
use jishi_kernel::Result;
use jishi_kernel::input::Invalid;
use jishi_platform::fair::FairSemaphore;
use jishi_platform::workers::WorkerPool;

use crate::picture::Picture;

/// Just above what phones take by default.
const MAX_ORDINARY_PIXELS: u64 = 13_000_000;
const MAX_WAIT: Duration = Duration::from_secs(20);

pub static WORKERS: WorkerPool = WorkerPool::new("images", 2, MAX_WAIT);
/// The largest image takes about 400 MB and a second, though its file may be tiny. One at a time leaves a worker
/// for ordinary images.
static LARGE_IMAGES: FairSemaphore = FairSemaphore::new("large images", 1, MAX_WAIT);

/// Decodes `file`, and works on the picture on the same worker.
pub async fn with_picture<T: Send + 'static>(
    file: Bytes,
    work: impl FnOnce(Picture) -> Result<T, Invalid> + Send + 'static,
) -> Result<Result<T, Invalid>> {
    let header = file.clone();
    let pixels = match WORKERS.run(move || Picture::count_pixels(&header)).await? {
        Ok(pixels) => pixels,
        Err(invalid) => return Ok(Err(invalid)),
    };
    let large_permit = if pixels > MAX_ORDINARY_PIXELS { Some(LARGE_IMAGES.acquire().await?) } else { None };
    let decode = move || {
        // Moved in here, so that it lasts as long as the work even if the client hangs up.
        let _large_permit = large_permit;
        work(Picture::decode(&file)?)
    };
    WORKERS.run(decode).await
}
