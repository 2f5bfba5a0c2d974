//! The fields of one item, each with its label.

use super::html::{Html, tag};
use super::show::Show;
use crate::language::label;

#[derive(Default)]
pub struct Details(Html);

impl Details {
    /// `label_key` is looked up with [`label`].
    pub fn row(self, label_key: &str, value: impl Show) -> Self {
        self.labelled_row(label(label_key), value)
    }

    pub fn row_if_set(self, label_key: &str, value: Option<impl Show>) -> Self {
        match value {
            Some(value) => self.row(label_key, value),
            None => self,
        }
    }

    pub fn labelled_row(self, label: impl Into<Html>, value: impl Show) -> Self {
        Self(self.0 + tag("dt", "", label) + tag("dd", "", value.show()))
    }
}

impl From<Details> for Html {
    fn from(details: Details) -> Self {
        tag("dl", "facts", details.0)
    }
}
