//! The two tables of bodies. A post's body is in exactly one of them.

use std::io::Read;

use flate2::Compression;
use flate2::read::{GzDecoder, GzEncoder};
use jishi_kernel::{Error, PostId, Result, Timestamp};
use jishi_platform::db::{Table, Transaction};

use super::model::FullPost;

#[derive(Table)]
#[table("posts_body")]
pub struct BodyRow {
    #[column(key)]
    post_id: PostId,
    body_html: String,
    created_at: Timestamp,
}

#[derive(Table)]
#[table("posts_archived_body")]
pub struct ArchivedBodyRow {
    #[column(key)]
    pub post_id: PostId,
    pub body_gzip: Vec<u8>,
    pub created_at: Timestamp,
}

pub fn compress(html: &str) -> Result<Vec<u8>> {
    let mut gzip = Vec::new();
    GzEncoder::new(html.as_bytes(), Compression::default())
        .read_to_end(&mut gzip)
        .map_err(Error::internal)?;
    Ok(gzip)
}

pub fn decompress(gzip: &[u8]) -> Result<String> {
    std::io::read_to_string(GzDecoder::new(gzip)).map_err(Error::internal)
}

pub async fn save(transaction: &mut Transaction, full: &FullPost) -> Result<()> {
    let row = BodyRow {
        post_id: full.post.id,
        body_html: full.body_html.clone(),
        created_at: full.post.updated_at,
    };
    transaction.replace_rows::<BodyRow>(&[row]).await
}

/// Returns whether the post had an archived body.
pub async fn delete_archived(transaction: &mut Transaction, id: PostId) -> Result<bool> {
    let delete = ArchivedBodyRow::delete().and_eq(ArchivedBodyRow::POST_ID, id);
    Ok(transaction.execute(delete).await? == 1)
}
