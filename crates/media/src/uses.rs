//! What uses which uploads. An upload is kept while something uses it, and withheld while any of that is hidden.

use std::collections::HashMap;

use jishi_kernel::{Error, Id, MediaId, MemberId, Result, Timestamp};
use jishi_platform::db::{Database, FromRow, Row, Sql, Transaction};

use crate::model::Status;
use crate::store::{self, Stored};
use crate::{GRACE, Media, Upload};

#[derive(Clone, Copy, PartialEq)]
pub enum Holder {
    Post = 1,
    PostBody = 2,
    Draft = 3,
    DraftBody = 4,
    Avatar = 5,
    /// Kept for a rollback of the profile, latest first.
    FormerAvatars = 6,
}

/// One ordered list of uploads. Whoever changes it has locked its holder.
pub struct Holding {
    holder: Holder,
    id: i64,
}

struct Held(i64, Upload);

impl FromRow for Held {
    fn from_row(row: &Row) -> Result<Self> {
        Ok(Self(row.get("holder_id")?, Upload::from_row(row)?))
    }
}

impl Holder {
    pub(crate) const ALL: [Self; 6] =
        [Self::Post, Self::PostBody, Self::Draft, Self::DraftBody, Self::Avatar, Self::FormerAvatars];

    pub fn of(self, id: impl Id) -> Holding {
        Holding { holder: self, id: id.get() }
    }

    /// The list of each of these holders that has one.
    pub async fn lists<T: Id>(
        self,
        transaction: &mut Transaction,
        ids: &[T],
    ) -> Result<HashMap<T, Vec<Upload>>> {
        let sql = Sql::new(store::COLUMNS).push(
            ", u.holder_id FROM media_use AS u JOIN media_upload AS m ON m.id = u.media_id \
             WHERE u.holder_kind = ? AND u.holder_id IN",
        );
        let sql = sql.bind(self as i64).push_ids(ids).push(" ORDER BY u.holder_id, u.sort_order");
        let mut lists = HashMap::<_, Vec<_>>::new();
        for Held(id, upload) in transaction.all(sql).await? {
            lists.entry(T::new(id)).or_default().push(upload);
        }
        Ok(lists)
    }
}

impl Holding {
    /// Makes the list those of `ids` that `owner` may use, and returns whether that is all of them.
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
        let usable = store::own(&lock(transaction, &touched).await?, owner, ids);
        transaction.execute(self.narrow(Sql::new("DELETE FROM media_use"))).await?;
        let rows = (0_i64..).zip(&usable).map(|(place, upload)| {
            let (kind, media_id) = (self.holder as i64, upload.id.get());
            [self.id.into(), kind.into(), place.into(), media_id.into(), false.into(), now.into(), now.into()]
        });
        let target =
            "media_use (holder_id, holder_kind, sort_order, media_id, is_hidden, created_at, updated_at)";
        transaction.insert(target, rows.collect()).await?;
        let changed: Vec<_> = old.into_iter().chain(usable.iter().map(|upload| upload.id)).collect();
        follow_uses(transaction, &changed, now).await.map(|()| usable.len() == ids.len())
    }

    /// For `ids` that were checked a moment ago.
    pub async fn hold_all(
        &self,
        transaction: &mut Transaction,
        owner: MemberId,
        ids: &[MediaId],
        now: Timestamp,
    ) -> Result<()> {
        let refusal =
            Error::conflict("upload_removed", "an unused upload has just been removed; upload it again");
        self.hold(transaction, owner, ids, now).await?.then_some(()).ok_or(refusal)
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
        let update = Sql::new("UPDATE media_use SET is_hidden = ?, updated_at = ?").bind(is_hidden).bind(now);
        transaction.execute(self.narrow(update)).await?;
        follow_uses(transaction, &ids, now).await
    }

    pub async fn ids(&self, transaction: &mut Transaction) -> Result<Vec<MediaId>> {
        let select = self.narrow(Sql::new("SELECT media_id FROM media_use")).push(" ORDER BY sort_order");
        Ok(transaction.all(select).await?.into_iter().map(MediaId::new).collect())
    }

    fn narrow(&self, sql: Sql) -> Sql {
        sql.push(" WHERE holder_id = ? AND holder_kind = ?").bind(self.id).bind(self.holder as i64)
    }
}

async fn lock(transaction: &mut Transaction, ids: &[MediaId]) -> Result<Vec<Stored>> {
    transaction.all(store::select(ids).for_update()).await
}

/// Those of `ids` that `owner` may use, which cannot be removed before `transaction` ends.
pub async fn lock_own(
    transaction: &mut Transaction,
    owner: MemberId,
    ids: &[MediaId],
) -> Result<Vec<Upload>> {
    Ok(store::own(&lock(transaction, ids).await?, owner, ids))
}

/// Sets the status and expiry of these uploads, which must be locked, from their uses.
async fn follow_uses(transaction: &mut Transaction, ids: &[MediaId], now: Timestamp) -> Result<()> {
    let sql = Sql::new(
        "UPDATE media_upload SET updated_at = ?, \
         status = CASE WHEN (SELECT MAX(is_hidden) FROM media_use WHERE media_id = media_upload.id) = 0 THEN ? ELSE ? END, \
         expires_at = CASE WHEN NOT EXISTS (SELECT 1 FROM media_use WHERE media_id = media_upload.id) THEN ? END \
         WHERE status <> ? AND id IN",
    );
    let sql = sql.bind(now).bind(Status::Available as i64).bind(Status::Withheld as i64).bind(now + GRACE);
    transaction.execute(sql.bind(Status::BeingRemoved as i64).push_ids(ids)).await.map(drop)
}

/// Those of `ids` that `owner` may use, in that order.
pub async fn find_own(db: &Database, owner: MemberId, ids: &[MediaId]) -> Result<Vec<Upload>> {
    if ids.is_empty() {
        return Ok(Vec::new());
    }
    Ok(store::own(&db.all(store::select(ids)).await?, owner, ids))
}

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
