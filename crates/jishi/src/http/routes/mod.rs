//! Every route. A handler's attribute is both its registration and its entry in the OpenAPI document.

mod accounts;
mod keys;
mod members;
mod operations;
mod operators;
mod orders;
mod records;
mod sales;
mod sign_in;

use std::sync::Arc;

use super::Served;

type Routes = utoipa_axum::router::OpenApiRouter<Arc<Served>>;

pub(super) fn all() -> Routes {
    let areas = [
        sign_in::routes(),
        members::routes(),
        accounts::routes(),
        sales::routes(),
        orders::routes(),
        records::routes(),
        operators::routes(),
        keys::routes(),
        operations::routes(),
    ];
    areas.into_iter().fold(Routes::default(), Routes::merge)
}
