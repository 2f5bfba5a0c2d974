use std::collections::BTreeMap;

use jiff::civil::Date;
use jishi_kernel::{MemberId, Timestamp};
use jishi_platform::outbox::NewEvent;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::entry::{Entry, Kind, Status};
use crate::rules::{Rules, Tier};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Account {
    pub member_id: MemberId,
    pub standing: Standing,
    /// As the last event told.
    pub tier_level: i64,
    /// The threshold that `tier_level` had then.
    #[serde(default)]
    pub tier_from: i64,
    /// How far the entries from Redis are settled.
    pub gate: GateMark,
    pub is_erased: bool,
    /// 0 until it is stored.
    pub version: i64,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
}

/// All that follows from a member's ledger.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Standing {
    pub balance: i64,
    pub lifetime_earned: i64,
    /// Awards that were taken back after they had been spent.
    #[serde(default)]
    pub owed: i64,
    pub last_number: i64,
    pub checked_in_on: Option<Date>,
    pub streak_days: i64,
    pub tallied_on: Option<Date>,
    /// What each earning rule gave on that day.
    pub tallies: BTreeMap<Kind, i64>,
}

/// A point in the life of a member's gate in Redis: the sum of all that it had admitted by then.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct GateMark {
    pub id: i64,
    pub total: i64,
}

impl Standing {
    pub fn apply(&mut self, entry: &Entry) {
        self.last_number = entry.number;
        if entry.status != Status::Settled {
            return;
        }
        // Saturating, for a ledger that was changed by hand.
        self.balance = self.balance.saturating_add(entry.amount);
        self.lifetime_earned = self.lifetime_earned.saturating_add(entry.earned);
        if entry.kind.is_take_back() {
            // Its `earned` is the whole award, and its `amount` what the balance allowed.
            self.owed = self.owed.saturating_add(entry.amount.saturating_sub(entry.earned));
        } else if entry.kind == Kind::Collection {
            self.owed = self.owed.saturating_add(entry.amount);
        }
        match (entry.kind, entry.day) {
            (Kind::CheckIn, Some(day)) => {
                (self.streak_days, self.checked_in_on) =
                    (self.streak_with(day), self.checked_in_on.max(Some(day)));
            }
            (kind, Some(day)) => {
                if self.tallied_on < Some(day) {
                    (self.tallied_on, self.tallies) = (Some(day), BTreeMap::new());
                }
                *self.tallies.entry(kind).or_default() += entry.amount;
            }
            (_, None) => {}
        }
    }

    /// The streak that a check-in on `day` makes. An earlier day, from a slower clock, changes nothing.
    pub fn streak_with(&self, day: Date) -> i64 {
        self.streak_on(day) + i64::from(self.checked_in_on < Some(day))
    }

    /// A streak lasts until a whole day has been missed.
    pub fn streak_on(&self, day: Date) -> i64 {
        if self.checked_in_on >= day.yesterday().ok() { self.streak_days } else { 0 }
    }

    pub fn tally(&self, kind: Kind, day: Date) -> i64 {
        self.tallies.get(&kind).copied().filter(|_| self.tallied_on >= Some(day)).unwrap_or(0)
    }
}

impl Account {
    pub fn blank(member_id: MemberId, now: Timestamp) -> Self {
        let (standing, gate, updated_at) =
            (Standing::default(), GateMark::default(), Timestamp::from_millis(0));
        Self {
            member_id,
            standing,
            tier_level: 1,
            tier_from: 0,
            gate,
            is_erased: false,
            version: 0,
            created_at: now,
            updated_at,
        }
    }

    /// Begins its next version.
    pub fn touch(&mut self, now: Timestamp) {
        // The events of one account are ordered by it, whichever instance's clock runs ahead.
        (self.version, self.updated_at) = (self.version + 1, now.after(self.updated_at));
    }

    /// The level that the points reach, or the stored one if that is higher: spending demotes only at night.
    pub fn current_level(&self, rules: &Rules) -> i64 {
        let reached = rules.level_for(&self.standing);
        // After a change of the tiers, the stored level may name a tier that the member never reached.
        let is_same_tier = |tier: &Tier| tier.level == self.tier_level && tier.from == self.tier_from;
        if rules.tiers.iter().any(is_same_tier) { reached.max(self.tier_level) } else { reached }
    }

    /// Returns the event, if the level is new.
    pub fn move_to(&mut self, level: i64, rules: &Rules) -> Option<NewEvent> {
        let tier = rules.tier(level);
        let previous_level = self.tier_level;
        self.tier_level = level;
        self.tier_from = tier.from;
        let data = || json!({"level": level, "name": tier.name, "previous_level": previous_level});
        (level != previous_level).then(|| self.event("jishi.tier.changed", data()))
    }

    pub fn event(&self, kind: &'static str, mut data: Value) -> NewEvent {
        data["member_id"] = json!(self.member_id);
        NewEvent::new(kind, self.subject(), self.updated_at, data)
    }

    pub fn subject(&self) -> String {
        format!("points/{}", self.member_id)
    }
}
