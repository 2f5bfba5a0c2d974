use jishi_kernel::{Cents, Id, Result, ShopId};
use jishi_platform::cache::Cacheable;
use jishi_platform::db::{Database, FromRow, Row, Sql, Transaction, Value};
use serde_json::json;

use super::place::Degrees;
use super::{Shop, ShopDetails, ShopStatus, terms};

const SELECT: &str = "SELECT id, name, category, address, latitude, longitude, opening_hours, average_price_cents, \
    images_json, status, version, created_at, updated_at FROM sales_shop";

pub fn select(ids: &[ShopId]) -> Sql {
    Sql::new(SELECT).push(" WHERE id IN").push_list(ids.iter().map(|id| id.get()))
}

pub fn select_named(name_keys: Vec<String>) -> Sql {
    Sql::new(SELECT).push(" WHERE name_key IN").push_list(name_keys)
}

impl FromRow for Shop {
    fn from_row(row: &Row) -> Result<Self> {
        Ok(Self {
            id: row.id("id")?,
            details: ShopDetails {
                name: row.get("name")?,
                category: row.optional("category")?,
                address: row.optional("address")?,
                latitude: row.optional("latitude")?.map(Degrees),
                longitude: row.optional("longitude")?.map(Degrees),
                opening_hours: row.optional("opening_hours")?,
                average_price_cents: row.optional("average_price_cents")?.map(Cents),
                images: row.json("images_json")?,
                status: row.variant("status", &ShopStatus::ALL, |status| status as i64)?,
            },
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

/// In the order of both statements below.
fn values(shop @ Shop { details, .. }: &Shop) -> [Value; 14] {
    [
        details.name.as_str().into(),
        terms::key(&details.name).into(),
        details.category.as_deref().into(),
        details.address.as_deref().into(),
        details.latitude.map(|degrees| degrees.0).into(),
        details.longitude.map(|degrees| degrees.0).into(),
        details.opening_hours.as_deref().into(),
        details.average_price_cents.map(|cents| cents.0).into(),
        json!(details.images).to_string().into(),
        (details.status as i64).into(),
        shop.version.into(),
        shop.created_at.into(),
        shop.updated_at.into(),
        shop.id.get().into(),
    ]
}

pub async fn insert(transaction: &mut Transaction, shops: &[&Shop]) -> Result<()> {
    let target = "sales_shop (name, name_key, category, address, latitude, longitude, opening_hours, \
                  average_price_cents, images_json, status, version, created_at, updated_at, id)";
    transaction.insert(target, shops.iter().copied().map(values).collect()).await
}

pub async fn update(transaction: &mut Transaction, shop: &Shop) -> Result<()> {
    let sql = Sql::new(
        "UPDATE sales_shop SET name = ?, name_key = ?, category = ?, address = ?, latitude = ?, longitude = ?, \
         opening_hours = ?, average_price_cents = ?, images_json = ?, status = ?, version = ?, created_at = ?, \
         updated_at = ? WHERE id = ?",
    );
    transaction.execute(sql.bind_all(values(shop))).await.map(drop)
}
