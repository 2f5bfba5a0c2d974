//! The search index. It changes in the same transaction as the post.

use std::collections::BTreeSet;

use jishi_kernel::{PostId, Result, Timestamp};
use jishi_platform::db::{Database, Sql, Table, Transaction};
use jishi_words::terms;

/// Bounds one transaction. Only a text of many tens of thousands of Chinese characters has more.
const MAX_TERMS_PER_POST: usize = 50_000;
const TERMS_PER_DELETE: usize = 256;

#[derive(Table)]
#[table("posts_term")]
struct TermRow {
    #[column(key)]
    term: String,
    #[column(key)]
    post_id: PostId,
    created_at: Timestamp,
}

/// The terms that a change of a post removes and adds.
#[derive(Default)]
pub struct TermDiff {
    removed: Vec<String>,
    added: Vec<String>,
}

pub fn terms_of(text: &str) -> BTreeSet<String> {
    let mut distinct = BTreeSet::new();
    for term in terms::of_text(text) {
        if distinct.insert(term) && distinct.len() == MAX_TERMS_PER_POST {
            break;
        }
    }
    distinct
}

impl TermDiff {
    /// Compares with the stored terms, so an edit also repairs the index. `id` is `None` for a new post.
    pub async fn from_stored(db: &Database, id: Option<PostId>, after: BTreeSet<String>) -> Result<Self> {
        let mut before = BTreeSet::new();
        if let Some(id) = id {
            let select = Sql::new("SELECT term FROM posts_term").and_eq(TermRow::POST_ID, id);
            before.extend(db.all::<String>(select).await?);
        }
        Ok(Self {
            removed: before.difference(&after).cloned().collect(),
            added: after.difference(&before).cloned().collect(),
        })
    }

    pub fn added_count(&self) -> u32 {
        self.added.len() as u32
    }

    pub async fn save(&self, transaction: &mut Transaction, post_id: PostId, now: Timestamp) -> Result<()> {
        for terms in self.removed.chunks(TERMS_PER_DELETE) {
            let delete = TermRow::delete().and_eq(TermRow::POST_ID, post_id).and_in(TermRow::TERM, terms);
            transaction.execute(delete).await?;
        }
        let rows = Vec::from_iter(self.added.iter().map(|term| TermRow {
            term: term.clone(),
            post_id,
            created_at: now,
        }));
        transaction.insert_rows::<TermRow>(&rows).await
    }
}
