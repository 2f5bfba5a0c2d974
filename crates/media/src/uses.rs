//! What uses which uploads. An upload is kept while something uses it, and withheld while any of that is hidden.

use std::collections::HashMap;

use jishi_kernel::{Id, MediaId, MemberId, Result, Timestamp, boxed};
use jishi_platform::db::{Columns, Database, Sql, Table, Transaction};

use crate::model::{Holder, Status, Upload};
use crate::store::{self, UNUSED_RETENTION, UploadRow, UseRow};
use crate::{Media, errors};

/// One ordered list of uploads. Whoever changes it has locked its holder.
pub struct UploadList {
    holder: Holder,
    id: i64,
}

#[derive(Columns)]
struct UsedUpload {
    holder_id: i64,
    #[column(flatten)]
    upload: Upload,
}

impl Holder {
    pub fn of(self, id: impl Id) -> UploadList {
        UploadList { holder: self, id: id.get() }
    }

    /// The list of each of these holders that has one.
    pub async fn lists<T: Id>(
        self,
        transaction: &mut Transaction,
        ids: &[T],
    ) -> Result<HashMap<T, Vec<Upload>>> {
        // Both tables have a `created_at`, so the columns cannot be left unqualified.
        let mut select = Sql::new("SELECT u.holder_id");
        for name in Upload::names() {
            select = select.push(", m.").push(name);
        }
        let select = select
            .push(" FROM media_use AS u JOIN media_upload AS m ON m.id = u.media_id")
            .and("u.holder_kind = ? AND u.holder_id IN")
            .bind(self)
            .push_list(ids.iter().map(|id| id.get()))
            .push(" ORDER BY u.holder_id, u.sort_order");
        let mut lists = HashMap::<_, Vec<_>>::new();
        for UsedUpload { holder_id, upload } in transaction.all(select).await? {
            lists.entry(T::new(holder_id)).or_default().push(upload);
        }
        Ok(lists)
    }
}

impl UploadList {
    /// Sets the list to the uploads among `ids` that `owner` may use. Returns whether they may use all of them.
    pub async fn hold(
        &self,
        transaction: &mut Transaction,
        owner: MemberId,
        ids: &[MediaId],
        now: Timestamp,
    ) -> Result<bool> {
        let old = self.ids(transaction).await?;
        if old == ids {
            return Ok(true);
        }
        let touched = [&old, ids].concat();
        let usable = store::usable_by(&lock(transaction, &touched).await?, owner, ids);
        transaction.execute(self.where_own(UseRow::delete())).await?;
        let rows = Vec::from_iter((0..).zip(&usable).map(|(sort_order, upload)| UseRow {
            holder_id: self.id,
            holder_kind: self.holder,
            sort_order,
            media_id: upload.id,
            is_hidden: false,
            created_at: now,
            updated_at: now,
        }));
        transaction.insert_rows::<UseRow>(&rows).await?;
        let changed: Vec<_> = old.into_iter().chain(usable.iter().map(|upload| upload.id)).collect();
        update_from_uses(transaction, &changed, now).await.map(|()| usable.len() == ids.len())
    }

    /// Like [`Self::hold`], but fails if one of `ids`, which were checked a moment ago, has been removed since.
    pub async fn hold_all(
        &self,
        transaction: &mut Transaction,
        owner: MemberId,
        ids: &[MediaId],
        now: Timestamp,
    ) -> Result<()> {
        self.hold(transaction, owner, ids, now).await?.then_some(()).ok_or_else(errors::upload_removed)
    }

    pub async fn set_hidden(
        &self,
        transaction: &mut Transaction,
        is_hidden: bool,
        now: Timestamp,
    ) -> Result<()> {
        let ids = self.ids(transaction).await?;
        if ids.is_empty() {
            return Ok(());
        }
        lock(transaction, &ids).await?;
        let update = UseRow::update().set(UseRow::IS_HIDDEN, is_hidden).set(UseRow::UPDATED_AT, now);
        transaction.execute(self.where_own(update)).await?;
        update_from_uses(transaction, &ids, now).await
    }

    /// Keeps its uploads hidden after the list has let go of them. Call it before a hidden holder is deleted.
    pub async fn bar(&self, transaction: &mut Transaction, now: Timestamp) -> Result<()> {
        let ids = self.ids(transaction).await?;
        if ids.is_empty() {
            return Ok(());
        }
        let update = UploadRow::update()
            .set(UploadRow::STATUS, Status::Barred)
            .set(UploadRow::UPDATED_AT, now)
            .and_in(Upload::ID, &ids)
            .and_compare(UploadRow::STATUS, "<>", Status::BeingRemoved);
        transaction.execute(update).await.map(drop)
    }

    pub async fn ids(&self, transaction: &mut Transaction) -> Result<Vec<MediaId>> {
        let select = self.where_own(Sql::new("SELECT media_id FROM media_use")).push(" ORDER BY sort_order");
        transaction.all(select).await
    }

    fn where_own(&self, sql: Sql) -> Sql {
        sql.and_eq(UseRow::HOLDER_ID, self.id).and_eq(UseRow::HOLDER_KIND, self.holder)
    }
}

async fn lock(transaction: &mut Transaction, ids: &[MediaId]) -> Result<Vec<UploadRow>> {
    transaction.all(store::select(ids).for_update()).await
}

/// The uploads among `ids` that `owner` may use, which cannot be removed before `transaction` ends.
#[boxed]
pub async fn lock_own(
    transaction: &mut Transaction,
    owner: MemberId,
    ids: &[MediaId],
) -> Result<Vec<Upload>> {
    Ok(store::usable_by(&lock(transaction, ids).await?, owner, ids))
}

/// Sets the status and expiry of these uploads, which must be locked, from their uses.
async fn update_from_uses(transaction: &mut Transaction, ids: &[MediaId], now: Timestamp) -> Result<()> {
    let sql = Sql::new(
        "UPDATE media_upload SET updated_at = ?, \
         status = CASE WHEN status = ? THEN status \
         WHEN (SELECT MAX(is_hidden) FROM media_use WHERE media_id = media_upload.id) = 0 THEN ? ELSE ? END, \
         expires_at = CASE WHEN NOT EXISTS (SELECT 1 FROM media_use WHERE media_id = media_upload.id) THEN ? END \
         WHERE status <> ? AND id IN",
    );
    let sql = sql
        .bind(now)
        .bind(Status::Barred)
        .bind(Status::Available)
        .bind(Status::Withheld)
        .bind(now + UNUSED_RETENTION);
    transaction.execute(sql.bind(Status::BeingRemoved).push_list(ids.iter().copied())).await.map(drop)
}

/// The uploads among `ids` that `owner` may use, in that order.
#[boxed]
pub async fn find_own(db: &Database, owner: MemberId, ids: &[MediaId]) -> Result<Vec<Upload>> {
    if ids.is_empty() {
        return Ok(Vec::new());
    }
    Ok(store::usable_by(&db.all(store::select(ids)).await?, owner, ids))
}

#[boxed]
impl Media {
    /// See [`find_own`].
    pub async fn own(&self, owner: MemberId, ids: &[MediaId]) -> Result<Vec<Upload>> {
        find_own(&self.platform.db, owner, ids).await
    }

    /// From the cache, for uploads that are in use.
    pub async fn describe(&self, ids: &[MediaId]) -> Result<HashMap<MediaId, Upload>> {
        let found = self.uploads.get_many(ids).await?;
        Ok(found.iter().flatten().map(|upload| (upload.id, Upload::clone(upload))).collect())
    }
}
