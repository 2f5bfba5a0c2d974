//! Single flight: there is one pending load for each id, however many readers wait for it.
//!
//! It also guards against a slow load. An invalidation raises the load's `min_version`. An older result is not
//! cached, and goes only to the readers who asked before the write.

use std::collections::{HashMap, VecDeque};

use jishi_kernel::Result;
use tokio::sync::oneshot;

pub(super) struct SingleFlight<T> {
    by_id: HashMap<i64, PendingLoad<T>>,
    queue: VecDeque<i64>,
}

struct PendingLoad<T> {
    request: LoadRequest,
    /// Each with the `min_version` at the time it joined.
    readers: Vec<(i64, oneshot::Sender<Result<T>>)>,
    /// Its result is not kept, whatever the version.
    is_outdated: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct LoadRequest {
    pub id: i64,
    /// The highest version known to have been committed.
    pub min_version: i64,
    /// A refresh: a stale copy in Redis will not do.
    pub must_be_fresh: bool,
    /// How often another process was found to hold the lock.
    pub waits: u32,
}

impl<T: Clone> SingleFlight<T> {
    pub fn new() -> Self {
        Self { by_id: HashMap::new(), queue: VecDeque::new() }
    }

    pub fn len(&self) -> usize {
        self.by_id.len()
    }

    pub fn queued(&self) -> usize {
        self.queue.len()
    }

    pub fn join(&mut self, id: i64) -> oneshot::Receiver<Result<T>> {
        let (sender, receiver) = oneshot::channel();
        let load = self.start(id, false);
        load.readers.push((load.request.min_version, sender));
        receiver
    }

    pub fn refresh(&mut self, id: i64) {
        self.start(id, true);
    }

    fn start(&mut self, id: i64, must_be_fresh: bool) -> &mut PendingLoad<T> {
        self.by_id.entry(id).or_insert_with(|| {
            self.queue.push_back(id);
            let request = LoadRequest { id, min_version: 0, must_be_fresh, waits: 0 };
            PendingLoad { request, readers: Vec::new(), is_outdated: false }
        })
    }

    pub fn raise_min_version(&mut self, id: i64, version: i64) {
        if let Some(load) = self.by_id.get_mut(&id) {
            load.request.min_version = load.request.min_version.max(version);
        }
    }

    pub fn outdate_all(&mut self) {
        for load in self.by_id.values_mut() {
            load.is_outdated = true;
        }
    }

    pub fn take(&mut self, limit: usize) -> Vec<LoadRequest> {
        let ids = self.queue.drain(..limit.min(self.queue.len()));
        ids.filter_map(|id| Some(self.by_id.get(&id)?.request)).collect()
    }

    pub fn requeue_after_wait(&mut self, id: i64) {
        if let Some(load) = self.by_id.get_mut(&id) {
            load.request.waits += 1;
            self.queue.push_back(id);
        }
    }

    /// Hands out a result, and returns whether it may be kept.
    pub fn complete(&mut self, asked: LoadRequest, version: i64, result: &T) -> bool {
        let Some(mut load) = self.by_id.remove(&asked.id) else { return false };
        // A load is as new as any `min_version` from before it began, even if the row has no such version.
        let as_of = version.max(asked.min_version);
        for (_, reader) in load.readers.extract_if(.., |(min_version, _)| *min_version <= as_of) {
            let _ = reader.send(Ok(result.clone()));
        }
        let is_current = load.request.min_version <= as_of && !load.is_outdated;
        if !load.readers.is_empty() {
            self.queue.push_back(asked.id);
            self.by_id.insert(asked.id, load);
        }
        is_current
    }

    pub fn fail(&mut self, id: i64, error: &jishi_kernel::Error) {
        for (_, reader) in self.by_id.remove(&id).into_iter().flat_map(|load| load.readers) {
            let _ = reader.send(Err(error.clone()));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn readers_of_one_id_share_one_load() {
        let mut loads = SingleFlight::new();
        let mut readers = [loads.join(7), loads.join(7)];
        let [asked] = loads.take(10)[..] else { panic!("expected one load") };
        assert!(loads.complete(asked, 1, &"v1"));
        assert!(readers.iter_mut().all(|reader| reader.try_recv().unwrap().unwrap() == "v1"));
    }

    #[test]
    fn a_load_overtaken_by_a_write_is_neither_kept_nor_shown_to_later_readers() {
        let mut loads = SingleFlight::new();
        let mut early = loads.join(7);
        let slow = loads.take(10)[0];
        loads.raise_min_version(7, 2);
        let mut late = loads.join(7);

        assert!(!loads.complete(slow, 1, &"v1"));
        assert_eq!(early.try_recv().unwrap().unwrap(), "v1");
        assert!(late.try_recv().is_err());

        let again = loads.take(10)[0];
        assert!(loads.complete(again, 2, &"v2"));
        assert_eq!(late.try_recv().unwrap().unwrap(), "v2");
    }

    #[test]
    fn an_invalidation_of_a_version_that_never_existed_does_not_loop() {
        let mut loads = SingleFlight::new();
        loads.refresh(7);
        loads.raise_min_version(7, 99);
        let mut reader = loads.join(7);
        let asked = loads.take(10)[0];
        assert!(loads.complete(asked, 1, &"v1"));
        assert_eq!(reader.try_recv().unwrap().unwrap(), "v1");
    }
}
