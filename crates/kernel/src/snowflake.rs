//! Snowflake ids: 41 bits of time, 10 of worker, 12 of sequence.
//!
//! A worker may use only the span of time that it has leased, and spans of one worker never overlap.
//! So uniqueness rests on the lease, not on any clock.

use crate::Timestamp;

/// 2026-01-01T00:00:00Z; the ids last until 2095.
const EPOCH_MS: i64 = 1_767_225_600_000;
const SEQUENCE_BITS: u32 = 12;
const WORKER_BITS: u32 = 10;
pub const WORKERS: i64 = 1 << WORKER_BITS;
/// The end of a span is kept back, so that 40 million ids remain while a lease cannot be renewed.
const RESERVE_MS: i64 = 10_000;

/// Hands out the ids of one worker within one leased span of time.
#[derive(Debug)]
pub struct Sequence {
    worker: i64,
    /// Milliseconds and sequence together, so that a full millisecond carries into the next.
    next_tick: i64,
    until_ms: i64,
}

impl Sequence {
    pub fn new(worker: i64, from: Timestamp, until: Timestamp) -> Self {
        Self { worker, next_tick: since_epoch(from) << SEQUENCE_BITS, until_ms: since_epoch(until) }
    }

    pub fn worker(&self) -> i64 {
        self.worker
    }

    pub fn extend(&mut self, until: Timestamp) {
        self.until_ms = self.until_ms.max(since_epoch(until));
    }

    /// Whether the next id would hold a later time than this.
    pub fn is_past(&self, time: Timestamp) -> bool {
        self.next_tick >> SEQUENCE_BITS > since_epoch(time)
    }

    /// Hands out no more ids, and returns the first instant that none of them holds.
    pub fn close(&mut self) -> Timestamp {
        self.until_ms = self.until_ms.min((self.next_tick >> SEQUENCE_BITS) + 1);
        self.next_tick = self.until_ms << SEQUENCE_BITS;
        Timestamp::from_millis(self.until_ms + EPOCH_MS)
    }

    /// The next id, or `None` when the span is used up.
    pub fn next(&mut self, now: Timestamp) -> Option<i64> {
        let now_ms = since_epoch(now).min(self.until_ms - RESERVE_MS);
        let tick = self.next_tick.max(now_ms << SEQUENCE_BITS);
        let ms = tick >> SEQUENCE_BITS;
        if ms >= self.until_ms {
            return None;
        }
        self.next_tick = tick + 1;
        let sequence = tick & ((1 << SEQUENCE_BITS) - 1);
        Some(ms << (WORKER_BITS + SEQUENCE_BITS) | self.worker << SEQUENCE_BITS | sequence)
    }
}

/// Which of `count` places an id belongs in. A prime comes first, as in MySQL's partitions: the low bits are
/// mostly zero.
pub fn place_among(id: i64, count: usize) -> usize {
    id.rem_euclid(4093) as usize % count
}

/// About when an id was made.
pub fn made_at(id: i64) -> Timestamp {
    Timestamp::from_millis((id >> (WORKER_BITS + SEQUENCE_BITS)) + EPOCH_MS)
}

/// At least 1, so that ids stay positive on a machine whose clock was never set.
fn since_epoch(time: Timestamp) -> i64 {
    (time.as_millis() - EPOCH_MS).max(1)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn at(ms: i64) -> Timestamp {
        Timestamp::from_millis(EPOCH_MS + 1_000_000 + ms)
    }

    #[test]
    fn an_id_holds_its_time_worker_and_sequence() {
        let mut sequence = Sequence::new(5, at(0), at(60_000));
        assert_eq!(sequence.next(at(7)), Some(1_000_007 << 22 | 5 << 12));
        assert_eq!(sequence.next(at(7)), Some(1_000_007 << 22 | 5 << 12 | 1));
        assert_eq!(made_at(1_000_007 << 22 | 5 << 12), at(7));
    }

    #[test]
    fn a_span_runs_out_rather_than_overrun() {
        let mut sequence = Sequence::new(0, at(0), at(2));
        assert_eq!(std::iter::from_fn(|| sequence.next(at(0))).count(), 2 * 4096);
    }

    #[test]
    fn ids_go_on_after_the_lease_could_not_be_renewed() {
        let mut sequence = Sequence::new(0, at(0), at(60_000));
        assert!(made_at(sequence.next(at(3_600_000)).unwrap()) < at(60_000));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn ids_only_rise_however_the_clock_steps_and_the_worker_restarts(
            steps in prop::collection::vec((-5_000..5_000_i64, 1..50_usize, any::<bool>()), 1..40),
        ) {
            let mut now = 0;
            let mut last = 0;
            let mut sequence = Sequence::new(3, at(0), at(1_000_000));
            for (step, count, restart) in steps {
                now += step;
                if restart {
                    let from = sequence.close();
                    prop_assert_eq!(sequence.next(at(now)), None);
                    sequence = Sequence::new(3, from, at(1_000_000));
                }
                for _ in 0..count {
                    let id = sequence.next(at(now)).unwrap();
                    prop_assert!(id > last);
                    last = id;
                }
            }
        }
    }
}
