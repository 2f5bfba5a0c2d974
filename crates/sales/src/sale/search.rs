//! Finding sales by their titles, for staff.

use jishi_kernel::page::PageRequest;
use jishi_kernel::{Caller, Permission, Result, SaleId, boxed};
use jishi_platform::db::{Sql, Table};
use jishi_words::search_key;

use super::model::{Sale, SaleRow, SaleView};
use super::store::{self, SaleFilter};
use crate::Sales;

/// Titles have no index, so only those of the newest sales are compared.
const SEARCHED_SALES: i64 = 5000;
const MAX_WORDS: usize = 64;

#[boxed]
impl Sales {
    /// The newest sales that have every word of `text` in their title. The staff of a shop get only its sales.
    pub async fn search_sales(&self, caller: &Caller, text: &str, max_count: usize) -> Result<Vec<SaleView>> {
        let shop_id = caller.require_in_shop(Permission::ReadOrders)?;
        let filter = SaleFilter { shop_id, ..SaleFilter::default() };
        let page = PageRequest::after(None, max_count as i64);
        let mut sales = self.sale_views(self.select_by_title(filter, text, &page).await?).await?;
        sales.truncate(max_count);
        Ok(sales)
    }

    /// Selects one page of rows, the newest first.
    pub(super) async fn select_by_title(
        &self,
        filter: SaleFilter,
        text: &str,
        page: &PageRequest,
    ) -> Result<Sql> {
        let words = Vec::from_iter(text.split_whitespace().take(MAX_WORDS).map(search_key));
        // Punctuation alone would match every title.
        let is_searchable = words.is_empty() || words.iter().any(|word| !word.is_empty());
        let has_words = |(_, title): &(SaleId, String)| {
            let title = search_key(title);
            is_searchable && words.iter().all(|word| title.contains(word.as_str()))
        };
        let titles = Sql::new("SELECT id, title FROM sales_sale");
        let filtered = store::where_filtered(titles, filter, self.platform.clock.now());
        let searched = PageRequest::after(page.last.map(Into::into), SEARCHED_SALES);
        let titles: Vec<(SaleId, String)> =
            self.platform.db.all(store::newest_first(filtered, &searched)).await?;
        let found = titles.into_iter().filter(has_words).take(page.rows_to_fetch() as usize);
        let ids = Vec::from_iter(found.map(|(id, _)| id));
        Ok(SaleRow::select().and_in(Sale::ID, &ids).push(" ORDER BY id DESC"))
    }
}
