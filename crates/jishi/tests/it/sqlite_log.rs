//! SQLite's write-ahead log under a server.

use std::fs::File;
use std::io::Read;

use crate::harness::{World, eventually};

/// More than makes the log long, and less than makes the writer copy it itself.
const BYTES: u64 = 20 << 20;

/// The log's header counts how often it has started again.
fn restarts(world: &World) -> u32 {
    let mut header = [0; 16];
    File::open(world.path("data/jishi.db-wal")).unwrap().read_exact(&mut header).unwrap();
    u32::from_be_bytes(header[12..].try_into().unwrap())
}

async fn a_long_log_is_copied_in_the_background_and_then_starts_again(world: &World) {
    let jishi = world.start().await;
    let before = restarts(world);
    world.execute(format!("CREATE TABLE filler AS SELECT zeroblob({BYTES}) AS bytes")).await;
    eventually(true, async || std::fs::metadata(world.path("data/jishi.db")).unwrap().len() > BYTES).await;
    eventually(true, async || {
        jishi.new_sale(serde_json::json!({})).await;
        restarts(world) != before
    })
    .await;
    assert_eq!(world.query::<i64>("SELECT length(bytes) FROM filler").await, [BYTES as i64]);
}

async fn a_new_database_has_small_pages(world: &World) {
    world.start().await;
    assert_eq!(world.query::<i64>("PRAGMA page_size").await, [2048]);
}

stacks! {
    sqlite: a_new_database_has_small_pages, a_long_log_is_copied_in_the_background_and_then_starts_again;
}
