//! The writes that callers ask for. The crate `app` checks the permission, and that the member exists.

use jiff::civil::Date;
use jishi_kernel::input::{
    Field, FieldType, Int, Invalid, Problems, Reason, ReasonText, Request, Required, Unknown,
};
use jishi_kernel::{Actor, EntryId, Error, Id, MemberId, Result, boxed, text};
use serde::Serialize;
use serde_json::json;
use utoipa::ToSchema;

use crate::entry::{Entry, Kind, Status};
use crate::posting::{Author, Intent, MAX_POINTS, Posting};
use crate::{Points, errors, predecessors};

const MAX_KEY_CHARS: usize = 128;

#[derive(Debug, Request)]
#[request(name = "NewPointsEntry")]
pub struct NewEntry {
    /// Negative to spend. Not 0, and at most 10^15 either way.
    #[request(example = 100)]
    amount: Required<Amount>,
    /// The member sees it in their statement.
    reason: Required<ReasonText>,
    unknown: Unknown,
}

jishi_kernel::field_type! {
    struct Amount: i64,
    check = check_amount,
    schema = json!({"type": "integer", "format": "int64"}),
}

fn check_amount(points: i64) -> Result<i64, Invalid> {
    match Int::<{ -MAX_POINTS }, MAX_POINTS>::check(points)? {
        0 => Err(errors::zero_amount()),
        points => Ok(points),
    }
}

/// A repeat of the request gets the same receipt.
#[derive(Debug, Serialize, ToSchema)]
#[schema(as = PointsReceipt)]
pub struct Receipt {
    pub id: EntryId,
    pub amount: i64,
    /// After this entry, and after any collection of owed points that it led to.
    pub balance: i64,
    /// Whether the entry was queued in Redis.
    #[serde(skip)]
    pub is_provisional: bool,
}

impl Receipt {
    pub(crate) fn settled(entry: Entry) -> Self {
        let balance = entry.replied_balance.unwrap_or(entry.balance);
        Self { id: entry.id, amount: entry.amount, balance, is_provisional: false }
    }

    fn provisional(entry: Entry) -> Self {
        Self { is_provisional: true, ..Self::settled(entry) }
    }
}

#[derive(Debug, Serialize, ToSchema)]
pub struct CheckIn {
    #[serde(flatten)]
    #[schema(inline)]
    pub receipt: Receipt,
    #[schema(value_type = String, format = Date)]
    pub day: Date,
    /// With this one.
    pub streak_days: i64,
    #[serde(skip)]
    pub is_repeat: bool,
}

pub(crate) fn check_in_source(day: Date) -> String {
    format!("days/{day}")
}

#[boxed]
impl Points {
    pub async fn post(
        &self,
        actor: &Actor,
        member_id: MemberId,
        key: Field<String>,
        new: NewEntry,
    ) -> Result<Receipt> {
        let mut problems = Problems::new(&new.unknown);
        let key = problems.required_with("Idempotency-Key", key.required(), text::line(MAX_KEY_CHARS));
        let amount = problems.required("amount", new.amount);
        let reason = problems.required("reason", new.reason);
        let (key, amount) = problems.finish_with(|| key.zip(amount))?;
        let author = Author::from(actor);
        let kind = match amount {
            _ if author.is_audited => Kind::Adjustment,
            ..0 => Kind::Spend,
            _ => Kind::Earn,
        };
        let posting = Posting::new(
            self.platform.ids.next()?,
            member_id,
            format!("keys/{key}"),
            Intent::Given { kind, amount },
        );
        let posting = Posting { reason, author: Some(author), ..posting };
        match self.write_behind.is_on().await? {
            true => Ok(Receipt::provisional(self.write_behind.enqueue(posting).await?)),
            false => Ok(Receipt::settled(self.settle(posting).await?)),
        }
    }

    /// A repeat answers with the first reversal.
    pub async fn reverse(
        &self,
        actor: &Actor,
        member_id: MemberId,
        id: EntryId,
        reason: Reason,
    ) -> Result<Receipt> {
        let reason = Some(reason.check()?);
        self.write_behind.wait_for_queued(member_id).await?;
        let target = self.entry(member_id, id).await?;
        if target.status == Status::Queued {
            return Err(Error::Unavailable("the entry is still queued".into()));
        }
        let posting = Posting::reversal(self.platform.ids.next()?, member_id, Kind::Reversal, target.source);
        let collection_id = Some(self.platform.ids.next()?);
        let posting = Posting { reason, author: Some(actor.into()), collection_id, ..posting };
        Ok(Receipt::settled(self.settle(posting).await?))
    }

    pub async fn check_in(&self, member_id: MemberId) -> Result<CheckIn> {
        let id = self.platform.ids.next()?;
        let day = self.today();
        let mut posting = Posting::new(id, member_id, check_in_source(day), Intent::CheckIn { day });
        posting.is_already_paid = predecessors::have_checked_in(&self.platform.db, member_id, day).await?;
        let entry = self.settle(posting).await?;
        // The cached account may lack today's check-in, if another instance took it.
        let streak_days = self.account(member_id).await?.totals.streak_with(day);
        Ok(CheckIn { is_repeat: entry.id != id, receipt: Receipt::settled(entry), day, streak_days })
    }

    async fn settle(&self, posting: Posting) -> Result<Entry> {
        let (outcome, eviction) = self.direct.submit(posting.member_id.get(), posting).await?;
        eviction.await;
        Ok(outcome?)
    }
}
