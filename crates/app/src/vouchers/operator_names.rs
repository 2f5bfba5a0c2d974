//! A statement names who redeemed a voucher by id, and this looks up their usernames.

use std::collections::HashMap;

use futures_util::future::BoxFuture;
use jishi_kernel::{OperatorId, Result};
use jishi_platform::db::Database;
use jishi_sales::ports::OperatorNames;

pub struct Usernames(pub Database);

impl OperatorNames for Usernames {
    fn find<'a>(&'a self, ids: &'a [OperatorId]) -> BoxFuture<'a, Result<HashMap<OperatorId, String>>> {
        jishi_accounts::operators::usernames(&self.0, ids)
    }
}
