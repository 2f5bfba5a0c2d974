//! A form that was sent, as the request of a use case.

use std::marker::PhantomData;

use jishi_kernel::input::{Components, Edit, Problems, Request};
use jishi_kernel::{Error, Precondition, Result};
use jishi_transfer::import::upload::Upload;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::field::{Field, Kind};
use super::merge::{self, LineChanges, ShownLines};
use super::model::Form;
use super::submission::Submission;
use crate::digest::digest;
use crate::form_data::FormData;

pub fn request<R: DeserializeOwned>(json: Value) -> Result<R> {
    serde_json::from_value(json).map_err(Error::internal)
}

/// What was typed into a form whose inputs are the fields of the request `R`.
pub struct Input<R> {
    /// The fields that are not empty.
    pub values: Value,
    /// Only the fields that the person changed, so that an edit leaves alone what they did not touch.
    pub changes: Value,
    pub file: Option<Upload>,
    data: FormData,
    request: PhantomData<fn() -> R>,
}

impl<R: DeserializeOwned> Input<R> {
    /// The request with all [`Self::values`].
    pub fn request(&self) -> Result<R> {
        request(self.values.clone())
    }

    /// The request with all [`Self::values`], and with `value` as its field `name`.
    pub fn request_with(&self, name: &str, value: impl Serialize) -> Result<R> {
        let mut values = self.values.clone();
        values[name] = json!(value);
        request(values)
    }

    /// The edit with the [`Self::changes`] and the form's reason.
    pub fn edit(&self) -> Result<Edit<R>> {
        self.edit_with(self.changes.clone())
    }

    /// The edit with these `changes` and the form's reason.
    pub fn edit_with(&self, changes: Value) -> Result<Edit<R>> {
        request(json!({"reason": self.values["reason"], "changes": changes}))
    }
}

impl<R> Input<R> {
    /// What the person added to and removed from the list in the field `name`, which now holds `stored`.
    pub fn line_changes(&self, name: &str, stored: &[String]) -> LineChanges {
        let shown = ShownLines::new(self.data.get(&format!("_was.{name}")));
        shown.changes(self.data.get(name), &stored.join("\n"))
    }

    /// The version that the person saw.
    pub fn version(&self) -> Precondition {
        let version = self.data.get("_version").parse();
        version.map_or(Precondition::Any, |version| Precondition::OneOf(vec![version]))
    }

    /// It is the same each time that one form is sent.
    pub fn idempotency_key(&self) -> String {
        format!("console-{}", self.data.get("_nonce"))
    }
}

impl Field {
    pub(super) fn is_list(&self) -> bool {
        matches!(self.kind, Kind::Lines | Kind::Choices)
    }

    /// A page carries the fingerprint of each initial value, which later tells whether the person changed it.
    pub(super) fn fingerprint(&self, text: &str) -> String {
        if self.is_list() {
            return merge::fingerprint(text);
        }
        digest(&self.parse(text).map_or_else(|_| text.into(), |value| value.to_string()))
    }

    pub(super) fn is_changed_in(&self, data: &FormData) -> bool {
        self.fingerprint(data.get(&self.name)) != self.shown_fingerprint(data)
    }

    /// The fingerprint of the value that the person was shown.
    pub(super) fn shown_fingerprint<'d>(&self, data: &'d FormData) -> &'d str {
        data.get(&format!("_was.{}", self.name))
    }
}

impl Form {
    pub fn read<R>(&self, Submission { data, file }: Submission) -> Result<Input<R>> {
        let mut values = json!({});
        let mut changes = json!({});
        let mut problems = Problems::default();
        for field in self.fields.iter().filter(|field| !matches!(field.kind, Kind::Heading | Kind::File)) {
            let Some(value) = problems.check(&field.name, field.parse(data.get(&field.name))) else {
                continue;
            };
            if field.name != "reason" && field.is_changed_in(&data) {
                set_at_path(&mut changes, &field.name, value.clone());
            }
            if !value.is_null() {
                set_at_path(&mut values, &field.name, value);
            }
        }
        problems.finish().map(|()| Input { values, changes, file, data, request: PhantomData })
    }

    /// In a debug build, panics if an input names no field of `R`. The tests open every page, so they find it.
    pub fn debug_assert_feeds<R: Request>(&self) {
        if !cfg!(debug_assertions) {
            return;
        }
        let properties = R::properties(&mut Components::new());
        // An `Edit` holds the reason beside the request.
        for field in self.fields.iter().filter(|field| field.is_request_field && field.name != "reason") {
            let name = field.name.split('.').next();
            assert!(
                properties.iter().any(|property| Some(property.name) == name),
                "the form {} has the input {}, but {} has no such field",
                self.id,
                field.name,
                std::any::type_name::<R>(),
            );
        }
    }
}

/// `path` has a dot between the keys of nested objects.
fn set_at_path(mut target: &mut Value, path: &str, value: Value) {
    for key in path.split('.') {
        target = &mut target[key];
    }
    *target = value;
}

/// Removes one field from the values of a form.
pub fn take_value(values: &mut Value, name: &str) -> Option<Value> {
    values.as_object_mut()?.remove(name)
}

/// Renames the fields that a refusal names, for a form whose inputs are not named as the request's fields are.
pub fn rename_fields(error: Error, input_name: impl Fn(&str) -> Option<String>) -> Error {
    let Error::Invalid(mut errors) = error else { return error };
    for error in &mut errors {
        if let Some(name) = input_name(&error.field) {
            error.field = name;
        }
    }
    Error::Invalid(errors)
}
