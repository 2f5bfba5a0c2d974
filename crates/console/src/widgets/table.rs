//! A table with one row for each item.

use askama::Template;
use jishi_kernel::page::Page;

use super::format::json_text;
use super::html::{Html, empty, tag};
use super::show::Show;
use crate::browser::Browser;
use crate::language::{label, t};

struct Column {
    heading: String,
    class: &'static str,
    cells: Vec<Html>,
}

#[derive(Template)]
#[template(path = "table.html")]
struct TableView {
    row_count: usize,
    columns: Vec<Column>,
    first_url: Option<String>,
    next_url: Option<String>,
}

pub struct Table<'a, T> {
    rows: &'a [T],
    empty_text: &'static str,
    view: TableView,
}

impl<'a, T> Table<'a, T> {
    /// `empty_text` is shown if there are no rows.
    pub fn new(rows: &'a [T], empty_text: &'static str) -> Self {
        let view = TableView { row_count: rows.len(), columns: Vec::new(), first_url: None, next_url: None };
        Self { rows, empty_text, view }
    }

    /// With links to the first and the next page.
    pub fn paged(browser: &Browser, page: &'a Page<T>, empty_text: &'static str) -> Self {
        let mut table = Self::new(&page.items, empty_text);
        if !browser.query.get("cursor").is_empty() {
            table.view.first_url = Some(browser.url_with("cursor", ""));
        }
        if let Some(cursor) = &page.next_cursor {
            table.view.next_url = Some(browser.url_with("cursor", &json_text(cursor)));
        }
        table
    }

    /// `label_key` is looked up with [`label`].
    pub fn column<C: Show>(self, label_key: &str, cell: impl Fn(&'a T) -> C) -> Self {
        self.labelled_column(&label(label_key), cell)
    }

    pub fn labelled_column<C: Show>(mut self, heading: &str, cell: impl Fn(&'a T) -> C) -> Self {
        let values = Vec::from_iter(self.rows.iter().map(cell));
        self.view.columns.push(Column {
            heading: heading.into(),
            class: if values.iter().any(C::is_number) { "number" } else { "" },
            cells: values.iter().map(C::show).collect(),
        });
        self
    }

    /// A last column, which is left out if no row has a button.
    pub fn buttons(mut self, buttons: impl Fn(&'a T) -> Html) -> Self {
        let cells = Vec::from_iter(self.rows.iter().map(buttons));
        if !cells.iter().all(Html::is_empty) {
            let cells = cells.into_iter().map(|cell| tag("div", "buttons", cell)).collect();
            self.view.columns.push(Column { heading: label("buttons"), class: "end", cells });
        }
        self
    }
}

impl<T> From<Table<'_, T>> for Html {
    fn from(table: Table<'_, T>) -> Self {
        if table.rows.is_empty() && table.view.first_url.is_none() {
            empty(table.empty_text)
        } else {
            Self::of(&table.view)
        }
    }
}
