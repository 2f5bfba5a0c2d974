//! The operators' console: pages rendered here, which call the same use cases as the API.

mod assets;
mod browser;
mod bulk;
mod context;
mod digest;
mod error_text;
pub mod errors;
mod form;
mod form_data;
mod handler;
mod language;
mod layout;
mod outcome;
mod page;
mod pages;
mod route;
mod router;
mod sign_in;
mod site;
mod traffic;
mod uploads;
mod urls;
mod widgets;

pub use crate::router::{endpoints, session};
pub use crate::urls::ROOT;
