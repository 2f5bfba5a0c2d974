//! Changing sections. Each change, a merge too, is one row.

use jishi_kernel::input::{Edit, Invalid, Reason};
use jishi_kernel::{Actor, Error, Id, Permission, Precondition, Result, SectionId};
use jishi_platform::Write;
use jishi_platform::audit::{self, Audit, Rollback, difference};
use jishi_platform::cache::Invalidation;
use jishi_platform::db::retrying;
use jishi_platform::idempotency::{Created, Idempotency};
use jishi_platform::outbox::NewEvent;
use serde_json::json;

use super::{
    ALL, Section, SectionMerge, SectionPatch, SectionSettings, SectionStatus, Sections, not_found, store,
};
use crate::Posts;

const MAX_SECTIONS: usize = 1000;
/// A feed's query has a branch for each.
const MAX_MERGED: usize = 64;

fn subject(id: SectionId) -> String {
    format!("sections/{id}")
}

fn check_merge(sections: &Sections, id: SectionId, status: SectionStatus, into_id: SectionId) -> Result<()> {
    if sections.get(into_id).is_none() {
        return Err(Error::invalid("into_id", Invalid::new("not_found", "names no section")));
    }
    let leads_here = |other: SectionId| sections.chain(other).any(|section| section.id == id);
    if leads_here(into_id) {
        return Err(Error::conflict("circular_merge", "that section is this one, or is merged into it"));
    }
    if sections.showing(into_id).is_some() != (status == SectionStatus::Visible) {
        return Err(Error::conflict(
            "status_differs",
            "one section is hidden and the other is not; make them alike first",
        ));
    }
    let joined =
        sections.all().filter(|other| leads_here(other.id) || sections.group(into_id).contains(&other.id));
    let too_many =
        Error::conflict("too_many_merged", "at most 64 sections can be merged into one, itself included");
    (joined.count() <= MAX_MERGED).then_some(()).ok_or(too_many)
}

async fn save(mut write: Write, old: Option<&Section>, new: &Section, record: Audit) -> Result<()> {
    store::save(&mut write, new).await?;
    let (before, after) = difference(&old.map(|old| &old.settings), &new.settings);
    let (kind, before) = match old {
        None => ("jishi.section.created", json!(null)),
        Some(_) => ("jishi.section.changed", before.into()),
    };
    let data = json!({"section_id": new.id, "version": new.version, "fields": Vec::from_iter(after.keys())});
    // Feeds and rankings have the sections' version in their keys, and so follow at the same moment.
    write.emit(
        NewEvent::new(kind, subject(new.id), new.updated_at, data)
            .invalidating(Invalidation::of_memo::<Sections>(ALL)),
    );
    write.audit(Audit { version: Some(new.version), before, after: after.into(), ..record });
    write.commit().await
}

impl Posts {
    pub async fn create_section(
        &self,
        actor: &Actor,
        key: &Idempotency,
        new: SectionPatch,
    ) -> Result<Section> {
        actor.caller.require(Permission::ModerateContent)?;
        // From the database, since another instance may have made it a moment ago.
        let find = |created: Created| async move {
            let sections = Sections::new(self.platform.db.all(store::select_all()).await?);
            sections.get(created.id()).cloned().ok_or_else(not_found)
        };
        key.once(self.store_new_section(actor, key, new), find).await
    }

    async fn store_new_section(
        &self,
        actor: &Actor,
        key: &Idempotency,
        new: SectionPatch,
    ) -> Result<Section> {
        let (settings, id, now) = (new.merge(None)?, self.platform.ids.next()?, self.platform.clock.now());
        let section = Section { id, settings, version: 1, created_at: now, updated_at: now };
        if self.sections().await?.all().len() >= MAX_SECTIONS {
            return Err(Error::conflict("too_many_sections", "there can be at most 1000 sections"));
        }
        let record = || Audit::new(actor, "section.created", subject(id));
        retrying(|| async {
            let mut write = self.platform.write().await?;
            key.record(&mut write, id.get()).await?;
            save(write, None, &section, record()).await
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
        actor.caller.require(Permission::ModerateContent)?;
        let (reason, patch) = edit.check()?;
        self.change_section(actor, id, expected, "section.changed", &reason, |old| {
            patch.clone().merge(Some(&old.settings))
        })
        .await
    }

    pub async fn merge_section(
        &self,
        actor: &Actor,
        id: SectionId,
        expected: Precondition,
        merge: SectionMerge,
    ) -> Result<Section> {
        actor.caller.require(Permission::ModerateContent)?;
        let (reason, into_id) = merge.check()?;
        let decide = |old: &Section| match old.settings.merged_into_id {
            Some(other) if other != into_id => Err(Error::conflict("already_merged", "undo its merge first")),
            _ => Ok(SectionSettings { merged_into_id: Some(into_id), ..old.settings.clone() }),
        };
        self.change_section(actor, id, expected, "section.merged", &reason, decide).await
    }

    pub async fn unmerge_section(
        &self,
        actor: &Actor,
        id: SectionId,
        expected: Precondition,
        reason: Reason,
    ) -> Result<Section> {
        actor.caller.require(Permission::ModerateContent)?;
        let decide = |old: &Section| Ok(SectionSettings { merged_into_id: None, ..old.settings.clone() });
        self.change_section(actor, id, expected, "section.unmerged", &reason.check()?, decide).await
    }

    pub async fn roll_back_section(
        &self,
        actor: &Actor,
        id: SectionId,
        expected: Precondition,
        request: Rollback,
    ) -> Result<Section> {
        actor.caller.require(Permission::ModerateContent)?;
        let (reason, version) = request.check()?;
        let now = self.read_any_section(&actor.caller, id).await?;
        let mut past = json!(now.settings);
        for before in audit::replaced_since(&self.platform.db, &subject(id), version, now.version).await? {
            before.as_object().into_iter().flatten().for_each(|(name, value)| past[name] = value.clone());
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
        decide: impl Fn(&Section) -> Result<SectionSettings>,
    ) -> Result<Section> {
        retrying(|| async {
            let mut write = self.platform.write().await?;
            // All of them, so that two merges at once cannot make a circle.
            let sections = Sections::new(write.all(store::select_all().for_update()).await?);
            let old = sections.get(id).ok_or_else(not_found)?;
            expected.check(old.version)?;
            let settings = decide(old)?;
            if settings == old.settings {
                return Ok(old.clone());
            }
            if let Some(into_id) =
                settings.merged_into_id.filter(|into_id| Some(*into_id) != old.settings.merged_into_id)
            {
                check_merge(&sections, id, settings.status, into_id)?;
            }
            let new = Section {
                settings,
                version: old.version + 1,
                updated_at: self.platform.clock.now_after(old.updated_at),
                ..*old
            };
            let record = Audit { reason: Some(reason.to_owned()), ..Audit::new(actor, action, subject(id)) };
            save(write, Some(old), &new, record).await.map(|()| new)
        })
        .await
    }
}
