//! Reads MySQL's catalogue. MariaDB's is translated into MySQL's notation.

use jishi_kernel::Result;

use super::model::{Column, Schema, Table};
use crate::db::{Database, Sql};

const TABLES: &str = "SELECT table_name, table_comment, COALESCE(engine, '') FROM information_schema.tables \
    WHERE table_schema = DATABASE() AND table_type = 'BASE TABLE'";
const COLUMNS: &str = "SELECT table_name, column_name, column_type, is_nullable = 'YES', extra, column_default, \
    column_comment, collation_name FROM information_schema.columns WHERE table_schema = DATABASE() \
    ORDER BY ordinal_position";
const INDEXES: &str = "SELECT table_name, index_name, non_unique = 0, column_name FROM information_schema.statistics \
    WHERE table_schema = DATABASE() ORDER BY seq_in_index";
const PARTITIONS: &str = "SELECT table_name, partition_method, partition_expression FROM information_schema.partitions \
    WHERE table_schema = DATABASE() AND partition_method IS NOT NULL";
const FOREIGN_KEYS: &str = "SELECT table_name, column_name, referenced_table_name \
    FROM information_schema.key_column_usage WHERE table_schema = DATABASE() AND referenced_table_name IS NOT NULL";
const PROGRAMS: [&str; 3] = [
    "SELECT LOWER(routine_type), routine_name FROM information_schema.routines WHERE routine_schema = DATABASE()",
    "SELECT 'trigger', trigger_name FROM information_schema.triggers WHERE trigger_schema = DATABASE()",
    "SELECT 'event', event_name FROM information_schema.events WHERE event_schema = DATABASE()",
];

pub(super) async fn read(db: &Database) -> Result<Schema> {
    let mut schema = Schema::default();
    for (name, comment, engine) in db.all(Sql::new(TABLES)).await? {
        schema.tables.insert(name, Table { comment, engine, ..Table::default() });
    }
    let is_mariadb = db.is_mariadb();
    for row in db.rows(Sql::new(COLUMNS)).await? {
        let Some(table) = schema.table(row.get(0)?) else { continue };
        let default = row.optional::<String>(5)?;
        table.columns.push(Column {
            name: row.get(1)?,
            full_type: without_display_width(row.get(2)?),
            is_nullable: row.get(3)?,
            is_auto_increment: row.get::<String>(4)?.contains("auto_increment"),
            default: if is_mariadb { default.and_then(unquoted) } else { default },
            comment: row.get(6)?,
            collation: row.optional(7)?,
        });
    }
    for row in db.rows(Sql::new(INDEXES)).await? {
        let Some(table) = schema.table(row.get(0)?) else { continue };
        table.add_to_index(row.get(1)?, row.get(2)?, row.optional(3)?);
    }
    for row in db.rows(Sql::new(PARTITIONS)).await? {
        let Some(table) = schema.table(row.get(0)?) else { continue };
        let method = row.get::<String>(1)?;
        let expression = row.optional::<String>(2)?.unwrap_or_default();
        let expression = expression.replace('`', "").replace('%', "MOD");
        let bare = expression
            .strip_prefix('(')
            .and_then(|inner| inner.strip_suffix(')'))
            .filter(|inner| !inner.contains('('));
        table.partitioning.get_or_insert((format!("{method} ({})", bare.unwrap_or(&expression)), 0)).1 += 1;
    }
    for (name, column, target) in db.all(Sql::new(FOREIGN_KEYS)).await? {
        let Some(table) = schema.table(name) else { continue };
        table.foreign_keys.push((column, target));
    }
    for programs in PROGRAMS {
        schema.programs.extend(db.all::<(String, String)>(Sql::new(programs)).await?);
    }
    Ok(schema)
}

/// The type as MySQL 8 writes it: only a boolean keeps its display width.
fn without_display_width(full_type: String) -> String {
    match full_type.split_once('(').zip(full_type.split_once(')')) {
        Some(((base, _), (_, rest))) if base.ends_with("int") && full_type != "tinyint(1)" => {
            [base, rest].concat()
        }
        _ => full_type,
    }
}

/// MariaDB gives a default as it is written in SQL.
fn unquoted(default: String) -> Option<String> {
    let literal = default.strip_prefix('\'').and_then(|text| text.strip_suffix('\''));
    literal.map(|text| text.replace("''", "'")).or_else(|| (default != "NULL").then(|| default.clone()))
}
