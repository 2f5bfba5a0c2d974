use std::collections::HashMap;

use jishi_kernel::{Error, Id, MemberId, Result, text};
use jishi_platform::cache::Cacheable;
use jishi_platform::db::{Database, FromRow, Row, Sql, Transaction, Value};
use serde_json::json;

use crate::model::{Fields, Gender, Profile, Status};
use crate::rulebook::Rulebook;

pub fn select(ids: impl IntoIterator<Item = MemberId>) -> Sql {
    Sql::new(
        "SELECT p.id, p.nickname, p.avatar_url, p.gender, p.birthday, p.country, p.province, p.city, p.signature, \
         p.has_phone, p.completeness, p.status, p.has_left, p.version, p.created_at, p.updated_at, \
         COALESCE(e.extra_json, 'null') AS extra_json, COALESCE(e.tags_json, '[]') AS tags_json \
         FROM profiles_profile AS p LEFT JOIN profiles_extension AS e ON e.member_id = p.id WHERE p.id IN",
    )
    .push_list(ids.into_iter().map(Id::get))
}

pub async fn stored_completeness(
    transaction: &mut Transaction,
    ids: Vec<MemberId>,
) -> Result<HashMap<MemberId, i64>> {
    if ids.is_empty() {
        return Ok(HashMap::new());
    }
    let sql = Sql::new("SELECT id, completeness FROM profiles_profile WHERE id IN");
    let rows: Vec<(i64, i64)> = transaction.all(sql.push_list(ids.into_iter().map(Id::get))).await?;
    Ok(rows.into_iter().map(|(id, score)| (MemberId::new(id), score)).collect())
}

impl FromRow for Profile {
    fn from_row(row: &Row) -> Result<Self> {
        Ok(Self {
            id: row.id("id")?,
            fields: Fields {
                nickname: row.optional("nickname")?,
                avatar_url: row.optional("avatar_url")?,
                gender: row.variant("gender", &Gender::ALL, |gender| gender as i64)?,
                birthday: row.optional("birthday")?,
                country: row.optional("country")?,
                province: row.optional("province")?,
                city: row.optional("city")?,
                signature: row.optional("signature")?,
                extra: row.json("extra_json")?,
                operator_tags: row.json("tags_json")?,
                has_phone: row.get("has_phone")?,
                has_left: row.get("has_left")?,
                status: row.variant("status", &Status::ALL, |status| status as i64)?,
            },
            completeness: row.get("completeness")?,
            version: row.get("version")?,
            created_at: row.get("created_at")?,
            updated_at: row.get("updated_at")?,
        })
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
        db.all(select(ids.iter().copied())).await
    }
}

/// Stored, so it must stay the same in every release.
pub fn nickname_key(nickname: &str) -> String {
    nickname.chars().map(text::half_width).flat_map(char::to_lowercase).collect()
}

/// In the order of both statements below.
fn values(profile: &Profile) -> [Value; 17] {
    let fields = &profile.fields;
    [
        fields.nickname.as_deref().into(),
        fields.nickname.as_deref().map(nickname_key).into(),
        fields.avatar_url.as_deref().into(),
        (fields.gender as i64).into(),
        fields.birthday.into(),
        fields.country.as_deref().into(),
        fields.province.as_deref().into(),
        fields.city.as_deref().into(),
        fields.signature.as_deref().into(),
        fields.has_phone.into(),
        profile.completeness.into(),
        (fields.status as i64).into(),
        fields.has_left.into(),
        profile.version.into(),
        profile.created_at.into(),
        profile.updated_at.into(),
        profile.id.get().into(),
    ]
}

pub async fn insert(transaction: &mut Transaction, profiles: &[&Profile]) -> Result<()> {
    let target = "profiles_profile (nickname, nickname_key, avatar_url, gender, birthday, country, province, city, \
                  signature, has_phone, completeness, status, has_left, version, created_at, updated_at, id)";
    transaction.insert(target, profiles.iter().copied().map(values).collect()).await
}

/// Replaces the version before `profile`'s, and no other.
pub async fn update(transaction: &mut Transaction, profile: &Profile) -> Result<()> {
    let sql = Sql::new(
        "UPDATE profiles_profile SET nickname = ?, nickname_key = ?, avatar_url = ?, gender = ?, birthday = ?, \
         country = ?, province = ?, city = ?, signature = ?, has_phone = ?, completeness = ?, status = ?, \
         has_left = ?, version = ?, created_at = ?, updated_at = ? WHERE id = ? AND version = ?",
    );
    match transaction.execute(sql.bind_all(values(profile)).bind(profile.version - 1)).await? {
        1 => Ok(()),
        _ => Err(Error::Contended("the profile changed while it was edited".into())),
    }
}

/// A member with neither extension fields nor tags has no row.
pub async fn replace_extensions(
    transaction: &mut Transaction,
    profiles: &[&Profile],
    rulebook: &Rulebook,
) -> Result<()> {
    if profiles.is_empty() {
        return Ok(());
    }
    let delete = Sql::new("DELETE FROM profiles_extension WHERE member_id IN");
    transaction.execute(delete.push_list(profiles.iter().map(|profile| profile.id.get()))).await?;
    let has_any =
        |profile: &&&Profile| !profile.fields.extra.is_empty() || !profile.fields.operator_tags.is_empty();
    let rows = profiles.iter().filter(has_any).map(|Profile { id, fields, .. }| {
        [
            id.get().into(),
            fields.extra.json().into(),
            rulebook.schema.version.into(),
            json!(fields.operator_tags).to_string().into(),
            fields.operator_tags.iter().filter_map(|tag| tag.expires_at).min().into(),
            rulebook.now.into(),
        ]
    });
    let target =
        "profiles_extension (member_id, extra_json, schema_version, tags_json, tag_expires_at, created_at)";
    transaction.insert(target, rows.collect()).await
}
