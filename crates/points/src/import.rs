//! The points that a batch of members brings along from another system.

use std::collections::HashMap;

use jishi_kernel::input::Invalid;
use jishi_kernel::{Actor, Id, MemberId, Result, Timestamp};
use jishi_platform::Write;
use jishi_platform::db::Reader;
use jishi_platform::documents::Edition;

use crate::book::Book;
use crate::posting::{Intent, Posting};
use crate::{EntryId, Kind, Ledger};

pub struct Openings {
    book: Book,
    postings: HashMap<MemberId, Posting>,
}

impl Openings {
    /// A dry run has no `ledger`.
    pub async fn load(
        reader: &mut Reader<'_>,
        ledger: Option<&Ledger>,
        amounts: Vec<(MemberId, i64)>,
    ) -> Result<Self> {
        let opening = |(member_id, amount)| {
            let id = ledger.map_or(Ok(EntryId::new(1)), |ledger| ledger.platform.ids.next())?;
            let posting =
                Posting::new(id, member_id, "import".into(), Intent::Given { kind: Kind::Opening, amount });
            Ok(Posting { author: Some((&Actor::COMMAND_LINE).into()), ..posting })
        };
        let postings: Vec<_> = amounts.into_iter().map(opening).collect::<Result<_>>()?;
        let book = match ledger {
            Some(ledger) => ledger.book(reader, &postings).await?,
            None => {
                Book::open(reader, &postings, Edition::peek(None).await?, Timestamp::from_millis(0)).await?
            }
        };
        Ok(Self {
            book,
            postings: postings.into_iter().map(|posting| (posting.member_id, posting)).collect(),
        })
    }

    /// Returns whether it made an entry: a member has one opening, whatever later files say.
    pub fn enter(&mut self, member_id: MemberId) -> Result<bool, Invalid> {
        let Some(posting) = self.postings.get(&member_id) else { return Ok(false) };
        if let Some(first) = self.book.earlier(posting) {
            if posting.replay(first).is_err() {
                tracing::warn!(
                    "member {member_id} keeps their opening entry of {}; adjust their points to change it",
                    first.amount
                );
            }
            return Ok(false);
        }
        let refusal = |_| Invalid::new("points_cap_exceeded", "would take the member's points past 10^15");
        self.book.enter(posting).map(|_| true).map_err(refusal)
    }

    pub async fn save(self, write: &mut Write) -> Result<()> {
        self.book.save(write).await
    }
}
