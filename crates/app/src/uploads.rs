//! Uploads, where they depend on the posts and profiles that use them.

use bytes::Bytes;
use futures_util::Stream;
use jishi_kernel::input::Reason;
use jishi_kernel::{Actor, Caller, Id, MediaId, MemberId, PostId, Result, boxed};
use jishi_media::{Access, File, Holder, UploadView, Uploader, Visibility};
use jishi_platform::audit::Audit;
use jishi_platform::db::retrying;
use jishi_platform::idempotency::Idempotency;

use crate::App;

#[boxed]
impl App {
    pub async fn upload(
        &self,
        caller: &Caller,
        key: &Idempotency,
        chunks: impl Stream<Item = Result<Bytes>>,
    ) -> Result<UploadView> {
        let uploader = match caller {
            Caller::Member(id) => Uploader::Member(*id),
            _ => Uploader::Site(self.official_account(caller).await?),
        };
        let member_id = uploader.owner_id();
        let received = self.media.receive(uploader, chunks).await?;
        let key = received.keyed(key).await?;
        let insert = retrying(|| async {
            let mut write = self.platform.write().await?;
            // An upload can take minutes. Under this lock an erasure either refuses it, or will find its row.
            self.profiles.lock(&mut write, member_id).await?;
            let upload = received.insert(&mut write, &key).await?;
            write.commit().await.map(|()| upload)
        });
        let upload = key.once(insert, |created| self.media.inserted_before(member_id, created)).await?;
        self.media.store_files(upload, received).await
    }

    /// From now on an operator's upload is like a member's: public and kept only while a post or an avatar uses it.
    pub async fn withdraw_upload(&self, actor: &Actor, id: MediaId, reason: Reason) -> Result<()> {
        let owner_id = self.official_account(&actor.caller).await?;
        let reason = reason.check()?;
        retrying(|| async {
            let mut write = self.platform.write().await?;
            if jishi_media::lock_own(&mut write, owner_id, &[id]).await?.is_empty() {
                return Err(jishi_media::errors::no_upload());
            }
            let site_use = Holder::Site.of(id);
            if site_use.ids(&mut write).await?.is_empty() {
                return Ok(());
            }
            let now = write.now();
            site_use.hold(&mut write, owner_id, &[], now).await?;
            write.audit(Audit {
                reason: Some(reason.clone()),
                ..Audit::new(actor, "upload.withdrawn", format!("media/{id}"))
            });
            write.commit().await
        })
        .await
    }

    pub async fn find_upload(&self, id: MediaId, access: Access<'_>) -> Result<File> {
        self.media.find(id, access, self).await
    }
}

impl Visibility for App {
    async fn shows_any_post(&self, ids: &[i64]) -> Result<bool> {
        let ids: Vec<PostId> = ids.iter().copied().map(PostId::new).collect();
        self.posts.shows_any(&ids).await
    }

    async fn has_pending_post(&self, ids: &[i64]) -> Result<bool> {
        let ids: Vec<PostId> = ids.iter().copied().map(PostId::new).collect();
        self.posts.is_any_pending(&ids).await
    }

    async fn shows_avatar(&self, id: MemberId) -> Result<bool> {
        Ok(self.profiles.find(id).await?.is_some_and(|profile| !profile.fields.has_left))
    }
}
