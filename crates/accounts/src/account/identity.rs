//! What members sign in with. An account has at most one identity of each kind, and no two share one.

use std::collections::HashMap;

use jishi_kernel::{Error, MemberId, Result, Timestamp, boxed};
use jishi_platform::db::{Column, Database, Sql, Table, Transaction};
use strum::VariantArray;

use crate::secret;

/// A tombstone is the hash of an identity that is no longer kept. No real one holds a control character.
const TOMBSTONE_PREFIX: char = '\u{1}';
const MEMBERS_PER_STATEMENT: usize = 1024;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Column, VariantArray)]
pub enum IdentityKind {
    Phone = 1,
    Subject = 2,
    WechatOpenid = 3,
    WechatUnionid = 4,
}

impl IdentityKind {
    /// Its name in an account.
    pub(super) fn field(self) -> &'static str {
        match self {
            Self::Phone => "phone",
            Self::Subject => "subject",
            Self::WechatOpenid => "wechat_openid",
            Self::WechatUnionid => "wechat_unionid",
        }
    }

    pub fn of(self, identifier: impl Into<String>) -> Handle {
        Handle { kind: self, identifier: identifier.into() }
    }
}

/// One identity, whoever holds it.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Handle {
    pub kind: IdentityKind,
    pub identifier: String,
}

impl Handle {
    pub(super) fn tombstone(&self) -> Self {
        self.kind.of(format!("{TOMBSTONE_PREFIX}{}", secret::hash(&self.identifier)))
    }

    pub(super) fn is_tombstone(&self) -> bool {
        self.identifier.starts_with(TOMBSTONE_PREFIX)
    }

    /// The id of the member who holds it, or else its tombstone.
    pub fn select_holder(&self) -> Sql {
        // A tombstone sorts first and `one` takes the last row, so a member who has the identity now wins.
        Sql::new("SELECT member_id FROM accounts_identity")
            .and_eq(IdentityRow::KIND, self.kind)
            .and("identifier IN (?, ?) ORDER BY identifier")
            .bind(self.identifier.as_str())
            .bind(self.tombstone().identifier)
    }
}

#[derive(Table)]
#[table("accounts_identity")]
pub(super) struct IdentityRow {
    #[column(key)]
    pub member_id: MemberId,
    #[column(key)]
    pub kind: IdentityKind,
    pub identifier: String,
    pub is_from_wechat: bool,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
}

impl IdentityRow {
    pub fn new(member_id: MemberId, Handle { kind, identifier }: Handle, now: Timestamp) -> Self {
        Self { member_id, kind, identifier, is_from_wechat: false, created_at: now, updated_at: now }
    }

    pub fn handle(&self) -> Handle {
        self.kind.of(&self.identifier)
    }
}

/// The rows with these identifiers, of any kind.
pub(super) fn select_by_identifiers(handles: &[Handle]) -> Sql {
    let identifiers = Vec::from_iter(handles.iter().map(|handle| handle.identifier.clone()));
    IdentityRow::select().and_in(IdentityRow::IDENTIFIER, &identifiers)
}

/// Deletes the `old` ones first, so that an identity can pass from one member to another.
pub(super) async fn replace(
    transaction: &mut Transaction,
    old: &[(MemberId, IdentityKind)],
    new: &[IdentityRow],
) -> Result<()> {
    for &kind in IdentityKind::VARIANTS {
        let members = Vec::from_iter(old.iter().filter(|(_, own)| *own == kind).map(|(id, _)| *id));
        for members in members.chunks(MEMBERS_PER_STATEMENT) {
            let delete = IdentityRow::delete().and_in(IdentityRow::MEMBER_ID, members);
            transaction.execute(delete.and_eq(IdentityRow::KIND, kind)).await?;
        }
    }
    transaction.insert_rows::<IdentityRow>(new).await.map_err(Error::retry_if_duplicate)
}

/// The member must no longer have an identity of that kind.
#[boxed]
pub async fn leave_tombstone(
    transaction: &mut Transaction,
    member_id: MemberId,
    handle: &Handle,
    now: Timestamp,
) -> Result<()> {
    let row = IdentityRow::new(member_id, handle.tombstone(), now);
    // An earlier holder may have left one too.
    let earlier = IdentityRow::delete().and_eq(IdentityRow::IDENTIFIER, row.identifier.clone());
    transaction.execute(earlier.and_eq(IdentityRow::KIND, row.kind)).await?;
    transaction.insert_row(&row).await
}

/// Leaves out the members who have none.
#[boxed]
pub async fn openids_of(db: &Database, ids: &[MemberId]) -> Result<HashMap<MemberId, String>> {
    let mut openids = HashMap::new();
    for ids in ids.chunks(MEMBERS_PER_STATEMENT) {
        let select = IdentityRow::select().and_in(IdentityRow::MEMBER_ID, ids);
        let rows: Vec<IdentityRow> =
            db.all(select.and_eq(IdentityRow::KIND, IdentityKind::WechatOpenid)).await?;
        let kept = rows.into_iter().filter(|row| !row.handle().is_tombstone());
        openids.extend(kept.map(|row| (row.member_id, row.identifier)));
    }
    Ok(openids)
}

#[boxed]
pub async fn openid_of(db: &Database, id: MemberId) -> Result<Option<String>> {
    Ok(openids_of(db, &[id]).await?.remove(&id))
}
