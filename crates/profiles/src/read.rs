//! Reading profiles: one, many by id, or those that a filter finds.

use std::collections::HashSet;
use std::sync::Arc;

use bytes::Bytes;
use jishi_kernel::input::{Field, Invalid, Line, Problems, Request, Required, Unknown, at_most};
use jishi_kernel::page::{MAX_LIMIT, Page, PageQuery, STAFF_MAX_LIMIT};
use jishi_kernel::{Caller, Error, Id, MemberId, Permission, Result};
use jishi_platform::cache::Cached;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use utoipa::ToSchema;

use crate::filter::Filter;
use crate::rulebook::Rulebook;
use crate::view::{Audience, is_core_field};
use crate::{Profile, ProfileView, Profiles, Status, store};

const MAX_BATCH: usize = 500;
const MAX_MASK: usize = 600;

#[derive(Deserialize, ToSchema)]
pub struct BatchGet {
    #[serde(default)]
    #[schema(value_type = Vec<MemberId>, required, max_items = 500)]
    ids: Field<Vec<MemberId>>,
    /// Only these, such as `nickname`, `extra` or `extra.job_title`. By default, all that the caller may see.
    #[serde(default)]
    #[schema(value_type = Option<Vec<String>>)]
    fields: Field<Vec<String>>,
    #[serde(flatten)]
    #[schema(ignore, value_type = Object)]
    unknown: Unknown,
}

#[derive(Serialize, ToSchema)]
pub struct ProfileBatch {
    /// In the order asked for, each once.
    pub items: Vec<ProfileView>,
    pub missing_ids: Vec<MemberId>,
}

#[derive(Request)]
#[request(query)]
pub struct SearchQuery {
    /// 1 to 64 characters
    nickname_prefix: Required<Line<64>>,
    /// Only these, comma-separated
    fields: Field<String>,
    #[request(flatten)]
    page: PageQuery,
}

impl Profiles {
    /// From the cache, whoever asks. For other use cases, not for a reply.
    pub async fn find(&self, id: MemberId) -> Result<Option<Arc<Cached<Profile>>>> {
        self.cache.get(id).await
    }

    /// Like [`Self::find`], in the order of `ids`.
    pub async fn find_many(&self, ids: &[MemberId]) -> Result<Vec<Option<Arc<Cached<Profile>>>>> {
        self.cache.get_many(ids).await
    }

    /// Rises whenever any profile changes.
    pub fn changes(&self) -> u64 {
        self.cache.invalidations()
    }

    /// Like [`Self::find`], for a member who must exist.
    pub async fn require(&self, id: MemberId) -> Result<Arc<Cached<Profile>>> {
        self.find(id).await?.ok_or(jishi_kernel::errors::no_member())
    }

    pub async fn status_of(&self, id: MemberId) -> Result<Option<Status>> {
        Ok(self.find(id).await?.map(|profile| profile.fields.status))
    }

    /// The version, and the JSON of the [`ProfileView`] that `caller` may see.
    pub async fn read(&self, caller: &Caller, id: MemberId) -> Result<(i64, Bytes)> {
        caller.require(Permission::ReadPublicProfiles)?;
        match caller {
            Caller::Member(reader) if *reader != id => self.reads_of_others.take(reader.get())?,
            _ => {}
        }
        let audience = Audience::of(caller, Some(id));
        let profile = self
            .find(id)
            .await?
            .filter(|profile| audience.finds(profile))
            .ok_or(jishi_kernel::errors::no_member())?;
        let view = |profile: &Profile| self.rulebook().view(profile, audience, None);
        let has_internal_tags = profile.fields.operator_tags.iter().any(|tag| !tag.is_shown);
        let json = match audience {
            Audience::Granted([]) => profile.reply(0, self.stamp(&profile), view)?,
            Audience::Own => profile.reply(1, self.stamp(&profile), view)?,
            // Staff share the member's ready reply only when the two views are the same.
            Audience::Trusted if !has_internal_tags => profile.reply(1, self.stamp(&profile), view)?,
            Audience::Trusted | Audience::Granted(_) => {
                serde_json::to_vec(&view(&profile)).map_err(Error::internal)?.into()
            }
        };
        Ok((profile.version, json))
    }

    /// Each of its terms only rises, so it changes whenever a ready reply goes out of date.
    fn stamp(&self, profile: &Profile) -> u64 {
        let expired_tags =
            profile.fields.operator_tags.iter().filter(|tag| !tag.holds_at(self.platform.clock.now()));
        (self.schema.version() + self.regions.version()) as u64 + expired_tags.count() as u64
    }

    pub async fn batch_get(&self, caller: &Caller, request: BatchGet) -> Result<ProfileBatch> {
        caller.require(Permission::ListProfiles)?;
        let (rulebook, audience, mut problems) =
            (self.rulebook(), Audience::of(caller, None), Problems::new(&request.unknown));
        let ids = problems.required_with("ids", request.ids, at_most(MAX_BATCH));
        let mask = problems.optional_with("fields", request.fields, |names| rulebook.mask(names));
        let (mut ids, mut seen) = (problems.finish_with(|| ids)?, HashSet::new());
        rulebook.require_granted(mask.as_deref(), audience)?;
        ids.retain(|id| seen.insert(*id));

        let mut batch = ProfileBatch { items: Vec::new(), missing_ids: Vec::new() };
        for (id, profile) in ids.iter().zip(self.find_many(&ids).await?) {
            match profile.filter(|profile| audience.finds(profile)) {
                Some(profile) => batch.items.push(rulebook.view(&profile, audience, mask.as_deref())),
                None => batch.missing_ids.push(*id),
            }
        }
        Ok(batch)
    }

    /// Active members, by nickname.
    pub async fn search(&self, caller: &Caller, query: SearchQuery) -> Result<Page<ProfileView>> {
        caller.require(Permission::ListProfiles)?;
        let (rulebook, audience, mut problems) =
            (self.rulebook(), Audience::of(caller, None), Problems::default());
        let filter = problems
            .required("nickname_prefix", query.nickname_prefix)
            .map(|prefix| Filter::active_with_nickname_prefix(&prefix));
        let mask = problems.optional_with("fields", query.fields, |names| {
            rulebook.mask(names.split(',').map(str::to_owned).collect())
        });
        let page = query.page.collect(MAX_LIMIT, &mut problems);
        let filter = problems.finish_with(|| filter)?;
        rulebook.require_granted(mask.as_deref(), audience)?;
        let found = filter.find(&self.platform.db, &page, rulebook.now).await?;
        self.load_page(found, |profile| rulebook.view(profile, audience, mask.as_deref())).await
    }

    pub async fn list(&self, caller: &Caller, mut query: Map<String, Value>) -> Result<Page<ProfileView>> {
        caller.require(Permission::ReadMembers)?;
        let (rulebook, mut problems) = (self.rulebook(), Problems::default());
        let page = PageQuery::take_from(&mut query).collect(STAFF_MAX_LIMIT, &mut problems);
        let filter = Filter::read(query, &rulebook.schema, &mut problems);
        problems.finish()?;
        let found = filter.find(&self.platform.db, &page, rulebook.now).await?;
        self.load_page(found, |profile| rulebook.trusted_view(profile)).await
    }

    /// How many fit a filter, up to `most`.
    pub async fn count(&self, caller: &Caller, filter: Map<String, Value>, most: i64) -> Result<i64> {
        caller.require(Permission::ReadMembers)?;
        let (rulebook, mut problems) = (self.rulebook(), Problems::default());
        let filter = Filter::read(filter, &rulebook.schema, &mut problems);
        problems.finish()?;
        filter.count(&self.platform.db, most, rulebook.now).await
    }

    /// From the database, so that the items agree with the filter, and a long walk spares the cache.
    async fn load_page(
        &self,
        ids: Page<MemberId>,
        view: impl Fn(&Profile) -> ProfileView,
    ) -> Result<Page<ProfileView>> {
        let mut profiles: Vec<Profile> =
            self.platform.db.all(store::select(ids.items.iter().copied())).await?;
        profiles.sort_by_cached_key(|profile| ids.items.iter().position(|id| *id == profile.id));
        Ok(Page { items: profiles.iter().map(view).collect(), next_cursor: ids.next_cursor })
    }
}

impl Rulebook {
    fn mask(&self, names: Vec<String>) -> Result<Vec<String>, Invalid> {
        let is_known = |name: &str| {
            is_core_field(name)
                || name.strip_prefix("extra.").is_some_and(|key| self.schema.fields.contains_key(key))
        };
        match names.iter().find(|name| !is_known(name)) {
            Some(name) => {
                Err(Invalid::new("not_a_field", format!("{name:?} is not a profile's field, or extra.KEY")))
            }
            None => at_most(MAX_MASK)(names),
        }
    }

    /// Leaving out what was asked for by name would read as "no member has it".
    fn require_granted(&self, mask: Option<&[String]>, audience: Audience) -> Result<()> {
        match mask
            .unwrap_or_default()
            .iter()
            .find(|name| *name != "extra" && !audience.sees(name, &self.schema))
        {
            Some(name) => Err(Error::Forbidden(format!("this key is not granted {name}").into())),
            None => Ok(()),
        }
    }
}
