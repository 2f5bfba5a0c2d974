//! The names to show beside what operators have done.

use std::collections::HashMap;

use jishi_kernel::{OperatorId, Result, boxed};
use jishi_platform::db::{Database, Sql};

use super::model::Operator;

/// The caller must check who may see them.
#[boxed]
pub async fn usernames(db: &Database, ids: &[OperatorId]) -> Result<HashMap<OperatorId, String>> {
    let select = Sql::new("SELECT id, username FROM accounts_operator").and_in(Operator::ID, ids);
    Ok(db.all::<(OperatorId, String)>(select).await?.into_iter().collect())
}
