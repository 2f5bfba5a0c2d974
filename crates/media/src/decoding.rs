//! Sharing the cores and the memory that decoding takes. Members take turns.

use std::time::Duration;

use bytes::Bytes;
use jishi_kernel::Result;
use jishi_kernel::input::Invalid;
use jishi_platform::fair::Turns;
use jishi_platform::workers::Workers;

use crate::picture::Picture;

/// Just above what phones take by default.
const MAX_ORDINARY_PIXELS: u64 = 13_000_000;
const MAX_WAIT: Duration = Duration::from_secs(20);

pub static WORKERS: Workers = Workers::new("images", 2, MAX_WAIT);
/// The largest image takes about 400 MB and a second, though its file may be tiny. One at a time leaves a worker
/// for ordinary images.
static LARGE: Turns = Turns::new("large images", 1, MAX_WAIT);

/// Decodes `file`, and works on the picture in the same turn.
pub async fn with_picture<T: Send + 'static>(
    file: Bytes,
    work: impl FnOnce(Picture) -> Result<T, Invalid> + Send + 'static,
) -> Result<Result<T, Invalid>> {
    let header = file.clone();
    let pixels = match WORKERS.run(move || Picture::count_pixels(&header)).await? {
        Ok(pixels) => pixels,
        Err(invalid) => return Ok(Err(invalid)),
    };
    let large_turn = if pixels > MAX_ORDINARY_PIXELS { Some(LARGE.take().await?) } else { None };
    let decode = move || {
        // Moved in here, so that it lasts as long as the work even if the client hangs up.
        let _large_turn = large_turn;
        work(Picture::decode(&file)?)
    };
    WORKERS.run(decode).await
}
