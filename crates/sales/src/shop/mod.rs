//! Shops.

mod store;

use bytes::Bytes;
use jishi_kernel::input::{Field, Problems, Unknown};
use jishi_kernel::{Actor, Error, Permission, Result, ShopId, Timestamp, text};
use jishi_platform::audit::Audit;
use jishi_platform::cache::Invalidation;
use jishi_platform::db::retrying;
use jishi_platform::outbox::Event;
use serde::{Deserialize, Serialize};
use serde_json::json;
use utoipa::ToSchema;

pub(crate) use self::store::select;
use crate::Sales;

#[serde_with::skip_serializing_none]
#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Shop {
    pub id: ShopId,
    name: String,
    address: Option<String>,
    pub version: i64,
    created_at: Timestamp,
    updated_at: Timestamp,
}

#[derive(Debug, Deserialize, ToSchema)]
pub struct NewShop {
    #[serde(default)]
    #[schema(value_type = String, required, min_length = 1, max_length = 128, example = "护国寺小吃")]
    name: Field<String>,
    #[serde(default)]
    #[schema(value_type = Option<String>, min_length = 1, max_length = 255)]
    address: Field<String>,
    #[serde(flatten)]
    #[schema(ignore, value_type = Object)]
    unknown: Unknown,
}

impl Sales {
    pub async fn create_shop(&self, actor: &Actor, new: NewShop) -> Result<Shop> {
        actor.caller.require(Permission::ManageSales)?;
        let (id, now) = (self.platform.ids.next()?, self.platform.clock.now());
        let mut problems = Problems::new(&new.unknown);
        let name = problems.required("name", new.name, text::line(128));
        let address = problems.optional("address", new.address, text::line(255));
        let shop = problems.finish_with(|| {
            Some(Shop { id, name: name?, address, version: 1, created_at: now, updated_at: now })
        })?;

        retrying(|| async {
            let mut write = self.platform.write().await?;
            store::insert(&mut write, &shop).await?;
            let (subject, data) = (format!("shops/{id}"), json!({"shop_id": id, "version": shop.version}));
            write.emit(
                Event::new("jishi.shop.created", subject.clone(), now, data)
                    .invalidating(Invalidation::of(&shop)),
            );
            write.audit(Audit { after: json!(shop), ..Audit::new(actor, "shop.created", subject) });
            write.commit().await
        })
        .await?;
        Ok(shop)
    }

    /// The version, and the JSON of the [`Shop`].
    pub async fn read_shop(&self, id: ShopId) -> Result<(i64, Bytes)> {
        let shop = self.shops.get(id).await?.ok_or(Error::NotFound("shop"))?;
        Ok((shop.version, shop.reply(0, 0, |shop| shop)?))
    }
}
