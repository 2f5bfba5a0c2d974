use jishi_kernel::{Id, Result, ShopId};
use jishi_platform::cache::Cacheable;
use jishi_platform::db::{Database, FromRow, Row, Sql, Transaction};

use super::Shop;

pub fn select(ids: &[ShopId]) -> Sql {
    Sql::new("SELECT id, name, address, version, created_at, updated_at FROM sales_shop WHERE id IN")
        .push_list(ids.iter().map(|id| id.get()))
}

impl FromRow for Shop {
    fn from_row(row: &Row) -> Result<Self> {
        Ok(Self {
            id: row.id("id")?,
            name: row.get("name")?,
            address: row.optional("address")?,
            version: row.get("version")?,
            created_at: row.get("created_at")?,
            updated_at: row.get("updated_at")?,
        })
    }
}

impl Cacheable for Shop {
    type Id = ShopId;
    const NAME: &'static str = "sales:shop";

    fn id(&self) -> ShopId {
        self.id
    }

    fn version(&self) -> i64 {
        self.version
    }

    async fn load(db: &Database, ids: &[ShopId]) -> Result<Vec<Self>> {
        db.all(select(ids)).await
    }
}

pub async fn insert(transaction: &mut Transaction, shop: &Shop) -> Result<()> {
    let row = [
        shop.id.get().into(),
        shop.name.as_str().into(),
        shop.address.as_deref().into(),
        shop.version.into(),
        shop.created_at.into(),
        shop.updated_at.into(),
    ];
    transaction.insert("sales_shop (id, name, address, version, created_at, updated_at)", vec![row]).await
}
