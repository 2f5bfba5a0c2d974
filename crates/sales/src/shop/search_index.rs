//! The index of shops' names. Its terms are every character and every pair, so any part of a name finds the shop.

use std::collections::{BTreeSet, HashMap};

use jishi_kernel::{Result, ShopId, Timestamp};
use jishi_platform::db::{Database, Sql, Table, Transaction};

use super::model::Shop;

/// Normalising can turn one character into many.
const MAX_KEY_CHARS: usize = 255;
const MAX_TERMS_COMPARED: usize = 16;
/// The shops of a term are counted up to this number.
const MAX_SHOPS_COUNTED: i64 = 500;

#[derive(Table)]
#[table("sales_shop_term")]
pub struct TermRow {
    #[column(key)]
    term: String,
    #[column(key)]
    shop_id: ShopId,
    created_at: Timestamp,
}

/// Normalises a text: case, width, traditional forms, accents and punctuation make no difference to its key.
pub fn key(name: &str) -> String {
    jishi_words::search_key(name).chars().take(MAX_KEY_CHARS).collect()
}

pub fn terms_of(key: &str) -> BTreeSet<String> {
    let chars: Vec<_> = key.chars().collect();
    chars.windows(1).chain(chars.windows(2)).map(String::from_iter).collect()
}

/// Picks a term that every name with these words has, and that few shops have. Returns `None` without words.
pub async fn rarest_term(db: &Database, words: &[String]) -> Result<Option<String>> {
    let mut candidates = Vec::new();
    for word in words {
        let chars: Vec<_> = word.chars().collect();
        candidates.extend(chars.windows(chars.len().clamp(1, 2)).map(String::from_iter));
    }
    candidates.truncate(MAX_TERMS_COMPARED);
    if candidates.len() <= 1 {
        return Ok(candidates.pop());
    }
    let count = "SELECT term, COUNT(*) FROM (SELECT term FROM sales_shop_term WHERE term = ? LIMIT ?) AS t GROUP BY term";
    let rows = candidates.iter().map(|term| [term.as_str().into(), MAX_SHOPS_COUNTED.into()]);
    let counts = HashMap::<String, i64>::from_iter(db.all(Sql::new("").push_union(count, rows)).await?);
    Ok(candidates.into_iter().min_by_key(|term| counts.get(term).copied().unwrap_or(0)))
}

/// The shops must be locked.
pub async fn reindex(transaction: &mut Transaction, shops: &[&Shop]) -> Result<()> {
    let ids = Vec::from_iter(shops.iter().map(|shop| shop.id));
    transaction.execute(TermRow::delete().and_in(TermRow::SHOP_ID, &ids)).await?;
    let mut rows = Vec::new();
    for shop in shops {
        for term in terms_of(&key(&shop.details.name)) {
            rows.push(TermRow { term, shop_id: shop.id, created_at: shop.updated_at });
        }
    }
    transaction.insert_rows::<TermRow>(&rows).await
}
