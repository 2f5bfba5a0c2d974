//! A schema as a Markdown page: a Mermaid diagram, a dictionary, and the rules.

use std::fmt::{Result, Write};

use super::model::{PRIMARY, Schema, Table};
use super::rules::{Exemption, Rule};

/// What the catalogue cannot tell about Jishi's own tables.
pub struct Conventions {
    /// Columns, and the table that they name, where their names do not say.
    pub references: &'static [(&'static [&'static str], &'static str)],
    pub exceptions: &'static [Exemption],
}

impl Schema {
    pub fn write_markdown(&self, conventions: &Conventions, page: &mut impl Write) -> Result {
        writeln!(page, "# Schema\n\nPrinted by `jishi schema`.\n\n## Diagram\n")?;
        writeln!(
            page,
            "A line joins a column to the table whose rows it names. Each table shows its key.\n"
        )?;
        self.write_diagram(conventions, page)?;
        writeln!(page, "\n## Tables")?;
        for (name, table) in &self.tables {
            write_table(name, table, page)?;
        }
        writeln!(page, "\n## Rules\n\n`jishi schema --check` enforces these.\n\n| rule | |\n| --- | --- |")?;
        for (rule, text) in Rule::ALL {
            writeln!(page, "| `{}` | {text} |", rule.name())?;
        }
        let is_here =
            |exception: &&Exemption| exception.tables.iter().any(|name| self.tables.contains_key(*name));
        for (index, Exemption { rule, tables, why }) in
            conventions.exceptions.iter().filter(is_here).enumerate()
        {
            if index == 0 {
                writeln!(page, "\n| exception to | tables | why |\n| --- | --- | --- |")?;
            }
            writeln!(page, "| `{}` | `{}` | {why} |", rule.name(), tables.join("`, `"))?;
        }
        Ok(())
    }

    fn write_diagram(&self, conventions: &Conventions, page: &mut impl Write) -> Result {
        writeln!(page, "```mermaid\nerDiagram")?;
        for (name, table) in &self.tables {
            writeln!(page, "  \"{}\" {{", mermaid_name(name))?;
            for column in table.primary_key().iter().filter_map(|name| table.column(name)) {
                writeln!(page, "    {} {} PK", mermaid_name(column.base_type()), mermaid_name(&column.name))?;
            }
            writeln!(page, "  }}")?;
            for column in &table.columns {
                let Some(target) = self.target_of(name, table, &column.name, conventions) else { continue };
                let one = if column.is_nullable { "|o" } else { "||" };
                let many = if table.primary_key() == [column.name.as_str()] { "o|" } else { "o{" };
                writeln!(
                    page,
                    "  \"{}\" {one}--{many} \"{}\" : \"{}\"",
                    mermaid_name(target),
                    mermaid_name(name),
                    mermaid_name(&column.name)
                )?;
            }
        }
        writeln!(page, "```")
    }

    /// By its foreign key, by convention, or else by its name: in `sales_order`, `sale_id` names `sales_sale`.
    fn target_of<'a>(
        &'a self,
        name: &str,
        table: &'a Table,
        column: &str,
        conventions: &Conventions,
    ) -> Option<&'a str> {
        if let Some((_, target)) = table.foreign_keys.iter().find(|(own, _)| own == column) {
            return Some(target);
        }
        let qualified = format!("{name}.{column}");
        let stated = conventions
            .references
            .iter()
            .find(|(columns, _)| columns.iter().any(|own| *own == column || *own == qualified));
        if let Some((_, target)) = stated.filter(|(_, target)| self.tables.contains_key(*target)) {
            return Some(target);
        }
        let entity = column.strip_suffix("_id")?;
        let own_type = table.column(column)?.base_type();
        let fits = |other: &Table| other.column("id").is_none_or(|id| id.base_type() == own_type);
        let candidates = self
            .tables
            .iter()
            .filter_map(|(other, table)| fits(table).then_some(other))
            .filter(|other| other.split_once('_').map_or(other.as_str(), |(_, rest)| rest) == entity);
        candidates.max_by_key(|other| other.split('_').next() == name.split('_').next()).map(String::as_str)
    }
}

fn write_table(name: &str, table: &Table, page: &mut impl Write) -> Result {
    writeln!(page, "\n### {}\n", escape_cell(name))?;
    let partitioning =
        table.partitioning.iter().map(|(how, count)| format!("In {count} partitions, by {how}"));
    let remarks = Vec::from_iter(
        [table.comment.clone()].into_iter().filter(|comment| !comment.is_empty()).chain(partitioning),
    );
    if !remarks.is_empty() {
        writeln!(page, "{}.\n", escape_cell(&remarks.join(". ")))?;
    }
    writeln!(
        page,
        "| column | type | nullable | default | index | comment |\n| --- | --- | --- | --- | --- | --- |"
    )?;
    for column in &table.columns {
        let indexes = table.indexes.iter().filter_map(|(name, index)| {
            let place = index.columns.iter().position(|own| *own == column.name)? + 1;
            let unique = if index.is_unique && name != PRIMARY { "unique " } else { "" };
            let part = if index.columns.len() > 1 {
                format!(" ({place} of {})", index.columns.len())
            } else {
                String::new()
            };
            Some(format!("{unique}{name}{part}"))
        });
        let default =
            column.default.as_deref().map_or("", |default| if default.is_empty() { "''" } else { default });
        let nullable = if column.is_nullable { "yes" } else { "no" };
        let cells = [
            &*column.name,
            &column.full_type,
            nullable,
            default,
            &Vec::from_iter(indexes).join(", "),
            &column.comment,
        ];
        writeln!(page, "| {} |", cells.map(escape_cell).join(" | "))?;
    }
    Ok(())
}

/// Escapes Markdown, for a table's cell.
fn escape_cell(raw: &str) -> String {
    let mut text = String::new();
    for letter in raw.chars() {
        if "\\|<[`*&".contains(letter) {
            text.push('\\');
        }
        text.push(if letter.is_control() { ' ' } else { letter });
    }
    text
}

/// Mermaid has no escapes in names.
fn mermaid_name(name: &str) -> String {
    name.replace(|letter: char| !letter.is_alphanumeric(), "_")
}
