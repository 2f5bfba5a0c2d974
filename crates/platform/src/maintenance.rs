//! The switch that makes the API read-only. Commands, such as an import, and background work go on.

use std::sync::Arc;

use jishi_kernel::input::{Edit, Field, Line, Problems, Request, Unknown};
use jishi_kernel::{Actor, Error, Permission, Precondition, Result};
use serde::{Deserialize, Serialize};
use serde_json::json;
use utoipa::ToSchema;

use crate::Platform;
use crate::audit::Audit;
use crate::db::retrying;
use crate::documents::{Document, LiveDocument, Versioned};

#[serde_with::skip_serializing_none]
#[derive(Clone, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Switch {
    pub read_only: bool,
    /// For members to read.
    pub message: Option<String>,
}

impl Document for Switch {
    const NAME: &'static str = "app.maintenance";
}

#[derive(Serialize, ToSchema)]
#[schema(as = Maintenance)]
pub struct MaintenanceView {
    #[serde(flatten)]
    #[schema(inline)]
    pub switch: Switch,
    pub version: i64,
}

impl From<Arc<Versioned<Switch>>> for MaintenanceView {
    fn from(document: Arc<Versioned<Switch>>) -> Self {
        Self { switch: document.content.clone(), version: document.version }
    }
}

#[derive(Request)]
pub struct MaintenancePatch {
    #[request(not_null)]
    read_only: Field<bool>,
    /// Goes into each refusal.
    message: Field<Line<255>>,
    unknown: Unknown,
}

pub struct Maintenance {
    platform: Platform,
    switch_document: Arc<LiveDocument<Switch>>,
}

impl Maintenance {
    pub async fn open(platform: &Platform) -> Result<Self> {
        Ok(Self { platform: platform.clone(), switch_document: LiveDocument::open(platform).await? })
    }

    pub fn read(&self) -> MaintenanceView {
        self.switch_document.get().into()
    }

    pub fn require_writable(&self) -> Result<()> {
        let switch = self.switch_document.get();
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
            let old = self.switch_document.lock(&mut write).await?;
            let mut problems = Problems::new(&patch.unknown);
            expected.check(old.version)?;
            let new = Switch {
                read_only: problems
                    .replacement("read_only", patch.read_only.clone())
                    .unwrap_or(old.read_only),
                message: problems.merge("message", patch.message.clone(), &old.message),
            };
            problems.finish()?;
            if new == old.content {
                return Ok(old.into());
            }
            write.audit(Audit {
                reason: Some(reason.clone()),
                before: json!(old.content),
                after: json!(new),
                ..Audit::new(actor, "maintenance.changed", "maintenance".into())
            });
            self.switch_document.commit(write, &old, new).await.map(Into::into)
        })
        .await
    }
}
