//! The search index, which changes in the transaction of its post.

use std::collections::BTreeSet;

use jishi_kernel::{Id, PostId, Result, Timestamp};
use jishi_platform::db::{Database, Sql, Transaction};
use jishi_words::terms;

/// Bounds one transaction. Only a text of many tens of thousands of Chinese characters has more.
const MAX_TERMS: usize = 50_000;
const TERMS_PER_DELETE: usize = 256;

/// The terms that a change takes away and brings.
#[derive(Default)]
pub struct Shift {
    gone: Vec<String>,
    new: Vec<String>,
}

pub fn terms_of(text: &str) -> BTreeSet<String> {
    let mut distinct = BTreeSet::new();
    for term in terms::of_text(text) {
        if distinct.insert(term) && distinct.len() == MAX_TERMS {
            break;
        }
    }
    distinct
}

impl Shift {
    /// From the terms that are stored, so that an edit also mends them.
    pub async fn towards(db: &Database, id: Option<PostId>, after: BTreeSet<String>) -> Result<Self> {
        let mut before = BTreeSet::new();
        if let Some(id) = id {
            before.extend(
                db.all::<String>(Sql::new("SELECT term FROM posts_term WHERE post_id = ?").bind(id.get()))
                    .await?,
            );
        }
        Ok(Self {
            gone: before.difference(&after).cloned().collect(),
            new: after.difference(&before).cloned().collect(),
        })
    }

    pub fn new_terms(&self) -> u32 {
        self.new.len() as u32
    }

    pub async fn save(&self, transaction: &mut Transaction, id: PostId, now: Timestamp) -> Result<()> {
        for terms in self.gone.chunks(TERMS_PER_DELETE) {
            let delete = Sql::new("DELETE FROM posts_term WHERE post_id = ? AND term IN").bind(id.get());
            transaction.execute(delete.push_list(terms.iter().map(String::as_str))).await?;
        }
        let rows = self.new.iter().map(|term| [term.as_str().into(), id.get().into(), now.into()]);
        transaction.insert("posts_term (term, post_id, created_at)", rows.collect()).await
    }
}
