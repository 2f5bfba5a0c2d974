//! A semaphore that serves its callers in rotation, not its requests in order of arrival.
//!
//! A caller with sixty requests in the queue delays another caller by one of them.

use std::collections::{BTreeMap, VecDeque};
use std::ops::Deref;
use std::sync::Arc;
use std::time::Duration;

use jishi_kernel::{Error, Result};
use parking_lot::Mutex;
use tokio::sync::oneshot;

use super::Owner;
use crate::request;

pub struct FairSemaphore {
    what: &'static str,
    max_wait: Duration,
    queue: Mutex<Queue>,
}

struct Queue {
    free: usize,
    next_number: u64,
    /// Those who have a turn or wait for one.
    owners: BTreeMap<Owner, Standing>,
    /// Those who wait, each once.
    rotation: VecDeque<Owner>,
    was_last_for_everyone: bool,
}

#[derive(Default)]
struct Standing {
    running: usize,
    /// By number, which is the order of arrival.
    waiting: BTreeMap<u64, oneshot::Sender<()>>,
}

/// A turn, or a place in the queue for one, until it is dropped.
pub struct Ticket<T: Deref<Target = FairSemaphore>> {
    turns: T,
    owner: Owner,
    number: u64,
}

pub type Permit<'a> = Ticket<&'a FairSemaphore>;
pub type OwnedPermit = Ticket<Arc<FairSemaphore>>;

impl FairSemaphore {
    /// `what` completes "too many … are waiting".
    pub const fn new(what: &'static str, count: usize, max_wait: Duration) -> Self {
        let queue = Queue {
            free: count,
            next_number: 0,
            owners: BTreeMap::new(),
            rotation: VecDeque::new(),
            was_last_for_everyone: false,
        };
        Self { what, max_wait, queue: Mutex::new(queue) }
    }

    /// Waits for a turn for the current request's caller.
    pub async fn acquire(&self) -> Result<Permit<'_>> {
        self.acquire_as(request::requester().owner).await
    }

    pub async fn acquire_owned(self: Arc<Self>) -> Result<OwnedPermit> {
        Self::wait(self, request::requester().owner).await
    }

    pub async fn acquire_as(&self, owner: Owner) -> Result<Permit<'_>> {
        Self::wait(self, owner).await
    }

    async fn wait<T: Deref<Target = Self>>(turns: T, owner: Owner) -> Result<Ticket<T>> {
        let (number, called) = turns.queue.lock().join(owner);
        let turn = Ticket { turns, owner, number };
        if let Some(called) = called
            && tokio::time::timeout(turn.turns.max_wait, called).await.is_err()
        {
            return Err(Error::Unavailable(format!("too many {} are waiting", turn.turns.what)));
        }
        Ok(turn)
    }
}

impl Queue {
    /// Returns the request's number, and what to wait on if no turn is free.
    fn join(&mut self, owner: Owner) -> (u64, Option<oneshot::Receiver<()>>) {
        let number = self.next_number;
        self.next_number += 1;
        let standing = self.owners.entry(owner).or_default();
        if self.free > 0 {
            self.free -= 1;
            standing.running += 1;
            return (number, None);
        }
        if standing.waiting.is_empty() {
            self.rotation.push_back(owner);
        }
        let (call, called) = oneshot::channel();
        standing.waiting.insert(number, call);
        (number, Some(called))
    }

    fn leave(&mut self, owner: Owner, number: u64) {
        let Some(standing) = self.owners.get_mut(&owner) else { return };
        let was_waiting = standing.waiting.remove(&number).is_some();
        if !was_waiting {
            standing.running -= 1;
        }
        let still_waits = !standing.waiting.is_empty();
        if !still_waits && standing.running == 0 {
            self.owners.remove(&owner);
        }
        if was_waiting {
            if !still_waits {
                self.rotation.retain(|other| *other != owner);
            }
            return;
        }
        // Whoever has just had a turn goes behind those who came during it.
        if still_waits && self.rotation.front() == Some(&owner) {
            self.rotation.rotate_left(1);
        }
        self.pass_turn_on();
    }

    fn next_in_rotation(&self) -> usize {
        // Batches and cache loads serve many callers each, so they get every second turn, however many others wait.
        let does_everyone_wait =
            self.owners.get(&Owner::Everyone).is_some_and(|standing| !standing.waiting.is_empty());
        if does_everyone_wait && !self.was_last_for_everyone {
            return self.rotation.iter().rposition(|owner| *owner == Owner::Everyone).unwrap_or(0);
        }
        let has_no_turn = |owner| self.owners.get(owner).is_some_and(|standing| standing.running == 0);
        self.rotation.iter().position(has_no_turn).unwrap_or(0)
    }

    fn pass_turn_on(&mut self) {
        if let Some(owner) = self.rotation.remove(self.next_in_rotation())
            && let Some(standing) = self.owners.get_mut(&owner)
            && let Some((_, call)) = standing.waiting.pop_first()
        {
            standing.running += 1;
            self.was_last_for_everyone = owner == Owner::Everyone;
            if !standing.waiting.is_empty() {
                self.rotation.push_back(owner);
            }
            // If the request has just given up, dropping its `Permit` passes this one on.
            let _ = call.send(());
        } else {
            self.free += 1;
        }
    }
}

impl<T: Deref<Target = FairSemaphore>> Drop for Ticket<T> {
    fn drop(&mut self) {
        self.turns.queue.lock().leave(self.owner, self.number);
    }
}

impl FairSemaphore {
    // SHIM: use acquire
    pub async fn take(&self) -> Result<Permit<'_>> {
        self.acquire().await
    }

    // SHIM: use acquire_owned
    pub async fn take_owned(self: Arc<Self>) -> Result<OwnedPermit> {
        self.acquire_owned().await
    }

    // SHIM: use acquire_as
    pub async fn take_as(&self, owner: Owner) -> Result<Permit<'_>> {
        self.acquire_as(owner).await
    }
}

#[cfg(test)]
mod tests {
    use futures_util::FutureExt;
    use futures_util::future::join_all;
    use jishi_kernel::Id;

    use super::*;

    fn member(id: i64) -> Owner {
        Owner::Member(Id::new(id))
    }

    #[tokio::test]
    async fn a_caller_with_many_requests_delays_the_others_by_one() {
        let turns = FairSemaphore::new("things", 1, Duration::from_secs(60));
        let served = Mutex::new(Vec::new());
        let ask = async |id| {
            let _turn = turns.acquire_as(member(id)).await.unwrap();
            served.lock().push(id);
            tokio::task::yield_now().await;
        };
        join_all([1, 1, 1, 1, 2, 2, 3].map(ask)).await;
        assert_eq!(*served.lock(), [1, 2, 3, 1, 2, 1, 1]);
    }

    #[tokio::test]
    async fn work_for_everyone_gets_every_second_turn() {
        let turns = FairSemaphore::new("things", 1, Duration::from_secs(60));
        let served = Mutex::new(Vec::new());
        let ask = async |id| {
            let _turn = turns.acquire_as(if id == 0 { Owner::Everyone } else { member(id) }).await.unwrap();
            served.lock().push(id);
            tokio::task::yield_now().await;
        };
        join_all([1, 2, 3, 4, 0, 0].map(ask)).await;
        assert_eq!(*served.lock(), [1, 0, 2, 0, 3, 4]);
    }

    #[tokio::test]
    async fn a_request_that_gives_up_loses_no_turn() {
        let turns = FairSemaphore::new("things", 1, Duration::from_millis(1));
        let first = turns.acquire_as(member(1)).await.unwrap();
        assert!(matches!(turns.acquire_as(member(2)).await, Err(Error::Unavailable(_))));

        let mut called_too_late = Box::pin(turns.acquire_as(member(3)));
        assert!((&mut called_too_late).now_or_never().is_none());
        drop(first);
        drop(called_too_late);

        let queue = turns.queue.lock();
        assert_eq!([queue.free, queue.owners.len(), queue.rotation.len()], [1, 0, 0]);
    }
}
