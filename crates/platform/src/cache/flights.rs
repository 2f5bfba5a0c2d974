//! The books of the loads under way: one for each id, however many readers wait for it.
//!
//! They also guard against a slow load. An invalidation raises the flight's floor; a result below the floor
//! is not kept, and goes only to the readers who asked before the write.

use std::collections::{HashMap, VecDeque};

use jishi_kernel::Result;
use tokio::sync::oneshot;

pub(super) struct Flights<T> {
    by_id: HashMap<i64, Flight<T>>,
    queue: VecDeque<i64>,
}

struct Flight<T> {
    wanted: Wanted,
    /// Each with the floor at the time it joined.
    readers: Vec<(i64, oneshot::Sender<Result<T>>)>,
    /// Its result is not kept, whatever the version.
    is_outdated: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Wanted {
    pub id: i64,
    /// The highest version known to have been committed.
    pub floor: i64,
    /// A refresh: a stale copy in Redis will not do.
    pub must_be_fresh: bool,
    /// How often another process was found to hold the lock.
    pub waits: u32,
}

impl<T: Clone> Flights<T> {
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
        let flight = self.start(id, false);
        flight.readers.push((flight.wanted.floor, sender));
        receiver
    }

    pub fn refresh(&mut self, id: i64) {
        self.start(id, true);
    }

    fn start(&mut self, id: i64, must_be_fresh: bool) -> &mut Flight<T> {
        self.by_id.entry(id).or_insert_with(|| {
            self.queue.push_back(id);
            let wanted = Wanted { id, floor: 0, must_be_fresh, waits: 0 };
            Flight { wanted, readers: Vec::new(), is_outdated: false }
        })
    }

    pub fn raise_floor(&mut self, id: i64, version: i64) {
        if let Some(flight) = self.by_id.get_mut(&id) {
            flight.wanted.floor = flight.wanted.floor.max(version);
        }
    }

    pub fn outdate_all(&mut self) {
        for flight in self.by_id.values_mut() {
            flight.is_outdated = true;
        }
    }

    pub fn take(&mut self, limit: usize) -> Vec<Wanted> {
        let ids = self.queue.drain(..limit.min(self.queue.len()));
        ids.filter_map(|id| Some(self.by_id.get(&id)?.wanted)).collect()
    }

    pub fn requeue_after_wait(&mut self, id: i64) {
        if let Some(flight) = self.by_id.get_mut(&id) {
            flight.wanted.waits += 1;
            self.queue.push_back(id);
        }
    }

    /// Hands out a result, and returns whether it may be kept.
    pub fn land(&mut self, asked: Wanted, version: i64, result: &T) -> bool {
        let Some(mut flight) = self.by_id.remove(&asked.id) else { return false };
        // A load is as new as any floor from before it began, even if the row has no such version.
        let as_of = version.max(asked.floor);
        for (_, reader) in flight.readers.extract_if(.., |(floor, _)| *floor <= as_of) {
            let _ = reader.send(Ok(result.clone()));
        }
        let is_current = flight.wanted.floor <= as_of && !flight.is_outdated;
        if !flight.readers.is_empty() {
            self.queue.push_back(asked.id);
            self.by_id.insert(asked.id, flight);
        }
        is_current
    }

    pub fn fail(&mut self, id: i64, error: &jishi_kernel::Error) {
        for (_, reader) in self.by_id.remove(&id).into_iter().flat_map(|flight| flight.readers) {
            let _ = reader.send(Err(error.clone()));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn readers_of_one_id_share_one_load() {
        let mut flights = Flights::new();
        let mut readers = [flights.join(7), flights.join(7)];
        let [asked] = flights.take(10)[..] else { panic!("expected one load") };
        assert!(flights.land(asked, 1, &"v1"));
        assert!(readers.iter_mut().all(|reader| reader.try_recv().unwrap().unwrap() == "v1"));
    }

    #[test]
    fn a_load_overtaken_by_a_write_is_neither_kept_nor_shown_to_later_readers() {
        let mut flights = Flights::new();
        let mut early = flights.join(7);
        let slow = flights.take(10)[0];
        flights.raise_floor(7, 2);
        let mut late = flights.join(7);

        assert!(!flights.land(slow, 1, &"v1"));
        assert_eq!(early.try_recv().unwrap().unwrap(), "v1");
        assert!(late.try_recv().is_err());

        let again = flights.take(10)[0];
        assert!(flights.land(again, 2, &"v2"));
        assert_eq!(late.try_recv().unwrap().unwrap(), "v2");
    }

    #[test]
    fn an_invalidation_of_a_version_that_never_existed_does_not_loop() {
        let mut flights = Flights::new();
        flights.refresh(7);
        flights.raise_floor(7, 99);
        let mut reader = flights.join(7);
        let asked = flights.take(10)[0];
        assert!(flights.land(asked, 1, &"v1"));
        assert_eq!(reader.try_recv().unwrap().unwrap(), "v1");
    }
}
