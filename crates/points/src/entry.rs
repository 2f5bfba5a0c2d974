use jiff::civil::Date;
use jishi_kernel::input::{FromJson, Invalid, choice};
use jishi_kernel::{EntryId, MemberId, Timestamp};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

#[serde_with::skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, ToSchema)]
#[schema(as = PointsEntry)]
pub struct Entry {
    pub id: EntryId,
    pub member_id: MemberId,
    pub status: Status,
    /// Why, if the status is `rejected`.
    pub rejection: Option<Rejection>,
    pub kind: Kind,
    /// What it adds to the balance.
    pub amount: i64,
    /// What it adds to the lifetime earnings.
    pub earned: i64,
    /// After it. Provisional while it is `queued`.
    pub balance: i64,
    pub reason: Option<String>,
    /// What caused it, such as `keys/YOUR-KEY` or `orders/ID`.
    pub source: String,
    /// The entry that it undoes.
    pub reverses: Option<EntryId>,
    /// The local day for which a check-in or an earning rule counts.
    #[schema(value_type = Option<String>, format = Date)]
    pub day: Option<Date>,
    /// If the rejection is `duplicate`, the entry that counted.
    pub duplicate_of: Option<EntryId>,
    pub created_at: Timestamp,
    /// In the reply, which a repeat must match, if the entry was queued or a collection followed it.
    #[serde(skip)]
    pub(crate) told_balance: Option<i64>,
    /// Only the export shows it, since members read their entries.
    #[serde(skip)]
    pub(crate) actor: Option<String>,
    /// Its place in the member's ledger, from 1.
    #[serde(skip)]
    pub(crate) number: i64,
}

/// `queued` and `rejected` occur only after a 202.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = PointsEntryStatus)]
pub enum Status {
    Queued,
    Settled,
    Rejected,
}

impl FromJson for Status {
    fn from_json(value: serde_json::Value) -> Result<Self, Invalid> {
        let refusal = || Invalid::new("not_a_choice", "must be settled or rejected");
        choice(value, "").ok().filter(|status| *status != Self::Queued).ok_or_else(refusal)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = PointsRejection)]
pub enum Rejection {
    InsufficientPoints = 1,
    PointsCapExceeded = 2,
    /// The same request has had an entry.
    Duplicate = 3,
    /// Another request has its key.
    IdempotencyKeyReused = 4,
}

impl Rejection {
    pub const ALL: [Self; 4] =
        [Self::InsufficientPoints, Self::PointsCapExceeded, Self::Duplicate, Self::IdempotencyKeyReused];
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = PointsEntryKind)]
pub enum Kind {
    /// By a service.
    Earn = 1,
    Spend = 2,
    /// By an operator.
    Adjustment = 3,
    /// From an import.
    Opening = 4,
    Reversal = 5,
    CheckIn = 6,
    OrderPaid = 7,
    OrderRefunded = 8,
    PostPublished = 9,
    ProfileCompleted = 10,
    /// The post was deleted or hidden.
    PostRemoved = 11,
    PostRestored = 12,
    /// Of points that were owed.
    Collection = 13,
}

impl Kind {
    pub(crate) const ALL: [Self; 13] = [
        Self::Earn,
        Self::Spend,
        Self::Adjustment,
        Self::Opening,
        Self::Reversal,
        Self::CheckIn,
        Self::OrderPaid,
        Self::OrderRefunded,
        Self::PostPublished,
        Self::ProfileCompleted,
        Self::PostRemoved,
        Self::PostRestored,
        Self::Collection,
    ];

    /// It takes an award back as far as the balance allows, and the rest is owed.
    pub(crate) fn is_take_back(self) -> bool {
        matches!(self, Self::OrderRefunded | Self::PostRemoved)
    }
}

impl FromJson for Kind {
    fn from_json(value: serde_json::Value) -> Result<Self, Invalid> {
        choice(value, "an entry's kind, such as check_in")
    }
}
