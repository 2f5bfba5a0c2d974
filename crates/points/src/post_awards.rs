//! A post's award goes when the post is removed, and comes again when it is restored, any number of times.
//!
//! A ledger has each source once, so the award has a new source in each round: `posts/ID`, then
//! `posts/ID/restorations/1` and so on. Its removal is the reversal of that source.

use jishi_kernel::{EntryId, MemberId, Result};
use jishi_platform::db::Reader;

use crate::Kind;
use crate::book::Book;
use crate::posting::{Intent, Posting, reversal_source};

fn award_source(post: &str, round: usize) -> String {
    if round == 0 { post.to_owned() } else { format!("{post}/restorations/{round}") }
}

/// Reads all the rounds of these posts into the book, which has locked their authors' accounts.
pub async fn load(book: &mut Book, reader: &mut Reader<'_>, mut posts: Vec<(MemberId, &str)>) -> Result<()> {
    let mut round = 0;
    while !posts.is_empty() {
        let mut sources = Vec::new();
        for &(member_id, post) in &posts {
            let award = award_source(post, round);
            sources.push((member_id, reversal_source(&award)));
            sources.push((member_id, award));
        }
        book.load(reader, sources).await?;
        posts.retain(|&(member_id, post)| book.find(member_id, &award_source(post, round)).is_some());
        round += 1;
    }
    Ok(())
}

fn last_round(book: &Book, member_id: MemberId, post: &str) -> usize {
    (1..).take_while(|round| book.find(member_id, &award_source(post, *round)).is_some()).count()
}

pub fn removal(book: &Book, id: EntryId, member_id: MemberId, post: &str) -> Posting {
    let award = award_source(post, last_round(book, member_id, post));
    Posting::reversal(id, member_id, Kind::PostRemoved, award)
}

pub fn restoration(book: &Book, id: EntryId, member_id: MemberId, post: &str) -> Posting {
    let round = last_round(book, member_id, post);
    let removal = reversal_source(&award_source(post, round));
    Posting::new(id, member_id, award_source(post, round + 1), Intent::Restore { of: removal })
}
