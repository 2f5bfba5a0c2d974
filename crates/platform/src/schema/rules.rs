//! The storage rules that a program can check.

use std::collections::BTreeSet;

use jishi_kernel::{Result, boxed};

use super::model::{Column, Schema, Table};
use super::names;
use crate::db::Database;

const MAX_INDEXES: usize = 5;
/// Besides its key and its two times, a table that holds large text may have so many small columns.
const MAX_BESIDE_LARGE_TEXT: usize = 3;

macro_rules! rules {
    ($($rule:ident $name:literal $text:literal,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq)]
        pub enum Rule { $($rule),* }

        impl Rule {
            pub(super) const ALL: &[(Self, &str)] = &[$((Self::$rule, $text)),*];

            pub fn name(self) -> &'static str {
                match self { $(Self::$rule => $name),* }
            }
        }
    };
}

rules! {
    Names "names" "Names are snake_case, and neither reserved words nor pinyin. A table's starts with its domain",
    Booleans "booleans" "A boolean is a `TINYINT` that starts with `is_` or `has_`",
    Enums "enums" "An enum is a `TINYINT`, and its comment spells out the values",
    Keys "keys" "A table has a primary key of signed `BIGINT`s, which the application makes: no UUID, no `AUTO_INCREMENT`",
    Money "money" "Money is whole cents, and no column is a float",
    CreatedAt "created-at" "A table has `created_at`. Times are `DATETIME`s in UTC, since a `TIMESTAMP` ends in 2038",
    UpdatedAt "updated-at" "A table whose rows change has `updated_at`",
    Comments "comments" "Every table and column has a comment",
    LargeText "large-text" "Large text has a table of its own, with at most three small columns besides its key and times",
    Text "text" "Text is `utf8mb4`. Keys, tags and codes compare by bytes",
    Indexes "indexes" "A table has at most five indexes, and none on a low-cardinality column alone",
    Programs "programs" "There are no stored procedures, functions, triggers, events or foreign keys",
    Engine "engine" "Tables are InnoDB",
    Partitions "partitions" "A hash of ids mixes them, since Snowflake ids can end in zero bits",
}

pub struct Exemption {
    pub rule: Rule,
    pub tables: &'static [&'static str],
    pub why: &'static str,
}

#[derive(Debug)]
pub struct Violation {
    pub rule: Rule,
    /// A table, or a stored program.
    pub object: String,
    pub column: Option<String>,
    pub fault: String,
}

impl Exemption {
    pub fn covers(&self, violation: &Violation) -> bool {
        self.rule == violation.rule && self.tables.contains(&&*violation.object)
    }
}

impl std::fmt::Display for Violation {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let column = self.column.as_ref().map(|column| format!(".{column}")).unwrap_or_default();
        write!(formatter, "{} {}{column}: {}", self.rule.name(), self.object, self.fault)
    }
}

/// A rule, and what breaks it, if anything does.
type Finding = Option<(Rule, String)>;

fn when(is_broken: bool, rule: Rule, fault: impl Into<String>) -> Finding {
    is_broken.then(|| (rule, fault.into()))
}

#[boxed]
impl Schema {
    /// `db` is asked only which words it reserves.
    pub async fn violations(&self, db: &Database) -> Result<Vec<Violation>> {
        let columns = self.tables.values().flat_map(|table| &table.columns).map(|column| &*column.name);
        let reserved = names::reserved(db, self.tables.keys().map(String::as_str).chain(columns)).await?;
        let mut violations = Vec::new();
        let mut report = |object: &str, column: Option<&str>, findings: Vec<Finding>| {
            let violation = |(rule, fault)| Violation {
                rule,
                object: object.into(),
                column: column.map(Into::into),
                fault,
            };
            violations.extend(findings.into_iter().flatten().map(violation));
        };
        for (name, table) in &self.tables {
            report(name, None, check_name(name, &reserved));
            report(name, None, check_table(name, table));
            if !self.is_embedded {
                report(name, None, check_mysql_table(table));
            }
            for column in &table.columns {
                report(name, Some(&column.name), check_name(&column.name, &reserved));
                report(name, Some(&column.name), check_column(table, column));
                if !self.is_embedded {
                    report(name, Some(&column.name), check_mysql_column(table, column));
                }
            }
        }
        for (kind, name) in &self.programs {
            report(name, None, vec![when(true, Rule::Programs, format!("is a stored {kind}"))]);
        }
        Ok(violations)
    }
}

fn check_name(name: &str, reserved: &BTreeSet<&str>) -> Vec<Finding> {
    vec![
        when(!names::is_snake_case(name), Rule::Names, "is not snake_case"),
        when(reserved.contains(name), Rule::Names, "is a reserved word"),
        when(names::is_pinyin(name), Rule::Names, "is pinyin"),
    ]
}

fn check_table(name: &str, table: &Table) -> Vec<Finding> {
    let indexes = table.indexes.len();
    let has_prefix = name.split_once('_').is_some_and(|(domain, _)| domain.len() > 1);
    vec![
        when(!has_prefix, Rule::Names, "has no domain as its prefix"),
        when(table.primary_key().is_empty(), Rule::Keys, "has no primary key"),
        when(table.column("created_at").is_none(), Rule::CreatedAt, "has no created_at"),
        when(table.column("updated_at").is_none(), Rule::UpdatedAt, "has no updated_at"),
        when(indexes > MAX_INDEXES, Rule::Indexes, format!("has {indexes} indexes")),
    ]
}

fn check_mysql_table(table: &Table) -> Vec<Finding> {
    let partitioning = table.partitioning.as_ref().map_or("", |(how, _)| how);
    let hashed =
        ["HASH (", "KEY ("].iter().find_map(|method| partitioning.split_once(method)?.1.strip_suffix(')'));
    let is_unmixed =
        hashed.and_then(|name| table.column(name)).is_some_and(|column| column.base_type() == "bigint");
    vec![
        when(table.comment.is_empty(), Rule::Comments, "has no comment"),
        when(table.engine != "InnoDB", Rule::Engine, format!("is {}", table.engine)),
        when(is_unmixed, Rule::Partitions, format!("is partitioned by {partitioning}")),
    ]
}

fn check_column(table: &Table, column: &Column) -> Vec<Finding> {
    let name = &column.name;
    let base = column.base_type();
    let is_of_type = format!("is {}", column.full_type);
    let is_whole = matches!(&*column.full_type, "bigint" | "integer");
    let is_key = name == "id" || table.primary_key().contains(name);
    // In a key of several columns, an enum or a position may be narrow.
    let is_narrow_part = table.primary_key().len() > 1 && base.ends_with("int") && !name.ends_with("id");
    let foreign_key = table.foreign_keys.iter().find(|(own, _)| own == name);
    vec![
        when(is_key && !is_whole && !is_narrow_part, Rule::Keys, format!("is a key, and {is_of_type}")),
        when(
            matches!(base, "float" | "double" | "real") || (base == "decimal" && names::is_money(name)),
            Rule::Money,
            is_of_type,
        ),
        foreign_key.map(|(_, target)| (Rule::Programs, format!("has a foreign key to {target}"))),
    ]
}

fn check_mysql_column(table: &Table, column: &Column) -> Vec<Finding> {
    let name = &column.name;
    let base = column.base_type();
    let is_of_type = format!("is {}", column.full_type);
    let is_boolean = matches!(&*column.full_type, "tinyint(1)" | "bit(1)");
    let is_named_boolean = names::is_boolean(name);
    let numbers = column.comment.split(|letter: char| !letter.is_ascii_digit()).filter(|run| !run.is_empty());
    let is_unexplained = base == "tinyint" && !is_boolean && !is_named_boolean && numbers.count() < 2;
    let collation = column.collation.as_deref();
    let is_compared = names::is_code(name)
        || table.indexes.values().any(|index| index.is_unique && index.columns.contains(name));
    let is_indexed_alone =
        table.indexes.values().any(|index| !index.is_unique && index.columns == [name.as_str()]);
    vec![
        when(is_boolean && !is_named_boolean, Rule::Booleans, "starts with neither is_ nor has_"),
        when(is_named_boolean && base != "tinyint", Rule::Booleans, &*is_of_type),
        when(matches!(base, "enum" | "set"), Rule::Enums, &*is_of_type),
        when(is_unexplained, Rule::Enums, "has no values in its comment"),
        when(column.is_auto_increment, Rule::Keys, "is AUTO_INCREMENT"),
        when(base == "timestamp", Rule::CreatedAt, &*is_of_type),
        when(column.comment.is_empty(), Rule::Comments, "has no comment"),
        when(
            is_large(column) && small_columns(table) > MAX_BESIDE_LARGE_TEXT,
            Rule::LargeText,
            format!("{is_of_type}, beside {} small columns", small_columns(table)),
        ),
        collation.and_then(|collation| {
            let is_wrong =
                !collation.starts_with("utf8mb4_") || (is_compared && !collation.ends_with("_bin"));
            when(is_wrong, Rule::Text, format!("is {collation}"))
        }),
        when(
            is_indexed_alone && matches!(base, "tinyint" | "enum" | "bit"),
            Rule::Indexes,
            "has few values, and an index to itself",
        ),
    ]
}

fn is_large(column: &Column) -> bool {
    let base = column.base_type();
    base == "json" || ((base.ends_with("text") || base.ends_with("blob")) && !base.starts_with("tiny"))
}

fn small_columns(table: &Table) -> usize {
    let is_usual =
        |name: &String| table.primary_key().contains(name) || name == "created_at" || name == "updated_at";
    table.columns.iter().filter(|column| !is_large(column) && !is_usual(&column.name)).count()
}
