//! What operators define at run time: the extension fields, and the weights of completeness.

mod field;
mod patch;

use std::collections::BTreeMap;

use jishi_kernel::input::Edit;
use jishi_kernel::{Actor, Caller, Permission, Precondition, Result};
use jishi_platform::audit::{Audit, difference};
use jishi_platform::db::retrying;
use jishi_platform::documents::{Document, Edition};
use jishi_platform::outbox::NewEvent;
use serde::{Deserialize, Serialize};
use serde_json::json;
use utoipa::ToSchema;

pub use self::field::{FieldDefinition, FieldType, Privacy, Writer};
pub use self::patch::SchemaPatch;
use crate::{Profiles, completeness, reindex};

#[derive(Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Schema {
    /// The extension fields, by key.
    pub fields: BTreeMap<String, FieldDefinition>,
    /// The shares of completeness that the core fields have.
    pub weights: BTreeMap<String, i64>,
}

impl Default for Schema {
    fn default() -> Self {
        let blank = Self {
            fields: BTreeMap::new(),
            weights: completeness::CORE.map(|(name, _)| (name.into(), 0)).into(),
        };
        let shipped = serde_json::from_str::<SchemaPatch>(include_str!("../../data/schema.json"));
        shipped
            .ok()
            .and_then(|patch| patch.merge(&blank, 1).ok())
            .expect("every test starts from the shipped schema")
    }
}

impl Document for Schema {
    const NAME: &'static str = "profiles.schema";
}

impl Schema {
    pub fn field(&self, key: &str) -> Option<&FieldDefinition> {
        self.fields.get(key).filter(|field| !field.retired)
    }

    /// By a name such as `extra.job_title`.
    pub(crate) fn field_at(&self, path: &str) -> Option<&FieldDefinition> {
        self.field(path.strip_prefix("extra.")?)
    }

    pub fn in_use(&self) -> impl Iterator<Item = (&String, &FieldDefinition)> {
        self.fields.iter().filter(|(_, field)| !field.retired)
    }

    /// All that the stored scores and terms depend on.
    fn indexed_part(&self) -> impl PartialEq {
        let fields = self.in_use().filter(|(_, field)| field.weight > 0 || field.searchable);
        // After a change of type, the limits too decide which values count.
        let parts = fields.map(|(key, field)| match field.retyped_in {
            Some(_) => (key, field.clone()),
            None => (
                key,
                FieldDefinition { weight: field.weight, searchable: field.searchable, ..Default::default() },
            ),
        });
        (&self.weights, Vec::from_iter(parts))
    }
}

#[derive(Serialize, ToSchema)]
pub struct ProfileSchema {
    pub version: i64,
    #[serde(flatten)]
    #[schema(inline)]
    pub schema: Schema,
}

impl From<&Edition<Schema>> for ProfileSchema {
    fn from(edition: &Edition<Schema>) -> Self {
        Self { version: edition.version, schema: edition.content.clone() }
    }
}

impl Profiles {
    pub fn read_schema(&self, caller: &Caller) -> Result<ProfileSchema> {
        caller.require(Permission::ReadPublicProfiles).map(|()| ProfileSchema::from(&*self.schema.get()))
    }

    pub async fn edit_schema(
        &self,
        actor: &Actor,
        expected: Precondition,
        edit: Edit<SchemaPatch>,
    ) -> Result<ProfileSchema> {
        actor.caller.require(Permission::ManageRules)?;
        let (reason, patch) = edit.check()?;
        retrying(|| async {
            let mut write = self.platform.write().await?;
            let old = self.schema.lock(&mut write).await?;
            expected.check(old.version)?;
            let (version, now) = (old.version + 1, self.platform.clock.now());
            let new = patch.clone().merge(&old, version)?;
            if new == old.content {
                return Ok(ProfileSchema::from(&*old));
            }
            if new.indexed_part() != old.indexed_part() {
                reindex::order(&mut write, version, now).await?;
            }
            let (fields, weights) =
                (difference(&old.fields, &new.fields), difference(&old.weights, &new.weights));
            write.audit(Audit {
                reason: Some(reason.clone()),
                before: json!({"fields": fields.0, "weights": weights.0}),
                after: json!({"fields": fields.1, "weights": weights.1}),
                ..Audit::new(actor, "profile_schema.changed", "profile-schema".into())
            });
            write.emit(NewEvent::new(
                "jishi.profile_schema.changed",
                "profile-schema".into(),
                now,
                json!({"version": version}),
            ));
            Ok(ProfileSchema::from(&*self.schema.commit(write, &old, new).await?))
        })
        .await
    }
}
