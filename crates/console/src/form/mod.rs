//! A form is declared once. That draws it, turns what was typed into the API's JSON, and places each error.

mod field;
mod input;
mod merge;
mod render;
mod submission;

use jishi_kernel::{Error, Permission};
use serde_json::Value;

pub use self::field::*;
pub use self::input::{Input, request};
pub use self::merge::LineChanges;
pub use self::submission::{MAX_FILE_BYTES, Submission, Typed};
use super::language::t;
use super::page::FILTER;
use super::widgets::Html;

/// A form that was sent and refused.
pub struct Refusal {
    pub form: String,
    pub typed: Typed,
    pub error: Error,
}

impl Refusal {
    fn is_conflict(&self) -> bool {
        matches!(self.error, Error::VersionConflict { .. })
    }
}

#[derive(Default)]
pub struct Form {
    /// Among those of its page.
    pub id: String,
    pub permission: Option<Permission>,
    pub works_in_maintenance: bool,
    title: String,
    submit: Option<String>,
    about: Html,
    fields: Vec<Field>,
    values: Value,
    /// The list in `values` whose items have a row of fields each, if there is one.
    rows: Option<&'static str>,
    is_dialog: bool,
    /// Its buttons' class.
    tone: &'static str,
}

impl Form {
    pub fn new(id: impl Into<String>, title: &str) -> Self {
        Self { id: id.into(), title: title.into(), ..Self::default() }
    }

    /// Opened by a button that bears the title.
    pub fn dialog(id: impl Into<String>, title: &str) -> Self {
        Self { is_dialog: true, ..Self::new(id, title) }
    }

    /// The dialog that changes `thing`.
    pub fn edit(id: impl Into<String>, thing: &Value) -> Self {
        Self::dialog(id, t("Edit", "编辑")).of(thing).saving()
    }

    pub fn search(fields: impl IntoIterator<Item = Field>) -> Self {
        Self::new(FILTER, t("Search", "查询")).with(fields)
    }

    /// Gives the fields their first values. If it has a version, the form holds for that one only.
    pub fn of(self, thing: &Value) -> Self {
        Self { values: thing.clone(), ..self }
    }

    /// For a form whose fields name the items of `list` by their position, as `tiers.2.name` does.
    pub fn with_rows_of(self, list: &'static str) -> Self {
        Self { rows: Some(list), ..self }
    }

    pub fn needs(self, permission: Permission) -> Self {
        Self { permission: Some(permission), ..self }
    }

    pub fn about(self, about: impl Into<Html>) -> Self {
        Self { about: about.into(), ..self }
    }

    pub fn with(mut self, fields: impl IntoIterator<Item = Field>) -> Self {
        self.fields.extend(fields);
        self
    }

    pub fn with_reason(self) -> Self {
        self.with([text("reason").required().wide().hint(t("Kept in the audit log.", "将记入审计日志。"))])
    }

    pub fn submitting(self, label: &str) -> Self {
        Self { submit: Some(label.into()), ..self }
    }

    pub fn saving(self) -> Self {
        self.submitting(t("Save", "保存"))
    }

    /// The dialog that makes a list's new item.
    pub fn creating(self) -> Self {
        self.primary().submitting(t("Create", "创建"))
    }

    pub fn primary(self) -> Self {
        Self { tone: "primary", ..self }
    }

    pub fn destructive(self) -> Self {
        Self { tone: "danger", ..self }
    }

    /// For what writes nothing, and what the API also allows then.
    pub fn even_in_maintenance(self) -> Self {
        Self { works_in_maintenance: true, ..self }
    }

    fn first_text(&self, field: &Field) -> String {
        field
            .write(self.values.pointer(&format!("/{}", field.name.replace('.', "/"))).unwrap_or(&Value::Null))
    }
}
