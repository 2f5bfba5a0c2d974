//! The vocabulary that every other crate shares. No I/O.

mod caller;
mod clock;
mod error;
mod id;
pub mod input;
mod invalid;
mod money;
pub mod page;
mod permission;
pub mod snowflake;
pub mod text;
mod timestamp;
mod version;

pub use caller::{Actor, Caller, Operator, Service};
pub use clock::Clock;
pub use error::{Error, FieldError, Result};
pub use id::{
    BulkEditId, CommentId, EntryId, Id, KeyId, MediaId, MemberId, OperatorId, OrderId, PaymentId, PostId,
    ReportId, SaleId, SectionId, ShopId, SinkId, parse_id,
};
pub use money::Cents;
pub use permission::{Permission, Role, Scope};
pub use timestamp::Timestamp;
pub use version::Precondition;
