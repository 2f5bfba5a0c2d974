//! Serialising a page of a feed.

use bytes::Bytes;
use jishi_kernel::page::Page;
use jishi_kernel::{Error, Result};
use serde::Serialize;

const TYPICAL_ITEM_BYTES: usize = 1024;

pub fn to_json(page: &Page<impl Serialize>) -> Result<Bytes> {
    let mut json = Vec::with_capacity(page.items.len() * TYPICAL_ITEM_BYTES);
    serde_json::to_writer(&mut json, page).map_err(Error::internal)?;
    Ok(json.into())
}
