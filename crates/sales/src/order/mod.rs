//! Orders. Both ways in (`place`) end in one `settlement`, which applies the `rules`. What becomes of an order
//! after that is in `lifecycle`.

mod attempt;
pub mod export;
mod model;
mod place;
mod read;
mod rules;
mod settlement;
mod sold_out;
pub(crate) mod store;
pub(crate) mod voucher;

pub use self::attempt::Rejection;
pub(crate) use self::attempt::{Attempt, Refusal, Way};
pub use self::model::{Order, OrderStatus};
pub use self::read::OrderQuery;
pub(crate) use self::settlement::Settlement;
pub(crate) use self::sold_out::SoldOutFlags;
