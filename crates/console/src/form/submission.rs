//! What a browser sends for a form.

use std::collections::BTreeMap;

use axum::extract::Request;
use axum::http::header::CONTENT_TYPE;
use jishi_kernel::input::Invalid;
use jishi_kernel::{Caller, Error, Permission, Result};
use jishi_server::Server;
use jishi_server::body::{MAX_BODY_BYTES, POST_BODY_BYTES, in_time, whole_body};
use jishi_transfer::import::upload::Upload;
use multer::{Constraints, Multipart, SizeLimit};
use sha2::{Digest, Sha256};
use tokio::io::AsyncWriteExt;

pub const MAX_FILE_BYTES: u64 = 256 << 20;
/// Of a form with a file.
const MAX_PARTS: usize = 32;
const MAX_TEXT_PART_BYTES: u64 = 1024;
const MAX_MAPPING_BYTES: u64 = 64 << 10;

/// By name. The values of a repeated name are lines.
#[derive(Clone, Default)]
pub struct Typed(BTreeMap<String, String>);

impl Typed {
    pub fn parse(encoded: &[u8]) -> Self {
        let mut typed = Self::default();
        for (name, value) in form_urlencoded::parse(encoded) {
            let joined = typed.0.entry(name.into()).and_modify(|earlier| earlier.push('\n'));
            joined.or_default().push_str(&value);
        }
        typed
    }

    pub fn get(&self, name: &str) -> &str {
        self.0.get(name).map_or("", String::as_str)
    }

    pub fn set(&mut self, name: &str, value: &str) {
        self.0.insert(name.into(), value.into());
    }

    /// What the person entered, without the page's own hidden fields.
    pub fn entries(&self) -> String {
        let entered = self.0.iter().filter(|(name, _)| !name.starts_with('_') || *name == "_form");
        form_urlencoded::Serializer::new(String::new()).extend_pairs(entered).finish()
    }

    /// With these as its query.
    pub fn url(&self, path: &str) -> String {
        let given = self.0.iter().filter(|(_, value)| !value.is_empty());
        let query = form_urlencoded::Serializer::new(String::new()).extend_pairs(given).finish();
        if query.is_empty() { path.into() } else { format!("{path}?{query}") }
    }
}

pub struct Submission {
    pub typed: Typed,
    pub file: Option<Upload>,
}

impl Submission {
    /// `sender` is `None` before the sign-in.
    pub async fn read(request: Request, app: &Server, sender: Option<&Caller>) -> Result<Self> {
        let kind = request.headers().get(CONTENT_TYPE).and_then(|kind| kind.to_str().ok());
        match (kind.and_then(|kind| multer::parse_boundary(kind).ok()), sender) {
            (Some(boundary), Some(sender)) => {
                sender.require(Permission::EditMembers)?;
                Self::read_with_file(request, boundary).await
            }
            (Some(_), None) => Ok(Self { typed: Typed::default(), file: None }),
            (None, _) => {
                // A word list is long, and each of its bytes may be written as three.
                let limit = if sender.is_some() { POST_BODY_BYTES } else { MAX_BODY_BYTES };
                Ok(Self { typed: Typed::parse(&whole_body(request, app, limit).await?), file: None })
            }
        }
    }

    async fn read_with_file(request: Request, boundary: String) -> Result<Self> {
        let sizes = SizeLimit::new()
            .whole_stream(MAX_FILE_BYTES)
            .per_field(MAX_TEXT_PART_BYTES)
            .for_field("mapping", MAX_MAPPING_BYTES)
            .for_field("file", MAX_FILE_BYTES);
        let mut parts = Multipart::with_constraints(
            in_time(request.into_body()),
            boundary,
            Constraints::new().size_limit(sizes),
        );
        let unreadable = |error| match error {
            multer::Error::StreamSizeExceeded { .. } => {
                Error::TooLarge { limit_bytes: MAX_FILE_BYTES as usize }
            }
            error => Error::Malformed(error.to_string().into()),
        };
        let mut submission = Self { typed: Typed::default(), file: None };
        for _ in 0..MAX_PARTS {
            let Some(mut part) = parts.next_field().await.map_err(unreadable)? else { return Ok(submission) };
            let name = part.name().unwrap_or_default().to_owned();
            let Some(file_name) = part.file_name().filter(|file_name| !file_name.is_empty()) else {
                submission.typed.set(&name, &part.text().await.map_err(unreadable)?);
                continue;
            };
            let upload = submission.file.insert(Upload::new(file_name)?);
            let mut file = tokio::fs::File::create(upload.path()).await.map_err(Error::internal)?;
            let mut digest = Sha256::new();
            while let Some(chunk) = part.chunk().await.map_err(unreadable)? {
                digest.update(&chunk);
                file.write_all(&chunk).await.map_err(Error::internal)?;
            }
            file.flush().await.map_err(Error::internal)?;
            // So that another file is no repeat of this form.
            submission.typed.set("file.sha256", &format!("{:02x?}", digest.finalize().as_slice()));
        }
        Err(Error::invalid(
            "file",
            Invalid::new("too_many", format!("its form must have at most {MAX_PARTS} fields")),
        ))
    }
}
