//! Uploads, where they depend on the posts and profiles that use them.

use bytes::Bytes;
use futures_util::Stream;
use jishi_kernel::{Caller, Id, MediaId, MemberId, PostId, Result};
use jishi_media::{Access, File, UploadView, Visibility};
use jishi_platform::db::retrying;
use jishi_platform::idempotency::Idempotency;

use crate::App;

impl App {
    pub async fn upload(
        &self,
        caller: &Caller,
        key: &Idempotency,
        chunks: impl Stream<Item = Result<Bytes>>,
    ) -> Result<UploadView> {
        let member_id = caller.member()?;
        let received = self.media.receive(member_id, chunks).await?;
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

    pub async fn find_upload(&self, id: MediaId, access: Access<'_>) -> Result<File> {
        self.media.find(id, access, self).await
    }
}

impl Visibility for App {
    async fn shows_any_post(&self, ids: &[i64]) -> Result<bool> {
        let ids: Vec<PostId> = ids.iter().copied().map(PostId::new).collect();
        self.posts.shows_any(&ids).await
    }

    async fn shows_avatar(&self, id: MemberId) -> Result<bool> {
        Ok(self.profiles.find(id).await?.is_some_and(|profile| !profile.fields.has_left))
    }
}
