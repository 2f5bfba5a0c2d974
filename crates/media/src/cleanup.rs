//! Removing uploads. The row is marked first and deleted last, so that a crash leaves no file without a row.

use jishi_kernel::page::{Page, PageRequest};
use jishi_kernel::{Id, MediaId, MemberId, Result};
use jishi_platform::db::Sql;

use crate::model::Status;
use crate::store::Stored;
use crate::{Media, Upload, UploadView, not_found, store};

const PER_ROUND: i64 = 128;

impl Media {
    pub(crate) async fn remove_unused(&self) -> Result<()> {
        let db = &self.platform.db;
        let now = self.platform.clock.steady_now();
        loop {
            let expired =
                Sql::new("SELECT id FROM media_upload WHERE expires_at <= ? ORDER BY expires_at LIMIT ?");
            let ids: Vec<i64> = db.all(expired.bind(now).bind(PER_ROUND)).await?;
            if ids.is_empty() {
                return Ok(());
            }
            for id in ids {
                // It may have been put to use since the look above.
                let mark = Sql::new(
                    "UPDATE media_upload SET status = ?, updated_at = ? WHERE id = ? AND expires_at <= ?",
                );
                if db.execute(mark.bind(Status::BeingRemoved as i64).bind(now).bind(id).bind(now)).await? == 1
                {
                    self.remove(MediaId::new(id)).await?;
                }
            }
        }
    }

    async fn remove(&self, id: MediaId) -> Result<()> {
        self.files.delete_all(id).await?;
        self.platform
            .db
            .execute(Sql::new("DELETE FROM media_upload WHERE id = ?").bind(id.get()))
            .await
            .map(drop)
    }

    /// For after files were written. A removal that ran meanwhile has missed them, so this deletes them and fails.
    pub(crate) async fn require_not_removed(&self, id: MediaId) -> Result<()> {
        let stored: Option<Stored> = self.platform.db.one(store::select(&[id])).await?;
        if stored.is_some_and(|stored| stored.status != Status::BeingRemoved) {
            return Ok(());
        }
        self.files.delete_all(id).await?;
        Err(not_found())
    }

    /// For an erasure: none of the member's uploads is served or can be used from now on.
    pub async fn withdraw_all_of(&self, member_id: MemberId) -> Result<()> {
        let now = self.platform.clock.now();
        let mark = Sql::new(
            "UPDATE media_upload SET status = ?, expires_at = ?, updated_at = ? WHERE member_id = ?",
        );
        let mark = mark.bind(Status::BeingRemoved as i64).bind(now).bind(now).bind(member_id.get());
        self.platform.db.execute(mark).await.map(drop)
    }

    /// Removes the files of what [`Self::withdraw_all_of`] has marked, without waiting for the job.
    pub async fn remove_withdrawn_of(&self, member_id: MemberId) -> Result<()> {
        let marked = Sql::new("SELECT id FROM media_upload WHERE member_id = ? AND status = ?");
        for id in self.platform.db.all(marked.bind(member_id.get()).bind(Status::BeingRemoved as i64)).await?
        {
            self.remove(MediaId::new(id)).await?;
        }
        Ok(())
    }

    /// Oldest first.
    pub async fn uploads_of(&self, member_id: MemberId, page: PageRequest) -> Result<Page<UploadView>> {
        let sql = Sql::new(store::COLUMNS)
            .push(" FROM media_upload AS m WHERE m.member_id = ? AND m.id > ? ORDER BY m.id LIMIT ?");
        let sql = sql.bind(member_id.get()).bind(page.last.unwrap_or(0)).bind(page.rows_to_fetch());
        let uploads: Vec<Upload> = self.platform.db.all(sql).await?;
        Ok(page
            .page(uploads.iter().map(|upload| self.view_for_owner(upload)).collect(), |view| view.id.get()))
    }
}
