//! A bucket of an S3-compatible store, and what Jishi needs of it.

use std::time::Duration;

use object_store::aws::AmazonS3Builder;
use object_store::path::Path;
use object_store::{ClientOptions, Error, ObjectStore, ObjectStoreExt, RetryConfig};
use url::Url;

const READ_TIMEOUT: Duration = Duration::from_secs(30);
/// A file that is always there. If it can be read, a 403 for another file means that the other is missing.
const MARKER: &str = "jishi-check";
const MARKER_CONTENT: &str = "Jishi reads this file to check that it may read the bucket.\n";
/// A file that is never there.
const ABSENT: &str = "jishi-check-absent";

#[derive(Clone)]
pub struct Bucket {
    /// Of the bucket itself, which is named in its host or in its path.
    pub url: Url,
    pub region: String,
    pub access_key: String,
    pub secret_key: String,
}

impl Bucket {
    pub(crate) fn client(&self) -> AmazonS3Builder {
        let is_plain = self.url.scheme() == "http";
        // A reply lasts as long as the viewer takes to watch it.
        let client = ClientOptions::new().with_timeout_disabled().with_read_timeout(READ_TIMEOUT);
        AmazonS3Builder::new()
            .with_client_options(client.with_allow_http(is_plain).with_no_system_certificates(is_plain))
            .with_retry(RetryConfig { max_retries: 2, retry_timeout: READ_TIMEOUT, ..RetryConfig::default() })
            // This takes the endpoint as it is. The name is then used only to copy, which we never do.
            .with_virtual_hosted_style_request(true)
            .with_endpoint(self.url.as_str().trim_end_matches('/'))
            .with_bucket_name("media")
            .with_disable_bulk_delete(true)
            .with_region(&self.region)
            .with_access_key_id(&self.access_key)
            .with_secret_access_key(&self.secret_key)
    }

    /// Each fault of the bucket, with its fix.
    pub(crate) async fn faults(&self) -> Vec<String> {
        let store = match self.client().build() {
            Ok(store) => store,
            Err(error) => return vec![format!("check s3_url: {error}")],
        };
        let marker = Path::from(MARKER);
        let mut faults = Vec::new();
        let written = store.put(&marker, MARKER_CONTENT.into()).await;
        match &written {
            Ok(_) => {}
            Err(error @ Error::PermissionDenied { .. }) if is_about_credentials(error) => {
                return vec![format!("check s3_access_key, s3_secret_key, s3_region and the clock: {error}")];
            }
            Err(Error::PermissionDenied { .. }) => {
                faults.push("uploads cannot be stored; grant s3:PutObject".into())
            }
            Err(Error::NotFound { .. }) => {
                return vec!["it does not exist; create it, or check s3_url".into()];
            }
            Err(error) => return vec![format!("it cannot be used; check s3_url and s3_region: {error}")],
        }
        if written.is_ok() && matches!(store.head(&marker).await, Err(Error::PermissionDenied { .. })) {
            faults.push("uploads cannot be served; grant s3:GetObject".into());
        }
        if matches!(store.delete(&Path::from(ABSENT)).await, Err(Error::PermissionDenied { .. })) {
            faults.push("uploads cannot be erased; grant s3:DeleteObject".into());
        }
        if let Ok(anonymous) = self.client().with_skip_signature(true).build()
            && anonymous.head(&marker).await.is_ok()
        {
            faults.push("anyone can read it, drafts and hidden images too; make it private".into());
        }
        faults
    }
}

/// S3 gives these the same status as a missing grant.
fn is_about_credentials(error: &Error) -> bool {
    let text = error.to_string();
    ["InvalidAccessKeyId", "SignatureDoesNotMatch", "RequestTimeTooSkewed"]
        .iter()
        .any(|code| text.contains(code))
}

/// The library gives a refused listing no kind of its own.
pub(crate) fn is_refused_listing(error: &Error) -> bool {
    error.to_string().contains("403 Forbidden")
}

/// S3 answers 403 for a missing file to a user who may not list the bucket. This tells that from a true refusal.
pub(crate) async fn may_read(store: &dyn ObjectStore) -> bool {
    let marker = Path::from(MARKER);
    if store.head(&marker).await.is_ok() {
        return true;
    }
    // A command may run before any server has written it.
    store.put(&marker, MARKER_CONTENT.into()).await.is_ok() && store.head(&marker).await.is_ok()
}
