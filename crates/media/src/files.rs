//! The files, in a folder or a bucket. Those of one upload share the prefix `XXX/ID/`.

use std::ops::Range;
use std::path::PathBuf;
use std::time::Duration;

use bytes::Bytes;
use futures_util::TryStreamExt;
use jishi_kernel::{Error, Id, Result, snowflake};
use jishi_platform::metrics::{Dependency, Metrics};
use object_store::aws::AmazonS3Builder;
use object_store::local::LocalFileSystem;
use object_store::path::Path;
use object_store::{ClientOptions, GetOptions, GetResult, ObjectStore, ObjectStoreExt, RetryConfig};
use tokio::sync::OnceCell;
use url::Url;

use crate::MediaId;

/// Keeps each folder small.
const FOLDERS: usize = 1000;
const STALL_LIMIT: Duration = Duration::from_secs(30);

#[derive(Clone)]
pub enum Storage {
    Folder(PathBuf),
    S3(Box<Bucket>),
}

#[derive(Clone)]
pub struct Bucket {
    /// Of the bucket itself, which is named in its host or in its path.
    pub url: Url,
    pub region: String,
    pub access_key: String,
    pub secret_key: String,
}

pub struct Files {
    storage: Storage,
    /// Opened at its first use, so that an instance without uploads needs no disk.
    store: OnceCell<Box<dyn ObjectStore>>,
    calls: Dependency,
}

impl Storage {
    async fn open(&self) -> Result<Box<dyn ObjectStore>> {
        match self.clone() {
            Storage::Folder(folder) => {
                std::fs::create_dir_all(&folder)
                    .map_err(|error| unavailable(format!("{}: {error}", folder.display())))?;
                let local = LocalFileSystem::new_with_prefix(folder).map_err(unavailable)?;
                Ok(Box::new(local.with_fsync(true).with_automatic_cleanup(true)))
            }
            Storage::S3(bucket) => {
                let is_plain = bucket.url.scheme() == "http";
                // A reply lasts as long as the viewer takes to watch it.
                let client = ClientOptions::new().with_timeout_disabled().with_read_timeout(STALL_LIMIT);
                let builder = AmazonS3Builder::new()
                    .with_client_options(
                        client.with_allow_http(is_plain).with_no_system_certificates(is_plain),
                    )
                    .with_retry(RetryConfig {
                        max_retries: 2,
                        retry_timeout: STALL_LIMIT,
                        ..RetryConfig::default()
                    })
                    // This takes the endpoint as it is. The name is then used only to copy, which we never do.
                    .with_virtual_hosted_style_request(true)
                    .with_endpoint(bucket.url.as_str().trim_end_matches('/'))
                    .with_bucket_name("media")
                    .with_disable_bulk_delete(true)
                    .with_region(bucket.region)
                    .with_access_key_id(bucket.access_key)
                    .with_secret_access_key(bucket.secret_key);
                Ok(Box::new(builder.build().map_err(unavailable)?))
            }
        }
    }
}

impl Files {
    pub fn new(storage: Storage, metrics: &Metrics) -> Self {
        Self { storage, store: OnceCell::new(), calls: metrics.dependency("uploads") }
    }

    async fn store(&self) -> Result<&dyn ObjectStore> {
        self.store.get_or_try_init(|| self.storage.open()).await.map(Box::as_ref)
    }

    pub async fn put(&self, id: MediaId, name: &str, content: Bytes) -> Result<()> {
        let (store, path) = (self.store().await?, folder_of(id).join(name));
        self.calls.time(store.put(&path, content.into())).await.map(drop).map_err(unavailable)
    }

    pub async fn get(&self, id: MediaId, name: &str, range: Option<Range<u64>>) -> Result<Option<GetResult>> {
        let (store, path) = (self.store().await?, folder_of(id).join(name));
        let getting = async {
            match store.get_opts(&path, GetOptions::new().with_range(range)).await {
                Err(object_store::Error::NotFound { .. }) => Ok(None),
                found => found.map(Some).map_err(unavailable),
            }
        };
        self.calls.time(getting).await
    }

    pub async fn delete_all(&self, id: MediaId) -> Result<()> {
        let listing = self.store().await?.list(Some(&folder_of(id))).try_collect::<Vec<_>>();
        for file in self.calls.time(listing).await.map_err(unavailable)? {
            match self.store().await?.delete(&file.location).await {
                Ok(()) | Err(object_store::Error::NotFound { .. }) => {}
                Err(error) => return Err(unavailable(error)),
            }
        }
        Ok(())
    }
}

fn folder_of(id: MediaId) -> Path {
    format!("{:03}/{id}", snowflake::place_among(id.get(), FOLDERS)).into()
}

pub fn unavailable(cause: impl std::fmt::Display) -> Error {
    Error::Unavailable(format!("the store of uploads failed: {cause}"))
}
