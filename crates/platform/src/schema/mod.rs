//! The tables of a live database, Jishi's or any other: reading, describing and checking them.

mod model;
mod mysql;
mod names;
mod render;
mod rules;
mod sqlite;

use jishi_kernel::{Result, boxed};

pub use self::model::{Column, Schema, Table};
pub use self::render::Conventions;
pub use self::rules::{Exemption, Rule, Violation};
use crate::db::Database;

#[boxed]
impl Schema {
    pub async fn read(db: &Database) -> Result<Self> {
        if db.is_embedded() { sqlite::read(db).await } else { mysql::read(db).await }
    }
}
