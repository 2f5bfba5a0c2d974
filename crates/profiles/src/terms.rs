//! The index of tags, searchable fields and rare statuses, kept in the transaction of each change.

use std::collections::BTreeMap;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use jishi_kernel::{MemberId, Result, Timestamp};
use jishi_platform::db::{Table, Transaction};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::context::ProfileContext;
use crate::model::{Fields, MemberStatus, Profile};

#[derive(Table)]
#[table("profiles_term")]
struct TermRow {
    #[column(key)]
    member_id: MemberId,
    #[column(key)]
    term: String,
    expires_at: Option<Timestamp>,
    created_at: Timestamp,
}

/// A term is hashed, so that it has one small size whatever the value.
pub fn term(filter: &str, value: &Value) -> String {
    URL_SAFE_NO_PAD.encode(&Sha256::digest(format!("{filter}={value}"))[..16])
}

pub fn may_have_any(fields: &Fields) -> bool {
    !fields.extra.is_empty() || !fields.operator_tags.is_empty() || fields.status != MemberStatus::Active
}

/// The terms of a profile, each with its expiry.
pub fn of(fields: &Fields, context: &ProfileContext) -> BTreeMap<String, Option<Timestamp>> {
    let mut terms = BTreeMap::new();
    for (key, value) in context.extra(fields) {
        if context.schema.field(&key).is_some_and(|field| field.searchable) {
            let items = value.as_array().map_or(std::slice::from_ref(&value), Vec::as_slice);
            terms.extend(items.iter().map(|item| (term(&format!("extra.{key}"), item), None)));
        }
    }
    terms.extend(fields.operator_tags.iter().map(|tag| (term("tag", &json!(tag.name)), tag.expires_at)));
    terms.extend(
        (fields.status != MemberStatus::Active).then(|| (term("status", &json!(fields.status)), None)),
    );
    terms
}

/// The profiles must be locked.
pub async fn replace(
    transaction: &mut Transaction,
    profiles: &[&Profile],
    context: &ProfileContext,
) -> Result<()> {
    if profiles.is_empty() {
        return Ok(());
    }
    let ids = Vec::from_iter(profiles.iter().map(|profile| profile.id));
    transaction.execute(TermRow::delete().and_in(TermRow::MEMBER_ID, &ids)).await?;
    let mut rows = Vec::new();
    for profile in profiles {
        for (term, expires_at) in of(&profile.fields, context) {
            rows.push(TermRow { member_id: profile.id, term, expires_at, created_at: context.now });
        }
    }
    transaction.insert_rows::<TermRow>(&rows).await
}
