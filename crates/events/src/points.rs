use jishi_kernel::{EntryId, MemberId};
use serde::{Deserialize, Serialize};

use crate::declare::events;

events! {
    /// An entry was added to a member's ledger.
    #[event("jishi.points.changed", subject = "points/{member_id}")]
    struct PointsChanged {
        member_id: MemberId,
        entry_id: EntryId,
        kind: PointsKind,
        amount: i64,
        /// After the entry.
        balance: i64,
    }

    /// An entry that was answered with 202 was not applied. If the `rejection` is `duplicate`, an earlier copy was.
    #[event("jishi.points.rejected", subject = "points/{member_id}")]
    struct PointsRejected {
        member_id: MemberId,
        entry_id: EntryId,
        amount: i64,
        rejection: PointsRejection,
    }

    /// [Reconciliation](reconcile.md) repaired a balance.
    #[event("jishi.points.corrected", subject = "points/{member_id}")]
    struct PointsCorrected {
        member_id: MemberId,
        balance: i64,
    }

    /// A member moved to another tier.
    #[event("jishi.tier.changed", subject = "points/{member_id}")]
    struct TierChanged {
        member_id: MemberId,
        level: i64,
        name: String,
        previous_level: i64,
    }

    /// The earning rules or the tiers were changed.
    #[event("jishi.points_rules.changed", subject = "points-rules")]
    struct PointsRulesChanged {
        version: i64,
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum PointsKind {
    Earn,
    Spend,
    Adjustment,
    Opening,
    Reversal,
    CheckIn,
    OrderPaid,
    OrderRefunded,
    PostPublished,
    ProfileCompleted,
    PostRemoved,
    PostRestored,
    Collection,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum PointsRejection {
    InsufficientPoints,
    PointsCapExceeded,
    Duplicate,
    IdempotencyKeyReused,
}
