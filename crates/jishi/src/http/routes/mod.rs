//! Every route. A handler's attribute is both its registration and its entry in the OpenAPI document.

mod members;
mod operations;
mod orders;
mod records;
mod sales;

use std::sync::Arc;

use jishi_app::App;

type Routes = utoipa_axum::router::OpenApiRouter<Arc<App>>;

pub fn all() -> Routes {
    let areas =
        [members::routes(), sales::routes(), orders::routes(), records::routes(), operations::routes()];
    areas.into_iter().fold(Routes::default(), Routes::merge)
}
