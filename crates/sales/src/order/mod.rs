//! Placing and reading orders. Direct and queued orders both enter in `place`, and are stored by one `handler`,
//! which applies the `rules`. What happens to a stored order is in `lifecycle`.

pub mod attempt;
pub mod export;
pub mod handler;
pub mod model;
mod place;
pub mod read;
mod rules;
pub mod sold_out;
pub mod store;
pub mod voucher;
