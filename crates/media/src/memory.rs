//! Bounds the bytes of uploads that are held in memory.
//!
//! Anyone may use all of it while no one else needs it. One video is a fifth of it and may trickle in for minutes,
//! so refusing the greedy, as a `Budget` does, would leave no room for the others. Their uploads are cancelled instead.

use std::collections::HashMap;

use jishi_kernel::{Error, MemberId, Result};
use jishi_platform::metrics::{Counter, Gauge, Metrics};
use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;

const MAX_BYTES: usize = 256 << 20;
/// What a member keeps even in a shortage. It is the size of the largest image.
const SHARE_BYTES: usize = 20 << 20;

const OVER_SHARE: Error = Error::RateLimited { what: "uploads at once", retry_after_seconds: 5 };

pub struct UploadMemory {
    usage: Mutex<Usage>,
    used: Gauge,
    refusals: Counter,
}

#[derive(Default)]
struct Usage {
    next_number: u64,
    total_bytes: usize,
    entries: HashMap<u64, Entry>,
}

struct Entry {
    member_id: MemberId,
    bytes: usize,
    eviction: CancellationToken,
}

/// What one upload holds, until it is dropped or evicted.
pub struct Reservation<'a> {
    memory: &'a UploadMemory,
    number: u64,
    eviction: CancellationToken,
}

impl UploadMemory {
    pub fn new(metrics: &Metrics) -> Self {
        let labels = [("what", "upload_bytes")];
        metrics
            .gauge("load_limit", "The most that an instance takes on at once", &labels)
            .set(MAX_BYTES as i64);
        Self {
            usage: Mutex::default(),
            used: metrics.gauge("load", "What an instance has taken on", &labels),
            refusals: metrics.counter(
                "load_refusals",
                "Requests turned away to protect an instance",
                &labels,
            ),
        }
    }

    pub fn reserve_for(&self, member_id: MemberId) -> Reservation<'_> {
        let eviction = CancellationToken::new();
        let mut usage = self.usage.lock();
        let number = usage.next_number;
        usage.next_number += 1;
        usage.entries.insert(number, Entry { member_id, bytes: 0, eviction: eviction.clone() });
        Reservation { memory: self, number, eviction }
    }
}

impl Usage {
    fn remove(&mut self, number: u64) {
        if let Some(entry) = self.entries.remove(&number) {
            self.total_bytes -= entry.bytes;
            entry.eviction.cancel();
        }
    }

    /// Cancels the largest upload of the member who holds the most. Fails if that is the one who asks for `bytes`.
    fn evict_for(&mut self, member_id: MemberId, bytes: usize) -> Result<()> {
        let mut by_member = HashMap::from([(member_id, bytes)]);
        for entry in self.entries.values() {
            *by_member.entry(entry.member_id).or_default() += entry.bytes;
        }
        let largest_user =
            by_member.into_iter().filter(|(_, held)| *held > SHARE_BYTES).max_by_key(|(_, held)| *held);
        let Some((largest_user, _)) = largest_user else {
            return Err(Error::Unavailable("too many uploads are under way".into()));
        };
        let theirs = self.entries.iter().filter(|(_, entry)| entry.member_id == largest_user);
        match theirs.max_by_key(|(_, entry)| entry.bytes) {
            Some((&number, _)) if largest_user != member_id => self.remove(number),
            _ => return Err(OVER_SHARE),
        }
        Ok(())
    }
}

impl Reservation<'_> {
    pub fn grow(&self, bytes: usize) -> Result<()> {
        let mut usage = self.memory.usage.lock();
        let member_id = usage.entries.get(&self.number).ok_or(OVER_SHARE)?.member_id;
        while usage.total_bytes + bytes > MAX_BYTES {
            self.memory.refusals.inc();
            usage.evict_for(member_id, bytes)?;
        }
        usage.entries.entry(self.number).and_modify(|entry| entry.bytes += bytes);
        usage.total_bytes += bytes;
        self.memory.used.set(usage.total_bytes as i64);
        Ok(())
    }

    /// `work` must own the bytes, so that an eviction frees them.
    pub async fn unless_evicted<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        self.eviction.run_until_cancelled(work).await.unwrap_or(Err(OVER_SHARE))
    }
}

impl Drop for Reservation<'_> {
    fn drop(&mut self) {
        let mut usage = self.memory.usage.lock();
        usage.remove(self.number);
        self.memory.used.set(usage.total_bytes as i64);
    }
}

#[cfg(test)]
mod tests {
    use jishi_kernel::Id;
    use rand::rngs::StdRng;
    use rand::{RngExt, SeedableRng};

    use super::*;

    #[test]
    fn the_bound_holds_and_only_members_over_their_share_are_evicted_or_told_so() {
        let mut random = StdRng::seed_from_u64(17);
        let memory = UploadMemory::new(&Metrics::default());
        // Member 1 has ten uploads, and the others one each.
        let member_of = |index: usize| MemberId::new(index.saturating_sub(8).max(1) as i64);
        let mut uploads = Vec::from_iter((0..20).map(|index| (memory.reserve_for(member_of(index)), 0)));
        let mut evictions = 0;
        for _ in 0..20_000 {
            let index = random.random_range(0..uploads.len());
            let (reservation, held) = &mut uploads[index];
            let bytes = random.random_range(0..4 << 20);
            let is_modest = index >= 10;
            let is_evicted = reservation.eviction.is_cancelled();
            let is_complete = *held + bytes > if is_modest { SHARE_BYTES } else { 50 << 20 };
            let is_refused = is_evicted || (!is_complete && reservation.grow(bytes).is_err());
            assert!(!(is_modest && is_refused));
            evictions += usize::from(is_evicted);
            *held += bytes;
            if is_refused || is_complete {
                uploads[index] = (memory.reserve_for(member_of(index)), 0);
            }
            assert!(memory.usage.lock().total_bytes <= MAX_BYTES);
        }
        assert!(evictions > 0);
        drop(uploads);
        let usage = memory.usage.lock();
        assert_eq!(usage.total_bytes, 0);
        assert_eq!(usage.entries.len(), 0);
    }
}
