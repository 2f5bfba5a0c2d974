//! An avatar that is one of the member's uploads. It is kept while it is the avatar, and then for a rollback.

use jishi_kernel::{Error, MediaId, MemberId, Result};
use jishi_media::{Holder, Urls};
use jishi_platform::db::{Database, Transaction};

use crate::errors;
use crate::model::{MemberStatus, Profile};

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

/// Refuses a new avatar that is an upload, unless it is one of the member's own images.
/// A URL on an allowed host that merely looks like an upload's is not checked.
pub(crate) async fn require_own(
    transaction: &mut Transaction,
    urls: &Urls,
    before: Option<&Profile>,
    after: &Profile,
) -> Result<()> {
    let url = &after.fields.avatar_url;
    let is_ours = url.as_ref().is_some_and(|url| urls.canonical(url).as_ref() == Some(url));
    let is_new = before.is_none_or(|before| before.fields.avatar_url != *url);
    let Some(id) = upload_of(after).filter(|_| is_ours && is_new) else { return Ok(()) };
    let own = jishi_media::lock_own(transaction, after.id, &[id]).await?;
    let is_own_image = own.iter().any(|upload| upload.is_image());
    is_own_image.then_some(()).ok_or_else(|| Error::invalid("avatar_url", errors::not_own_image()))
}

/// Keeps the uploads of the present avatar and of the latest former ones from being deleted.
pub(crate) async fn retain_uploads(
    transaction: &mut Transaction,
    before: Option<&Profile>,
    after: &Profile,
) -> Result<()> {
    let Profile { id, updated_at, .. } = *after;
    let is_erasure = after.fields.status == MemberStatus::Erased;
    let previous = before.and_then(upload_of);
    let current = upload_of(after);
    if previous == current && !is_erasure {
        return Ok(());
    }
    let mut former = Vec::new();
    if !is_erasure {
        former.extend(previous);
        former.extend(Holder::FormerAvatars.of(id).ids(transaction).await?);
        former.retain(|upload| Some(*upload) != current);
        former.truncate(MAX_FORMER_AVATARS);
    }
    Holder::Avatar.of(id).hold(transaction, id, current.as_slice(), updated_at).await?;
    Holder::FormerAvatars.of(id).hold(transaction, id, &former, updated_at).await?;
    Ok(())
}
