//! Checks that the search index agrees with each shop's name.

use jishi_kernel::{Actor, Id, Result, ShopId};
use jishi_platform::Platform;
use jishi_platform::db::{Sql, retrying};
use jishi_platform::reconcile::{Discrepancy, Reconciliation};

use super::checks;
use crate::errors;
use crate::shop::model::Shop;
use crate::shop::search_index::{self, TermRow};
use crate::shop::store;

const SHOPS_PER_READ: i64 = 512;

pub async fn reconcile(platform: &Platform, run: &mut Reconciliation) -> Result<()> {
    let mut after = ShopId::new(0);
    loop {
        let mut snapshot = platform.db.snapshot().await?;
        let page = Sql::new("SELECT id, name, name_key FROM sales_shop")
            .and_compare(Shop::ID, ">", after)
            .push(" ORDER BY id LIMIT ?")
            .bind(SHOPS_PER_READ);
        let shops: Vec<(ShopId, String, String)> = snapshot.all(page).await?;
        run.count(errors::shops(), shops.len());
        let Some(&(last, ..)) = shops.last() else { return Ok(()) };
        let terms = Sql::new("SELECT shop_id, term FROM sales_shop_term")
            .and_compare(TermRow::SHOP_ID, ">", after)
            .and_compare(TermRow::SHOP_ID, "<=", last);
        let terms: Vec<(ShopId, String)> = snapshot.all(terms).await?;
        drop(snapshot);
        for (id, name, stored_key) in shops {
            let stored = terms.iter().filter(|(shop_id, _)| *shop_id == id).map(|(_, term)| term.clone());
            if stored_key != search_index::key(&name)
                || search_index::terms_of(&stored_key) != stored.collect()
            {
                let detail = errors::search_index_differs();
                let discrepancy =
                    Discrepancy { check: checks::SEARCH_INDEX, subject: format!("shops/{id}"), detail };
                if let Some(actor) = &run.repairer {
                    retrying(|| repair(platform, id, &discrepancy, actor)).await?;
                }
                run.report(&discrepancy, run.repairer.is_some());
            }
        }
        after = last;
    }
}

async fn repair(platform: &Platform, id: ShopId, discrepancy: &Discrepancy, actor: &Actor) -> Result<()> {
    let mut write = platform.write().await?;
    if let Some(shop) = store::lock(&mut write, id).await? {
        store::update(&mut write, &shop).await?;
        search_index::reindex(&mut write, &[&shop]).await?;
    }
    write.audit(discrepancy.audit(actor));
    write.commit().await
}
