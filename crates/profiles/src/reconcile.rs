//! Checks what is derived from profiles: each one's score and search terms, and the count at each score.

use std::collections::{BTreeMap, HashMap};

use jishi_kernel::{Actor, Error, Id, MemberId, Result, Timestamp, boxed};
use jishi_platform::db::{Sql, Table, Transaction, retrying};
use jishi_platform::reconcile::{Check, Discrepancy, Reconciliation};

use crate::change::subject;
use crate::context::ProfileContext;
use crate::model::{MemberStatus, Profile};
use crate::reindex::{self, ReindexRow};
use crate::score_counts::{LANES, ScoreCountRow};
use crate::{Profiles, errors, store, terms};

const SCORE_CHECK: Check = Check { name: "profiles.completeness", title: errors::score_check };
const TERMS_CHECK: Check = Check { name: "profiles.terms", title: errors::terms_check };
const SCORE_COUNT_CHECK: Check = Check { name: "profiles.distribution", title: errors::score_count_check };
const MEMBERS_PER_CHECK: i64 = 512;
const MEMBERS_PER_COUNT: i64 = 20_000;
/// Only repairs write to this lane. Its right value does not change with traffic, so setting it twice is safe.
const CORRECTION_LANE: i64 = LANES;
/// The result of this query differs once any score has changed, even if it has changed back.
const SELECT_LANE_STATES: &str =
    "SELECT members, updated_at FROM profiles_score_count ORDER BY lane, completeness";

/// Those of `profiles` whose score or terms are not what their fields give.
async fn discrepancies(
    reader: &mut Transaction,
    profiles: &[Profile],
    context: &ProfileContext,
) -> Result<Vec<(MemberId, Discrepancy)>> {
    let ids = profiles.iter().map(|profile| profile.id);
    let select = Sql::new("SELECT member_id, term FROM profiles_term WHERE member_id IN");
    let mut stored = HashMap::<MemberId, Vec<String>>::new();
    for (id, term) in
        reader.all::<(MemberId, String)>(select.push_list(ids).push(" ORDER BY member_id, term")).await?
    {
        stored.entry(id).or_default().push(term);
    }
    let discrepancy_of = |Profile { id, fields, completeness, .. }: &Profile| {
        let score = context.score(fields);
        let terms = terms::of(fields, context);
        let (check, detail) = if score != *completeness {
            (SCORE_CHECK, errors::wrong_score(*completeness, score))
        } else if !terms.keys().eq(stored.get(id).into_iter().flatten()) {
            (TERMS_CHECK, errors::wrong_terms())
        } else {
            return None;
        };
        Some((*id, Discrepancy { check, subject: subject(*id), detail }))
    };
    Ok(profiles.iter().filter_map(discrepancy_of).collect())
}

#[boxed]
impl Profiles {
    pub async fn reconcile(&self, run: &mut Reconciliation) -> Result<()> {
        self.reconcile_each(run).await?;
        self.reconcile_counts(run).await
    }

    /// Stops if a change of schema has them all recomputed anyway.
    async fn reconcile_each(&self, run: &mut Reconciliation) -> Result<()> {
        let db = &self.platform.db;
        let mut last = 0;
        while !reindex::is_under_way(db).await? {
            let mut snapshot = db.snapshot().await?;
            let ids: Vec<MemberId> = snapshot.all(store::select_ids_after(last, MEMBERS_PER_CHECK)).await?;
            run.count(errors::members(), ids.len());
            let Some(&through) = ids.last() else { return Ok(()) };
            let profiles = snapshot.all(store::select(&ids)).await?;
            let suspects = discrepancies(&mut snapshot, &profiles, &self.context()).await?;
            drop(snapshot);
            for (id, _) in suspects {
                if let Some(discrepancy) = retrying(|| self.confirm(id, run.repairer.as_ref())).await? {
                    run.report(&discrepancy, run.repairer.is_some());
                }
            }
            last = through.get();
        }
        run.skip(errors::skipped_while_recomputing());
        Ok(())
    }

    /// Checks again under the lock and the stored schema, which this instance's copy may lag.
    async fn confirm(&self, id: MemberId, repairer: Option<&Actor>) -> Result<Option<Discrepancy>> {
        let mut write = self.platform.write().await?;
        let context = self.pinned_context(&mut write).await?;
        if write.one::<ReindexRow>(ReindexRow::select()).await?.is_some() {
            return Ok(None);
        }
        let profiles: Vec<Profile> = write.all(store::select(&[id]).for_update()).await?;
        let Some((_, discrepancy)) = discrepancies(&mut write, &profiles, &context).await?.pop() else {
            return Ok(None);
        };
        if let Some((actor, profile)) = repairer.zip(profiles.first()) {
            // A new version, so that the caches drop the old score.
            let mut change = context.next_version(profile, profile.fields.clone());
            change.action = "reconcile.repaired";
            context.save(&mut write, &[change], actor, discrepancy.audit(actor).reason.as_deref()).await?;
            write.commit().await?;
        }
        Ok(Some(discrepancy))
    }

    async fn reconcile_counts(&self, run: &mut Reconciliation) -> Result<()> {
        let db = &self.platform.db;
        let is_spread = db.is_spread("profiles_profile");
        let mut snapshot = db.snapshot().await?;
        let lane_states: Vec<(i64, Timestamp)> =
            if is_spread { snapshot.all(Sql::new(SELECT_LANE_STATES)).await? } else { Vec::new() };
        let mut counts = BTreeMap::<i64, Count>::new();
        for row in snapshot.all::<ScoreCountRow>(ScoreCountRow::select()).await? {
            let count = counts.entry(row.completeness).or_default();
            count.stored += row.members;
            count.correction += if row.lane == CORRECTION_LANE { row.members } else { 0 };
        }
        let mut last = Some(0);
        while let Some(after) = last {
            let page = Sql::new(
                "SELECT id, completeness, status FROM profiles_profile WHERE id > ? ORDER BY id LIMIT ?",
            );
            let rows: Vec<(i64, i64, MemberStatus)> =
                snapshot.all(page.bind(after).bind(MEMBERS_PER_COUNT)).await?;
            for (_, score, _) in rows.iter().filter(|(.., status)| *status != MemberStatus::Erased) {
                counts.entry(*score).or_default().actual += 1;
            }
            last = rows.last().map(|(id, ..)| *id);
        }
        drop(snapshot);
        if is_spread && lane_states != db.all::<(i64, Timestamp)>(Sql::new(SELECT_LANE_STATES)).await? {
            run.skip(errors::skipped_score_counts());
            return Ok(());
        }
        for (score, Count { stored, actual, correction }) in counts {
            if stored != actual {
                let detail = errors::wrong_score_count(stored, actual);
                let discrepancy = Discrepancy {
                    check: SCORE_COUNT_CHECK,
                    subject: format!("completeness/{score}"),
                    detail,
                };
                if let Some(actor) = &run.repairer {
                    retrying(|| self.correct(score, correction + actual - stored, &discrepancy, actor))
                        .await?;
                }
                run.report(&discrepancy, run.repairer.is_some());
            }
        }
        Ok(())
    }

    async fn correct(
        &self,
        score: i64,
        members: i64,
        discrepancy: &Discrepancy,
        actor: &Actor,
    ) -> Result<()> {
        let mut write = self.platform.write().await?;
        let now = self.platform.clock.now();
        let delete = ScoreCountRow::delete()
            .and_eq(ScoreCountRow::LANE, CORRECTION_LANE)
            .and_eq(ScoreCountRow::COMPLETENESS, score);
        write.execute(delete).await?;
        let row = ScoreCountRow {
            lane: CORRECTION_LANE,
            completeness: score,
            members,
            created_at: now,
            updated_at: now,
        };
        write.insert_row(&row).await.map_err(Error::retry_if_duplicate)?;
        write.audit(discrepancy.audit(actor));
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
