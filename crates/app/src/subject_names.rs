//! The names of the things that audit records, events and findings are about, such as `sales/100001`.

use std::collections::HashMap;

use jishi_kernel::{Caller, Permission, Result, boxed};
use jishi_platform::db::Sql;

use crate::App;

/// For each kind of subject: its id, its name, and the id of the item whose page shows it.
const SELECTS: [(&str, &str); 12] = [
    ("announcements", "SELECT id, title, id FROM notifications_announcement WHERE id IN"),
    ("banners", "SELECT id, title, id FROM notifications_banner WHERE id IN"),
    ("comments", "SELECT id, content, post_id FROM posts_comment WHERE id IN"),
    ("operators", "SELECT id, username, id FROM accounts_operator WHERE id IN"),
    (
        "orders",
        "SELECT o.id, s.title, o.id FROM sales_order AS o JOIN sales_sale AS s ON s.id = o.sale_id WHERE o.id IN",
    ),
    (
        "payments",
        "SELECT p.id, s.title, o.id FROM sales_payment AS p JOIN sales_order AS o ON o.id = p.order_id \
         JOIN sales_sale AS s ON s.id = o.sale_id WHERE p.id IN",
    ),
    ("posts", "SELECT id, CASE WHEN title = '' THEN summary ELSE title END, id FROM posts_post WHERE id IN"),
    ("sales", "SELECT id, title, id FROM sales_sale WHERE id IN"),
    ("sections", "SELECT id, name, id FROM posts_section WHERE id IN"),
    ("service-keys", "SELECT id, name, id FROM accounts_service_key WHERE id IN"),
    ("shops", "SELECT id, name, id FROM sales_shop WHERE id IN"),
    ("sinks", "SELECT id, name, id FROM sinks_sink WHERE id IN"),
];

pub struct SubjectName {
    /// It may be empty.
    pub name: String,
    /// Its own id, but the post's for a comment, and the order's for a payment.
    pub shown_in_id: i64,
}

#[boxed]
impl App {
    /// Leaves out those that no longer exist. `None` for a kind that has no names.
    pub async fn subject_names(
        &self,
        caller: &Caller,
        kind: &str,
        ids: &[i64],
    ) -> Result<Option<HashMap<i64, SubjectName>>> {
        caller.require(Permission::ReadAudit)?;
        let Some((_, select)) = SELECTS.iter().find(|(known, _)| *known == kind) else { return Ok(None) };
        let rows: Vec<(i64, String, i64)> =
            self.platform.db.all(Sql::new(select).push_list(ids.iter().copied())).await?;
        Ok(Some(
            rows.into_iter().map(|(id, name, shown_in_id)| (id, SubjectName { name, shown_in_id })).collect(),
        ))
    }
}
