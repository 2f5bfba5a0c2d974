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

use crate::request;
use crate::requester::Owner;

/// An owner with more requests than this in the queue is sending them as fast as they are answered.
const FLOOD_QUEUE_LENGTH: usize = 8;
const FLOOD_PAUSE: Duration = Duration::from_millis(1);

pub struct FairSemaphore {
    what: &'static str,
    max_wait: Duration,
    queue: Mutex<Queue>,
}

struct Queue {
    free: usize,
    max_per_member: usize,
    next_number: u64,
    /// The owners who have a permit or wait for one.
    owners: BTreeMap<Owner, OwnerState>,
    /// The owners who wait, each once.
    rotation: VecDeque<Owner>,
    was_last_for_everyone: bool,
}

#[derive(Default)]
struct OwnerState {
    running: usize,
    /// By number, which is the order of arrival.
    waiting: BTreeMap<u64, oneshot::Sender<()>>,
}

/// A permit, or a place in the queue for one, until it is dropped.
pub struct Ticket<T: Deref<Target = FairSemaphore>> {
    semaphore: T,
    owner: Owner,
    number: u64,
}

pub type Permit<'a> = Ticket<&'a FairSemaphore>;
pub type OwnedPermit = Ticket<Arc<FairSemaphore>>;

impl FairSemaphore {
    /// `what` completes "too many … are waiting".
    pub const fn new(what: &'static str, count: usize, max_wait: Duration) -> Self {
        Self::capped(what, count, count, max_wait)
    }

    /// A member or an address holds at most `max_per_member` of the permits, even while others are free.
    pub const fn capped(what: &'static str, count: usize, max_per_member: usize, max_wait: Duration) -> Self {
        let queue = Queue {
            free: count,
            max_per_member,
            next_number: 0,
            owners: BTreeMap::new(),
            rotation: VecDeque::new(),
            was_last_for_everyone: false,
        };
        Self { what, max_wait, queue: Mutex::new(queue) }
    }

    /// Waits for a permit for the current request's caller.
    pub async fn acquire(&self) -> Result<Permit<'_>> {
        self.acquire_as(request::requester().owner).await
    }

    pub async fn acquire_owned(self: Arc<Self>) -> Result<OwnedPermit> {
        Self::wait(self, request::requester().owner).await
    }

    pub async fn acquire_as(&self, owner: Owner) -> Result<Permit<'_>> {
        Self::wait(self, owner).await
    }

    /// Whether the owner has a permit, or waits for one.
    pub fn is_used_by(&self, owner: Owner) -> bool {
        self.queue.lock().owners.contains_key(&owner)
    }

    async fn wait<T: Deref<Target = Self>>(semaphore: T, owner: Owner) -> Result<Ticket<T>> {
        let (number, granted) = semaphore.queue.lock().join(owner);
        let ticket = Ticket { semaphore, owner, number };
        if let Some(granted) = granted
            && tokio::time::timeout(ticket.semaphore.max_wait, granted).await.is_err()
        {
            return Err(Error::Unavailable(format!("too many {} are waiting", ticket.semaphore.what)));
        }
        Ok(ticket)
    }
}

impl<T: Deref<Target = FairSemaphore>> Ticket<T> {
    /// Releases the permit, but only after a pause if its owner floods the queue. Short work that never ends would
    /// otherwise keep a core busy for each permit.
    pub async fn release_paced(self) {
        let waiting =
            self.semaphore.queue.lock().owners.get(&self.owner).map_or(0, |owner| owner.waiting.len());
        if waiting > FLOOD_QUEUE_LENGTH {
            tokio::time::sleep(FLOOD_PAUSE).await;
        }
    }
}

impl Queue {
    /// Returns the request's number, and what to wait on if no permit is free.
    fn join(&mut self, owner: Owner) -> (u64, Option<oneshot::Receiver<()>>) {
        let number = self.next_number;
        self.next_number += 1;
        let is_granted = self.free > 0 && !self.is_at_cap(owner);
        let state = self.owners.entry(owner).or_default();
        if is_granted {
            self.free -= 1;
            state.running += 1;
            return (number, None);
        }
        if state.waiting.is_empty() {
            self.rotation.push_back(owner);
        }
        let (grant, granted) = oneshot::channel();
        state.waiting.insert(number, grant);
        (number, Some(granted))
    }

    fn leave(&mut self, owner: Owner, number: u64) {
        let Some(state) = self.owners.get_mut(&owner) else { return };
        let was_waiting = state.waiting.remove(&number).is_some();
        if !was_waiting {
            state.running -= 1;
        }
        let still_waits = !state.waiting.is_empty();
        if !still_waits && state.running == 0 {
            self.owners.remove(&owner);
        }
        if was_waiting {
            if !still_waits {
                self.rotation.retain(|other| *other != owner);
            }
            return;
        }
        // Whoever has just had a permit goes behind those who came during it.
        if still_waits && self.rotation.front() == Some(&owner) {
            self.rotation.rotate_left(1);
        }
        self.grant_next_permit();
    }

    fn running(&self, owner: Owner) -> usize {
        self.owners.get(&owner).map_or(0, |state| state.running)
    }

    fn is_at_cap(&self, owner: Owner) -> bool {
        matches!(owner, Owner::Member(_) | Owner::Address(_)) && self.running(owner) >= self.max_per_member
    }

    fn next_in_rotation(&self) -> Option<usize> {
        // Batches and cache loads serve many callers each, so they get every second permit, however many others wait.
        let does_everyone_wait =
            self.owners.get(&Owner::Everyone).is_some_and(|state| !state.waiting.is_empty());
        if does_everyone_wait && !self.was_last_for_everyone {
            return self.rotation.iter().rposition(|owner| *owner == Owner::Everyone);
        }
        let without_permit = self.rotation.iter().position(|owner| self.running(*owner) == 0);
        without_permit.or_else(|| self.rotation.iter().position(|owner| !self.is_at_cap(*owner)))
    }

    fn grant_next_permit(&mut self) {
        if let Some(owner) = self.next_in_rotation().and_then(|position| self.rotation.remove(position))
            && let Some(state) = self.owners.get_mut(&owner)
            && let Some((_, grant)) = state.waiting.pop_first()
        {
            state.running += 1;
            self.was_last_for_everyone = owner == Owner::Everyone;
            if !state.waiting.is_empty() {
                self.rotation.push_back(owner);
            }
            // If the request has just given up, dropping its `Permit` passes this one on.
            let _ = grant.send(());
        } else {
            self.free += 1;
        }
    }
}

impl<T: Deref<Target = FairSemaphore>> Drop for Ticket<T> {
    fn drop(&mut self) {
        self.semaphore.queue.lock().leave(self.owner, self.number);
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
    async fn a_member_at_the_cap_leaves_the_other_permits_free_and_goes_on_when_one_returns() {
        let semaphore = FairSemaphore::capped("things", 5, 2, Duration::from_secs(60));
        let at_once = |owner| semaphore.acquire_as(owner).now_or_never().map(Result::unwrap);
        let mut held = vec![at_once(member(1)).unwrap(), at_once(member(1)).unwrap()];
        let mut third = Box::pin(semaphore.acquire_as(member(1)));
        assert!(third.as_mut().now_or_never().is_none());

        drop([(); 3].map(|()| at_once(Owner::Everyone).unwrap()));
        assert!(third.as_mut().now_or_never().is_none());
        held.pop();
        held.push(third.now_or_never().unwrap().unwrap());
        assert!(at_once(member(1)).is_none());
        assert_eq!(semaphore.queue.lock().free, 3);
    }

    #[tokio::test]
    async fn a_caller_with_many_requests_delays_the_others_by_one() {
        let semaphore = FairSemaphore::new("things", 1, Duration::from_secs(60));
        let served = Mutex::new(Vec::new());
        let ask = async |id| {
            let _permit = semaphore.acquire_as(member(id)).await.unwrap();
            served.lock().push(id);
            tokio::task::yield_now().await;
        };
        join_all([1, 1, 1, 1, 2, 2, 3].map(ask)).await;
        assert_eq!(*served.lock(), [1, 2, 3, 1, 2, 1, 1]);
    }

    #[tokio::test]
    async fn only_a_caller_who_floods_the_queue_is_paced() {
        for (releasing, is_paced) in [(1, true), (2, false)] {
            let semaphore = FairSemaphore::new("things", 1, Duration::from_secs(60));
            let permit = semaphore.acquire_as(member(releasing)).await.unwrap();
            let mut flood =
                Box::pin(join_all((0..=FLOOD_QUEUE_LENGTH).map(|_| semaphore.acquire_as(member(1)))));
            assert!((&mut flood).now_or_never().is_none());
            assert_eq!(permit.release_paced().now_or_never().is_none(), is_paced);
        }
    }

    #[tokio::test]
    async fn work_for_everyone_gets_every_second_permit() {
        let semaphore = FairSemaphore::new("things", 1, Duration::from_secs(60));
        let served = Mutex::new(Vec::new());
        let ask = async |id| {
            let _permit =
                semaphore.acquire_as(if id == 0 { Owner::Everyone } else { member(id) }).await.unwrap();
            served.lock().push(id);
            tokio::task::yield_now().await;
        };
        join_all([1, 2, 3, 4, 0, 0].map(ask)).await;
        assert_eq!(*served.lock(), [1, 0, 2, 0, 3, 4]);
    }

    #[tokio::test]
    async fn a_request_that_gives_up_loses_no_permit() {
        let semaphore = FairSemaphore::new("things", 1, Duration::from_millis(1));
        let first = semaphore.acquire_as(member(1)).await.unwrap();
        assert!(matches!(semaphore.acquire_as(member(2)).await, Err(Error::Unavailable(_))));

        let mut granted_too_late = Box::pin(semaphore.acquire_as(member(3)));
        assert!((&mut granted_too_late).now_or_never().is_none());
        drop(first);
        drop(granted_too_late);

        let queue = semaphore.queue.lock();
        assert_eq!([queue.free, queue.owners.len(), queue.rotation.len()], [1, 0, 0]);
    }
}
