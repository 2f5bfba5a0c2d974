//! Finding active members by their nicknames: by any part in the search index, or by the start in the database.

use std::collections::BTreeMap;

use jishi_kernel::input::{Field, Line, Problems, Request};
use jishi_kernel::page::{MAX_LIMIT, Page, PageQuery, PageRequest};
use jishi_kernel::{Caller, Id, MemberId, Permission, Result, boxed};
use jishi_platform::db::{Database, Sql};
use jishi_search::{Collection, Document, Highlight, Index, Matching, Order, Phrases, Query, Tag, Terms};
use serde::Serialize;
use utoipa::ToSchema;

use crate::Profiles;
use crate::filter::Filter;
use crate::model::{Fields, MemberStatus, Profile};
use crate::rules::MAX_NICKNAME_CHARS;
use crate::store;
use crate::view::{Audience, ProfileView};

pub const MEMBERS: Collection = Collection { name: "members", matching: Matching::Characters };

#[derive(Request)]
#[request(query)]
pub struct MemberSearch {
    /// Any part of a nickname. Give either this or `nickname_prefix`.
    q: Field<Line<MAX_NICKNAME_CHARS>>,
    /// The start of a nickname.
    nickname_prefix: Field<Line<MAX_NICKNAME_CHARS>>,
    /// Only these, comma-separated
    fields: Field<String>,
    #[request(flatten)]
    page: PageQuery,
}

#[derive(Serialize, ToSchema)]
pub struct FoundMember {
    #[serde(flatten)]
    pub profile: ProfileView,
    /// In a search by `q`. Its title is the nickname.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub highlight: Option<Highlight>,
}

enum Wanted {
    Part { phrases: Phrases, whole: Tag },
    Prefix(String),
}

/// Lets a search put the members with exactly this nickname first.
fn nickname_tag(nickname: &str) -> Tag {
    Tag::new("nickname", Terms::of(MEMBERS.matching, nickname).as_str())
}

fn document_of(nickname: String) -> Document {
    Document { tags: vec![nickname_tag(&nickname)], title: nickname, ..Document::default() }
}

/// The documents of those members who are active and have a nickname.
#[boxed]
pub async fn documents(db: &Database, ids: &[i64]) -> Result<BTreeMap<i64, Document>> {
    let select = Sql::new("SELECT id, nickname FROM profiles_profile WHERE id IN")
        .push_list(ids.iter().copied())
        .and_eq(Fields::STATUS, MemberStatus::Active)
        .and("nickname IS NOT NULL");
    let rows: Vec<(i64, String)> = db.all(select).await?;
    Ok(rows.into_iter().map(|(id, nickname)| (id, document_of(nickname))).collect())
}

#[boxed]
impl Profiles {
    /// `blocked_ids` are the members whom the caller has blocked, in rising order.
    pub async fn find_by_nickname(
        &self,
        index: &Index,
        caller: &Caller,
        blocked_ids: &[MemberId],
        search: MemberSearch,
    ) -> Result<Page<FoundMember>> {
        let reader_id = caller.member().ok();
        if reader_id.is_none() {
            caller.require(Permission::ListProfiles)?;
        }
        let context = self.context();
        let audience = Audience::of(caller, None);
        let mut problems = Problems::default();
        let wanted = read_wanted(search.q, search.nickname_prefix, &mut problems);
        let mask = problems.optional_with("fields", search.fields, |names| {
            context.mask(names.split(',').map(str::to_owned).collect())
        });
        let page = search.page.collect(MAX_LIMIT, &mut problems);
        let wanted = problems.finish_with(|| wanted)?;
        context.require_granted(mask.as_deref(), audience)?;

        // A search counts as one read of a profile, or as many as it shows.
        let count_reads = |count: usize| {
            reader_id.map_or(Ok(()), |id| self.reads_of_others.take_many(id.get(), count as u32))
        };
        count_reads(1)?;
        let Page { mut items, next_cursor } = match wanted {
            Wanted::Part { phrases, whole } => self.find_by_part(index, phrases, whole, &page).await?,
            Wanted::Prefix(prefix) => self.find_by_prefix(&prefix, &page).await?,
        };
        items.retain(|(profile, _)| {
            profile.fields.status == MemberStatus::Active && blocked_ids.binary_search(&profile.id).is_err()
        });
        count_reads(items.len().saturating_sub(1))?;
        let found = items.into_iter().map(|(profile, highlight)| FoundMember {
            profile: context.view(&profile, audience, mask.as_deref()),
            highlight,
        });
        Ok(Page { items: found.collect(), next_cursor })
    }

    async fn find_by_part(
        &self,
        index: &Index,
        phrases: Phrases,
        whole: Tag,
        page: &PageRequest,
    ) -> Result<Page<(Profile, Option<Highlight>)>> {
        let query = Query::new(MEMBERS, phrases.clone(), Order::TagFirst(whole));
        let session = index.session().await?;
        let hits = session.find(&query, page).await?;
        session.finish().await;
        let current =
            self.find_many(&Vec::from_iter(hits.items.iter().map(|hit| MemberId::new(hit.id)))).await?;
        let still_matching = current.iter().flatten().filter_map(|profile| {
            let highlight = phrases.highlight(&document_of(profile.fields.nickname.clone()?))?;
            Some((Profile::clone(profile), Some(highlight)))
        });
        Ok(Page { items: still_matching.collect(), next_cursor: hits.next_cursor })
    }

    async fn find_by_prefix(
        &self,
        prefix: &str,
        page: &PageRequest,
    ) -> Result<Page<(Profile, Option<Highlight>)>> {
        let db = &self.platform.db;
        let ids = Filter::active_with_nickname_prefix(prefix).find(&self.platform, page).await?;
        let mut profiles: Vec<Profile> = db.all(store::select(&ids.items)).await?;
        profiles.sort_by_cached_key(|profile| ids.items.iter().position(|id| *id == profile.id));
        Ok(Page {
            items: profiles.into_iter().map(|profile| (profile, None)).collect(),
            next_cursor: ids.next_cursor,
        })
    }
}

fn read_wanted(
    part: Field<Line<MAX_NICKNAME_CHARS>>,
    prefix: Field<Line<MAX_NICKNAME_CHARS>>,
    problems: &mut Problems,
) -> Option<Wanted> {
    let is_given = |field: &Field<Line<MAX_NICKNAME_CHARS>>| !matches!(field, Field::Absent | Field::Null);
    if !is_given(&part) {
        return problems.required("nickname_prefix", prefix.required()).map(Wanted::Prefix);
    }
    if is_given(&prefix) {
        problems.add("nickname_prefix", jishi_search::errors::not_with_words());
    }
    problems.optional_with("q", part, |text| {
        Ok(Wanted::Part { phrases: Phrases::parse(MEMBERS.matching, &text)?, whole: nickname_tag(&text) })
    })
}
