//! `jishi import shops`.

use std::collections::HashSet;

use jishi_kernel::{Actor, Clock, Id, Result, ShopId};
use jishi_platform::db::{Reader, retrying};
use jishi_platform::{Platform, outbox};
use jishi_sales::import::{Existing, Incoming};
use serde_json::Value;

use super::rows::{self, IfExists, Verdict};
use super::table::Filled;
use super::{Observer, Table, Tally, cells};
use crate::Settings;

const ID_COLUMN: &str = "shop_id";
pub const KEY_COLUMNS: [&str; 2] = [ID_COLUMN, "name"];
const FIELDS: [&str; 8] = [
    "name",
    "category",
    "address",
    "latitude",
    "longitude",
    "opening_hours",
    "average_price_cents",
    "images",
];

pub async fn run(
    mut table: Table,
    settings: Settings,
    actor: &Actor,
    if_exists: IfExists,
    is_dry: bool,
    observer: &mut impl Observer,
) -> Result<Tally> {
    table.header.review(|name| name == ID_COLUMN || FIELDS.contains(&name), observer)?;
    let mut seen = HashSet::new();
    let read = |filled: &Filled| read(filled, &mut seen);
    if is_dry {
        let db = settings.open_existing().await?;
        let preview = async |batch: &[Incoming]| {
            let mut existing = Existing::load(&mut Reader::Peeking(db.as_ref()), batch).await?;
            judge(&mut existing, batch, if_exists, || Ok(ShopId::new(0)))
        };
        return rows::in_batches(table, read, preview, observer).await;
    }
    let import = settings.with_platform(async |platform| {
        let store = async |batch: &[Incoming]| store(platform, actor, batch, if_exists).await;
        rows::in_batches(table, read, store, observer).await
    });
    import.await
}

fn read(filled: &Filled, seen: &mut HashSet<String>) -> Result<Incoming, String> {
    let id: Option<ShopId> = filled.get(ID_COLUMN).map(|cell| rows::read_id(ID_COLUMN, cell)).transpose()?;
    if id.is_none() && !filled.contains_key("name") {
        return Err("name: is required".into());
    }
    let patch: Value =
        FIELDS.iter().filter_map(|name| Some((*name, value(name, filled.get(name)?)))).collect();
    let shop = Incoming { id, patch: serde_json::from_value(patch).map_err(|error| error.to_string())? };
    seen.insert(shop.identity()).then_some(shop).ok_or_else(|| "this shop is also on an earlier line".into())
}

fn value(column: &str, cell: &str) -> Value {
    match column {
        "average_price_cents" => cells::amount(cell).map_or_else(|| cell.into(), Value::from),
        "images" => serde_json::from_str(cell).unwrap_or_else(|_| cells::urls(cell).into()),
        _ => cell.into(),
    }
}

async fn store(
    platform: &Platform,
    actor: &Actor,
    batch: &[Incoming],
    if_exists: IfExists,
) -> Result<Vec<Verdict>> {
    let verdicts = retrying(|| async {
        let mut write = platform.write().await?;
        let mut existing = Existing::load(&mut Reader::Locking(&mut write), batch).await?;
        let verdicts = judge(&mut existing, batch, if_exists, || platform.ids.next())?;
        existing.save(&mut write, actor).await?;
        write.commit().await.map(|()| verdicts)
    })
    .await?;
    outbox::number_committed(platform).await.map(|_| verdicts)
}

fn judge(
    existing: &mut Existing,
    batch: &[Incoming],
    if_exists: IfExists,
    new_id: impl Fn() -> Result<ShopId>,
) -> Result<Vec<Verdict>> {
    let clock = Clock::default();
    let verdict = |shop: &Incoming| {
        let verdict = match existing.find(shop) {
            Ok(None) => existing
                .create(shop.id.map_or_else(&new_id, Ok)?, &shop.patch, &clock)
                .map(|()| Verdict::Created),
            Ok(Some(_)) if if_exists == IfExists::Skip => Ok(Verdict::Skipped),
            Ok(Some(old)) => existing
                .update(&old, &shop.patch, &clock)
                .map(|has_changed| if has_changed { Verdict::Updated(Vec::new()) } else { Verdict::Skipped }),
            Err(refusal) => Err(refusal),
        };
        Ok(verdict.unwrap_or_else(Verdict::Refused))
    };
    batch.iter().map(verdict).collect()
}
