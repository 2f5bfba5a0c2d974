//! The index of shops' names: every character and every pair, so that any part of a name finds it.

use std::collections::{BTreeSet, HashMap};

use jishi_kernel::{Actor, Id, Result, ShopId};
use jishi_platform::Platform;
use jishi_platform::db::{Database, Sql, Transaction, retrying};
use jishi_platform::reconcile::{Drift, Reconciliation};

use super::{Shop, store};

/// Folding can turn one character into many.
const MAX_KEY_CHARS: usize = 255;
const MAX_TERMS_COMPARED: usize = 16;
/// Counting stops here.
const COMMON_FROM_SHOPS: i64 = 500;
const SHOPS_PER_CHECK: i64 = 512;

pub fn key(name: &str) -> String {
    jishi_words::search_key(name).chars().take(MAX_KEY_CHARS).collect()
}

fn of(key: &str) -> BTreeSet<String> {
    let chars: Vec<_> = key.chars().collect();
    chars.windows(1).chain(chars.windows(2)).map(String::from_iter).collect()
}

/// Of the terms that a name with all these words must have, one that few shops have. `None` without words.
pub async fn rarest(db: &Database, words: &[String]) -> Result<Option<String>> {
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
    let rows = candidates.iter().map(|term| [term.as_str().into(), COMMON_FROM_SHOPS.into()]);
    let counts = HashMap::<String, i64>::from_iter(db.all(Sql::new("").push_union(count, rows)).await?);
    Ok(candidates.into_iter().min_by_key(|term| counts.get(term).copied().unwrap_or(0)))
}

/// The shops must be locked.
pub async fn replace(transaction: &mut Transaction, shops: &[&Shop]) -> Result<()> {
    let delete = Sql::new("DELETE FROM sales_shop_term WHERE shop_id IN");
    transaction.execute(delete.push_list(shops.iter().map(|shop| shop.id.get()))).await?;
    let rows = shops.iter().flat_map(|shop| {
        let terms = of(&key(&shop.details.name)).into_iter();
        terms.map(|term| [term.into(), shop.id.get().into(), shop.updated_at.into()])
    });
    transaction.insert("sales_shop_term (term, shop_id, created_at)", rows.collect()).await
}

pub async fn reconcile(platform: &Platform, run: &mut Reconciliation) -> Result<()> {
    let mut last = 0;
    loop {
        let mut snapshot = platform.db.snapshot().await?;
        let page = Sql::new("SELECT id, name, name_key FROM sales_shop WHERE id > ? ORDER BY id LIMIT ?");
        let shops: Vec<(i64, String, String)> = snapshot.all(page.bind(last).bind(SHOPS_PER_CHECK)).await?;
        run.count("shops", shops.len());
        let Some(&(through, ..)) = shops.last() else { return Ok(()) };
        let terms = Sql::new("SELECT shop_id, term FROM sales_shop_term WHERE shop_id > ? AND shop_id <= ?");
        let terms: Vec<(i64, String)> = snapshot.all(terms.bind(last).bind(through)).await?;
        drop(snapshot);
        for (id, name, stored_key) in shops {
            let stored = terms.iter().filter(|(shop_id, _)| *shop_id == id).map(|(_, term)| term.clone());
            if stored_key != key(&name) || of(&stored_key) != stored.collect() {
                let detail = "the search index does not fit its name".into();
                let drift = Drift { check: "sales.shop_terms", subject: format!("shops/{id}"), detail };
                if let Some(actor) = &run.repairer {
                    retrying(|| repair(platform, Id::new(id), &drift, actor)).await?;
                }
                run.report(&drift, run.repairer.is_some());
            }
        }
        last = through;
    }
}

async fn repair(platform: &Platform, id: ShopId, drift: &Drift, actor: &Actor) -> Result<()> {
    let mut write = platform.write().await?;
    if let Some(shop) = write.one::<Shop>(store::select(&[id]).for_update()).await? {
        store::update(&mut write, &shop).await?;
        replace(&mut write, &[&shop]).await?;
    }
    write.audit(drift.audit(actor));
    write.commit().await
}
