//! Removing uploads. The row is marked first and deleted last, so that a crash leaves no file without a row.

use jishi_kernel::page::{Page, PageRequest};
use jishi_kernel::{Id, MediaId, MemberId, Result, boxed};
use jishi_platform::db::{Sql, Table};

use crate::model::{Holder, Status, Upload, UploadView};
use crate::store::UploadRow;
use crate::{Media, errors, store};

const BATCH_SIZE: i64 = 128;

#[boxed]
impl Media {
    pub(crate) async fn remove_unused(&self) -> Result<()> {
        let db = &self.platform.db;
        let now = self.platform.clock.steady_now();
        loop {
            let expired =
                Sql::new("SELECT id FROM media_upload WHERE expires_at <= ? ORDER BY expires_at LIMIT ?");
            let ids: Vec<MediaId> = db.all(expired.bind(now).bind(BATCH_SIZE)).await?;
            if ids.is_empty() {
                return Ok(());
            }
            for id in ids {
                // It may have been put to use since the query above.
                let mark = UploadRow::update()
                    .set(UploadRow::STATUS, Status::BeingRemoved)
                    .set(UploadRow::UPDATED_AT, now)
                    .and_eq(Upload::ID, id)
                    .and_compare(UploadRow::EXPIRES_AT, "<=", now);
                if db.execute(mark).await? == 1 {
                    self.remove(id).await?;
                }
            }
        }
    }

    async fn remove(&self, id: MediaId) -> Result<()> {
        self.files.delete_all(id).await?;
        self.platform.db.execute(UploadRow::delete().and_eq(Upload::ID, id)).await.map(drop)
    }

    /// Call this after writing files. If the upload was removed meanwhile, it deletes those files and fails.
    pub(crate) async fn require_not_removed(&self, id: MediaId) -> Result<()> {
        let stored: Option<UploadRow> = self.platform.db.one(store::select(&[id])).await?;
        if stored.is_some_and(|stored| stored.status != Status::BeingRemoved) {
            return Ok(());
        }
        self.files.delete_all(id).await?;
        Err(errors::no_upload())
    }

    /// For an erasure: none of the member's uploads is served or can be used from now on.
    /// Operators' uploads stay, because banners, shops and sales show them.
    pub async fn withdraw_all_of(&self, member_id: MemberId) -> Result<()> {
        let now = self.platform.clock.now();
        let mark = UploadRow::update()
            .set(UploadRow::STATUS, Status::BeingRemoved)
            .set(UploadRow::EXPIRES_AT, now)
            .set(UploadRow::UPDATED_AT, now)
            .and_eq(Upload::MEMBER_ID, member_id)
            .and("NOT EXISTS (SELECT 1 FROM media_use WHERE holder_id = media_upload.id AND holder_kind = ?)")
            .bind(Holder::Site);
        self.platform.db.execute(mark).await.map(drop)
    }

    /// Gives operators' uploads to the official account that replaces an erased one, so that its posts can use them.
    pub async fn hand_over_site_uploads(&self, old_id: MemberId, new_id: MemberId) -> Result<()> {
        let update = UploadRow::update()
            .set(Upload::MEMBER_ID, new_id)
            .set(UploadRow::UPDATED_AT, self.platform.clock.now())
            .and_eq(Upload::MEMBER_ID, old_id)
            .and("EXISTS (SELECT 1 FROM media_use WHERE holder_id = media_upload.id AND holder_kind = ?)")
            .bind(Holder::Site);
        self.platform.db.execute(update).await.map(drop)
    }

    /// Removes the files of what [`Self::withdraw_all_of`] has marked, without waiting for the job.
    pub async fn remove_withdrawn_of(&self, member_id: MemberId) -> Result<()> {
        let marked = Sql::new("SELECT id FROM media_upload")
            .and_eq(Upload::MEMBER_ID, member_id)
            .and_eq(UploadRow::STATUS, Status::BeingRemoved);
        for id in self.platform.db.all(marked).await? {
            self.remove(id).await?;
        }
        Ok(())
    }

    /// Oldest first.
    pub async fn uploads_of(&self, member_id: MemberId, page: PageRequest) -> Result<Page<UploadView>> {
        let select = UploadRow::select()
            .and_eq(Upload::MEMBER_ID, member_id)
            .and_compare(Upload::ID, ">", MediaId::new(page.last.unwrap_or(0)))
            .push(" ORDER BY id LIMIT ?")
            .bind(page.rows_to_fetch());
        let uploads: Vec<Upload> = self.platform.db.all(select).await?;
        let views = uploads.iter().map(|upload| self.view_for_owner(upload)).collect();
        Ok(page.page(views, |view| view.id.get()))
    }
}
