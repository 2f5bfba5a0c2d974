//! A post's award is taken back when the post is removed, and given again when it is restored, any number of times.
//!
//! A ledger has each source once, so the award has a new source in each round: `posts/ID`, then
//! `posts/ID/restorations/1` and so on. Its removal is the reversal of that source.

use jishi_kernel::{EntryId, MemberId, Result};
use jishi_platform::db::Reader;

use crate::batch::PostingBatch;
use crate::entry::Kind;
use crate::posting::{Intent, Posting, reversal_source};

fn award_source(post: &str, round: usize) -> String {
    if round == 0 { post.to_owned() } else { format!("{post}/restorations/{round}") }
}

/// Reads all the rounds of these posts into the batch, which has locked their authors' accounts.
pub async fn load(
    batch: &mut PostingBatch,
    reader: &mut Reader<'_>,
    mut posts: Vec<(MemberId, &str)>,
) -> Result<()> {
    let mut round = 0;
    while !posts.is_empty() {
        let mut sources = Vec::new();
        for &(member_id, post) in &posts {
            let award = award_source(post, round);
            sources.push((member_id, reversal_source(&award)));
            sources.push((member_id, award));
        }
        batch.load(reader, sources).await?;
        posts.retain(|&(member_id, post)| batch.find(member_id, &award_source(post, round)).is_some());
        round += 1;
    }
    Ok(())
}

fn last_round(batch: &PostingBatch, member_id: MemberId, post: &str) -> usize {
    (1..).take_while(|round| batch.find(member_id, &award_source(post, *round)).is_some()).count()
}

pub fn removal(batch: &PostingBatch, id: EntryId, member_id: MemberId, post: &str) -> Posting {
    let award = award_source(post, last_round(batch, member_id, post));
    Posting::reversal(id, member_id, Kind::PostRemoved, award)
}

pub fn restoration(batch: &PostingBatch, id: EntryId, member_id: MemberId, post: &str) -> Posting {
    let round = last_round(batch, member_id, post);
    let removal = reversal_source(&award_source(post, round));
    Posting::new(id, member_id, award_source(post, round + 1), Intent::Restore { of: removal })
}
