//! A batch of shops from a file: judged the same way for an import and for its dry run.

use jishi_kernel::input::{Field, Invalid};
use jishi_kernel::{Actor, Clock, Error, Result, ShopId};
use jishi_platform::Write;
use jishi_platform::db::Reader;

use super::edit::{self, Change};
use super::{Shop, ShopPatch, store};

/// One shop to take in. Without an id, it is known by its name and address together.
pub struct Incoming {
    pub id: Option<ShopId>,
    pub patch: ShopPatch,
}

/// The stored shops that a batch may mean, and the changes that it makes.
pub struct Existing {
    shops: Vec<Shop>,
    changes: Vec<Change>,
}

fn given(field: &Field<String>) -> Option<&str> {
    if let Field::Set(text) = field { Some(text) } else { None }
}

impl Existing {
    pub async fn load(reader: &mut Reader<'_>, batch: &[Incoming]) -> Result<Self> {
        let ids: Vec<_> = batch.iter().filter_map(|shop| shop.id).collect();
        let names = batch.iter().filter(|shop| shop.id.is_none()).filter_map(|shop| given(&shop.patch.name));
        let mut shops: Vec<Shop> = reader.all(store::select_named(names.collect())).await?;
        shops.retain(|shop| !ids.contains(&shop.id));
        shops.extend(reader.all::<Shop>(store::select(&ids)).await?);
        Ok(Self { shops, changes: Vec::new() })
    }

    pub fn find(&self, Incoming { id, patch }: &Incoming) -> Result<Option<Shop>> {
        let mut found = self.shops.iter().filter(|shop| match id {
            Some(id) => shop.id == *id,
            None => {
                given(&patch.name) == Some(&shop.details.name)
                    && given(&patch.address) == shop.details.address.as_deref()
            }
        });
        match (found.next(), found.next()) {
            (shop, None) => Ok(shop.cloned()),
            _ => Err(Error::invalid(
                "shop_id",
                Invalid::new("required", "is required, since several shops have this name and address"),
            )),
        }
    }

    pub fn create(&mut self, id: ShopId, patch: &ShopPatch, clock: &Clock) -> Result<()> {
        self.changes.push(Change::creating(id, patch.clone().merge(None)?, clock));
        Ok(())
    }

    /// Returns whether anything differs.
    pub fn update(&mut self, old: &Shop, patch: &ShopPatch, clock: &Clock) -> Result<bool> {
        if self.changes.iter().any(|change| change.after.id == old.id) {
            return Err(Error::Malformed(format!("shop {} is also on an earlier line", old.id)));
        }
        let change = Change::editing(old, patch.clone().merge(Some(&old.details))?, clock);
        Ok(change.map(|change| self.changes.push(change)).is_some())
    }

    pub async fn save(&self, write: &mut Write, actor: &Actor) -> Result<()> {
        edit::save(write, &self.changes, actor, Some("import")).await
    }
}
