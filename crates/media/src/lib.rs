//! Members' images and videos: receiving them, serving them, and removing those that nothing uses.

mod access;
mod backup;
mod bucket;
mod cleanup;
mod decoding;
mod download;
pub mod errors;
mod files;
mod focus;
mod intake;
mod keys;
mod memory;
mod metadata;
mod model;
mod original;
mod owner_urls;
mod picture;
mod scaled;
mod serve;
mod small_png;
mod store;
mod stripping;
mod urls;
mod uses;
mod video;

use std::sync::Arc;
use std::time::Duration;

use jishi_kernel::{Result, boxed};
use jishi_platform::cache::{Cache, Memo};
use jishi_platform::db::Migration;
use jishi_platform::jobs::Job;
use jishi_platform::{Platform, migration};
use tokio::sync::Mutex;

pub use crate::access::{Access, Audience, File, Visibility};
pub use crate::backup::BackupStore;
pub use crate::bucket::Bucket;
pub use crate::download::Download;
use crate::files::Files;
pub use crate::files::Storage;
pub use crate::focus::{Focus, FocusPatch};
pub use crate::intake::{Received, Uploader};
use crate::keys::UrlKeys;
pub use crate::keys::without_keys;
use crate::memory::UploadMemory;
pub use crate::model::{Holder, Upload, UploadView};
pub use crate::urls::{Urls, Variant, id_in_url};
pub use crate::uses::{find_own, lock_own};

pub const MIGRATION: Migration = migration!("0007_media");
pub const METADATA_MIGRATION: Migration = migration!("0013_media_metadata");

#[derive(Clone)]
pub struct Settings {
    pub storage: Storage,
    pub urls: Urls,
}

pub struct Media {
    platform: Platform,
    files: Files,
    pub urls: Urls,
    keys: UrlKeys,
    memory: UploadMemory,
    /// Held while a stored file is in memory to lose its metadata.
    stripping: Mutex<()>,
    uploads: Cache<Upload>,
    new_jpegs: Memo<scaled::NewJpeg>,
}

#[boxed]
impl Media {
    pub async fn open(platform: &Platform, settings: Settings) -> Result<Arc<Self>> {
        if let Storage::S3(bucket) = settings.storage.clone() {
            // In the background, and only to the log: orders must not wait for the bucket, or stop with it.
            platform.tasks.spawn_until_stop(async move {
                for fault in bucket.faults().await {
                    tracing::error!("the bucket {} needs attention: {fault}", bucket.url);
                }
            });
        }
        Ok(Arc::new(Self {
            platform: platform.clone(),
            files: Files::new(settings.storage, &platform.metrics),
            urls: settings.urls,
            keys: UrlKeys::open(platform).await?,
            memory: UploadMemory::new(&platform.metrics),
            stripping: Mutex::default(),
            uploads: platform.caches.of(),
            new_jpegs: platform.caches.memo(),
        }))
    }

    pub fn jobs(self: &Arc<Self>) -> Vec<Job> {
        let pause = Duration::from_secs(600);
        vec![
            Job::of(self, "media.remove_unused", pause, |media| async move { media.remove_unused().await }),
            Job::of(self, "media.strip_metadata", pause, |media| async move { media.strip_all().await }),
        ]
    }
}
