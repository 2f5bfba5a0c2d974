use jishi_kernel::input::Edit;
use jishi_platform::maintenance::{MaintenancePatch, MaintenanceView};

use crate::extract::{IfMatch, JsonBody, Signed};
use crate::reply::{Json, Versioned};
use crate::route::{Route, route, tagged};
use crate::{Result, State};

pub fn routes() -> Vec<Route> {
    tagged("operations", [get_maintenance, patch_maintenance])
}

/// Whether Jishi is read-only for maintenance
#[route(GET, "/v1/maintenance")]
async fn get_maintenance(app: State) -> Result<Versioned<MaintenanceView>> {
    versioned(app.maintenance.read())
}

/// Make Jishi read-only, or writable again
#[route(PATCH, "/v1/admin/maintenance", open_in_maintenance)]
async fn patch_maintenance(
    app: State,
    Signed(actor): Signed,
    IfMatch(expected): IfMatch,
    JsonBody(edit): JsonBody<Edit<MaintenancePatch>>,
) -> Result<Versioned<MaintenanceView>> {
    versioned(app.maintenance.edit(&actor, expected, edit).await?)
}

fn versioned(switch: MaintenanceView) -> Result<Versioned<MaintenanceView>> {
    Ok(Json::new(&switch)?.version(switch.version))
}
