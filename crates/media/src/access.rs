//! Who may fetch an upload. It follows from what uses the upload at this moment, so hiding a section changes no row.

use jishi_kernel::{Caller, Id, MediaId, MemberId, Permission, Result, boxed};
use jishi_platform::db::{Columns, Sql, Table};

use crate::model::{Holder, Status, Upload};
use crate::store::{self, UploadRow, UseRow};
use crate::{Media, errors};

/// The first few uses nearly always decide.
const USES_PER_QUERY: usize = 64;

/// Tells whether the things that use an upload are visible. The domains that own them know.
pub trait Visibility {
    /// Whether anyone may read one of these posts.
    fn shows_any_post(&self, ids: &[i64]) -> impl Future<Output = Result<bool>> + Send;

    /// Whether one of these posts waits for review.
    fn has_pending_post(&self, ids: &[i64]) -> impl Future<Output = Result<bool>> + Send;

    /// Whether others see this member's avatar.
    fn shows_avatar(&self, id: MemberId) -> impl Future<Output = Result<bool>> + Send;
}

/// The credentials of a request for an upload.
#[derive(Clone, Copy)]
pub struct Access<'a> {
    pub caller: Option<&'a Caller>,
    /// From the URL.
    pub key: Option<&'a str>,
}

/// Who may fetch an upload, besides its owner and staff with their tokens.
#[derive(Clone, Copy, PartialEq)]
pub enum Audience {
    Anyone,
    /// Nothing public uses it: it is new, or in a draft, or its post waits for review.
    WhoeverHasTheKey,
    /// An operator has hidden it. Its owner may have passed the key on, so the key gives no access.
    NoOne,
}

/// An upload that the caller may fetch.
pub struct File {
    pub(crate) stored: UploadRow,
    pub audience: Audience,
}

impl File {
    /// The size of the original.
    pub fn size_bytes(&self) -> u64 {
        self.stored.upload.size_bytes as u64
    }
}

#[derive(Columns)]
struct Use {
    #[column(name = "holder_kind")]
    holder: Holder,
    holder_id: i64,
}

#[boxed]
impl Media {
    /// An upload that may not be fetched gets the same error as one that does not exist.
    pub async fn find(&self, id: MediaId, access: Access<'_>, visibility: &impl Visibility) -> Result<File> {
        let stored: UploadRow =
            self.platform.db.one(store::select(&[id])).await?.ok_or_else(errors::no_upload)?;
        let audience = match stored.status {
            Status::Available => self.audience_of_uses(id, visibility).await?,
            Status::Withheld if self.has_hidden_use(id).await? => Audience::NoOne,
            Status::Withheld => Audience::WhoeverHasTheKey,
            Status::Barred => Audience::NoOne,
            Status::BeingRemoved => return Err(errors::no_upload()),
        };
        let is_admitted = self.admits(access, audience, id, stored.upload.member_id);
        is_admitted.then_some(File { stored, audience }).ok_or_else(errors::no_upload)
    }

    /// Whether the request comes from the upload's audience, its owner or the staff.
    pub fn admits(&self, access: Access<'_>, audience: Audience, id: MediaId, owner_id: MemberId) -> bool {
        let is_in_audience = match audience {
            Audience::Anyone => true,
            Audience::WhoeverHasTheKey => access.key.is_some_and(|key| self.keys.verify(id, key)),
            Audience::NoOne => false,
        };
        is_in_audience
            || access.caller.is_some_and(|caller| caller.is(owner_id) || caller.may(Permission::ReadContent))
    }

    /// For an upload that is in use: whether it was hidden with a post.
    pub async fn is_withheld(&self, id: MediaId) -> Result<bool> {
        let select = Sql::new("SELECT status FROM media_upload").and_eq(Upload::ID, id);
        Ok(self.platform.db.one(select).await? != Some(Status::Available))
    }

    /// Whether an operator has hidden something that uses it.
    async fn has_hidden_use(&self, id: MediaId) -> Result<bool> {
        let hidden = Sql::new("SELECT 1 FROM media_use WHERE media_id = ? AND is_hidden = 1 LIMIT 1");
        Ok(self.platform.db.one::<i64>(hidden.bind(id)).await?.is_some())
    }

    async fn audience_of_uses(&self, id: MediaId, visibility: &impl Visibility) -> Result<Audience> {
        let mut is_in_a_post = false;
        let mut is_used_in_private = false;
        let mut last_holder_id = 0;
        loop {
            let uses = self.uses_after(id, last_holder_id).await?;
            let mut post_ids = Vec::new();
            for &Use { holder, holder_id } in &uses {
                match holder {
                    Holder::Post | Holder::PostBody => post_ids.push(holder_id),
                    Holder::Site => return Ok(Audience::Anyone),
                    Holder::Avatar if visibility.shows_avatar(MemberId::new(holder_id)).await? => {
                        return Ok(Audience::Anyone);
                    }
                    Holder::Avatar | Holder::FormerAvatars | Holder::Draft | Holder::DraftBody => {
                        is_used_in_private = true
                    }
                }
                last_holder_id = holder_id;
            }
            if !post_ids.is_empty() {
                if visibility.shows_any_post(&post_ids).await? {
                    return Ok(Audience::Anyone);
                }
                is_in_a_post = true;
                is_used_in_private |= visibility.has_pending_post(&post_ids).await?;
            }
            if uses.len() < USES_PER_QUERY {
                let is_in_hidden_sections_only = is_in_a_post && !is_used_in_private;
                return Ok(if is_in_hidden_sections_only {
                    Audience::NoOne
                } else {
                    Audience::WhoeverHasTheKey
                });
            }
        }
    }

    async fn uses_after(&self, id: MediaId, holder_id: i64) -> Result<Vec<Use>> {
        let select = Use::select_from(UseRow::TABLE)
            .and_eq(UseRow::MEDIA_ID, id)
            .and("is_hidden = 0")
            .and_compare(UseRow::HOLDER_ID, ">", holder_id)
            .push(" ORDER BY holder_id LIMIT ?")
            .bind(USES_PER_QUERY as i64);
        self.platform.db.all(select).await
    }
}
