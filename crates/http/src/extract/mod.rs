//! The arguments of handlers. Each reads one part of a request, and describes that part in the OpenAPI document.

mod body;
mod caller;
mod creation;
mod headers;
mod path;
mod query;

pub use self::body::{JsonBody, MergePatch};
pub use self::caller::{
    Address, MaybeSigned, MaybeSignedWithProfile, Signed, SignedEvenIfDeactivated, SignedWithProfile,
};
pub use self::creation::{Creation, Creator};
pub use self::headers::{IdempotencyKey, IfMatch, OptionalIdempotencyKey};
pub use self::path::{PathId, PathMember, PathSelf};
pub use self::query::{Query, QueryAs};
