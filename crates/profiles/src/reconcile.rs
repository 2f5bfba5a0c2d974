//! Checks what is derived from profiles: each one's score and search terms, and the count at each score.

use std::collections::{BTreeMap, HashMap};

use jishi_kernel::{Actor, Error, Id, MemberId, Result, Timestamp};
use jishi_platform::db::{Sql, Transaction, retrying};
use jishi_platform::reconcile::{Drift, Reconciliation};

use crate::change::subject;
use crate::completeness::LANES;
use crate::{Profile, Profiles, Rulebook, Status, reindex, store, terms};

const MEMBERS_PER_CHECK: i64 = 512;
const MEMBERS_PER_COUNT: i64 = 20_000;
/// Only repairs write to it. What it must hold does not change with traffic, so setting it twice is safe.
const CORRECTION_LANE: i64 = LANES;
/// Its rows differ once any score has changed, even if it has changed back.
const LANE_STAMPS: &str = "SELECT members, updated_at FROM profiles_score_count ORDER BY lane, completeness";

/// Those of `profiles` whose score or terms are not what the rulebook makes of their fields.
async fn drifts(
    reader: &mut Transaction,
    profiles: &[Profile],
    rulebook: &Rulebook,
) -> Result<Vec<(MemberId, Drift)>> {
    let ids = profiles.iter().map(|profile| profile.id.get());
    let select = Sql::new("SELECT member_id, term FROM profiles_term WHERE member_id IN");
    let mut stored = HashMap::<i64, Vec<String>>::new();
    for (id, term) in
        reader.all::<(i64, String)>(select.push_list(ids).push(" ORDER BY member_id, term")).await?
    {
        stored.entry(id).or_default().push(term);
    }
    let judge = |Profile { id, fields, completeness, .. }: &Profile| {
        let (score, terms) = (rulebook.score(fields), terms::of(fields, rulebook));
        let (check, detail) = if score != *completeness {
            ("profiles.completeness", format!("its score is stored as {completeness}, but is {score}"))
        } else if !terms.keys().eq(stored.get(&id.get()).into_iter().flatten()) {
            ("profiles.terms", "the filter index does not fit its fields".into())
        } else {
            return None;
        };
        Some((*id, Drift { check, subject: subject(*id), detail }))
    };
    Ok(profiles.iter().filter_map(judge).collect())
}

impl Profiles {
    pub async fn reconcile(&self, run: &mut Reconciliation) -> Result<()> {
        self.reconcile_each(run).await?;
        self.reconcile_counts(run).await
    }

    /// Stops if a change of schema has them all recomputed anyway.
    async fn reconcile_each(&self, run: &mut Reconciliation) -> Result<()> {
        let (db, mut last) = (&self.platform.db, 0);
        while !reindex::is_under_way(db).await? {
            let mut snapshot = db.snapshot().await?;
            let page = Sql::new("SELECT id FROM profiles_profile WHERE id > ? ORDER BY id LIMIT ?");
            let ids: Vec<i64> = snapshot.all(page.bind(last).bind(MEMBERS_PER_CHECK)).await?;
            run.count("members", ids.len());
            let Some(&through) = ids.last() else { return Ok(()) };
            let profiles = snapshot.all(store::select(ids.into_iter().map(MemberId::new))).await?;
            let suspects = drifts(&mut snapshot, &profiles, &self.rulebook()).await?;
            drop(snapshot);
            for (id, _) in suspects {
                if let Some(drift) = retrying(|| self.confirm(id, run.repairer.as_ref())).await? {
                    run.report(&drift, run.repairer.is_some());
                }
            }
            last = through;
        }
        run.skipped
            .insert("profiles' scores and terms, since a change of schema has them all recomputed".into());
        Ok(())
    }

    /// Judges again under the lock and the stored schema, which this instance's copy may lag.
    async fn confirm(&self, id: MemberId, repairer: Option<&Actor>) -> Result<Option<Drift>> {
        let mut write = self.platform.write().await?;
        let rulebook = self.pinned_rulebook(&mut write).await?;
        if write.one::<i64>(Sql::new(reindex::PROGRESS)).await?.is_some() {
            return Ok(None);
        }
        let profiles: Vec<Profile> = write.all(store::select([id]).for_update()).await?;
        let Some((_, drift)) = drifts(&mut write, &profiles, &rulebook).await?.pop() else { return Ok(None) };
        if let Some((actor, profile)) = repairer.zip(profiles.first()) {
            // A new version, so that the caches drop the old score.
            let mut change = rulebook.next_version(profile, profile.fields.clone());
            change.action = "reconcile.repaired";
            rulebook.save(&mut write, &[change], actor, drift.audit(actor).reason.as_deref()).await?;
            write.commit().await?;
        }
        Ok(Some(drift))
    }

    async fn reconcile_counts(&self, run: &mut Reconciliation) -> Result<()> {
        let db = &self.platform.db;
        let is_spread = db.is_spread("profiles_profile").await?;
        let mut snapshot = db.snapshot().await?;
        let stamps: Vec<(i64, Timestamp)> =
            if is_spread { snapshot.all(Sql::new(LANE_STAMPS)).await? } else { Vec::new() };
        let mut counts = BTreeMap::<i64, Count>::new();
        let lanes = Sql::new("SELECT completeness, lane, members FROM profiles_score_count");
        for (score, lane, members) in snapshot.all::<(i64, i64, i64)>(lanes).await? {
            let count = counts.entry(score).or_default();
            count.stored += members;
            count.correction += if lane == CORRECTION_LANE { members } else { 0 };
        }
        let mut last = Some(0);
        while let Some(after) = last {
            let page = Sql::new(
                "SELECT id, completeness, status FROM profiles_profile WHERE id > ? ORDER BY id LIMIT ?",
            );
            let rows: Vec<(i64, i64, i64)> = snapshot.all(page.bind(after).bind(MEMBERS_PER_COUNT)).await?;
            for (_, score, _) in rows.iter().filter(|(.., status)| *status != Status::Erased as i64) {
                counts.entry(*score).or_default().actual += 1;
            }
            last = rows.last().map(|(id, ..)| *id);
        }
        drop(snapshot);
        if is_spread && stamps != db.all::<(i64, Timestamp)>(Sql::new(LANE_STAMPS)).await? {
            run.skipped
                .insert("the count at each score, since scores changed while the shards were read".into());
            return Ok(());
        }
        for (score, Count { stored, actual, correction }) in counts {
            if stored != actual {
                let detail = format!("{stored} members are counted, but {actual} have this score");
                let drift = Drift {
                    check: "profiles.distribution",
                    subject: format!("completeness/{score}"),
                    detail,
                };
                if let Some(actor) = &run.repairer {
                    retrying(|| self.correct(score, correction + actual - stored, &drift, actor)).await?;
                }
                run.report(&drift, run.repairer.is_some());
            }
        }
        Ok(())
    }

    async fn correct(&self, score: i64, members: i64, drift: &Drift, actor: &Actor) -> Result<()> {
        let (mut write, now) = (self.platform.write().await?, self.platform.clock.now());
        let delete = Sql::new("DELETE FROM profiles_score_count WHERE lane = ? AND completeness = ?");
        write.execute(delete.bind(CORRECTION_LANE).bind(score)).await?;
        let row = [CORRECTION_LANE.into(), score.into(), members.into(), now.into(), now.into()];
        let target = "profiles_score_count (lane, completeness, members, created_at, updated_at)";
        write.insert(target, vec![row]).await.map_err(Error::retry_if_duplicate)?;
        write.audit(drift.audit(actor));
        write.commit().await
    }
}

#[derive(Default)]
struct Count {
    actual: i64,
    /// In all lanes.
    stored: i64,
    correction: i64,
}
