//! The writes that callers ask for. Whether they may, and whether the member exists, is known to the app.

use jiff::civil::Date;
use jishi_kernel::input::{Field, Invalid, Problems, Reason, Unknown, within};
use jishi_kernel::{Actor, EntryId, Error, Id, MemberId, Result, text};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::entry::Status;
use crate::posting::{Author, Intent};
use crate::{Entry, Kind, MAX_POINTS, Points, Posting};

#[derive(Debug, Deserialize, ToSchema)]
#[schema(as = NewPointsEntry)]
pub struct NewEntry {
    /// Negative to spend. Not 0, and at most 10^15 either way.
    #[serde(default)]
    #[schema(value_type = i64, required, example = 100)]
    amount: Field<i64>,
    /// The member sees it in their statement.
    #[serde(default)]
    #[schema(value_type = String, required, max_length = 255)]
    reason: Field<String>,
    #[serde(flatten)]
    #[schema(ignore, value_type = Object)]
    unknown: Unknown,
}

/// The same however often it is asked.
#[derive(Debug, Serialize, ToSchema)]
#[schema(as = PointsReceipt)]
pub struct Receipt {
    pub id: EntryId,
    pub amount: i64,
    /// After this entry, and after any collection of owed points that it led to.
    pub balance: i64,
    /// Whether it went by way of Redis.
    #[serde(skip)]
    pub is_provisional: bool,
}

impl Receipt {
    fn new(Entry { id, amount, balance, told_balance, .. }: Entry, is_provisional: bool) -> Self {
        Self { id, amount, balance: told_balance.unwrap_or(balance), is_provisional }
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

fn amount(points: i64) -> Result<i64, Invalid> {
    match within(-MAX_POINTS..=MAX_POINTS)(points)? {
        0 => Err(Invalid::new("out_of_range", "must not be 0")),
        points => Ok(points),
    }
}

impl Points {
    pub async fn post(
        &self,
        actor: &Actor,
        member_id: MemberId,
        key: Field<String>,
        new: NewEntry,
    ) -> Result<Receipt> {
        let mut problems = Problems::new(&new.unknown);
        let key = problems.required_with("Idempotency-Key", key, text::line(128));
        let amount = problems.required_with("amount", new.amount, amount);
        let reason = problems.reason(new.reason);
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
            true => Ok(Receipt::new(self.write_behind.admit(posting).await?, true)),
            false => Ok(Receipt::new(self.settle(posting).await?, false)),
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
        self.write_behind.catch_up(member_id).await?;
        let target = self.entry(member_id, id).await?;
        if target.status == Status::Queued {
            return Err(Error::Unavailable("the entry is still queued".into()));
        }
        let posting = Posting::reversal(self.platform.ids.next()?, member_id, Kind::Reversal, target.source);
        let collection_id = Some(self.platform.ids.next()?);
        let posting = Posting { reason, author: Some(actor.into()), collection_id, ..posting };
        Ok(Receipt::new(self.settle(posting).await?, false))
    }

    pub async fn check_in(&self, member_id: MemberId) -> Result<CheckIn> {
        let (id, day) = (self.platform.ids.next()?, self.today());
        let entry =
            self.settle(Posting::new(id, member_id, format!("days/{day}"), Intent::CheckIn { day })).await?;
        // The cache may not have heard yet if another instance took the first.
        let streak_days = self.account(member_id).await?.standing.streak_with(day);
        Ok(CheckIn { is_repeat: entry.id != id, receipt: Receipt::new(entry, false), day, streak_days })
    }

    async fn settle(&self, posting: Posting) -> Result<Entry> {
        Ok(self.direct.submit(posting.member_id.get(), posting).await??)
    }
}
