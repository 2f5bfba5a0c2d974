//! Seeded random histories of a member's points, played against Jishi and against a simple model.

use std::collections::BTreeMap;

use rand::prelude::*;
use serde_json::{Value, json};

use crate::harness::{Client, World, eventually};

const HISTORIES: i64 = 10;
const STEPS: usize = 80;

struct Entry {
    /// `None` for a reversal.
    key: Option<String>,
    receipt: Value,
    amount: i64,
    earned: i64,
    /// The place of the entry that undid it.
    reversal: Option<usize>,
}

struct History<'a> {
    service: &'a Client,
    member: i64,
    accepted: u16,
    random: StdRng,
    entries: Vec<Entry>,
}

impl History<'_> {
    fn balance(&self) -> i64 {
        self.entries.iter().map(|entry| entry.amount).sum()
    }

    fn earned(&self) -> i64 {
        self.entries.iter().map(|entry| entry.earned).sum()
    }

    fn add(&mut self, entry: Entry) {
        let receipt = entry.receipt.clone();
        let amount = entry.amount;
        self.entries.push(entry);
        assert_eq!([&receipt["amount"], &receipt["balance"]], [amount, self.balance()]);
    }

    /// Returns what happened.
    async fn step(&mut self, number: usize) -> &'static str {
        let place = self.random.random_range(0..self.entries.len().max(1));
        match self.random.random_range(0..if self.entries.is_empty() { 6 } else { 10 }) {
            turn @ 0..6 => {
                let amount = self.random.random_range(1..=900) * if turn < 2 { 1 } else { -1 };
                self.post(format!("key {number}"), amount).await
            }
            6 | 7 => self.replay(place).await,
            _ => self.reverse(place).await,
        }
    }

    async fn post(&mut self, key: String, amount: i64) -> &'static str {
        let reply = self.service.post_points(self.member, &key, amount).await;
        if self.balance() + amount < 0 {
            reply.refused(409, "insufficient_points");
            return "overdrawn";
        }
        self.add(Entry {
            key: Some(key),
            receipt: reply.is(self.accepted),
            amount,
            earned: amount.max(0),
            reversal: None,
        });
        if amount > 0 { "earned" } else { "spent" }
    }

    async fn replay(&self, place: usize) -> &'static str {
        let Entry { key: Some(key), receipt, amount, .. } = &self.entries[place] else { return "nothing" };
        assert_eq!(&self.service.post_points(self.member, key, *amount).await.is(self.accepted), receipt);
        self.service.post_points(self.member, key, -amount).await.refused(422, "idempotency_key_reused");
        "replayed"
    }

    async fn reverse(&mut self, place: usize) -> &'static str {
        let Entry { key, receipt, amount, earned, reversal } = &self.entries[place];
        let reply = self.service.reverse_points(self.member, receipt).await;
        let amount = -amount;
        let earned = -earned;
        match (key, reversal) {
            (None, _) => drop(reply.refused(409, "not_reversible")),
            (_, Some(first)) => assert_eq!(reply.is(201), self.entries[*first].receipt),
            _ if self.balance() + amount < 0 => drop(reply.refused(409, "insufficient_points")),
            _ => {
                self.entries[place].reversal = Some(self.entries.len());
                self.add(Entry { key: None, receipt: reply.is(201), amount, earned, reversal: None });
                return "reversed";
            }
        }
        "not reversed"
    }

    async fn check_the_books(&self) {
        let expected: Vec<_> = self.entries.iter().map(|entry| entry.receipt.clone()).collect();
        let receipt = |entry: &Value| json!({"id": entry["id"], "amount": entry["amount"], "balance": entry["balance"]});
        eventually(expected, async || {
            Vec::from_iter(self.service.statement_of(self.member).await.iter().map(receipt))
        })
        .await;
        let level = [0, 5_000, 10_000].iter().filter(|from| self.earned() >= **from).count();
        let standing = [self.balance(), self.earned(), level as i64];
        eventually(standing, async || self.service.standing_of(self.member).await).await;
    }
}

async fn run_histories(world: &World, accepted: u16) {
    let jishi = world.start().await;
    let service = &jishi.new_service(&["points:read", "points:write"]).await;
    let mut outcomes = BTreeMap::<_, u32>::new();
    for member in 1..=HISTORIES {
        println!("history {member}");
        jishi.new_member(member).await;
        let random = StdRng::seed_from_u64(member as u64);
        let mut history = History { service, member, accepted, random, entries: Vec::new() };
        for number in 0..STEPS {
            *outcomes.entry(history.step(number).await).or_default() += 1;
        }
        history.check_the_books().await;
    }
    assert!(
        outcomes.len() == 7 && outcomes.values().all(|count| *count >= 10),
        "too little was tried: {outcomes:?}"
    );
    assert_eq!(world.drifts().await, [""; 0]);
}

async fn every_history_adds_up(world: &World) {
    run_histories(world, 201).await;
}

async fn every_history_adds_up_when_written_behind(world: &mut World) {
    run_histories(world.set("JISHI_POINTS_WRITE_BEHIND", "true"), 202).await;
}

stacks! {
    both: every_history_adds_up;
    mysql: every_history_adds_up_when_written_behind;
}
