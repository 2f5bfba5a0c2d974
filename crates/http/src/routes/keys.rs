use jishi_accounts::keys::{self, IssuedKey, KeyPatch, NewKey, ServiceKey};
use jishi_kernel::KeyId;
use jishi_kernel::input::Edit;
use jishi_kernel::page::{Page, PageQuery};

use crate::extract::{Creation, IfMatch, JsonBody, PathId, Query, Signed};
use crate::reply::{Created, Json, Versioned};
use crate::route::{Route, route, tagged};
use crate::{Result, State};

pub fn routes() -> Vec<Route> {
    tagged("service keys", [create_service_key, list_service_keys, get_service_key, patch_service_key])
}

/// Make a key for a service
#[route(POST, "/v1/admin/service-keys", open_in_maintenance, returns("The key, with its token"))]
async fn create_service_key(
    app: State,
    Creation { actor, key, new }: Creation<NewKey>,
) -> Result<Created<IssuedKey>> {
    let schema = app.profiles.context().schema;
    let issued = app.keys.create(&actor, &key, new, &|name| schema.check_grant(name)).await?;
    let location = format!("/v1/admin/service-keys/{}", issued.key.id);
    Ok(Json::secret(&issued)?.version(issued.key.version).created_at(location))
}

/// List service keys, oldest first
#[route(GET, "/v1/admin/service-keys", returns("A page of keys, without their tokens"))]
async fn list_service_keys(
    app: State,
    Signed(actor): Signed,
    Query(query): Query<PageQuery>,
) -> Result<Json<Page<ServiceKey>>> {
    Json::new(&keys::list(&app.platform.db, &actor.caller, query).await?)
}

/// Read a service key
#[route(GET, "/v1/admin/service-keys/{id}", returns("The key, without its token"))]
async fn get_service_key(
    app: State,
    Signed(actor): Signed,
    PathId(id): PathId<KeyId>,
) -> Result<Versioned<ServiceKey>> {
    let key = app.keys.read(&actor.caller, id).await?;
    Ok(Json::new(&key)?.version(key.version))
}

/// Change or revoke a service key, with a reason
#[route(PATCH, "/v1/admin/service-keys/{id}", open_in_maintenance, refuses(409, "`key_revoked`"))]
async fn patch_service_key(
    app: State,
    Signed(actor): Signed,
    PathId(id): PathId<KeyId>,
    IfMatch(expected): IfMatch,
    JsonBody(edit): JsonBody<Edit<KeyPatch>>,
) -> Result<Versioned<ServiceKey>> {
    let schema = app.profiles.context().schema;
    let key = app.keys.edit(&actor, id, expected, edit, &|name| schema.check_grant(name)).await?;
    Ok(Json::new(&key)?.version(key.version))
}
