//! Flash sales: their terms, and what remains of their stock. A new field goes into `model` and `request`.

pub mod cache_warming;
pub mod edit;
pub mod model;
pub mod read;
pub mod request;
pub mod sell_through;
pub mod store;
