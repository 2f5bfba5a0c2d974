//! An avatar that is one of the member's uploads. It is kept while it is the avatar, and then for a rollback.

use jishi_kernel::input::Invalid;
use jishi_kernel::{Error, MediaId, MemberId, Result};
use jishi_media::{Holder, Urls};
use jishi_platform::db::{Database, Transaction};

use crate::{Change, Profile, Status};

const MAX_FORMER_AVATARS: usize = 10;

fn upload_of(profile: &Profile) -> Option<MediaId> {
    jishi_media::id_in_url(profile.fields.avatar_url.as_ref()?)
}

/// Whether `url` is of an upload that has been removed. A URL elsewhere that merely looks like one is not.
pub(crate) async fn is_gone(db: &Database, urls: &Urls, owner: MemberId, url: &str) -> Result<bool> {
    let is_ours = url.starts_with('/') || urls.canonical(url).is_some_and(|canonical| canonical == url);
    match jishi_media::id_in_url(url).filter(|_| is_ours) {
        Some(id) => Ok(jishi_media::find_own(db, owner, &[id]).await?.is_empty()),
        None => Ok(false),
    }
}

impl Change {
    fn swaps_upload(&self) -> bool {
        self.before.as_ref().and_then(upload_of) != upload_of(&self.after)
    }

    /// A URL on an allowed host that merely looks like an upload's is as good as any other there.
    pub(crate) async fn require_own_avatar(&self, transaction: &mut Transaction, urls: &Urls) -> Result<()> {
        let is_ours = self
            .after
            .fields
            .avatar_url
            .as_ref()
            .is_some_and(|url| urls.canonical(url).as_ref() == Some(url));
        let is_new = self
            .before
            .as_ref()
            .is_none_or(|before| before.fields.avatar_url != self.after.fields.avatar_url);
        let Some(id) = upload_of(&self.after).filter(|_| is_ours && is_new) else { return Ok(()) };
        let own = jishi_media::lock_own(transaction, self.after.id, &[id]).await?;
        let refusal = || Error::invalid("avatar_url", Invalid::new("not_found", "names no image of yours"));
        own.iter().any(|upload| upload.is_image()).then_some(()).ok_or_else(refusal)
    }

    pub(crate) async fn hold_avatar(&self, transaction: &mut Transaction) -> Result<()> {
        let Profile { id, updated_at, .. } = self.after;
        let is_erasure = self.after.fields.status == Status::Erased;
        if !self.swaps_upload() && !is_erasure {
            return Ok(());
        }
        let current = upload_of(&self.after);
        let mut former = Vec::new();
        if !is_erasure {
            former.extend(self.before.as_ref().and_then(upload_of));
            former.extend(Holder::FormerAvatars.of(id).ids(transaction).await?);
            former.retain(|upload| Some(*upload) != current);
            former.truncate(MAX_FORMER_AVATARS);
        }
        Holder::Avatar.of(id).hold(transaction, id, current.as_slice(), updated_at).await?;
        Holder::FormerAvatars.of(id).hold(transaction, id, &former, updated_at).await?;
        Ok(())
    }
}
