use jishi_accounts::keys::{self, IssuedKey, KeyPatch, NewKey, ServiceKey};
use jishi_kernel::KeyId;
use jishi_kernel::input::Edit;
use jishi_kernel::page::{Page, PageQuery};
use jishi_server::reply::Reply;
use utoipa_axum::routes;

use super::Routes;
use crate::creation::{Creation, KeyHeader};
use crate::extract::{IfMatch, JsonBody, PathId, Query, Signed};
use crate::{Result, State};

pub fn routes() -> Routes {
    Routes::default()
        .routes(routes!(create_service_key, list_service_keys))
        .routes(routes!(get_service_key, patch_service_key))
}

/// Make a key for a service
#[utoipa::path(
    post, path = "/v1/admin/service-keys", tag = "service keys", security(("bearer" = [])),
    params(KeyHeader),
    request_body = NewKey,
    responses((status = 201, description = "The key, with its token", body = IssuedKey)),
)]
async fn create_service_key(app: State, Creation { actor, key, new }: Creation<NewKey>) -> Result<Reply> {
    let schema = app.profiles.rulebook().schema;
    let issued = app.keys.create(&actor, &key, new, &|name| schema.check_grant(name)).await?;
    let location = format!("/v1/admin/service-keys/{}", issued.key.id);
    Ok(Reply::secret(&issued)?.version(issued.key.version).created(location))
}

/// List service keys, oldest first
#[utoipa::path(
    get, path = "/v1/admin/service-keys", tag = "service keys", security(("bearer" = [])),
    params(PageQuery),
    responses((status = 200, description = "A page of keys, without their tokens", body = Page<ServiceKey>)),
)]
async fn list_service_keys(
    app: State,
    Signed(actor): Signed,
    Query(query): Query<PageQuery>,
) -> Result<Reply> {
    Reply::json(&keys::list(&app.platform.db, &actor.caller, query).await?)
}

/// Read a service key
#[utoipa::path(
    get, path = "/v1/admin/service-keys/{id}", tag = "service keys", security(("bearer" = [])),
    params(("id" = String, Path, description = "A key's id")),
    responses((status = 200, description = "The key, without its token", body = ServiceKey, headers(("ETag" = String)))),
)]
async fn get_service_key(app: State, Signed(actor): Signed, PathId(id): PathId<KeyId>) -> Result<Reply> {
    let key = app.keys.read(&actor.caller, id).await?;
    Ok(Reply::json(&key)?.version(key.version))
}

/// Change or revoke a service key, with a reason
#[utoipa::path(
    patch, path = "/v1/admin/service-keys/{id}", tag = "service keys", security(("bearer" = [])),
    params(("id" = String, Path, description = "A key's id"), IfMatch),
    request_body = Edit<KeyPatch>,
    responses(
        (status = 200, description = "The key after the edit", body = ServiceKey, headers(("ETag" = String))),
        (status = 409, description = "`key_revoked`"),
    ),
)]
async fn patch_service_key(
    app: State,
    Signed(actor): Signed,
    PathId(id): PathId<KeyId>,
    IfMatch(expected): IfMatch,
    JsonBody(edit): JsonBody<Edit<KeyPatch>>,
) -> Result<Reply> {
    let schema = app.profiles.rulebook().schema;
    let key = app.keys.edit(&actor, id, expected, edit, &|name| schema.check_grant(name)).await?;
    Ok(Reply::json(&key)?.version(key.version))
}
