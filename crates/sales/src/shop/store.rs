//! The table of shops.

use jishi_kernel::{Result, ShopId, boxed};
use jishi_platform::cache::Cacheable;
use jishi_platform::db::{Columns, Database, Sql, Table, Transaction};

use super::model::Shop;
use super::search_index;

#[derive(Table)]
#[table("sales_shop")]
pub struct ShopRow {
    #[column(flatten)]
    shop: Shop,
    /// The name as a search compares it.
    name_key: String,
}

impl ShopRow {
    fn new(shop: &Shop) -> Self {
        Self { shop: shop.clone(), name_key: search_index::key(&shop.details.name) }
    }
}

pub fn select(ids: &[ShopId]) -> Sql {
    Shop::select_from(ShopRow::TABLE).and_in(Shop::ID, ids)
}

pub fn select_by_name_keys(name_keys: &[String]) -> Sql {
    Shop::select_from(ShopRow::TABLE).and_in(ShopRow::NAME_KEY, name_keys)
}

/// Shops are locked before their sales.
pub async fn lock(transaction: &mut Transaction, id: ShopId) -> Result<Option<Shop>> {
    transaction.one(select(&[id]).for_update()).await
}

pub async fn insert(transaction: &mut Transaction, shops: &[&Shop]) -> Result<()> {
    let rows = Vec::from_iter(shops.iter().copied().map(ShopRow::new));
    transaction.insert_rows::<ShopRow>(&rows).await
}

#[boxed]
pub async fn update(transaction: &mut Transaction, shop: &Shop) -> Result<()> {
    transaction.update_row(&ShopRow::new(shop)).await.map(drop)
}

impl Cacheable for Shop {
    type Id = ShopId;
    const NAME: &'static str = "sales:shop";
    const FORMAT: u32 = 3;

    fn id(&self) -> ShopId {
        self.id
    }

    fn version(&self) -> i64 {
        self.version + self.reviews.version
    }

    async fn load(db: &Database, ids: &[ShopId]) -> Result<Vec<Self>> {
        db.all(select(ids)).await
    }
}
