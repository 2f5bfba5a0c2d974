//! How an import reports its progress.

use jishi_kernel::Message;
use serde::{Deserialize, Serialize};

use super::table::{Header, Row};

pub trait Observer {
    fn warn(&mut self, warning: &Message);
    fn refused(&mut self, header: &Header, row: &Row, reason: &Message);
    /// `remark` follows the row's line or id, as in "line 2 is kept, although …".
    fn warn_about(&mut self, row: &Row, remark: &Message);
    fn advanced(&mut self, tally: Tally);
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Tally {
    pub created: u64,
    pub updated: u64,
    pub skipped: u64,
    pub refused: u64,
}

impl Tally {
    pub fn rows(&self) -> u64 {
        self.created + self.updated + self.skipped + self.refused
    }
}
