//! A batch of shops from a file. An import and its dry run check it in the same way.

use jishi_kernel::{Actor, Clock, Error, Result, ShopId, boxed};
use jishi_platform::Write;
use jishi_platform::db::Reader;

use super::edit::{self, ShopChange};
use super::model::Shop;
use super::patch::ShopPatch;
use super::{search_index, store};
use crate::errors;

/// One shop of the file. Without an id, it is matched by its normalised name and address.
pub struct ShopRecord {
    pub id: Option<ShopId>,
    pub patch: ShopPatch,
}

/// The stored shops that a batch of records may match, and the changes that the batch makes.
pub struct ShopBatch {
    /// Each shop with the key of its name.
    stored: Vec<(String, Shop)>,
    changes: Vec<ShopChange>,
}

fn key_of(text: Option<&String>) -> String {
    text.map(|text| search_index::key(text)).unwrap_or_default()
}

impl ShopRecord {
    /// Two records have the same identity if they give the same id, or else the same name and address.
    pub fn identity(&self) -> String {
        match self.id {
            Some(id) => id.to_string(),
            None => format!("{} {}", self.name_key(), self.address_key()),
        }
    }

    fn name_key(&self) -> String {
        key_of(self.patch.name.given())
    }

    fn address_key(&self) -> String {
        key_of(self.patch.address.given())
    }
}

#[boxed]
impl ShopBatch {
    pub async fn load(reader: &mut Reader<'_>, records: &[ShopRecord]) -> Result<Self> {
        let ids = Vec::from_iter(records.iter().filter_map(|record| record.id));
        let name_keys =
            Vec::from_iter(records.iter().filter(|record| record.id.is_none()).map(ShopRecord::name_key));
        let mut shops: Vec<Shop> = reader.all(store::select_by_name_keys(&name_keys)).await?;
        shops.retain(|shop| !ids.contains(&shop.id));
        shops.extend(reader.all::<Shop>(store::select(&ids)).await?);
        let stored = shops.into_iter().map(|shop| (search_index::key(&shop.details.name), shop)).collect();
        Ok(Self { stored, changes: Vec::new() })
    }

    /// Returns the stored shop that `record` matches.
    pub fn find(&self, record: &ShopRecord) -> Result<Option<Shop>> {
        if let Some(id) = record.id {
            return Ok(self.stored.iter().map(|(_, shop)| shop).find(|shop| shop.id == id).cloned());
        }
        let name_key = record.name_key();
        let address_key = record.address_key();
        let same_name =
            Vec::from_iter(self.stored.iter().filter(|(key, _)| *key == name_key).map(|(_, shop)| shop));
        let same_address =
            same_name.iter().copied().filter(|shop| key_of(shop.details.address.as_ref()) == address_key);
        match Vec::from_iter(same_address)[..] {
            [] if address_key.is_empty() && !same_name.is_empty() => {
                Err(Error::invalid("address", errors::required_for_same_name()))
            }
            [] => Ok(None),
            [shop] => Ok(Some(shop.clone())),
            _ => Err(Error::invalid("shop_id", errors::required_for_same_name_and_address())),
        }
    }

    pub fn create(&mut self, id: ShopId, patch: &ShopPatch, clock: &Clock) -> Result<()> {
        self.changes.push(ShopChange::create(id, patch.clone().merge(None)?, clock));
        Ok(())
    }

    /// Returns whether anything differs.
    pub fn update(&mut self, old: &Shop, patch: &ShopPatch, clock: &Clock) -> Result<bool> {
        if self.changes.iter().any(|change| change.after.id == old.id) {
            return Err(errors::shop_repeated(old.id));
        }
        let details = patch.clone().merge(Some(&old.details))?;
        let Some(change) = ShopChange::update(old, details, clock) else { return Ok(false) };
        self.changes.push(change);
        Ok(true)
    }

    pub async fn save(&self, write: &mut Write, actor: &Actor) -> Result<()> {
        edit::save(write, &self.changes, actor, Some("import")).await
    }
}
