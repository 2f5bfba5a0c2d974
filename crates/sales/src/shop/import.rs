//! A batch of shops from a file: judged the same way for an import and for its dry run.

use jishi_kernel::input::{Field, Invalid};
use jishi_kernel::{Actor, Clock, Error, Result, ShopId};
use jishi_platform::Write;
use jishi_platform::db::Reader;

use super::edit::{self, Change};
use super::{Shop, ShopPatch, store, terms};

/// One shop to take in. Without an id, it is known by its name and address together, however they are typed.
pub struct Incoming {
    pub id: Option<ShopId>,
    pub patch: ShopPatch,
}

/// The stored shops that a batch may mean, and the changes that it makes.
pub struct Existing {
    /// With the keys of their names.
    shops: Vec<(String, Shop)>,
    changes: Vec<Change>,
}

fn key(field: &Field<String>) -> String {
    if let Field::Set(text) = field { terms::key(text) } else { String::new() }
}

impl Incoming {
    /// The same for two that mean one shop in the same way.
    pub fn identity(&self) -> String {
        self.id.map_or_else(
            || format!("{} {}", key(&self.patch.name), key(&self.patch.address)),
            |id| id.to_string(),
        )
    }
}

impl Existing {
    pub async fn load(reader: &mut Reader<'_>, batch: &[Incoming]) -> Result<Self> {
        let ids: Vec<_> = batch.iter().filter_map(|shop| shop.id).collect();
        let names = batch.iter().filter(|shop| shop.id.is_none()).map(|shop| key(&shop.patch.name));
        let mut shops: Vec<Shop> = reader.all(store::select_named(names.collect())).await?;
        shops.retain(|shop| !ids.contains(&shop.id));
        shops.extend(reader.all::<Shop>(store::select(&ids)).await?);
        let shops = shops.into_iter().map(|shop| (terms::key(&shop.details.name), shop)).collect();
        Ok(Self { shops, changes: Vec::new() })
    }

    pub fn find(&self, Incoming { id, patch }: &Incoming) -> Result<Option<Shop>> {
        if let Some(id) = id {
            return Ok(self.shops.iter().map(|(_, shop)| shop).find(|shop| shop.id == *id).cloned());
        }
        let (name, address) = (key(&patch.name), key(&patch.address));
        let namesakes: Vec<_> =
            self.shops.iter().filter(|(key, _)| *key == name).map(|(_, shop)| shop).collect();
        let mut found = namesakes
            .iter()
            .filter(|shop| terms::key(shop.details.address.as_deref().unwrap_or("")) == address);
        let required = |field, why| {
            Err(Error::invalid(field, Invalid::new("required", format!("is required, since {why}"))))
        };
        match (found.next(), found.next()) {
            (None, _) if address.is_empty() && !namesakes.is_empty() => {
                required("address", "a shop of this name exists")
            }
            (shop, None) => Ok(shop.copied().cloned()),
            _ => required("shop_id", "several shops have this name and address"),
        }
    }

    pub fn create(&mut self, id: ShopId, patch: &ShopPatch, clock: &Clock) -> Result<()> {
        self.changes.push(Change::creating(id, patch.clone().merge(None)?, clock));
        Ok(())
    }

    /// Returns whether anything differs.
    pub fn update(&mut self, old: &Shop, patch: &ShopPatch, clock: &Clock) -> Result<bool> {
        if self.changes.iter().any(|change| change.after.id == old.id) {
            return Err(Error::Malformed(format!("shop {} is also on an earlier line", old.id).into()));
        }
        let change = Change::editing(old, patch.clone().merge(Some(&old.details))?, clock);
        Ok(change.map(|change| self.changes.push(change)).is_some())
    }

    pub async fn save(&self, write: &mut Write, actor: &Actor) -> Result<()> {
        edit::save(write, &self.changes, actor, Some("import")).await
    }
}
