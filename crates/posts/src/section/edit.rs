//! Changing sections. Each change, including a merge, writes one row.

use jishi_events::{Event, SectionChanged, SectionCreated, SectionData};
use jishi_kernel::input::{Edit, Reason};
use jishi_kernel::{Actor, Error, Id, Permission, Precondition, Result, SectionId, boxed};
use jishi_platform::Write;
use jishi_platform::audit::{self, Audit, Rollback, difference};
use jishi_platform::cache::Invalidation;
use jishi_platform::db::{Table, retrying};
use jishi_platform::idempotency::{EarlierResult, Idempotency};
use serde_json::{Value, json};

use super::model::{Section, SectionSettings, SectionStatus};
use super::patch::{SectionMerge, SectionPatch};
use super::tree::SectionTree;
use crate::{Posts, errors};

const MAX_SECTIONS: usize = 1000;
/// A feed's query has a branch for each merged section.
const MAX_MERGED: usize = 64;

fn audit_target(id: SectionId) -> String {
    format!("sections/{id}")
}

fn check_merge(
    sections: &SectionTree,
    id: SectionId,
    status: SectionStatus,
    into_id: SectionId,
) -> Result<()> {
    if sections.get(into_id).is_none() {
        return Err(Error::invalid("into_id", errors::unknown_section()));
    }
    let is_merged_into_this = |other: SectionId| sections.merge_chain(other).any(|section| section.id == id);
    if is_merged_into_this(into_id) {
        return Err(errors::circular_merge());
    }
    if sections.resolve_visible(into_id).is_some() != (status == SectionStatus::Visible) {
        return Err(errors::status_differs());
    }
    let merged = sections
        .all()
        .filter(|other| is_merged_into_this(other.id) || sections.group(into_id).contains(&other.id));
    if merged.count() > MAX_MERGED {
        return Err(errors::too_many_merged(MAX_MERGED));
    }
    Ok(())
}

async fn save_and_commit(mut write: Write, old: Option<&Section>, new: &Section, audit: Audit) -> Result<()> {
    write.replace_rows::<Section>(&[new]).await?;
    let (before, after) = difference(&old.map(|old| &old.settings), &new.settings);
    let data =
        SectionData { section_id: new.id, version: new.version, fields: after.keys().cloned().collect() };
    write.emit(match old {
        None => SectionCreated(data).at(new.updated_at),
        Some(_) => SectionChanged(data).at(new.updated_at),
    });
    // The cache keys of feeds and rankings hold the sections' version, so they change at the same moment.
    write.invalidate(Invalidation::of_memo::<SectionTree>(SectionTree::CACHE_ID));
    let before = if old.is_some() { before.into() } else { Value::Null };
    write.audit(Audit { version: Some(new.version), before, after: after.into(), ..audit });
    write.commit().await
}

#[boxed]
impl Posts {
    pub async fn create_section(
        &self,
        actor: &Actor,
        key: &Idempotency,
        new: SectionPatch,
    ) -> Result<Section> {
        actor.caller.require(Permission::ManageContent)?;
        // The cache may lack a section that another instance created a moment ago.
        let find = |earlier: EarlierResult| self.load_section(earlier.id());
        key.once(self.store_new_section(actor, key, new), find).await
    }

    async fn store_new_section(
        &self,
        actor: &Actor,
        key: &Idempotency,
        new: SectionPatch,
    ) -> Result<Section> {
        let settings = new.merge(None)?;
        let id = self.platform.ids.next()?;
        let now = self.platform.clock.now();
        let section = Section { id, settings, version: 1, created_at: now, updated_at: now };
        if self.sections().await?.all().len() >= MAX_SECTIONS {
            return Err(errors::too_many_sections(MAX_SECTIONS));
        }
        retrying(|| async {
            let mut write = self.platform.write().await?;
            key.record(&mut write, id.get()).await?;
            save_and_commit(write, None, &section, Audit::new(actor, "section.created", audit_target(id)))
                .await
        })
        .await?;
        Ok(section)
    }

    pub async fn edit_section(
        &self,
        actor: &Actor,
        id: SectionId,
        expected: Precondition,
        edit: Edit<SectionPatch>,
    ) -> Result<Section> {
        actor.caller.require(Permission::ManageContent)?;
        let (reason, patch) = edit.check()?;
        let change = |old: &Section| patch.clone().merge(Some(&old.settings));
        self.change_section(actor, id, expected, "section.changed", &reason, change).await
    }

    pub async fn merge_section(
        &self,
        actor: &Actor,
        id: SectionId,
        expected: Precondition,
        merge: SectionMerge,
    ) -> Result<Section> {
        actor.caller.require(Permission::ManageContent)?;
        let (reason, into_id) = merge.check()?;
        let change = |old: &Section| match old.settings.merged_into_id {
            Some(other) if other != into_id => Err(errors::already_merged()),
            _ => Ok(SectionSettings { merged_into_id: Some(into_id), ..old.settings.clone() }),
        };
        self.change_section(actor, id, expected, "section.merged", &reason, change).await
    }

    pub async fn unmerge_section(
        &self,
        actor: &Actor,
        id: SectionId,
        expected: Precondition,
        reason: Reason,
    ) -> Result<Section> {
        actor.caller.require(Permission::ManageContent)?;
        let change = |old: &Section| Ok(SectionSettings { merged_into_id: None, ..old.settings.clone() });
        self.change_section(actor, id, expected, "section.unmerged", &reason.check()?, change).await
    }

    pub async fn roll_back_section(
        &self,
        actor: &Actor,
        id: SectionId,
        expected: Precondition,
        request: Rollback,
    ) -> Result<Section> {
        actor.caller.require(Permission::ManageContent)?;
        let (reason, version) = request.check()?;
        let current = self.read_any_section(&actor.caller, id).await?;
        let mut past = json!(current.settings);
        for before in
            audit::replaced_since(&self.platform.db, &audit_target(id), version, current.version).await?
        {
            for (name, value) in before.as_object().into_iter().flatten() {
                past[name] = value.clone();
            }
        }
        let past: SectionSettings = serde_json::from_value(past).map_err(Error::internal)?;
        self.change_section(actor, id, expected, "section.rolled_back", &reason, |_| Ok(past.clone())).await
    }

    async fn change_section(
        &self,
        actor: &Actor,
        id: SectionId,
        expected: Precondition,
        action: &str,
        reason: &str,
        change: impl Fn(&Section) -> Result<SectionSettings>,
    ) -> Result<Section> {
        retrying(|| async {
            let mut write = self.platform.write().await?;
            // Every section is locked, so that two concurrent merges cannot make a cycle.
            let sections = SectionTree::new(write.all(Section::select().for_update()).await?);
            let old = sections.get(id).ok_or_else(errors::no_section)?;
            expected.check(old.version)?;
            let settings = change(old)?;
            if settings == old.settings {
                return Ok(old.clone());
            }
            if let Some(into_id) = settings.merged_into_id
                && settings.merged_into_id != old.settings.merged_into_id
            {
                check_merge(&sections, id, settings.status, into_id)?;
            }
            let new = Section {
                settings,
                version: old.version + 1,
                updated_at: self.platform.clock.now_after(old.updated_at),
                ..*old
            };
            let audit =
                Audit { reason: Some(reason.to_owned()), ..Audit::new(actor, action, audit_target(id)) };
            save_and_commit(write, Some(old), &new, audit).await.map(|()| new)
        })
        .await
    }
}
