//! Asks the database for the plan of every statement that any test makes an instance run, and allows no full scan.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use jishi_platform::db::{Database, Row, Sql};
use parking_lot::Mutex;

/// A part of each statement that may read a whole table, by why it may.
const MAY_SCAN: &[&str] = &[
    // Tables of a few rows, which only operators add.
    "UPDATE profiles_bulk_edit SET reason",
    "FROM posts_section",
    "FROM sinks_sink",
    "FROM platform_counter WHERE name LIKE",
    // At most 1,024 rows, read when a lease was lost.
    "FROM platform_worker",
    // At most 101 rows for each lane.
    "FROM profiles_score_count",
    // Lists of work to do, which jobs read.
    "FROM posts_erasure",
    "DISTINCT sale_id FROM sales_gate_return",
    " profiles_reindex",
    // The catalogue. MariaDB shows a scan even where it opens only the table that is named.
    "FROM information_schema.",
];

/// The statements whose plan has passed, each with whether that was on SQLite.
static PASSED: Mutex<BTreeSet<(bool, String)>> = Mutex::new(BTreeSet::new());

#[derive(Clone, Default)]
pub struct Statements(Arc<Mutex<BTreeMap<String, Sql>>>);

impl Statements {
    pub fn record(&self, db: &Database, also: impl Fn(&Sql) + Send + Sync + 'static) {
        let statements = self.0.clone();
        db.on_statement(move |sql| {
            also(sql);
            let mut statements = statements.lock();
            if !sql.text().contains(" VALUES") && !statements.contains_key(sql.text()) {
                statements.insert(sql.text().to_owned(), sql.clone());
            }
        });
    }

    pub async fn faults(&self, db: &Database) -> Vec<String> {
        let mut faults = Vec::new();
        let statements = self.0.lock().clone();
        for (text, sql) in statements {
            let key = (db.is_embedded(), text);
            if PASSED.lock().contains(&key) {
                continue;
            }
            let explain = if db.is_embedded() { "EXPLAIN QUERY PLAN " } else { "EXPLAIN " };
            // The test may have dropped its table.
            let Ok(plan) = db.rows(Sql::new(explain).append(sql)).await else { continue };
            let text = &key.1;
            let is_one_page = text.contains(" LIMIT ") && !text.contains(" WHERE ");
            let may_scan = is_one_page || MAY_SCAN.iter().any(|part| text.contains(part));
            let scan =
                if db.is_embedded() { scan_on_sqlite(&plan) } else { plan.iter().find_map(scan_on_mysql) };
            let forbidden = ["SELECT *", " OFFSET ", "LIKE '%"].into_iter().find(|form| text.contains(form));
            match scan.filter(|_| !may_scan).or(forbidden.map(String::from)) {
                Some(fault) => faults.push(format!("{fault} in {text}")),
                None => drop(PASSED.lock().insert(key)),
            }
        }
        faults
    }
}

/// Without statistics, SQLite plans as for a large table.
fn scan_on_sqlite(plan: &[Row]) -> Option<String> {
    let steps = Vec::from_iter(plan.iter().map(|step| step.get::<String>("detail").unwrap()));
    let is_subquery =
        |name: &str| ["CO-ROUTINE", "MATERIALIZE"].iter().any(|how| steps.contains(&format!("{how} {name}")));
    let is_of_a_table = |name: &str| !name.contains("CONSTANT ROW") && !is_subquery(name);
    steps
        .iter()
        .find(|step| step.strip_prefix("SCAN ").is_some_and(is_of_a_table) || step.contains("AUTOMATIC"))
        .cloned()
}

/// MySQL rightly scans a test's few rows, so only a scan with no index to choose from counts.
fn scan_on_mysql(step: &Row) -> Option<String> {
    let [table, access, keys] =
        ["table", "type", "possible_keys"].map(|name| step.optional::<String>(name).unwrap());
    let table = table.filter(|table| !table.starts_with('<'))?;
    (matches!(access.as_deref(), Some("ALL" | "index")) && keys.is_none()).then(|| format!("SCAN {table}"))
}
