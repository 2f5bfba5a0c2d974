use jishi_kernel::page::PageRequest;
use jishi_kernel::{Id, OperatorId, Result, Role, ShopId, Timestamp};
use jishi_platform::db::{FromRow, Row, Sql, Transaction};

use super::{Operator, OperatorStatus};

fn select_where(condition: &'static str) -> Sql {
    Sql::new(
        "SELECT id, username, password_hash, role_code, shop_id, status, version, created_at, updated_at \
         FROM accounts_operator WHERE ",
    )
    .push(condition)
}

pub fn select(id: OperatorId) -> Sql {
    select_where("id = ?").bind(id.get())
}

pub fn select_named(username: &str) -> Sql {
    select_where("username = ?").bind(username)
}

pub fn select_page(page: &PageRequest) -> Sql {
    select_where("id > ? ORDER BY id LIMIT ?").bind(page.last.unwrap_or(0)).bind(page.rows_to_fetch())
}

pub fn select_signed_in(session_id: i64, secret_hash: String, now: Timestamp) -> Sql {
    select_where(
        "id IN (SELECT operator_id FROM accounts_operator_session WHERE id = ? AND secret_hash = ? AND expires_at > ?)",
    )
    .bind(session_id)
    .bind(secret_hash)
    .bind(now)
}

impl FromRow for Operator {
    fn from_row(row: &Row) -> Result<Self> {
        let statuses = [OperatorStatus::Active, OperatorStatus::Disabled];
        Ok(Self {
            id: row.id("id")?,
            username: row.get("username")?,
            role: row.variant("role_code", &Role::ALL, |role| role as i64)?,
            shop_id: row.optional("shop_id")?.map(ShopId::new),
            status: row.variant("status", &statuses, |status| status as i64)?,
            version: row.get("version")?,
            created_at: row.get("created_at")?,
            updated_at: row.get("updated_at")?,
            password_hash: row.get("password_hash")?,
        })
    }
}

/// Inserts a first version, and otherwise replaces the locked row.
pub async fn save(transaction: &mut Transaction, operator: &Operator) -> Result<()> {
    let sql = match operator.version {
        1 => Sql::new(
            "INSERT INTO accounts_operator (username, created_at, password_hash, role_code, shop_id, status, version, \
             updated_at, id) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
        )
        .bind(operator.username.as_str())
        .bind(operator.created_at),
        _ => Sql::new(
            "UPDATE accounts_operator SET password_hash = ?, role_code = ?, shop_id = ?, status = ?, version = ?, \
             updated_at = ? WHERE id = ?",
        ),
    };
    let sql = sql
        .bind(operator.password_hash.as_str())
        .bind(operator.role as i64)
        .bind(operator.shop_id.map(Id::get));
    let sql = sql.bind(operator.status as i64).bind(operator.version).bind(operator.updated_at);
    transaction.execute(sql.bind(operator.id.get())).await.map(drop)
}

pub fn end_sessions(id: OperatorId, except: Option<i64>) -> Sql {
    let sql = Sql::new("DELETE FROM accounts_operator_session WHERE operator_id = ? AND id <> ?");
    sql.bind(id.get()).bind(except.unwrap_or(0))
}
