//! Reads the entries of a stream without consuming them.

use std::sync::LazyLock;

use jishi_kernel::Result;
use redis::Script;
use serde::de::DeserializeOwned;

use crate::batcher::MAX_BATCH;
use crate::redis::Link;

static PEEK: LazyLock<Script> = LazyLock::new(|| Script::new(include_str!("peek.lua")));

/// An entry's id and JSON. A pending entry that was trimmed or deleted has no JSON.
pub(super) type Entry = (String, Option<Vec<u8>>);

/// The items of a stream that have not been acknowledged, without taking them.
pub async fn pending_items<T: DeserializeOwned>(link: &Link, stream: &str) -> Result<Vec<T>> {
    let mut items = Vec::new();
    let mut from = "-".to_owned();
    loop {
        let entries: Vec<Entry> = link.run(PEEK.key(stream).arg(&from).arg(MAX_BATCH)).await?;
        let Some((last, _)) = entries.last() else { return Ok(items) };
        from = format!("({last}");
        items.extend(entries.iter().filter_map(parse_item));
    }
}

/// The item that has waited longest.
pub async fn oldest_pending_item<T: DeserializeOwned>(link: &Link, stream: &str) -> Result<Option<T>> {
    let entries: Vec<Entry> = link.run(PEEK.key(stream).arg("-").arg(1)).await?;
    Ok(entries.first().and_then(parse_item))
}

fn parse_item<T: DeserializeOwned>((_, json): &Entry) -> Option<T> {
    serde_json::from_slice(json.as_ref()?).ok()
}
