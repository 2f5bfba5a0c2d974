//! After a change of schema, brings the stored scores and terms up to date. No profile gets a new version.

use std::collections::BTreeMap;

use jishi_kernel::{Id, MemberId, Result, Timestamp};
use jishi_platform::db::{Database, Table, Transaction, retrying};
use jishi_platform::{bulk, jobs};

use crate::model::Profile;
use crate::score_counts::ScoreCountDelta;
use crate::{Profiles, store, terms};

pub const JOB: &str = "profiles.reindex";
const MEMBERS_PER_STEP: usize = 256;

/// There is one row while a recomputation is under way, and none otherwise.
#[derive(Table)]
#[table("profiles_reindex")]
pub struct ReindexRow {
    #[column(name = "id")]
    schema_version: i64,
    /// 0 at the start.
    last_member_id: i64,
    created_at: Timestamp,
    updated_at: Timestamp,
}

/// A recomputation that is under way starts over.
pub async fn schedule(transaction: &mut Transaction, schema_version: i64, now: Timestamp) -> Result<()> {
    transaction.execute(ReindexRow::delete()).await?;
    let row = ReindexRow { schema_version, last_member_id: 0, created_at: now, updated_at: now };
    transaction.insert_row(&row).await?;
    jobs::make_due(transaction, JOB, now).await
}

pub async fn is_under_way(db: &Database) -> Result<bool> {
    Ok(db.one::<ReindexRow>(ReindexRow::select()).await?.is_some())
}

impl Profiles {
    pub(crate) async fn reindex(&self) -> Result<()> {
        while is_under_way(&self.platform.db).await? {
            retrying(|| self.reindex_batch()).await?;
        }
        Ok(())
    }

    async fn reindex_batch(&self) -> Result<()> {
        let mut transaction = self.platform.db.begin().await?;
        let context = self.pinned_context(&mut transaction).await?;
        let Some(progress) = transaction.one::<ReindexRow>(ReindexRow::select().for_update()).await? else {
            return Ok(());
        };
        let next = store::select_ids_after(progress.last_member_id, bulk::step_rows(MEMBERS_PER_STEP) as i64);
        let ids: Vec<MemberId> = transaction.all(next).await?;
        let profiles: Vec<Profile> = transaction.all(store::select(&ids).for_update()).await?;

        let mut delta = ScoreCountDelta::default();
        let mut ids_by_new_score = BTreeMap::<i64, Vec<MemberId>>::new();
        for profile in &profiles {
            let completeness = context.score(&profile.fields);
            if completeness != profile.completeness {
                delta.count(Some(profile), &Profile { completeness, ..profile.clone() });
                ids_by_new_score.entry(completeness).or_default().push(profile.id);
            }
        }
        for (completeness, ids) in ids_by_new_score {
            transaction.execute(store::update_completeness(&ids, completeness)).await?;
        }
        let extended: Vec<_> = profiles.iter().filter(|profile| !profile.fields.extra.is_empty()).collect();
        terms::replace(&mut transaction, &extended, &context).await?;
        delta.save(&mut transaction, context.now).await?;
        let advance = match ids.last() {
            Some(last) => ReindexRow::update()
                .set(ReindexRow::LAST_MEMBER_ID, last.get())
                .set(ReindexRow::UPDATED_AT, context.now),
            None => ReindexRow::delete(),
        };
        transaction.execute(advance).await?;
        transaction.commit().await
    }
}
