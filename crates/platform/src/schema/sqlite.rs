//! Reads SQLite's catalogue.

use jishi_kernel::Result;

use super::model::{Column, PRIMARY, Schema};
use crate::db::{Database, Sql};

const COLUMNS: &str = "SELECT t.name, c.name, LOWER(c.type), NOT c.\"notnull\", c.dflt_value \
    FROM sqlite_schema AS t, pragma_table_info(t.name) AS c \
    WHERE t.type = 'table' AND t.name NOT GLOB 'sqlite_*' ORDER BY c.cid";
const PRIMARY_KEYS: &str = "SELECT t.name, c.name FROM sqlite_schema AS t, pragma_table_info(t.name) AS c \
    WHERE t.type = 'table' AND c.pk > 0 ORDER BY c.pk";
const INDEXES: &str = "SELECT t.name, i.name, i.\"unique\", c.name FROM sqlite_schema AS t, \
    pragma_index_list(t.name) AS i, pragma_index_info(i.name) AS c \
    WHERE t.type = 'table' AND i.origin <> 'pk' ORDER BY c.seqno";
const FOREIGN_KEYS: &str = "SELECT t.name, k.\"from\", k.\"table\" FROM sqlite_schema AS t, \
    pragma_foreign_key_list(t.name) AS k WHERE t.type = 'table'";

pub(super) async fn read(db: &Database) -> Result<Schema> {
    let programs = db.all(Sql::new("SELECT type, name FROM sqlite_schema WHERE type = 'trigger'")).await?;
    let mut schema = Schema { programs, is_embedded: true, ..Schema::default() };
    for row in db.rows(Sql::new(COLUMNS)).await? {
        schema.tables.entry(row.get(0)?).or_default().columns.push(Column {
            name: row.get(1)?,
            full_type: row.get(2)?,
            is_nullable: row.get(3)?,
            default: row.optional(4)?,
            ..Column::default()
        });
    }
    for (name, column) in db.all(Sql::new(PRIMARY_KEYS)).await? {
        let Some(table) = schema.table(name) else { continue };
        table.add_to_index(PRIMARY.into(), true, Some(column));
    }
    for row in db.rows(Sql::new(INDEXES)).await? {
        let table_name = row.get::<String>(0)?;
        let name = row.get::<String>(1)?;
        // An index's name is global in SQLite, so ours start with their table's.
        let own_name = name.strip_prefix(&format!("{table_name}_")).unwrap_or(&name).to_owned();
        let Some(table) = schema.table(table_name) else { continue };
        table.add_to_index(own_name, row.get(2)?, row.optional(3)?);
    }
    for (name, column, target) in db.all(Sql::new(FOREIGN_KEYS)).await? {
        let Some(table) = schema.table(name) else { continue };
        table.foreign_keys.push((column, target));
    }
    Ok(schema)
}
