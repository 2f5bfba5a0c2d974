//! The tables of profiles and of their extensions.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use jishi_kernel::{Error, MemberId, Result, Timestamp, boxed, text};
use jishi_platform::cache::Cacheable;
use jishi_platform::db::{Columns, Database, FromRow, Row, Sql, Table, Transaction};

use crate::context::ProfileContext;
use crate::model::{Fields, MemberStatus, Profile};
use crate::tags::Tag;

const IDS_PER_SELECT: usize = 512;

#[derive(Table)]
#[table("profiles_profile")]
struct ProfileRow {
    #[column(flatten)]
    profile: ProfileColumns,
    nickname_key: Option<String>,
}

/// The columns that a read needs.
#[derive(Columns)]
struct ProfileColumns {
    id: MemberId,
    #[column(flatten)]
    fields: Fields,
    completeness: i64,
    version: i64,
    created_at: Timestamp,
    updated_at: Timestamp,
}

/// A member with neither extension fields nor tags has no row.
#[derive(Table)]
#[table("profiles_extension")]
struct ExtensionRow {
    #[column(key)]
    member_id: MemberId,
    extra_json: String,
    schema_version: i64,
    #[column(json, name = "tags_json")]
    tags: Vec<Tag>,
    /// When the first of the tags expires.
    tag_expires_at: Option<Timestamp>,
    created_at: Timestamp,
}

impl From<&Profile> for ProfileRow {
    fn from(profile: &Profile) -> Self {
        let Profile { id, fields, completeness, version, created_at, updated_at } = profile.clone();
        Self {
            nickname_key: fields.nickname.as_deref().map(nickname_key),
            profile: ProfileColumns { id, fields, completeness, version, created_at, updated_at },
        }
    }
}

/// Reads a row of [`select`], whose extension may be missing.
impl FromRow for Profile {
    fn from_row(row: &Row) -> Result<Self> {
        let ProfileColumns { id, mut fields, completeness, version, created_at, updated_at } =
            ProfileColumns::from_row(row)?;
        fields.extra = row.optional_json("extra_json")?.unwrap_or_default();
        fields.operator_tags = row.optional_json("tags_json")?.unwrap_or_default();
        Ok(Self { id, fields, completeness, version, created_at, updated_at })
    }
}

impl Cacheable for Profile {
    type Id = MemberId;
    const NAME: &'static str = "profiles:profile";

    fn id(&self) -> MemberId {
        self.id
    }

    fn version(&self) -> i64 {
        self.version
    }

    async fn load(db: &Database, ids: &[MemberId]) -> Result<Vec<Self>> {
        db.all(select(ids)).await
    }

    fn heap_bytes(&self, _json_bytes: usize) -> usize {
        self.fields.heap_bytes()
    }
}

pub fn select(ids: &[MemberId]) -> Sql {
    // Built once, since every cache miss needs it.
    static SELECT: LazyLock<Sql> = LazyLock::new(|| {
        let mut sql = Sql::new("SELECT ");
        for name in ProfileColumns::names() {
            sql = sql.push("p.").push(name).push(", ");
        }
        sql.push(
            "e.extra_json, e.tags_json \
             FROM profiles_profile AS p LEFT JOIN profiles_extension AS e ON e.member_id = p.id WHERE p.id IN",
        )
    });
    SELECT.clone().push_list(ids.iter().copied())
}

pub fn select_ids_after(last_id: i64, limit: i64) -> Sql {
    Sql::new("SELECT id FROM profiles_profile WHERE id > ? ORDER BY id LIMIT ?").bind(last_id).bind(limit)
}

#[boxed]
pub async fn stored_completeness(
    transaction: &mut Transaction,
    ids: Vec<MemberId>,
) -> Result<HashMap<MemberId, i64>> {
    if ids.is_empty() {
        return Ok(HashMap::new());
    }
    let select = Sql::new("SELECT id, completeness FROM profiles_profile").and_in(ProfileColumns::ID, &ids);
    let rows: Vec<(MemberId, i64)> = transaction.all(select).await?;
    Ok(rows.into_iter().collect())
}

/// Those of `ids` that exist and are not erased.
#[boxed]
pub async fn present_among(transaction: &mut Transaction, ids: &[MemberId]) -> Result<HashSet<MemberId>> {
    let mut present = HashSet::with_capacity(ids.len());
    for ids in ids.chunks(IDS_PER_SELECT) {
        let select = Sql::new("SELECT id FROM profiles_profile").and_in(ProfileColumns::ID, ids).and_compare(
            Fields::STATUS,
            "<>",
            MemberStatus::Erased,
        );
        present.extend(transaction.all::<MemberId>(select).await?);
    }
    Ok(present)
}

/// Sets the stored score without making a new version.
pub fn update_completeness(ids: &[MemberId], completeness: i64) -> Sql {
    ProfileRow::update().set(ProfileColumns::COMPLETENESS, completeness).and_in(ProfileColumns::ID, ids)
}

/// The form in which nicknames are searched. It is stored, so it must stay the same in every release.
pub fn nickname_key(nickname: &str) -> String {
    nickname.chars().map(text::half_width).flat_map(char::to_lowercase).collect()
}

pub async fn insert(transaction: &mut Transaction, profiles: &[&Profile]) -> Result<()> {
    let rows = Vec::from_iter(profiles.iter().copied().map(ProfileRow::from));
    transaction.insert_rows::<ProfileRow>(&rows).await
}

/// Replaces the version before `profile`'s, and no other.
pub async fn update(transaction: &mut Transaction, profile: &Profile) -> Result<()> {
    let mut sql = ProfileRow::update();
    let mut separator = " SET ";
    for (name, value) in ProfileRow::names().iter().zip(ProfileRow::from(profile).values()) {
        if !ProfileRow::PRIMARY_KEY.contains(name) {
            sql = sql.push(separator).push(name).push(" = ?").bind(value);
            separator = ", ";
        }
    }
    let sql = sql.and_eq(ProfileColumns::ID, profile.id).and_eq(ProfileColumns::VERSION, profile.version - 1);
    match transaction.execute(sql).await? {
        1 => Ok(()),
        _ => Err(Error::Contended("the profile changed while it was edited".into())),
    }
}

pub async fn replace_extensions(
    transaction: &mut Transaction,
    profiles: &[&Profile],
    context: &ProfileContext,
) -> Result<()> {
    if profiles.is_empty() {
        return Ok(());
    }
    let ids = Vec::from_iter(profiles.iter().map(|profile| profile.id));
    transaction.execute(ExtensionRow::delete().and_in(ExtensionRow::MEMBER_ID, &ids)).await?;
    let mut rows = Vec::new();
    for Profile { id, fields, .. } in profiles {
        if fields.extra.is_empty() && fields.operator_tags.is_empty() {
            continue;
        }
        rows.push(ExtensionRow {
            member_id: *id,
            extra_json: fields.extra.json().to_owned(),
            schema_version: context.schema.version,
            tags: fields.operator_tags.clone(),
            tag_expires_at: fields.operator_tags.iter().filter_map(|tag| tag.expires_at).min(),
            created_at: context.now,
        });
    }
    transaction.insert_rows::<ExtensionRow>(&rows).await
}
