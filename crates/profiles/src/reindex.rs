//! After a change of schema, brings the stored scores and terms up to date. No profile gets a new version.

use std::collections::BTreeMap;

use jishi_kernel::{Id, MemberId, Result, Timestamp};
use jishi_platform::db::{Database, Sql, Transaction, retrying};
use jishi_platform::{bulk, jobs};

use crate::completeness::Shift;
use crate::{Profile, Profiles, store, terms};

pub const JOB: &str = "profiles.reindex";
const MEMBERS_PER_STEP: usize = 256;
pub const PROGRESS: &str = "SELECT last_member_id FROM profiles_reindex";

/// Starts over, if one is under way.
pub async fn order(transaction: &mut Transaction, schema_version: i64, now: Timestamp) -> Result<()> {
    transaction.execute(Sql::new("DELETE FROM profiles_reindex")).await?;
    let row = [schema_version.into(), 0.into(), now.into(), now.into()];
    transaction.insert("profiles_reindex (id, last_member_id, created_at, updated_at)", vec![row]).await?;
    jobs::hasten(transaction, JOB, now).await
}

pub async fn is_under_way(db: &Database) -> Result<bool> {
    Ok(db.one::<i64>(Sql::new(PROGRESS)).await?.is_some())
}

impl Profiles {
    pub(crate) async fn reindex(&self) -> Result<()> {
        while is_under_way(&self.platform.db).await? {
            retrying(|| self.reindex_some()).await?;
        }
        Ok(())
    }

    async fn reindex_some(&self) -> Result<()> {
        let mut transaction = self.platform.db.begin().await?;
        let rulebook = self.pinned_rulebook(&mut transaction).await?;
        let Some(done) = transaction.one::<i64>(Sql::new(PROGRESS).for_update()).await? else {
            return Ok(());
        };
        let next = Sql::new("SELECT id FROM profiles_profile WHERE id > ? ORDER BY id LIMIT ?");
        let ids: Vec<i64> =
            transaction.all(next.bind(done).bind(bulk::step_rows(MEMBERS_PER_STEP) as i64)).await?;
        let profiles: Vec<Profile> =
            transaction.all(store::select(ids.iter().copied().map(MemberId::new)).for_update()).await?;

        let (mut shift, mut moved) = (Shift::default(), BTreeMap::<i64, Vec<i64>>::new());
        for profile in &profiles {
            let completeness = rulebook.score(&profile.fields);
            if completeness != profile.completeness {
                shift.count(Some(profile), &Profile { completeness, ..profile.clone() });
                moved.entry(completeness).or_default().push(profile.id.get());
            }
        }
        for (completeness, ids) in moved {
            let update = Sql::new("UPDATE profiles_profile SET completeness = ? WHERE id IN");
            transaction.execute(update.bind(completeness).push_list(ids)).await?;
        }
        let extended: Vec<_> = profiles.iter().filter(|profile| !profile.fields.extra.is_empty()).collect();
        terms::replace(&mut transaction, &extended, &rulebook).await?;
        shift.save(&mut transaction, rulebook.now).await?;
        let advance = match ids.last() {
            Some(last) => Sql::new("UPDATE profiles_reindex SET last_member_id = ?, updated_at = ?")
                .bind(*last)
                .bind(rulebook.now),
            None => Sql::new("DELETE FROM profiles_reindex"),
        };
        transaction.execute(advance).await?;
        transaction.commit().await
    }
}
