//! The points that a batch of members brings along from another system.

use std::collections::HashMap;

use jishi_kernel::input::Invalid;
use jishi_kernel::{Actor, EntryId, Id, MemberId, Result, Timestamp, boxed};
use jishi_platform::Write;
use jishi_platform::db::Reader;
use jishi_platform::documents::Versioned;

use crate::account::Account;
use crate::batch::PostingBatch;
use crate::entry::Kind;
use crate::expiry::Expiry;
use crate::ledger::Ledger;
use crate::posting::{Intent, MAX_POINTS, Posting};
use crate::{errors, store};

/// The opening balances of one batch of imported members.
pub struct OpeningBalances {
    batch: PostingBatch,
    postings: HashMap<MemberId, Posting>,
}

#[boxed]
impl OpeningBalances {
    /// A dry run has no `ledger`.
    pub async fn load(
        reader: &mut Reader<'_>,
        ledger: Option<&Ledger>,
        actor: &Actor,
        amounts: Vec<(MemberId, i64)>,
    ) -> Result<Self> {
        let opening = |(member_id, amount)| {
            let id = ledger.map_or(Ok(EntryId::new(1)), |ledger| ledger.platform.ids.next())?;
            let posting =
                Posting::new(id, member_id, "import".into(), Intent::Given { kind: Kind::Opening, amount });
            Ok(Posting { author: Some(actor.into()), ..posting })
        };
        let postings: Vec<_> = amounts.into_iter().map(opening).collect::<Result<_>>()?;
        let batch = match ledger {
            Some(ledger) => ledger.open_batch(reader, &postings).await?,
            None => {
                PostingBatch::open(
                    reader,
                    &postings,
                    &[],
                    Versioned::load_or_default(None).await?,
                    Expiry::default(),
                    Timestamp::from_millis(0),
                )
                .await?
            }
        };
        Ok(Self {
            batch,
            postings: postings.into_iter().map(|posting| (posting.member_id, posting)).collect(),
        })
    }

    /// For a system that is still in use: plans the entries that bring each member's balance to the amount.
    pub async fn load_to_match(
        reader: &mut Reader<'_>,
        ledger: Option<&Ledger>,
        actor: &Actor,
        amounts: Vec<(MemberId, i64)>,
    ) -> Result<Self> {
        let accounts: Vec<Account> =
            reader.all(store::select_accounts(amounts.iter().map(|(id, _)| *id))).await?;
        let expiry = ledger.map(|ledger| ledger.expiry(&ledger.rules.get())).unwrap_or_default();
        let balances: HashMap<_, _> =
            accounts.iter().map(|account| (account.member_id, expiry.spendable(&account.totals))).collect();
        let gaps = amounts
            .into_iter()
            .map(|(id, amount)| (id, amount - balances.get(&id).unwrap_or(&0)))
            .filter(|(_, gap)| *gap != 0);
        let mut openings = Self::load(reader, ledger, actor, gaps.collect()).await?;
        for posting in
            openings.postings.values_mut().filter(|posting| balances.contains_key(&posting.member_id))
        {
            if let Intent::Given { kind, .. } = &mut posting.intent {
                *kind = Kind::Adjustment;
                posting.source = format!("import/{}", posting.id);
            }
        }
        Ok(openings)
    }

    /// The amount of the opening entry that the member has already, if the batch gives another.
    pub fn differing_opening(&self, member_id: MemberId) -> Option<i64> {
        let posting = self.postings.get(&member_id)?;
        let first = self.batch.earlier(posting)?;
        posting.replay(first).is_err().then_some(first.amount)
    }

    /// Returns whether it made an entry: a member has one opening, whatever later files say.
    pub fn enter(&mut self, member_id: MemberId) -> Result<bool, Invalid> {
        let Some(posting) = self.postings.get(&member_id) else { return Ok(false) };
        if self.batch.earlier(posting).is_some() {
            return Ok(false);
        }
        let refusal = |_| errors::opening_exceeds_cap(MAX_POINTS);
        self.batch.post(posting).map(|_| true).map_err(refusal)
    }

    pub async fn save(self, write: &mut Write) -> Result<()> {
        self.batch.save(write).await
    }
}
