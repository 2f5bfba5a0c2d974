//! Many things in rows, and one thing's facts.

use askama::Template;
use serde_json::Value;

use super::{Html, display, empty, items, link_to, string, tag};
use crate::language::{label, t};
use crate::visit::Visit;

struct Column {
    heading: String,
    class: &'static str,
    cells: Vec<Html>,
}

#[derive(Template)]
#[template(path = "table.html")]
pub struct Table<'a> {
    rows: &'a [Value],
    columns: Vec<Column>,
    advice: &'static str,
    first_url: Option<String>,
    next_url: Option<String>,
}

impl<'a> Table<'a> {
    /// `advice` says what to do if there are no rows.
    pub fn new(rows: &'a Value, advice: &'static str) -> Self {
        Self { rows: items(rows), columns: Vec::new(), advice, first_url: None, next_url: None }
    }

    /// Of the page that [`Visit::paged`] asked for.
    pub fn paged(visit: &Visit, page: &'a Value, advice: &'static str) -> Self {
        Self::new(&page["items"], advice).leading_on(visit, page)
    }

    pub fn leading_on(self, visit: &Visit, page: &Value) -> Self {
        let url = |cursor| visit.browser.url_with("cursor", cursor);
        let first_url = (!visit.browser.query.get("cursor").is_empty()).then(|| url(""));
        Self { first_url, next_url: page["next_cursor"].as_str().map(url), ..self }
    }

    pub fn column(mut self, name: &str, cell: impl Fn(&Value) -> Html) -> Self {
        let class = if self.rows.iter().any(|row| row[name].is_number()) { "number" } else { "" };
        self.columns.push(Column {
            heading: label(name),
            class,
            cells: self.rows.iter().map(cell).collect(),
        });
        self
    }

    /// `names` has spaces between.
    pub fn columns(self, names: &str) -> Self {
        names.split(' ').fold(self, |table, name| table.column(name, |row| display(name, &row[name])))
    }

    /// A column that leads to each row's page in `list`.
    pub fn linked(self, name: &str, list: &str) -> Self {
        self.column(name, |row| link_to(list, row, name))
    }

    /// Left out if no row has any. `buttons` also gets the row's id, to name its forms by.
    pub fn buttons(mut self, buttons: impl Fn(&Value, String) -> Html) -> Self {
        let cells = Vec::from_iter(self.rows.iter().map(|row| buttons(row, string(&row["id"]))));
        if !cells.iter().all(Html::is_empty) {
            let cells = cells.into_iter().map(|cell| tag("div", "buttons", cell)).collect();
            self.columns.push(Column { heading: label("buttons"), class: "end", cells });
        }
        self
    }
}

impl From<Table<'_>> for Html {
    fn from(table: Table) -> Self {
        if table.rows.is_empty() && table.first_url.is_none() {
            empty(table.advice)
        } else {
            Self::of(&table)
        }
    }
}

pub struct Facts<'a> {
    thing: &'a Value,
    rows: Html,
}

impl<'a> Facts<'a> {
    pub fn of(thing: &'a Value) -> Self {
        Self { thing, rows: Html::default() }
    }

    pub fn labelled(mut self, label: String, content: impl Into<Html>) -> Self {
        self.rows += tag("dt", "", label) + tag("dd", "", content);
        self
    }

    pub fn fact(self, name: &str, content: impl Into<Html>) -> Self {
        self.labelled(label(name), content)
    }

    /// `names` has spaces between.
    pub fn named(self, names: &str) -> Self {
        let thing = self.thing;
        names.split(' ').fold(self, |facts, name| facts.fact(name, display(name, &thing[name])))
    }

    pub fn if_set(self, names: &str) -> Self {
        let thing = self.thing;
        names.split(' ').filter(|name| !thing[name].is_null()).fold(self, Self::named)
    }
}

impl From<Facts<'_>> for Html {
    fn from(facts: Facts) -> Self {
        tag("dl", "facts", facts.rows)
    }
}
