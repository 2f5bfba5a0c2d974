//! The job that works bulk edits off. Each step commits with its progress, so any instance can go on from it.

use std::time::Duration;

use jishi_kernel::input::{FromJson, Problems};
use jishi_kernel::page::{Cursor, PageRequest};
use jishi_kernel::{Actor, Caller, Error, Id, MemberId, Result};
use jishi_platform::Write;
use jishi_platform::bulk::step_rows;
use jishi_platform::db::retrying;
use jishi_platform::documents::Edition;
use serde_json::json;

use super::model::{self, BulkEdit, BulkOutcome, BulkResult, BulkStatus};
use super::store;
use crate::change::Change;
use crate::filter::Filter;
use crate::patch::Author;
use crate::schema::Schema;
use crate::{Profile, Profiles, Rulebook, StaffPatch, reindex};

const SELECTED_PER_STEP: i64 = 1000;
const EDITED_PER_STEP: usize = 100;
const MAX_DETAIL_CHARS: usize = 500;
const KEPT_FOR: Duration = Duration::from_secs(30 * 24 * 3600);

impl Profiles {
    pub(crate) async fn run_bulk_edits(&self) -> Result<()> {
        let db = &self.platform.db;
        while let Some(edit) = db.one::<BulkEdit>(store::select_next()).await? {
            match edit.status {
                BulkStatus::Selecting => retrying(|| self.select_some(&edit)).await?,
                _ => self.edit_next_batch(&edit).await?,
            }
        }
        while let Some(old) = db
            .one::<BulkEdit>(store::select_ended_before(self.platform.clock.steady_now() - KEPT_FOR))
            .await?
        {
            let last: Option<BulkResult> =
                db.one(store::select_results(old.id, None, 0, SELECTED_PER_STEP)).await?;
            db.execute(store::delete_through(old.id, last.map(|result| result.member_id))).await?;
        }
        Ok(())
    }

    /// `None` if it was cancelled, or another instance moved it on, since it was `seen`.
    async fn lock_as_seen(&self, write: &mut Write, seen: &BulkEdit) -> Result<Option<BulkEdit>> {
        let edit: Option<BulkEdit> = write.one(store::select(seen.id).for_update()).await?;
        let edit = edit.filter(|edit| edit.status == seen.status && edit.cursor == seen.cursor);
        Ok(edit.map(|edit| BulkEdit { updated_at: self.platform.clock.now(), ..edit }))
    }

    /// Refuses a filter that would miss members, or that no longer fits the stored schema.
    pub(super) async fn reliable_filter(&self, edit: &BulkEdit) -> Result<Filter> {
        let (db, mut problems) = (&self.platform.db, Problems::default());
        let (query, schema) =
            (edit.filter.clone().unwrap_or_default(), Edition::<Schema>::peek(Some(db)).await?);
        let rests_on_schema =
            query.keys().any(|name| name.starts_with("extra.") || name.ends_with("_completeness"));
        let filter = Filter::read(query, &schema, &mut problems);
        if problems.finish().is_err() {
            return Err(Error::conflict("schema_changed", "a field of the filter has changed"));
        }
        match rests_on_schema && reindex::is_under_way(db).await? {
            true => Err(Error::conflict(
                "recomputing",
                "scores and searchable fields are being recomputed; order it afterwards",
            )),
            false => Ok(filter),
        }
    }

    /// All members are selected before any is edited, since the edits may change who fits the filter.
    async fn select_some(&self, seen: &BulkEdit) -> Result<()> {
        let page = PageRequest::after(Cursor::from_json(seen.cursor.clone()).ok(), SELECTED_PER_STEP);
        let found = match self.reliable_filter(seen).await {
            Ok(filter) => {
                Ok(filter.find_within_stretch(&self.platform.db, &page, self.platform.clock.now()).await?)
            }
            Err(Error::Conflict { message, .. }) => Err(message.to_string()),
            Err(error) => return Err(error),
        };
        let mut write = self.platform.write().await?;
        let Some(mut edit) = self.lock_as_seen(&mut write, seen).await? else { return Ok(()) };
        (edit.status, edit.detail) = (BulkStatus::Cancelled, found.as_ref().err().cloned());
        if let Ok(mut found) = found {
            // A member whose score or name changes can come up twice.
            let known: Vec<i64> = write.all(store::select_among(edit.id, &found.items)).await?;
            found.items.retain(|id| !known.contains(&id.get()));
            store::add_members(&mut write, &edit, &found.items).await?;
            edit.total += found.items.len() as i64;
            edit.status =
                if found.next_cursor.is_some() { BulkStatus::Selecting } else { BulkStatus::Running };
            edit.cursor = json!(found.next_cursor);
        }
        store::save_progress(&mut write, &edit).await?;
        write.commit().await
    }

    /// If a batch fails in itself, its members go one at a time, so that only the one at fault fails.
    async fn edit_next_batch(&self, seen: &BulkEdit) -> Result<()> {
        let is_fault = |outcome: &Result<()>| outcome.as_ref().is_err_and(|error| !error.is_transient());
        let rows = step_rows(EDITED_PER_STEP);
        let outcome = retrying(|| self.edit_some(seen, rows as i64, false)).await;
        if !is_fault(&outcome) {
            return outcome;
        }
        for _ in 0..rows {
            let outcome = retrying(|| self.edit_some(seen, 1, false)).await;
            if is_fault(&outcome) {
                tracing::error!(bulk_edit = %seen.id, error = ?outcome.err(), "a member of a bulk edit failed");
                retrying(|| self.edit_some(seen, 1, true)).await?;
            } else {
                outcome?;
            }
        }
        Ok(())
    }

    async fn edit_some(&self, seen: &BulkEdit, most: i64, gives_up: bool) -> Result<()> {
        let mut write = self.platform.write().await?;
        let Some(mut edit) = self.lock_as_seen(&mut write, seen).await? else { return Ok(()) };
        let pending: Vec<BulkResult> =
            write.all(store::select_results(edit.id, Some(BulkOutcome::Pending), 0, most)).await?;
        let ids: Vec<_> = pending.iter().map(|result| result.member_id).collect();
        let results: Vec<_> = match gives_up {
            false => self.apply(&mut write, &edit, &ids).await?,
            true => {
                ids.iter().map(|id| failure(*id, "a fault in the server; its log has the cause")).collect()
            }
        };
        let count = |outcome| results.iter().filter(|result| result.outcome == outcome).count() as i64;
        edit.changed += count(BulkOutcome::Changed);
        edit.unchanged += count(BulkOutcome::Unchanged);
        edit.failed += count(BulkOutcome::Failed);
        if (ids.len() as i64) < most {
            edit.status = BulkStatus::Finished;
        }
        store::save_results(&mut write, &edit, results).await?;
        store::save_progress(&mut write, &edit).await?;
        write.commit().await
    }

    async fn apply(&self, write: &mut Write, edit: &BulkEdit, ids: &[MemberId]) -> Result<Vec<BulkResult>> {
        let (rulebook, patch) = (self.pinned_rulebook(write).await?, model::patch(&edit.changes)?);
        let profiles: Vec<Profile> =
            write.all(crate::store::select(ids.iter().copied()).for_update()).await?;
        let (mut results, mut changes) = (Vec::new(), Vec::new());
        for &member_id in ids {
            results.push(
                match judge(profiles.iter().find(|profile| profile.id == member_id), &patch, &rulebook) {
                    Ok(change) => {
                        let outcome =
                            if change.is_some() { BulkOutcome::Changed } else { BulkOutcome::Unchanged };
                        changes.extend(change);
                        BulkResult { member_id, outcome, detail: None }
                    }
                    Err(refusal) => failure(member_id, &refusal.to_string()),
                },
            );
        }
        let address = edit.source_address.as_ref().and_then(|address| address.parse().ok());
        let actor = Actor { caller: Caller::Job(edit.actor.clone()), address };
        rulebook.save(write, &changes, &actor, Some(&edit.reason)).await.map(|()| results)
    }
}

fn judge(profile: Option<&Profile>, patch: &StaffPatch, rulebook: &Rulebook) -> Result<Option<Change>> {
    let profile = profile.ok_or(jishi_kernel::errors::no_member())?;
    profile.fields.status.require_not_erased()?;
    let mut problems = Problems::default();
    let fields = patch.clone().merge(&profile.fields, Author::Operator, rulebook, &mut problems);
    problems.finish().map(|()| rulebook.change(profile, fields))
}

fn failure(member_id: MemberId, detail: &str) -> BulkResult {
    BulkResult {
        member_id,
        outcome: BulkOutcome::Failed,
        detail: Some(detail.chars().take(MAX_DETAIL_CHARS).collect()),
    }
}
