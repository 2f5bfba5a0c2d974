//! The events of the community.

use jishi_kernel::input::Choice;
use jishi_kernel::{CommentId, MemberId, PostId, ReportId, SectionId};
use jishi_platform::db::Column;
use serde::{Deserialize, Serialize};
use strum::VariantArray;
use utoipa::ToSchema;

use crate::declare::{event_data, events};

events! {
    /// A section was created.
    #[event("jishi.section.created")]
    struct SectionCreated(SectionData);

    /// A section was changed. A merge changes `merged_into_id`.
    #[event("jishi.section.changed")]
    struct SectionChanged(SectionData);

    /// A post was published. In the events of a post, `member_id` is its author.
    #[event("jishi.post.published", subject = "posts/{post_id}")]
    struct PostPublished {
        post_id: PostId,
        member_id: MemberId,
        section_id: SectionId,
        version: i64,
    }

    /// A post was edited, moved or pinned.
    #[event("jishi.post.changed")]
    struct PostChanged(PostData);

    /// An operator hid a post.
    #[event("jishi.post.hidden")]
    struct PostHidden(PostData);

    /// A hidden post is visible again.
    #[event("jishi.post.restored")]
    struct PostRestored(PostData);

    /// A post was deleted. This is sent again if its author is erased later.
    #[event("jishi.post.deleted")]
    struct PostDeleted(PostData);

    /// `member_id` liked a post of `author_id`.
    #[event("jishi.post.liked")]
    struct PostLiked(LikeData);

    /// A like was taken back.
    #[event("jishi.post.unliked")]
    struct PostUnliked(LikeData);

    /// `member_id` voted in a post's poll.
    #[event("jishi.post.voted")]
    struct PostVoted(VoteData);

    /// A vote was removed, because its member was erased.
    #[event("jishi.post.vote_erased")]
    struct PostVoteErased(VoteData);

    /// Reconciliation repaired a counter of a post.
    #[event("jishi.post.recounted", subject = "posts/{post_id}/counts")]
    struct PostRecounted {
        post_id: PostId,
    }

    /// `member_id` commented on a post of `post_author_id`. If it is a reply, `reply_to_member_id` is the member who is
    /// answered. An event that release 0.1.0 stored lacks these two.
    #[event("jishi.comment.created")]
    struct CommentCreated(CommentData);

    /// An operator hid a comment.
    #[event("jishi.comment.hidden")]
    struct CommentHidden(CommentData);

    /// A hidden comment is visible again.
    #[event("jishi.comment.restored")]
    struct CommentRestored(CommentData);

    /// A comment was deleted.
    #[event("jishi.comment.deleted")]
    struct CommentDeleted(CommentData);

    /// A member reported a post or a comment.
    #[event("jishi.report.created", subject = "reports/{report_id}")]
    struct ReportCreated {
        report_id: ReportId,
        post_id: PostId,
        comment_id: Option<CommentId>,
        category: ReportCategory,
    }
}

event_data! {
    struct SectionData, subject = "sections/{section_id}" {
        section_id: SectionId,
        version: i64,
        /// The names of the fields that changed.
        fields: Vec<String>,
    }
}

event_data! {
    struct PostData, subject = "posts/{post_id}" {
        post_id: PostId,
        /// The author.
        member_id: MemberId,
        section_id: SectionId,
        version: i64,
        /// The names of the fields that changed.
        fields: Vec<String>,
    }
}

event_data! {
    struct LikeData, subject = "posts/{post_id}/likes/{member_id}" {
        post_id: PostId,
        member_id: MemberId,
        author_id: MemberId,
    }
}

event_data! {
    struct VoteData, subject = "posts/{post_id}/votes/{member_id}" {
        post_id: PostId,
        member_id: MemberId,
    }
}

event_data! {
    struct CommentData, subject = "comments/{comment_id}" {
        comment_id: CommentId,
        post_id: PostId,
        /// The top-level comment that a reply is under.
        parent_id: Option<CommentId>,
        /// The comment's author.
        member_id: MemberId,
        /// `None` only in an event that release 0.1.0 stored.
        post_author_id: Option<MemberId>,
        /// The author of the comment or the reply that it answers.
        reply_to_member_id: Option<MemberId>,
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema, Choice, Column, VariantArray)]
#[serde(rename_all = "snake_case")]
pub enum ReportCategory {
    Spam = 1,
    Abuse = 2,
    Illegal = 3,
    Misleading = 4,
    Other = 5,
}
