//! The batching writer, with a handler that doubles numbers.

use std::sync::Arc;

use futures_util::FutureExt;
use futures_util::future::join_all;
use jishi_kernel::{Error, Result, Timestamp};
use jishi_platform::Platform;
use jishi_platform::batcher::{BatchHandler, Batcher};
use jishi_platform::db::{Columns, Sql};
use parking_lot::Mutex;
use tokio::sync::Semaphore;

use crate::harness::{World, eventually};

const BAD: i64 = -1;
const PANICS: i64 = -2;
const DEADLOCKS_ONCE: i64 = -3;

struct Doubling {
    /// The size of each batch that was tried.
    batches: Mutex<Vec<usize>>,
    /// Holds every batch back until it is closed.
    commit: Semaphore,
}

impl BatchHandler for Doubling {
    type Item = i64;
    type Outcome = i64;
    const NAME: &'static str = "numbers";

    async fn settle(&self, items: &[i64]) -> Result<Vec<i64>> {
        self.batches.lock().push(items.len());
        let _ = self.commit.acquire().await;
        assert!(!items.contains(&PANICS), "a bug");
        match items {
            _ if items.contains(&BAD) => Err(Error::internal("a bad item")),
            [DEADLOCKS_ONCE] if self.batches.lock().len() == 2 => Err(Error::Contended("a deadlock".into())),
            _ => Ok(items.iter().map(|item| item * 2).collect()),
        }
    }
}

/// Its first batch is being committed, so whatever is submitted now waits together.
async fn busy_batcher(platform: &Platform) -> (Batcher<Doubling>, Arc<Doubling>) {
    let doubling = Arc::new(Doubling { batches: Mutex::default(), commit: Semaphore::new(0) });
    let batcher = Batcher::start(platform, doubling.clone());
    assert!(batcher.submit(1, 0).now_or_never().is_none());
    eventually([1], async || doubling.batches.lock().clone()).await;
    (batcher, doubling)
}

async fn settle_together(world: &World, items: &[i64]) -> (Vec<Option<i64>>, Vec<usize>) {
    let (batcher, doubling) = busy_batcher(&world.platform().await).await;
    let mut outcomes = Vec::from_iter(items.iter().map(|item| Box::pin(batcher.submit(1, *item))));
    assert!(outcomes.iter_mut().all(|outcome| outcome.now_or_never().is_none()));
    doubling.commit.close();
    (join_all(outcomes).await.into_iter().map(Result::ok).collect(), doubling.batches.lock().clone())
}

async fn what_arrives_during_a_commit_is_the_next_batch(world: &World) {
    assert_eq!(settle_together(world, &[1, 2, 3]).await, (vec![Some(2), Some(4), Some(6)], vec![1, 3]));
}

async fn a_bad_item_fails_alone(world: &World) {
    let (outcomes, _) = settle_together(world, &[1, BAD, 3, PANICS, 5]).await;
    assert_eq!(outcomes, [Some(2), None, Some(6), None, Some(10)]);
}

async fn a_deadlock_is_retried(world: &World) {
    assert_eq!(settle_together(world, &[DEADLOCKS_ONCE]).await, (vec![Some(-6)], vec![1, 1, 1]));
}

async fn an_item_that_waited_too_long_is_refused_unsettled(world: &World) {
    let (batcher, doubling) = busy_batcher(&world.platform().await).await;
    let (outcome, ()) = tokio::join!(biased; batcher.submit(1, 7), async {
        world.advance(std::time::Duration::from_secs(5));
        doubling.commit.close();
    });
    assert!(matches!(outcome, Err(Error::Unavailable(_))));
    assert_eq!(*doubling.batches.lock(), [1]);
}

async fn a_full_queue_refuses_at_once_and_a_stop_drains_it(world: &World) {
    let platform = world.platform().await;
    let (batcher, doubling) = busy_batcher(&platform).await;
    let mut outcomes = (0..10_000).map(|item| batcher.submit(1, item).now_or_never());
    let waiting = outcomes.position(|outcome| matches!(outcome, Some(Err(Error::Unavailable(_)))));
    assert_eq!(waiting, Some(8192));
    tokio::join!(biased; platform.close(), async { doubling.commit.close() });
    assert_eq!(doubling.batches.lock().iter().sum::<usize>(), 1 + 8192);
}

#[derive(Columns, Debug, PartialEq)]
struct Sample {
    id: i64,
    words: Option<String>,
    content: Option<Vec<u8>>,
    created_at: Timestamp,
}

async fn a_batch_of_any_size_is_one_statement_and_keeps_its_values(world: &World) {
    world
        .execute(
            "CREATE TABLE test_sample (id BIGINT PRIMARY KEY, words TEXT, content BLOB, created_at DATETIME(3)) \
             CHARSET utf8mb4",
        )
        .await;
    let inserts = Arc::new(Mutex::new(0));
    let counted = inserts.clone();
    world.db.on_statement(move |sql| *counted.lock() += i32::from(sql.text().starts_with("INSERT")));
    let texts =
        [None, Some(""), Some("orders/7 "), Some("it's"), Some("\\"), Some("a\0\n?\""), Some("集市🎉")];
    for size in [1, 7, 9, 255, 512] {
        let samples = Vec::from_iter((0..size).zip(texts.iter().cycle()).map(|(index, text)| Sample {
            id: i64::MIN + index,
            words: text.map(String::from),
            content: text.map(|text| text.bytes().map(|byte| !byte).collect()),
            created_at: Timestamp::from_millis(1_800_000_000_000 + index * 1001),
        }));
        let mut transaction = world.db.begin().await.unwrap();
        transaction.execute(Sql::new("DELETE FROM test_sample")).await.unwrap();
        let head = Sql::new("INSERT INTO test_sample (id, words, content, created_at)");
        transaction.write_rows(head, samples.iter().map(Sample::values).collect()).await.unwrap();
        transaction.commit().await.unwrap();
        assert_eq!(std::mem::take(&mut *inserts.lock()), 1, "{size} rows");
        let stored: Vec<Sample> = world.db.all(Sample::select_from("test_sample ORDER BY id")).await.unwrap();
        assert_eq!(stored, samples);
    }
}

stacks! {
    sqlite: what_arrives_during_a_commit_is_the_next_batch, a_bad_item_fails_alone, a_deadlock_is_retried,
        a_full_queue_refuses_at_once_and_a_stop_drains_it, an_item_that_waited_too_long_is_refused_unsettled;
    mysql: a_batch_of_any_size_is_one_statement_and_keeps_its_values;
}
