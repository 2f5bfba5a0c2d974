//! Reading profiles: one, many by id, or those that a filter finds.

use std::collections::HashSet;
use std::convert::identity;
use std::sync::Arc;

use bytes::Bytes;
use jishi_kernel::errors::no_member;
use jishi_kernel::input::{Field, Invalid, List, Problems, Request, Required, Unknown, at_most};
use jishi_kernel::page::{Page, PageQuery, PageRequest, STAFF_MAX_LIMIT};
use jishi_kernel::{Caller, Error, Id, MemberId, Permission, Result, boxed};
use jishi_platform::cache::Cached;
use serde::Serialize;
use serde_json::{Map, Value};
use utoipa::ToSchema;

use crate::context::ProfileContext;
use crate::filter::Filter;
use crate::model::{MemberStatus, Profile};
use crate::view::{Audience, ProfileView, is_core_field};
use crate::{Profiles, errors, store};

/// The slots in which a cached profile keeps its serialised replies.
const PUBLIC_REPLY: usize = 0;
const OWN_REPLY: usize = 1;
const MAX_BATCH_IDS: usize = 500;
const MAX_MASK_FIELDS: usize = 600;

#[derive(Request)]
pub struct BatchGet {
    ids: Required<List<MemberId, MAX_BATCH_IDS>>,
    /// Only these, such as `nickname`, `extra` or `extra.job_title`. By default, all that the caller may see.
    fields: Field<Vec<String>>,
    unknown: Unknown,
}

#[derive(Serialize, ToSchema)]
pub struct ProfileBatch {
    /// In the order asked for, each once.
    pub items: Vec<ProfileView>,
    pub missing_ids: Vec<MemberId>,
}

/// Not boxed, since every member's request calls it.
impl Profiles {
    /// Reads through the cache and checks no permission, so the result is for other use cases and not for a reply.
    pub async fn find(&self, id: MemberId) -> Result<Option<Arc<Cached<Profile>>>> {
        self.cache.get(id).await
    }
}

#[boxed]
impl Profiles {
    /// Like [`Self::find`], in the order of `ids`.
    pub async fn find_many(&self, ids: &[MemberId]) -> Result<Vec<Option<Arc<Cached<Profile>>>>> {
        self.cache.get_many(ids).await
    }

    /// Like [`Self::find`], for a member who must exist.
    pub async fn require(&self, id: MemberId) -> Result<Arc<Cached<Profile>>> {
        self.find(id).await?.ok_or_else(no_member)
    }

    pub async fn status_of(&self, id: MemberId) -> Result<Option<MemberStatus>> {
        Ok(self.find(id).await?.map(|profile| profile.fields.status))
    }

    /// The version, and the JSON of the [`ProfileView`] that `caller` may see.
    pub async fn read(&self, caller: &Caller, id: MemberId) -> Result<(i64, Bytes)> {
        caller.require(Permission::ReadPublicProfiles)?;
        self.count_read(caller, id)?;
        let audience = Audience::of(caller, Some(id));
        let profile =
            self.find(id).await?.filter(|profile| audience.may_find(profile)).ok_or_else(no_member)?;
        self.reply(&profile, audience)
    }

    /// Like [`Self::read`], for the member whose profile it is.
    pub fn read_own(&self, profile: &Cached<Profile>) -> Result<(i64, Bytes)> {
        self.reply(profile, Audience::Own)
    }

    fn reply(&self, profile: &Cached<Profile>, audience: Audience) -> Result<(i64, Bytes)> {
        let view = |profile: &Profile| self.context().view(profile, audience, None);
        let cached = |slot| self.cache.reply(profile, slot, self.reply_version(profile), view);
        let json = match audience {
            Audience::Granted([]) => cached(PUBLIC_REPLY)?,
            Audience::Own => cached(OWN_REPLY)?,
            // Staff share the member's cached reply only when the two views are the same.
            Audience::Trusted if profile.fields.operator_tags.iter().all(|tag| tag.is_shown) => {
                cached(OWN_REPLY)?
            }
            Audience::Trusted | Audience::Granted(_) => {
                serde_json::to_vec(&view(profile)).map_err(Error::internal)?.into()
            }
        };
        Ok((profile.version, json))
    }

    /// Counts a look at `id` against a member's limit on reading others.
    pub fn count_read(&self, caller: &Caller, id: MemberId) -> Result<()> {
        match caller {
            Caller::Member(reader) if *reader != id => self.reads_of_others.take(reader.get()),
            _ => Ok(()),
        }
    }

    /// Changes whenever a cached reply goes out of date, since each part of the sum only rises.
    fn reply_version(&self, profile: &Profile) -> u64 {
        let expired_tags =
            profile.fields.operator_tags.iter().filter(|tag| !tag.is_active_at(self.platform.clock.now()));
        (self.schema.version() + self.regions.version()) as u64 + expired_tags.count() as u64
    }

    pub async fn batch_get(&self, caller: &Caller, request: BatchGet) -> Result<ProfileBatch> {
        caller.require(Permission::ListProfiles)?;
        let context = self.context();
        let audience = Audience::of(caller, None);
        let mut problems = Problems::new(&request.unknown);
        let ids = problems.required("ids", request.ids);
        let mask = problems.optional_with("fields", request.fields, |names| context.mask(names));
        let mut ids = problems.finish_with(|| ids)?;
        let mut seen = HashSet::new();
        context.require_granted(mask.as_deref(), audience)?;
        ids.retain(|id| seen.insert(*id));

        let mut batch = ProfileBatch { items: Vec::new(), missing_ids: Vec::new() };
        for (id, profile) in ids.iter().zip(self.find_many(&ids).await?) {
            match profile.filter(|profile| audience.may_find(profile)) {
                Some(profile) => batch.items.push(context.view(&profile, audience, mask.as_deref())),
                None => batch.missing_ids.push(*id),
            }
        }
        Ok(batch)
    }

    pub async fn list(&self, caller: &Caller, query: Map<String, Value>) -> Result<Page<ProfileView>> {
        self.list_ordered(caller, query, identity).await
    }

    /// Like [`Self::list`], in the order that people want to read it in.
    pub async fn list_newest(&self, caller: &Caller, query: Map<String, Value>) -> Result<Page<ProfileView>> {
        self.list_ordered(caller, query, Filter::newest_first).await
    }

    async fn list_ordered(
        &self,
        caller: &Caller,
        mut query: Map<String, Value>,
        order: fn(Filter) -> Filter,
    ) -> Result<Page<ProfileView>> {
        caller.require(Permission::ReadMembers)?;
        let context = self.context();
        let mut problems = Problems::default();
        let page = PageQuery::take_from(&mut query).collect(STAFF_MAX_LIMIT, &mut problems);
        let filter = Filter::read(query, &context.schema, &context.regions, &mut problems);
        problems.finish()?;
        let found = order(filter).find(&self.platform, &page).await?;
        self.load_page(found, |profile| context.trusted_view(profile)).await
    }

    /// How many fit a filter, up to `max`, and whether there may be more.
    pub async fn count(&self, caller: &Caller, filter: Map<String, Value>, max: i64) -> Result<(i64, bool)> {
        caller.require(Permission::ReadMembers)?;
        let context = self.context();
        let mut problems = Problems::default();
        let filter = Filter::read(filter, &context.schema, &context.regions, &mut problems);
        problems.finish()?;
        let found = filter.find(&self.platform, &PageRequest::after(None, max)).await?;
        Ok((found.items.len() as i64, found.next_cursor.is_some()))
    }

    /// From the database, so that the items agree with the filter, and a long listing does not fill the cache.
    async fn load_page(
        &self,
        ids: Page<MemberId>,
        view: impl Fn(&Profile) -> ProfileView,
    ) -> Result<Page<ProfileView>> {
        let mut profiles: Vec<Profile> = self.platform.db.all(store::select(&ids.items)).await?;
        profiles.sort_by_cached_key(|profile| ids.items.iter().position(|id| *id == profile.id));
        Ok(Page { items: profiles.iter().map(view).collect(), next_cursor: ids.next_cursor })
    }
}

impl ProfileContext {
    pub(crate) fn mask(&self, names: Vec<String>) -> Result<Vec<String>, Invalid> {
        let is_known = |name: &str| {
            is_core_field(name)
                || name.strip_prefix("extra.").is_some_and(|key| self.schema.fields.contains_key(key))
        };
        match names.iter().find(|name| !is_known(name)) {
            Some(name) => Err(errors::not_a_profile_field(name)),
            None => at_most(MAX_MASK_FIELDS)(names),
        }
    }

    /// Refuses a field that is named but not granted. If it were left out, the caller would think that no member has it.
    pub(crate) fn require_granted(&self, mask: Option<&[String]>, audience: Audience) -> Result<()> {
        match mask
            .unwrap_or_default()
            .iter()
            .find(|name| *name != "extra" && !audience.sees(name, &self.schema))
        {
            Some(name) => Err(errors::not_granted(name)),
            None => Ok(()),
        }
    }
}
