use std::sync::Arc;

use jishi_app::{Confirmation, PersonalData};
use jishi_kernel::input::Reason;
use jishi_profiles::{OwnStatus, ProfileView};

use crate::extract::{JsonBody, PathMember, PathSelf, Signed, SignedEvenIfDeactivated};
use crate::reply::{Json, NoContent, Versioned};
use crate::route::{Route, route, tagged};
use crate::{Result, State};

pub fn routes() -> Vec<Route> {
    tagged("personal data", [set_own_status, download_personal_data, erase_self, erase_member])
}

/// Deactivate yourself, or come back
#[route(PUT, "/v1/members/{id}/status", refuses(409, "`edit_conflict`"))]
async fn set_own_status(
    app: State,
    SignedEvenIfDeactivated(actor): SignedEvenIfDeactivated,
    member: PathSelf,
    JsonBody(request): JsonBody<OwnStatus>,
) -> Result<Versioned<ProfileView>> {
    let profile = app.profiles.set_own_status(&actor, member.resolve(&actor.caller)?, request).await?;
    Ok(Json::new(&profile)?.version(profile.version))
}

/// Download all that is held about you
#[route(GET, "/v1/members/{id}/export", returns("One JSON file"))]
async fn download_personal_data(
    app: State,
    SignedEvenIfDeactivated(actor): SignedEvenIfDeactivated,
    member: PathSelf,
) -> Result<Json<PersonalData>> {
    let data = Arc::clone(&app.app).download(&actor, member.resolve(&actor.caller)?).await?;
    Ok(Json::secret_attachment("personal-data.json", data))
}

/// Erase your personal data, at once and for good
#[route(POST, "/v1/members/{id}/erasure")]
async fn erase_self(
    app: State,
    SignedEvenIfDeactivated(actor): SignedEvenIfDeactivated,
    member: PathSelf,
    JsonBody(confirmation): JsonBody<Confirmation>,
) -> Result<NoContent> {
    app.erase_self(&actor, member.resolve(&actor.caller)?, confirmation).await?;
    Ok(NoContent)
}

/// Erase a member's personal data, at once and for good
#[route(
    POST,
    "/v1/admin/members/{id}/erasure",
    open_in_maintenance,
    returns("It is erased, however often this is asked")
)]
async fn erase_member(
    app: State,
    Signed(actor): Signed,
    member: PathMember,
    JsonBody(reason): JsonBody<Reason>,
) -> Result<NoContent> {
    app.erase_as_operator(&actor, member.resolve(&actor.caller)?, reason).await?;
    Ok(NoContent)
}
