use jishi_kernel::{Error, Id, MemberId, Result};
use jishi_platform::cache::Cacheable;
use jishi_platform::db::{Database, FromRow, Row, Sql, Transaction, Value};

use crate::model::{Fields, Gender, Profile, Status};

pub fn select(ids: impl IntoIterator<Item = MemberId>) -> Sql {
    Sql::new(
        "SELECT id, nickname, avatar_url, gender, birthday, country, province, city, signature, status, version, \
         created_at, updated_at FROM profiles_profile WHERE id IN",
    )
    .push_list(ids.into_iter().map(Id::get))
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
            },
            status: row.variant("status", &Status::ALL, |status| status as i64)?,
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

/// In the order of both statements below.
fn values(profile: &Profile) -> [Value; 13] {
    let fields = profile.fields.clone();
    [
        fields.nickname.into(),
        fields.avatar_url.into(),
        (fields.gender as i64).into(),
        fields.birthday.into(),
        fields.country.into(),
        fields.province.into(),
        fields.city.into(),
        fields.signature.into(),
        (profile.status as i64).into(),
        profile.version.into(),
        profile.created_at.into(),
        profile.updated_at.into(),
        profile.id.get().into(),
    ]
}

pub async fn insert(transaction: &mut Transaction, profiles: impl Iterator<Item = &Profile>) -> Result<()> {
    let target = "profiles_profile (nickname, avatar_url, gender, birthday, country, province, city, signature, \
                  status, version, created_at, updated_at, id)";
    transaction.insert(target, profiles.map(values).collect()).await
}

/// Replaces the version before `profile`'s, and no other.
pub async fn update(transaction: &mut Transaction, profile: &Profile) -> Result<()> {
    let sql = Sql::new(
        "UPDATE profiles_profile SET nickname = ?, avatar_url = ?, gender = ?, birthday = ?, country = ?, \
         province = ?, city = ?, signature = ?, status = ?, version = ?, created_at = ?, updated_at = ? \
         WHERE id = ? AND version = ?",
    );
    match transaction.execute(sql.bind_all(values(profile)).bind(profile.version - 1)).await? {
        1 => Ok(()),
        _ => Err(Error::Contended("the profile changed while it was edited".into())),
    }
}
