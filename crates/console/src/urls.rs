//! The console's addresses.

use std::fmt::Display;

pub const ROOT: &str = "/console";

/// The page of one item of a list, such as `/console/shops/7`.
pub fn item_url(list: &str, id: impl Display) -> String {
    format!("{ROOT}/{list}/{id}")
}
