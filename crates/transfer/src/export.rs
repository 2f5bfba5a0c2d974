//! Exports, a page at a time, so that none is ever held in memory.

use std::collections::HashMap;
use std::sync::Arc;

use futures_util::{Stream, StreamExt, stream};
use jishi_accounts::account::{self, DetailsPatch};
use jishi_kernel::page::{Cursor, Page, PageRequest, pages};
use jishi_kernel::{Error, Result, SaleId, boxed, text};
use jishi_platform::db::Database;
use jishi_platform::{audit, outbox};
use jishi_profiles::{Profile, ProfileContext, ProfilePatch};
use jishi_sales::OrderStatus;
use serde_json::{Map, Value, json};

/// Without it, Excel takes UTF-8 for the system's own encoding.
pub const BYTE_ORDER_MARK: &str = "\u{FEFF}";

/// Add only at the end: programs may read them by position.
const AUDIT_COLUMNS: [&str; 11] = [
    "id",
    "created_at",
    "actor",
    "action",
    "target",
    "version",
    "member_id",
    "reason",
    "before",
    "after",
    "source_address",
];
const MEMBER_FACTS: [&str; 7] =
    ["points", "status", "operator_tags", "completeness", "version", "created_at", "updated_at"];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Format {
    Csv,
    JsonLines,
}

/// Of one sale, or of all.
pub fn orders(
    db: Database,
    sale_id: Option<SaleId>,
    status: Option<OrderStatus>,
    format: Format,
) -> impl Stream<Item = Result<Vec<u8>>> {
    table(owned(&jishi_sales::export::COLUMNS), format, move |page| {
        let db = db.clone();
        async move { jishi_sales::export::rows(&db, sale_id, status, page).await }
    })
}

pub fn ledger(db: Database, format: Format) -> impl Stream<Item = Result<Vec<u8>>> {
    table(owned(&jishi_points::export::COLUMNS), format, move |page| {
        let db = db.clone();
        async move { jishi_points::export::rows(&db, page).await }
    })
}

/// Newest first.
pub fn audit(db: Database, format: Format) -> impl Stream<Item = Result<Vec<u8>>> {
    table(owned(&AUDIT_COLUMNS), format, move |page| {
        let db = db.clone();
        async move {
            let Page { items, next_cursor } = audit::find(&db, None, None, &page).await?;
            Ok(Page { items: items.iter().map(|record| json!(record)).collect(), next_cursor })
        }
    })
}

/// By id, in the columns that an import reads. The extension fields come last, since they come and go.
pub fn members(
    db: Database,
    context: ProfileContext,
    has_details: bool,
    format: Format,
) -> impl Stream<Item = Result<Vec<u8>>> {
    let details: &[&str] = if has_details { &DetailsPatch::FIELDS } else { &[] };
    let mut columns = owned(&[&["user_id"], &ProfilePatch::FIELDS[..], &MEMBER_FACTS, details].concat());
    columns.extend(context.schema.in_use().map(|(key, _)| key.clone()));
    let context = Arc::new(context);
    table(columns, format, move |page| {
        let db = db.clone();
        let context = context.clone();
        async move {
            let Page { items, next_cursor } = jishi_profiles::import::page_of_all(&db, page).await?;
            let ids: Vec<_> = items.iter().map(|profile| profile.id).collect();
            let balances = jishi_points::export::balances(&db, &ids).await?;
            let accounts = if has_details { account::export(&db, &ids).await? } else { Vec::new() };
            let details: HashMap<_, _> =
                accounts.iter().map(|account| (account.id, &account.details)).collect();
            let row = |profile: &Profile| {
                let mut row = json!(context.trusted_view(profile));
                for part in [row["extra"].take(), json!(details.get(&profile.id))] {
                    part.as_object()
                        .into_iter()
                        .flatten()
                        .for_each(|(name, value)| row[name] = value.clone());
                }
                (row["user_id"], row["points"]) =
                    (json!(profile.id), json!(balances.get(&profile.id).unwrap_or(&0)));
                row
            };
            Ok(Page { items: items.iter().map(row).collect(), next_cursor })
        }
    })
}

pub(crate) fn wrote_members(header: &[String]) -> bool {
    header.windows(MEMBER_FACTS.len()).any(|names| names == MEMBER_FACTS)
}

pub(crate) fn is_member_fact(name: &str) -> bool {
    MEMBER_FACTS.contains(&name)
}

/// Whether a `points` column among these is a balance in Jishi. JSON Lines has them in another order.
pub(crate) fn holds_balances(header: &[String]) -> bool {
    MEMBER_FACTS.iter().all(|fact| header.iter().any(|name| name == fact))
}

/// The database as it stands now, and the cursor of the events that may be newer than that.
#[boxed]
pub async fn snapshot(db: &Database) -> Result<(Database, Cursor)> {
    let frozen = db.frozen().await?;
    let cursor = outbox::newest_cursor(&frozen).await?;
    Ok((frozen, cursor))
}

fn owned(names: &[&str]) -> Vec<String> {
    names.iter().map(|name| name.to_string()).collect()
}

/// Each row that `fetch` gives is an object, with the `columns` among its keys.
pub fn table<F: Future<Output = Result<Page<Value>>>>(
    columns: Vec<String>,
    format: Format,
    fetch: impl Fn(PageRequest) -> F,
) -> impl Stream<Item = Result<Vec<u8>>> {
    let header =
        (format == Format::Csv).then(|| Ok(format!("{BYTE_ORDER_MARK}{}\r\n", columns.join(",")).into()));
    stream::iter(header).chain(pages(fetch).map(move |rows| match format {
        Format::Csv => csv_lines(&columns, &rows?),
        Format::JsonLines => Ok(rows?.iter().flat_map(|row| json_line(&columns, row).into_bytes()).collect()),
    }))
}

fn json_line(columns: &[String], row: &Value) -> String {
    format!(
        "{}\n",
        Value::from(Map::from_iter(columns.iter().map(|name| (name.to_string(), row[name].clone()))))
    )
}

fn csv_lines(columns: &[String], rows: &[Value]) -> Result<Vec<u8>> {
    let mut writer = csv::WriterBuilder::new().terminator(csv::Terminator::CRLF).from_writer(Vec::new());
    for row in rows {
        writer.write_record(columns.iter().map(|name| cell(&row[name]))).map_err(Error::internal)?;
    }
    writer.into_inner().map_err(Error::internal)
}

pub(crate) fn is_formula(text: &str) -> bool {
    text.trim_start().starts_with(|c| matches!(text::half_width(c), '=' | '+' | '-' | '@'))
}

/// Text that a spreadsheet would run as a formula gets an apostrophe first.
fn cell(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) if is_formula(text) => format!("'{text}"),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    }
}
