//! The switch that makes the API read-only. Commands, such as an import, and background work go on.

use std::sync::Arc;

use jishi_kernel::input::{Edit, Field, Line, Problems, Request, Unknown};
use jishi_kernel::{Actor, Error, Permission, Precondition, Result, Timestamp, boxed};
use serde::{Deserialize, Serialize};
use serde_json::json;
use utoipa::ToSchema;

use crate::Platform;
use crate::audit::Audit;
use crate::db::{Database, Transaction, retrying};
use crate::documents::{Document, LiveDocument, Versioned};

/// Beyond this, the two oldest windows are joined.
const MAX_WINDOWS: usize = 100;

#[serde_with::skip_serializing_none]
#[derive(Clone, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Switch {
    pub read_only: bool,
    /// For members to read.
    pub message: Option<String>,
}

/// A time during which writes were refused.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Window {
    pub since: Timestamp,
    /// `None` while it lasts.
    pub until: Option<Timestamp>,
}

#[derive(Default, Serialize, Deserialize)]
struct StoredSwitch {
    #[serde(flatten)]
    switch: Switch,
    #[serde(default)]
    windows: Vec<Window>,
}

impl Document for StoredSwitch {
    const NAME: &'static str = "app.maintenance";
}

fn windows_of(document: &Versioned<StoredSwitch>) -> Vec<Window> {
    // The release that turned the switch on may have kept no windows.
    if document.switch.read_only && document.windows.is_empty() {
        return vec![Window { since: document.updated_at, until: None }];
    }
    document.windows.clone()
}

/// The windows after the switch is set to `read_only`. They never overlap, even if clocks differ.
fn windows_after(mut windows: Vec<Window>, read_only: bool, now: Timestamp) -> Vec<Window> {
    match windows.last_mut() {
        Some(Window { until: None, .. }) if read_only => {}
        Some(Window { since, until: until @ None }) => *until = Some(now.max(*since)),
        last if read_only => {
            let since = last.and_then(|last| last.until).map_or(now, |until| now.max(until));
            windows.push(Window { since, until: None });
        }
        _ => {}
    }
    if windows.len() > MAX_WINDOWS {
        let oldest = windows.remove(0);
        windows[0].since = oldest.since;
    }
    windows
}

#[derive(Serialize, ToSchema)]
#[schema(as = Maintenance)]
pub struct MaintenanceView {
    #[serde(flatten)]
    #[schema(inline)]
    pub switch: Switch,
    pub version: i64,
}

impl MaintenanceView {
    fn of(document: &Versioned<StoredSwitch>) -> Self {
        Self { switch: document.switch.clone(), version: document.version }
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

#[derive(Clone)]
pub struct Maintenance {
    platform: Platform,
    switch_document: Arc<LiveDocument<StoredSwitch>>,
}

#[boxed]
impl Maintenance {
    pub async fn open(platform: &Platform) -> Result<Self> {
        Ok(Self { platform: platform.clone(), switch_document: LiveDocument::open(platform).await? })
    }

    pub fn read(&self) -> MaintenanceView {
        MaintenanceView::of(&self.switch_document.get())
    }

    /// The oldest first, as far as this instance knows them.
    pub fn windows(&self) -> Vec<Window> {
        windows_of(&self.switch_document.get())
    }

    /// With a change that another instance made a moment ago.
    pub async fn windows_in(&self, transaction: &mut Transaction) -> Result<Vec<Window>> {
        Ok(windows_of(&*self.switch_document.read_in(transaction).await?))
    }

    /// For a caller that has only the database.
    pub async fn load_windows(db: &Database) -> Result<Vec<Window>> {
        Ok(windows_of(&*Versioned::load_or_default(Some(db)).await?))
    }

    pub fn require_writable(&self) -> Result<()> {
        self.switch_document.inspect(|StoredSwitch { switch, .. }| {
            if switch.read_only { Err(Error::ReadOnly(switch.message.clone())) } else { Ok(()) }
        })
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
                    .unwrap_or(old.switch.read_only),
                message: problems.merge("message", patch.message.clone(), &old.switch.message),
            };
            problems.finish()?;
            if new == old.switch {
                return Ok(MaintenanceView::of(&old));
            }
            write.audit(Audit {
                reason: Some(reason.clone()),
                before: json!(old.switch),
                after: json!(new),
                ..Audit::new(actor, "maintenance.changed", "maintenance".into())
            });
            let windows = windows_after(windows_of(&old), new.read_only, self.platform.clock.now());
            let new = StoredSwitch { switch: new, windows };
            Ok(MaintenanceView::of(&*self.switch_document.commit(write, &old, new).await?))
        })
        .await
    }
}
