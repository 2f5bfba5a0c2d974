//! The switch that makes the API read-only. Commands, such as an import, and background work go on.

use std::sync::Arc;

use jishi_kernel::input::{Edit, Field, Problems, Unknown};
use jishi_kernel::{Actor, Error, Permission, Precondition, Result, text};
use serde::{Deserialize, Serialize};
use serde_json::json;
use utoipa::ToSchema;

use crate::Platform;
use crate::audit::Audit;
use crate::db::retrying;
use crate::documents::{Document, Edition, Live};

#[serde_with::skip_serializing_none]
#[derive(Clone, Default, PartialEq, Serialize, Deserialize, ToSchema)]
struct Switch {
    read_only: bool,
    /// For members to read.
    message: Option<String>,
}

impl Document for Switch {
    const NAME: &'static str = "app.maintenance";
}

#[derive(Serialize, ToSchema)]
#[schema(as = Maintenance)]
pub struct MaintenanceView {
    #[serde(flatten)]
    #[schema(inline)]
    switch: Switch,
    pub version: i64,
}

impl From<Arc<Edition<Switch>>> for MaintenanceView {
    fn from(edition: Arc<Edition<Switch>>) -> Self {
        Self { switch: edition.content.clone(), version: edition.version }
    }
}

#[derive(Deserialize, ToSchema)]
pub struct MaintenancePatch {
    #[serde(default)]
    #[schema(value_type = Option<bool>, nullable = false)]
    read_only: Field<bool>,
    /// Goes into each refusal.
    #[serde(default)]
    #[schema(value_type = Option<String>, max_length = 255)]
    message: Field<String>,
    #[serde(flatten)]
    #[schema(ignore, value_type = Object)]
    unknown: Unknown,
}

pub struct Maintenance {
    platform: Platform,
    live: Arc<Live<Switch>>,
}

impl Maintenance {
    pub async fn open(platform: &Platform) -> Result<Self> {
        Ok(Self { platform: platform.clone(), live: Live::open(platform).await? })
    }

    pub fn read(&self) -> MaintenanceView {
        self.live.get().into()
    }

    pub fn require_writable(&self) -> Result<()> {
        let switch = self.live.get();
        if switch.read_only { Err(Error::ReadOnly(switch.message.clone())) } else { Ok(()) }
    }

    pub async fn edit(
        &self,
        actor: &Actor,
        expected: Precondition,
        edit: Edit<MaintenancePatch>,
    ) -> Result<MaintenanceView> {
        actor.caller.require(Permission::ManageSystem)?;
        let (reason, patch) = edit.check()?;
        retrying(|| async {
            let mut write = self.platform.write().await?;
            let (old, mut problems) = (self.live.lock(&mut write).await?, Problems::new(&patch.unknown));
            expected.check(old.version)?;
            let new = Switch {
                read_only: problems
                    .replacement_with("read_only", patch.read_only.clone(), Ok)
                    .unwrap_or(old.read_only),
                message: problems.merge_with("message", patch.message.clone(), &old.message, text::line(255)),
            };
            problems.finish()?;
            if new == old.content {
                return Ok(old.into());
            }
            let (reason, before, after) = (Some(reason.clone()), json!(old.content), json!(new));
            write.audit(Audit {
                reason,
                before,
                after,
                ..Audit::new(actor, "maintenance.changed", "maintenance".into())
            });
            self.live.commit(write, &old, new).await.map(Into::into)
        })
        .await
    }
}
