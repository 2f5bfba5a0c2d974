//! Members' images and videos: taking them in, serving them, and removing those that nothing uses.

mod backup;
mod cleanup;
mod files;
mod focus;
mod intake;
mod memory;
mod model;
mod picture;
mod serve;
mod store;
mod urls;
mod uses;
mod video;

use std::sync::Arc;
use std::time::Duration;

use jishi_platform::cache::Memo;
use jishi_platform::db::Migration;
use jishi_platform::jobs::Job;
use jishi_platform::{Platform, migration};

pub use crate::backup::Vault;
use crate::files::Files;
pub use crate::files::{Bucket, Storage};
pub use crate::focus::{Focus, FocusPatch};
use crate::memory::Memory;
pub use crate::model::{MediaId, Upload, UploadView};
pub use crate::serve::{Download, File, Variant};
pub use crate::urls::Urls;
pub use crate::uses::{Holder, lock_own};

pub const MIGRATION: Migration = migration!("0007_media");

/// How long an upload that nothing uses is kept.
const GRACE: Duration = Duration::from_secs(24 * 3600);

#[derive(Clone)]
pub struct Settings {
    pub storage: Storage,
    pub urls: Urls,
}

pub struct Media {
    platform: Platform,
    files: Files,
    pub urls: Urls,
    memory: Memory,
    new_covers: Memo<serve::NewCover>,
}

impl Media {
    pub fn new(platform: &Platform, settings: Settings) -> Arc<Self> {
        let (files, memory) = (Files::new(settings.storage, &platform.metrics), Memory::default());
        Arc::new(Self {
            platform: platform.clone(),
            files,
            urls: settings.urls,
            memory,
            new_covers: platform.caches.memo(),
        })
    }

    pub fn jobs(self: &Arc<Self>) -> Vec<Job> {
        vec![Job::of(self, "media.remove_unused", Duration::from_secs(600), |media| async move {
            media.remove_unused().await
        })]
    }
}
