use jishi_kernel::input::Edit;
use jishi_platform::maintenance::{MaintenancePatch, MaintenanceView};
use jishi_server::reply::Reply;
use utoipa_axum::routes;

use super::Routes;
use crate::extract::{IfMatch, JsonBody, Signed};
use crate::{Result, State};

pub fn routes() -> Routes {
    Routes::default().routes(routes!(get_maintenance)).routes(routes!(patch_maintenance))
}

/// Whether Jishi is read-only for maintenance
#[utoipa::path(
    get, path = "/v1/maintenance", tag = "operations",
    responses((status = 200, description = "The switch", body = MaintenanceView, headers(("ETag" = String)))),
)]
async fn get_maintenance(app: State) -> Result<Reply> {
    reply(app.maintenance.read())
}

/// Make Jishi read-only, or writable again
#[utoipa::path(
    patch, path = "/v1/admin/maintenance", tag = "operations", security(("bearer" = [])),
    params(IfMatch),
    request_body = Edit<MaintenancePatch>,
    responses((status = 200, description = "The switch after it", body = MaintenanceView, headers(("ETag" = String)))),
)]
async fn patch_maintenance(
    app: State,
    Signed(actor): Signed,
    IfMatch(expected): IfMatch,
    JsonBody(edit): JsonBody<Edit<MaintenancePatch>>,
) -> Result<Reply> {
    reply(app.maintenance.edit(&actor, expected, edit).await?)
}

fn reply(switch: MaintenanceView) -> Result<Reply> {
    Ok(Reply::json(&switch)?.version(switch.version))
}
