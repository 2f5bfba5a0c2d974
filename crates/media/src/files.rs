//! The files, in a folder or a bucket. Those of one upload share the prefix `XXX/ID/`.

use std::ops::Range;
use std::path::PathBuf;

use bytes::Bytes;
use futures_util::TryStreamExt;
use jishi_kernel::{Error, Id, MediaId, Result, boxed, snowflake};
use jishi_platform::metrics::{Dependency, Metrics};
use object_store::local::LocalFileSystem;
use object_store::path::Path;
use object_store::{GetOptions, GetResult, ObjectStore, ObjectStoreExt};
use tokio::sync::OnceCell;

use crate::bucket::{self, Bucket};

/// Keeps each folder small.
const FOLDERS: usize = 1000;

pub const ORIGINAL: &str = "original";
pub const THUMBNAIL: &str = "thumbnail.jpg";
pub const MEDIUM: &str = "medium.jpg";
pub const CENTRED_COVER: &str = "cover-50-50.jpg";
pub const OTHER_COVER: &str = "cover.jpg";
const ALL_NAMES: [&str; 5] = [ORIGINAL, THUMBNAIL, MEDIUM, CENTRED_COVER, OTHER_COVER];

#[derive(Clone)]
pub enum Storage {
    Folder(PathBuf),
    S3(Box<Bucket>),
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
            Storage::S3(bucket) => Ok(Box::new(bucket.client().build().map_err(unavailable)?)),
        }
    }
}

#[boxed]
impl Files {
    pub fn new(storage: Storage, metrics: &Metrics) -> Self {
        Self { storage, store: OnceCell::new(), calls: metrics.dependency("uploads") }
    }

    async fn store(&self) -> Result<&dyn ObjectStore> {
        self.store.get_or_try_init(|| self.storage.open()).await.map(Box::as_ref)
    }

    pub async fn put(&self, id: MediaId, name: &str, content: Bytes) -> Result<()> {
        let store = self.store().await?;
        let path = folder_of(id).join(name);
        self.calls.time(store.put(&path, content.into())).await.map(drop).map_err(unavailable)
    }

    pub async fn get(&self, id: MediaId, name: &str, range: Option<Range<u64>>) -> Result<Option<GetResult>> {
        let store = self.store().await?;
        let path = folder_of(id).join(name);
        let getting = async {
            match store.get_opts(&path, GetOptions::new().with_range(range)).await {
                Err(object_store::Error::NotFound { .. }) => Ok(None),
                Err(object_store::Error::PermissionDenied { .. }) if bucket::may_read(store).await => {
                    Ok(None)
                }
                found => found.map(Some).map_err(unavailable),
            }
        };
        self.calls.time(getting).await
    }

    pub async fn read(&self, id: MediaId, name: &str) -> Result<Option<Bytes>> {
        let Some(found) = self.get(id, name, None).await? else { return Ok(None) };
        found.bytes().await.map(Some).map_err(unavailable)
    }

    pub async fn delete_all(&self, id: MediaId) -> Result<()> {
        let store = self.store().await?;
        let folder = folder_of(id);
        // A listing also finds the covers of release 0.1.0, which are named after their focal points.
        let listing = async {
            match store.list(Some(&folder)).map_ok(|file| file.location).try_collect().await {
                Err(error) if bucket::is_refused_listing(&error) => {
                    Ok(Vec::from(ALL_NAMES.map(|name| folder.clone().join(name))))
                }
                listed => listed.map_err(unavailable),
            }
        };
        for path in self.calls.time(listing).await? {
            match store.delete(&path).await {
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
