//! A post as the search index holds it. Only visible posts are there.

use std::collections::BTreeMap;

use jishi_kernel::{Error, Id, MemberId, PostId, Result, SectionId, boxed};
use jishi_platform::db::{Columns, Database, Sql};
use jishi_search::{Collection, Document, Matching, Tag};

use crate::body::text::BodyText;
use crate::join::select_qualified;
use crate::post::body_store;
use crate::post::model::Post;
use crate::status::ContentStatus;

pub const POSTS: Collection = Collection { name: "posts", matching: Matching::Words };

/// Each body can have a megabyte.
const BYTES_PER_BATCH: i64 = 2 << 20;
const WITH_BODIES: &str = " FROM posts_post AS p LEFT JOIN posts_body AS b ON b.post_id = p.id \
    LEFT JOIN posts_archived_body AS a ON a.post_id = p.id WHERE p.id IN";

pub(super) fn section_tag(id: SectionId) -> Tag {
    Tag::new("section", id)
}

pub(super) fn author_tag(id: MemberId) -> Tag {
    Tag::new("author", id)
}

/// It parses the body, so it must not run on a thread that serves requests.
pub(super) fn document_of(post: &Post, body_html: &str) -> Document {
    let body = BodyText::of_stored(body_html);
    let mut text = String::from_iter(body.paragraphs().flat_map(|paragraph| [paragraph, "\n"]));
    text.extend(post.topics.iter().flat_map(|topic| ["#", topic, "\n"]));
    Document {
        title: post.title.clone(),
        text,
        tags: vec![section_tag(post.section_id), author_tag(post.author_id)],
        size_bytes: body_html.len() as i64,
    }
}

/// Splits rising ids into batches whose bodies fit in memory together.
#[boxed]
pub async fn batches(db: &Database, ids: &[i64]) -> Result<Vec<Vec<i64>>> {
    // A gzip file ends with the size of its content.
    let select =
        Sql::new("SELECT p.id, OCTET_LENGTH(b.body_html), SUBSTR(a.body_gzip, -4)").push(WITH_BODIES);
    let mut sizes = BTreeMap::new();
    for row in db.rows(select.push_list(ids.iter().copied())).await? {
        let gzip_end = row.optional::<Vec<u8>>(2)?.and_then(|bytes| bytes.try_into().ok());
        let archived_bytes = gzip_end.map_or(0, u32::from_le_bytes);
        sizes.insert(row.get::<i64>(0)?, row.optional::<i64>(1)?.unwrap_or(archived_bytes.into()));
    }
    let mut batches = vec![Vec::new()];
    let mut bytes = 0;
    for id in ids {
        let mut batch = batches.pop_if(|_| bytes < BYTES_PER_BATCH).unwrap_or_default();
        if batch.is_empty() {
            bytes = 0;
        }
        bytes += sizes.get(id).unwrap_or(&0);
        batch.push(*id);
        batches.push(batch);
    }
    Ok(batches)
}

#[derive(Columns)]
struct PostWithBody {
    #[column(flatten)]
    post: Post,
    body_html: Option<String>,
    body_gzip: Option<Vec<u8>>,
}

impl PostWithBody {
    /// A body that is lost counts as empty, so that one damaged row does not stop the whole index.
    fn into_document(self) -> (i64, Document) {
        let archived = || body_store::decompress(self.body_gzip.as_ref()?).ok();
        let body_html = self.body_html.or_else(archived).unwrap_or_default();
        (self.post.id.get(), document_of(&self.post, &body_html))
    }
}

/// The documents of those posts that are visible.
#[boxed]
pub async fn documents(db: &Database, ids: &[i64]) -> Result<BTreeMap<i64, Document>> {
    let select = select_qualified::<Post>("p").push(", b.body_html, a.body_gzip").push(WITH_BODIES);
    let mut rows: Vec<PostWithBody> = db.all(select.push_list(ids.iter().copied().map(PostId::new))).await?;
    rows.retain(|row| row.post.status == ContentStatus::Visible);
    let parse_all = move || rows.into_iter().map(PostWithBody::into_document).collect();
    tokio::task::spawn_blocking(parse_all).await.map_err(Error::internal)
}
