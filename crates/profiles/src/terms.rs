//! The index of tags, searchable fields and rare statuses, kept in the transaction of each change.

use std::collections::BTreeMap;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use jishi_kernel::{Id, Result, Timestamp};
use jishi_platform::db::{Sql, Transaction};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::model::{Fields, Profile, Status};
use crate::rulebook::Rulebook;

/// Hashed, so that it has one small size whatever the value.
pub fn term(filter: &str, value: &Value) -> String {
    URL_SAFE_NO_PAD.encode(&Sha256::digest(format!("{filter}={value}"))[..16])
}

pub fn may_have_any(fields: &Fields) -> bool {
    !fields.extra.is_empty() || !fields.operator_tags.is_empty() || fields.status != Status::Active
}

/// Each with its expiry.
pub fn of(fields: &Fields, rulebook: &Rulebook) -> BTreeMap<String, Option<Timestamp>> {
    let mut terms = BTreeMap::new();
    for (key, value) in rulebook.extra(fields) {
        if rulebook.schema.field(&key).is_some_and(|field| field.searchable) {
            let items = value.as_array().map_or(std::slice::from_ref(&value), Vec::as_slice);
            terms.extend(items.iter().map(|item| (term(&format!("extra.{key}"), item), None)));
        }
    }
    terms.extend(fields.operator_tags.iter().map(|tag| (term("tag", &json!(tag.name)), tag.expires_at)));
    terms.extend((fields.status != Status::Active).then(|| (term("status", &json!(fields.status)), None)));
    terms
}

/// The profiles must be locked.
pub async fn replace(
    transaction: &mut Transaction,
    profiles: &[&Profile],
    rulebook: &Rulebook,
) -> Result<()> {
    if profiles.is_empty() {
        return Ok(());
    }
    let delete = Sql::new("DELETE FROM profiles_term WHERE member_id IN");
    transaction.execute(delete.push_list(profiles.iter().map(|profile| profile.id.get()))).await?;
    let rows = profiles.iter().flat_map(|profile| {
        let terms = of(&profile.fields, rulebook).into_iter();
        terms.map(|(term, expires_at)| {
            [profile.id.get().into(), term.into(), expires_at.into(), rulebook.now.into()]
        })
    });
    transaction.insert("profiles_term (member_id, term, expires_at, created_at)", rows.collect()).await
}
