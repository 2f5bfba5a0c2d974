//! A form that was sent, as the request of a use case.

use jishi_kernel::input::{Edit, Problems};
use jishi_kernel::{Error, Precondition, Result};
use jishi_transfer::import::upload::Upload;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::merge::{self, LineChanges, Seen};
use super::{Field, Form, Kind, Submission, Typed};
use crate::browser::digest;
use crate::widgets::{items, string};

pub fn request<T: DeserializeOwned>(json: Value) -> Result<T> {
    serde_json::from_value(json).map_err(Error::internal)
}

pub struct Input {
    /// Without the fields that are empty.
    pub values: Value,
    /// Only the fields that the person changed, so that an edit leaves alone what they did not touch.
    pub changes: Value,
    pub file: Option<Upload>,
    typed: Typed,
}

impl Input {
    pub fn all<T: DeserializeOwned>(&self) -> Result<T> {
        request(self.values.clone())
    }

    pub fn edit<T: DeserializeOwned>(&self) -> Result<Edit<T>> {
        self.edit_of(self.changes.clone())
    }

    /// With the form's reason.
    pub fn edit_of<T: DeserializeOwned>(&self, changes: Value) -> Result<Edit<T>> {
        request(json!({"reason": self.values["reason"], "changes": changes}))
    }

    /// What the person added to and removed from the list in the field `name`, which now holds `stored`.
    pub fn line_changes(&self, name: &str, stored: &Value) -> LineChanges {
        let stored = Vec::from_iter(items(stored).iter().map(string)).join("\n");
        Seen::new(self.typed.get(&format!("_was.{name}"))).changes(self.typed.get(name), &stored)
    }

    /// The one that the person saw.
    pub fn version(&self) -> Precondition {
        self.typed
            .get("_version")
            .parse()
            .map_or(Precondition::Any, |version| Precondition::OneOf(vec![version]))
    }

    /// The same if the form is sent twice.
    pub fn idempotency_key(&self) -> String {
        format!("console-{}", self.typed.get("_nonce"))
    }
}

impl Field {
    pub(super) fn is_list(&self) -> bool {
        matches!(self.kind, Kind::Lines | Kind::Choices)
    }

    /// A page carries that of each first value.
    pub(super) fn fingerprint(&self, text: &str) -> String {
        if self.is_list() {
            return merge::fingerprint(text);
        }
        digest(&self.read(text).map_or_else(|_| text.into(), |value| value.to_string()))
    }

    pub(super) fn is_changed_in(&self, typed: &Typed) -> bool {
        self.fingerprint(typed.get(&self.name)) != self.seen_in(typed)
    }

    /// The fingerprint of the value that the person was shown.
    pub(super) fn seen_in<'t>(&self, typed: &'t Typed) -> &'t str {
        typed.get(&format!("_was.{}", self.name))
    }
}

impl Form {
    pub fn read(&self, Submission { typed, file }: Submission) -> Result<Input> {
        let (mut values, mut changes, mut problems) = (json!({}), json!({}), Problems::default());
        for field in self.fields.iter().filter(|field| !matches!(field.kind, Kind::Heading | Kind::File)) {
            let Some(value) = problems.check(&field.name, field.read(typed.get(&field.name))) else {
                continue;
            };
            let put = |whole: &mut Value| {
                *field.name.split('.').fold(whole, |part, step| &mut part[step]) = value.clone()
            };
            if field.name != "reason" && field.is_changed_in(&typed) {
                put(&mut changes);
            }
            if !value.is_null() {
                put(&mut values);
            }
        }
        problems.finish().map(|()| Input { values, changes, file, typed })
    }
}
