//! Reading and changing the schema.

use jishi_events::{Event, ProfileSchemaChanged};
use jishi_kernel::input::Edit;
use jishi_kernel::{Actor, Caller, Permission, Precondition, Result, boxed};
use jishi_platform::audit::{Audit, difference};
use jishi_platform::db::retrying;
use serde_json::json;

use super::model::ProfileSchema;
use super::patch::SchemaPatch;
use crate::{Profiles, reindex};

#[boxed]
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
            let version = old.version + 1;
            let now = self.platform.clock.now();
            let new = patch.clone().merge(&old, version)?;
            if new == old.content {
                return Ok(ProfileSchema::from(&*old));
            }
            if new.indexed_part() != old.indexed_part() {
                reindex::schedule(&mut write, version, now).await?;
            }
            let (old_fields, new_fields) = difference(&old.fields, &new.fields);
            let (old_weights, new_weights) = difference(&old.weights, &new.weights);
            write.audit(Audit {
                reason: Some(reason.clone()),
                before: json!({"fields": old_fields, "weights": old_weights}),
                after: json!({"fields": new_fields, "weights": new_weights}),
                ..Audit::new(actor, "profile_schema.changed", "profile-schema".into())
            });
            write.emit(ProfileSchemaChanged { version }.at(now));
            Ok(ProfileSchema::from(&*self.schema.commit(write, &old, new).await?))
        })
        .await
    }
}
