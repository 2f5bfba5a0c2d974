//! Posts: the light row that lists read, and the content that only a post's own page does.

mod edit;
mod model;
mod moderate;
mod patch;
mod publish;
mod read;
mod revision;
pub mod store;
mod view;

use jishi_kernel::Error;

pub use self::edit::MediaPlacement;
pub use self::model::{Content, Pin, Post, cover_of, ids_of};
pub use self::moderate::{PostModeration, PostQuery};
pub use self::patch::{Changes, PostPatch, Purpose};
pub use self::publish::Source;
pub use self::view::{PostCover, PostItem, PostView};

pub fn not_found() -> Error {
    Error::NotFound("no such post".into())
}
