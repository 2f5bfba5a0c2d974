//! A statement names who redeemed a voucher by id, and this looks up their usernames.

use std::collections::HashMap;

use jishi_kernel::{OperatorId, Result, boxed};
use jishi_platform::db::Database;
use jishi_sales::ports::OperatorNames;

pub struct Usernames(pub Database);

#[boxed]
impl OperatorNames for Usernames {
    async fn find(&self, ids: &[OperatorId]) -> Result<HashMap<OperatorId, String>> {
        jishi_accounts::operators::usernames(&self.0, ids).await
    }
}
