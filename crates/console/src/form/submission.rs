//! What a browser sends for a form.

use axum::extract::Request;
use axum::http::header::CONTENT_TYPE;
use jishi_kernel::{Caller, Error, Permission, Result};
use jishi_server::Server;
use jishi_server::body::{MAX_BODY_BYTES, POST_BODY_BYTES, in_time, whole_body};
use jishi_transfer::import::upload::Upload;
use multer::{Constraints, Multipart, SizeLimit};
use sha2::{Digest, Sha256};
use tokio::io::AsyncWriteExt;

use crate::errors;
use crate::form_data::FormData;

pub const MAX_FILE_BYTES: u64 = 256 << 20;
/// The most fields that a form with a file may have.
const MAX_PARTS: usize = 32;
const MAX_TEXT_PART_BYTES: u64 = 1024;
const MAX_MAPPING_BYTES: u64 = 64 << 10;

pub struct Submission {
    pub data: FormData,
    pub file: Option<Upload>,
}

impl Submission {
    /// `sender` is `None` before the sign-in.
    pub async fn read(request: Request, server: &Server, sender: Option<&Caller>) -> Result<Self> {
        let content_type = request.headers().get(CONTENT_TYPE).and_then(|value| value.to_str().ok());
        match (content_type.and_then(|value| multer::parse_boundary(value).ok()), sender) {
            (Some(boundary), Some(sender)) => {
                sender.require(Permission::EditMembers)?;
                Self::read_with_file(request, boundary).await
            }
            (Some(_), None) => Ok(Self { data: FormData::default(), file: None }),
            (None, _) => {
                // A word list is long, and each of its bytes may be written as three.
                let limit = if sender.is_some() { POST_BODY_BYTES } else { MAX_BODY_BYTES };
                Ok(Self { data: FormData::parse(&whole_body(request, server, limit).await?), file: None })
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
            error => errors::unreadable_form(&error.to_string()),
        };
        let mut submission = Self { data: FormData::default(), file: None };
        for _ in 0..MAX_PARTS {
            let Some(mut part) = parts.next_field().await.map_err(unreadable)? else { return Ok(submission) };
            let name = part.name().unwrap_or_default().to_owned();
            let Some(file_name) = part.file_name().filter(|file_name| !file_name.is_empty()) else {
                submission.data.set(&name, &part.text().await.map_err(unreadable)?);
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
            // The idempotency check then tells two different files apart.
            submission.data.set("file.sha256", &format!("{:02x?}", digest.finalize().as_slice()));
        }
        Err(Error::invalid("file", errors::too_many_parts(MAX_PARTS)))
    }
}
