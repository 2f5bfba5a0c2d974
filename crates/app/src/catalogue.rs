//! Every message of every crate.

use jishi_kernel::message::CatalogueEntry;

pub fn catalogue() -> Vec<CatalogueEntry> {
    [jishi_kernel::errors::CATALOGUE, jishi_platform::errors::CATALOGUE, jishi_posts::errors::CATALOGUE]
        .concat()
}
